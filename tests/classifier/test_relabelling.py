"""Labelling again is free, can be undone, and touches only what it must."""

import asyncio

import pytest

from placescout_classifier.relabelling import Relabelling
from placescout_common.errors import Outage
from placescout_common.gallery import correct_photo
from tests.classifier.kitchen import by_colour, picture

PICTURES = picture("red", 1), picture("blue", 2), picture("black", 3)


@pytest.fixture(autouse=True)
async def _classified(kitchen):
    kitchen.serve(*PICTURES)
    await kitchen.drain()
    await kitchen.announcements()


async def again(kitchen, labeller):
    relabelling = Relabelling(kitchen.rig.directory, labeller, kitchen.rig.clock)
    due = await relabelling.count_due()
    await relabelling.run(asyncio.Event())
    assert relabelling.looked_at == due
    return relabelling.outcomes


async def test_a_trial_that_discards_everything_is_undone_by_the_next_run(kitchen):
    before, requests = await kitchen.shop(), kitchen.rig.requests
    outcomes = await again(kitchen, by_colour(red="discard", blue="discard"))
    assert outcomes == {"changed": 2, "thumbnail": 1}
    assert len(await kitchen.announcements()) == 1

    await again(kitchen, by_colour())
    after = await kitchen.shop()
    assert (after.photos, after.best_photos) == (before.photos, before.best_photos)
    assert await kitchen.rig.directory.photos.get(after.photos[0].id) == PICTURES[0]
    assert kitchen.rig.requests == requests


async def test_a_corrected_photo_and_a_thumbnail_keep_their_labels(kitchen):
    rig, (food, _, _) = kitchen.rig, await kitchen.photos()
    await correct_photo(rig.directory, kitchen.shop_id, food.id, "menu", rig.clock())
    await kitchen.announcements()
    outcomes = await again(kitchen, by_colour(red="place", black="food"))
    assert outcomes == {"corrected": 1, "unchanged": 1, "thumbnail": 1}
    assert [photo.category for photo in await kitchen.photos()] == ["menu", "place", "discard"]
    assert await kitchen.announcements() == []


async def test_photos_of_the_first_release_get_best_pictures_without_an_announcement(kitchen):
    def as_released(place):
        known = {"id", "state", "category", "confidence", "model", "mime_type"}
        place.photos = [type(p)(**p.model_dump(include=known)) for p in place.photos]
        place.best_photos = None
        return place

    best = (await kitchen.shop()).best_photos
    await kitchen.rig.directory.places.update([kitchen.shop_id], as_released)
    assert await again(kitchen, by_colour()) == {"unchanged": 2, "thumbnail": 1}
    assert ((await kitchen.shop()).best_photos, await kitchen.announcements()) == (best, [])


async def test_a_run_that_broke_off_goes_on_and_announces_what_it_changed(kitchen):
    broken = by_colour(red="menu")
    answers = [[1, 0, 0, 0, 0]]

    def once(_):
        if not answers:
            raise Outage("The model is gone.")
        return answers.pop()

    broken.model.odds = once
    with pytest.raises(Outage):
        await again(kitchen, broken)
    outcomes = await again(kitchen, by_colour(red="menu"))
    assert outcomes == {"current": 1, "unchanged": 1, "thumbnail": 1}
    assert len(await kitchen.announcements()) == 1


async def test_a_picture_that_is_gone_from_the_store_fails_alone(kitchen):
    await kitchen.rig.directory.photos.delete((await kitchen.photos())[0].id)
    outcomes = await again(kitchen, by_colour(blue="menu"))
    assert outcomes == {"unreadable": 1, "changed": 1, "thumbnail": 1}
