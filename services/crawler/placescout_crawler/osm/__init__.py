"""OpenStreetMap as a source: from Overpass or from an extract."""
