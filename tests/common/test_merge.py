"""Merging Google's facts into a stored shop."""

from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from placescout_common.merge import MAX_PHOTOS, Facts, create, merge
from placescout_common.place import Address, Download, Photo, PhotoState, Place
from tests.rig import FakeClock

THEN = FakeClock()()
NOW = THEN + timedelta(days=7)


def facts(photos=(), url="first", **fields):
    listed = [Photo(id=key, download=Download(url=url)) for key in photos]
    return Facts("a", {"latitude": 48.7, "longitude": 9.1} | fields, listed)


def shop(*photos, **fields):
    return create(facts(photos, **fields), "google", THEN, is_opening=False)


def test_googles_facts_overwrite_and_everything_else_stays():
    document = shop("p", name="Old", website="old", address=Address(locality="A")).model_dump()
    document |= {"ai_analysis": {"summary": "Good"}, "mine": [1]}
    document["address"]["district"] = "West"
    document["photos"][0] |= {"state": "done", "category": "food", "download": None, "best": True}

    place = merge(
        Place.model_validate(document),
        facts(["q", "p"], name="New", website=None, address=Address(locality="B")),
        NOW,
    ).model_dump()

    assert (place["name"], place["website"], place["lastUpdated"]) == ("New", None, NOW)
    assert (place["ai_analysis"], place["mine"]) == ({"summary": "Good"}, [1])
    assert (place["address"]["locality"], place["address"]["district"]) == ("B", "West")
    assert [(p["id"], p["category"]) for p in place["photos"]] == [
        ("p", "food"),
        ("q", "uncategorized"),
    ]
    assert place["photos"][0]["best"] is True
    (event,) = place["pipeline"]["owedEvents"]
    assert event["changes"]["name"] == {"old": "Old", "new": "New"}


def test_new_photo_names_and_another_order_are_no_change():
    place = merge(
        shop("p", "q", types=["a", "b"]), facts(["q", "p"], url="second", types=["b", "a"]), NOW
    )
    assert (place.last_updated, place.pipeline.revision) == (THEN, 1)
    assert [photo.download.url for photo in place.photos] == ["second"] * 2


@given(
    st.lists(st.tuples(st.sets(st.integers(0, 60), max_size=10), st.integers(0, 10)), max_size=12)
)
def test_bought_photos_are_never_dropped_and_unlisted_waiting_ones_always(replies):
    place, bought = shop(), set()
    for numbers, to_buy in replies:
        listed = [str(number) for number in numbers]
        merge(place, facts(listed), NOW)
        ids = [photo.id for photo in place.photos]
        assert bought <= set(ids) <= bought | set(listed)
        assert len(ids) == len(set(ids)) == min(MAX_PHOTOS, len(bought | set(listed)))
        revision = place.pipeline.revision
        assert merge(place, facts(listed), NOW).pipeline.revision == revision
        for photo in place.photos_in(PhotoState.WAITING)[:to_buy]:
            photo.state = PhotoState.DONE
            bought.add(photo.id)
