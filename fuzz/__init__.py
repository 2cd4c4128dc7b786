"""Feeds the parsers that this project wrote with broken and with very long input."""
