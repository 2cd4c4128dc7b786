"""Finds the coordinates of addresses, and never gives one up."""
