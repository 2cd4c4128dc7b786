"""The stores of address lists and of geocoding."""

from placescout_common.storage.ports import Container

LIST_ROWS = Container("ListRows", indexes=(("isOpen",),))
GEOCODES = Container("Geocodes", indexes=(("dueAt",), ("failure", "failedUntil"), ("isNews",)))
REPORTS = "reports"
