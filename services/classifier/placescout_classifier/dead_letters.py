"""Gives dead-lettered photos another try."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from pydantic import ValidationError

from placescout_classifier.patch import moved_to
from placescout_common.directory import Directory
from placescout_common.gallery import patch_photo
from placescout_common.messages import PhotoMessage
from placescout_common.place import PhotoState
from placescout_common.storage.ports import DeadLetter


def subject(letter: DeadLetter) -> str:
    try:
        message = PhotoMessage.model_validate_json(letter.body)
    except ValidationError:
        return repr(letter.body[:80])
    return f"photo {message.photo_id} of shop {message.store_id}"


async def requeue(directory: Directory, letters: Sequence[DeadLetter], now: datetime) -> None:
    """The photos come first: the classifier ignores a message whose photo is not queued."""
    for letter in letters:
        with suppress(ValidationError):  # It names no photo, and will be dead-lettered again.
            message = PhotoMessage.model_validate_json(letter.body)
            await patch_photo(
                directory,
                message.store_id,
                message.photo_id,
                moved_to(PhotoState.QUEUED),
                now,
                only_if=PhotoState.FAILED,
            )
    await directory.photo_queue.requeue([letter.id for letter in letters])
