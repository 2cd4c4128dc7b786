"""Places and changes as CSV, XLSX, GeoJSON or JSON Lines, in flat memory."""
