"""Compares a directory with a list or with OpenStreetMap."""
