"""The containers of address lists and of geocoding."""

from placescout_common.storage.ports import Container

LIST_ROWS = Container("ListRows", indexes=(("waitsFor",), ("listName",), ("locatedBy",)))
GEOCODES = Container("Geocodes", indexes=(("dueAt",), ("failedUntil",), ("foundBy",)))
REPORTS = "reports"
