"""Finds the places that two collections share, and estimates how many both of them miss."""

from placescout_addresses.matching.estimate import Estimate, estimate_total
from placescout_addresses.matching.pairs import Spot, match

__all__ = ["Estimate", "Spot", "estimate_total", "match"]
