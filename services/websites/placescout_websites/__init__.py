"""Keeps each shop's own site in sync, and reads its menu."""
