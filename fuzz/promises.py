"""What must hold for the results of several parsers."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from placescout_catalog.hours import Week
from placescout_common.merge import Facts, create, merge
from placescout_common.place import WEEK_MINUTES, Place

NOW = datetime(2027, 3, 1, tzinfo=UTC)
LONGEST_MESSAGE = 3000


def text_of(data: bytes) -> str:
    return data.decode(errors="ignore")


def assert_plain(*texts: str | None) -> None:
    """It can be stored, and does not steer a terminal."""
    for text in filter(None, texts):
        assert not {"Cc", "Cs"} & set(map(unicodedata.category, set(text))), ascii(text)


@contextmanager
def may_refuse(*kinds: type[Exception]) -> Iterator[None]:
    """With one of these errors only, and in one short line."""
    try:
        yield
    except kinds as error:
        message = str(error)
        assert 0 < len(message) <= LONGEST_MESSAGE, message
        assert_plain(message)


def assert_on_earth(latitude: float, longitude: float) -> None:
    assert abs(latitude) <= 90, latitude
    assert abs(longitude) <= 180, longitude


def assert_storable(facts: Facts) -> None:
    """The place reads back as it was written, and the same facts again are no change."""
    place = create(facts, "google", NOW, is_opening=False)
    stored = Place.model_validate_json(place.model_dump_json())
    assert stored.same_as(place)
    assert merge(stored, facts, NOW).pipeline.revision == place.pipeline.revision
    assert_on_earth(place.latitude, place.longitude)
    week = Week.of(place.opening_hours or [])
    assert all(0 <= start < end <= WEEK_MINUTES for start, end in week.by_day())
