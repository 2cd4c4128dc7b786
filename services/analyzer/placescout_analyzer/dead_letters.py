"""Gives shops whose replies were of no use another try."""

from collections.abc import Sequence

from pydantic import ValidationError

from placescout_analyzer.attempts import attempt_of, with_attempt
from placescout_common.directory import Directory
from placescout_common.messages import ShopMessage
from placescout_common.place import Place
from placescout_common.storage.ports import DeadLetter


def subject(letter: DeadLetter) -> str:
    place_id = _place_id(letter)
    return f"analysis of shop {place_id}" if place_id else repr(letter.body[:80])


async def requeue(directory: Directory, letters: Sequence[DeadLetter]) -> None:
    """The shops come first: a message for one that has used up its tries causes no call."""

    def forget_tries(place: Place) -> Place | None:
        attempt = attempt_of(place)
        return with_attempt(place, None) if attempt and attempt.holder is None else None

    if letters:  # The caller may have no right to read this queue.
        await directory.places.update(filter(None, map(_place_id, letters)), forget_tries)
        await directory.shop_queue.requeue([letter.id for letter in letters])


def _place_id(letter: DeadLetter) -> str | None:
    try:
        return ShopMessage.model_validate_json(letter.body).store_id
    except ValidationError:
        return None
