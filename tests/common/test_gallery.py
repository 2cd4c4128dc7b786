"""Duplicates and best pictures follow from the photos alone, and from the operator's word."""

from base64 import b64encode
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_common.directory import Directory
from placescout_common.gallery import NEAR_BITS, arrange, correct_photo
from placescout_common.place import Photo, Place, Traits
from placescout_common.storage.embedded import open_embedded
from tests.rig import take_all

NOW = datetime(2027, 3, 2, tzinfo=UTC)


def photo(name, category="food", bits=0, *, pixels=1, digest=None, front=0.0, food=0.0, **fields):
    traits = Traits(
        digest=digest or name,
        fingerprint=b64encode((2**bits - 1).to_bytes(32)).decode(),
        pixels=pixels,
        food={"food": food},
        storefront={"place": front},
    )
    return Photo(id=name, state="done", category=category, confidence=0.9, traits=traits, **fields)


def shop(*photos):
    times = dict.fromkeys(("first_seen_at", "last_updated", "fetched_at"), NOW)
    place = Place(id="shop", source="google", latitude=0, longitude=0, photos=photos, **times)
    arrange(place)
    return place


def duplicates(place):
    return {photo.id: photo.duplicate_of for photo in place.photos if photo.duplicate_of}


def test_near_copies_point_to_the_largest():
    place = shop(photo("a"), photo("b", bits=NEAR_BITS, pixels=2), photo("c", bits=50))
    assert duplicates(place) == {"a": "b"}


def test_menus_are_duplicates_only_if_their_bytes_are_the_same():
    pages = photo("a", "menu"), photo("b", "menu"), photo("c", "menu", digest="a")
    assert duplicates(shop(*pages)) == {"c": "a"}


def test_a_discarded_copy_does_not_hide_one_that_is_kept():
    assert duplicates(shop(photo("a", "discard", pixels=9), photo("b"))) == {}


def test_an_interior_is_never_the_storefront():
    assert shop(photo("a", "place", front=0.3)).best_photos is None
    fronts = photo("a", "place", front=0.6), photo("b", "place", 99, front=0.8)
    assert shop(*fronts).best_photos.storefront == "b"


def test_neither_a_thumbnail_nor_a_duplicate_is_a_best_picture():
    place = shop(
        photo("dish", food=0.5, pixels=2),
        photo("copy", food=0.9),
        photo("drink", bits=99),
        photo("tiny", bits=200, food=1, thumbnail=True),
    )
    assert place.best_photos.food == "dish"


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["food", "place", "menu"]), st.integers(0, 70), st.integers(1, 2)
        ),
        max_size=8,
    ),
    st.randoms(),
)
def test_the_order_in_which_photos_finish_changes_nothing(kinds, dice):
    def photos():
        return [
            photo(str(index), category, bits, pixels=pixels, food=1, front=1)
            for index, (category, bits, pixels) in enumerate(kinds)
        ]

    at_once, gradual = shop(*photos()), shop()
    for finished in dice.sample(photos(), len(kinds)):
        gradual.photos.append(finished)
        arrange(gradual)
    assert (duplicates(gradual), gradual.best_photos) == (duplicates(at_once), at_once.best_photos)
    assert not set(duplicates(at_once)) & set(duplicates(at_once).values())


@pytest.fixture
async def directory(tmp_path):
    async with open_embedded(tmp_path) as backend:
        yield await Directory.open(backend)


async def test_a_correction_rearranges_the_shop_announces_it_once_and_keeps_the_bytes(directory):
    await directory.places.add([shop(photo("a", pixels=2), photo("b"))])
    await directory.photos.put("a", b"paid for")
    for _ in range(2):
        place = await correct_photo(directory, "shop", "a", "discard", NOW)

    wrong = place.photo("a")
    assert (wrong.category, wrong.corrected, wrong.thumbnail) == ("discard", True, False)
    assert (duplicates(place), place.best_photos.food) == ({}, "b")
    assert await directory.photos.get("a") == b"paid for"
    assert len(await take_all(directory.shop_queue)) == 1


async def test_a_photo_that_the_first_release_discarded_stays_known_as_a_thumbnail(directory):
    old = Photo.model_validate({"id": "a", "state": "done", "category": "discard"})
    await directory.places.add([shop(old)])
    await correct_photo(directory, "shop", "a", "food", NOW)
    assert (await directory.places.get("shop")).photo("a").thumbnail


async def test_only_a_done_photo_can_be_corrected(directory):
    await directory.places.add([shop(Photo(id="waiting"))])
    for ids in (("shop", "waiting"), ("shop", "nothing"), ("nobody", "waiting")):
        assert await correct_photo(directory, *ids, "food", NOW) is None
