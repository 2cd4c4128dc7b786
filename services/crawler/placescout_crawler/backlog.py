"""Counts the photos that wait for budget or are queued, by the places' indexed fields."""

from placescout_common.directory import Directory
from placescout_common.storage.table import where

TAKEN = "pipeline.photosTaken"
QUEUED = "pipeline.photosQueued"
WAITING = "pipeline.photosWaiting"
QUEUED_AT = "pipeline.queuedAt"


async def count_queued(directory: Directory) -> int:
    return await directory.places.total(QUEUED, where(QUEUED, ">", 0))


async def count_waiting(directory: Directory) -> int:
    return await directory.places.total(WAITING, where(WAITING, ">", 0))
