"""Address lists: reading them, geocoding their rows, and matching them with a directory."""
