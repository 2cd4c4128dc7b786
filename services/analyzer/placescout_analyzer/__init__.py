"""Writes one grounded text about each shop."""
