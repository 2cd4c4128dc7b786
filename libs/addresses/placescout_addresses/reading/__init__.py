"""Reads a list of places from a file as people and open-data portals write them."""

from placescout_addresses.reading.limits import MAX_BYTES
from placescout_addresses.reading.reader import read_list
from placescout_addresses.reading.rows import BadRow, Reading, Row

__all__ = ["MAX_BYTES", "BadRow", "Reading", "Row", "read_list"]
