"""The classifier's handling of messages, with a model that goes by a picture's colour."""

import asyncio
import io
import json
import math
import threading
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from PIL import Image

from placescout_classifier import supply
from placescout_classifier.classifier import MOST_POSTPONEMENTS
from placescout_classifier.download import download
from placescout_classifier.patch import moved_to
from placescout_classifier.pictures import MAX_BYTES
from placescout_classifier.supply import UNANSWERED_IN_A_ROW, WASTED_IN_A_ROW
from placescout_common.budget import Budget
from placescout_common.errors import Outage
from placescout_common.gallery import patch_photo
from placescout_common.google.errors import KeyRejected
from placescout_common.place import PhotoState
from placescout_common.worker import Poison
from placescout_simulator import Behaviour, generate_city
from tests.classifier.kitchen import by_colour, picture
from tests.polling import until
from tests.rig import take_all


async def test_photos_are_stored_and_labelled_and_a_discarded_one_keeps_a_thumbnail(kitchen):
    kitchen.rig.sim.picture_overrides[kitchen.shop_id, 2] = picture("black")
    await kitchen.drain()

    blobs = kitchen.rig.directory.photos
    discarded, *kept = sorted(await kitchen.photos(), key=lambda photo: photo.category)
    assert [(p.category, p.confidence, p.model, p.mime_type) for p in kept] == [
        ("food", 0.9, "colours", "image/png")
    ] * 2
    assert await blobs.get(kept[0].id) == picture("red")
    thumbnail = Image.open(io.BytesIO(await blobs.get(discarded.id)))
    assert (thumbnail.size, thumbnail.get_format_mimetype()) == ((160, 120), discarded.mime_type)

    assert len(await kitchen.announcements()) == 1
    assert (await kitchen.rig.tick(refresh_all=True)).photos_queued == 0
    assert await kitchen.announcements() == []


async def test_with_unproven_classes_a_discarded_photo_keeps_its_bytes(kitchen):
    kitchen.classifier.labeller = by_colour(shrink=False, red="discard")
    await kitchen.drain()
    for photo in await kitchen.photos():
        assert (photo.category, photo.thumbnail) == ("discard", False)
        assert await kitchen.rig.directory.photos.get(photo.id) == picture("red")


async def test_a_smaller_copy_is_marked_and_the_best_pictures_are_chosen(kitchen):
    kitchen.serve(picture("red", 1, (400, 300)), picture("red", 1), picture("blue", 2))
    await kitchen.drain()
    shop = await kitchen.shop()
    copy, food, front = shop.photos
    assert [photo.duplicate_of for photo in (copy, food, front)] == [food.id, None, None]
    assert (shop.best_photos.food, shop.best_photos.storefront) == (food.id, front.id)
    assert food.prompts_version == kitchen.classifier.labeller.classes.cues.version


async def test_repeated_and_racing_messages_buy_once_and_announce_once(kitchen):
    bodies = [json.dumps(message) for message in await take_all(kitchen.queue)]
    await kitchen.queue.send([body for body in bodies for _ in range(4)])
    await kitchen.drain()
    await kitchen.queue.send(bodies)
    await kitchen.drain()

    assert await kitchen.states() == ["done"] * 3
    assert kitchen.rig.sim.bill.calls["photo"] == 3
    assert len(await kitchen.announcements()) == 1


async def test_of_racing_patches_only_the_last_sees_the_shop_complete(kitchen):
    rig, change = kitchen.rig, moved_to(PhotoState.FAILED)
    patches = (
        patch_photo(rig.directory, kitchen.shop_id, photo.id, change, rig.clock())
        for photo in await kitchen.photos()
    )
    assert sorted(p.is_complete for p in await asyncio.gather(*patches)) == [False, False, True]


async def test_an_announcement_that_failed_is_made_when_the_message_comes_again(
    kitchen, monkeypatch
):
    *others, last = await kitchen.queue.receive(3)
    for delivery in others:
        await kitchen.classifier.handle(delivery)
        await kitchen.queue.complete(delivery)

    async def unreachable(bodies):
        raise OSError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(kitchen.rig.directory.shop_queue, "send", unreachable)
        with pytest.raises(OSError, match="full"):
            await kitchen.classifier.handle(last)
    kitchen.rig.clock.now += kitchen.queue.lock_time
    await kitchen.drain()

    assert (len(await kitchen.announcements()), kitchen.rig.sim.bill.calls["photo"]) == (1, 3)


@pytest.mark.parametrize("age", [timedelta(hours=2), timedelta(days=30)])
async def test_an_expired_name_is_renewed_for_free(kitchen, age):
    rig, dollars = kitchen.rig, kitchen.rig.sim.bill.list_dollars()
    rig.sim.behaviour = Behaviour(photo_name_lifetime=timedelta(hours=1))
    rig.clock.now += age
    await kitchen.drain()
    assert await kitchen.states() == ["done"] * 3
    assert (rig.sim.bill.calls["photo"], rig.sim.bill.list_dollars()) == (3, dollars)


async def test_a_photo_that_google_has_withdrawn_is_dropped(kitchen):
    rig = kitchen.rig
    rig.sim.put(replace(rig.sim.shops[kitchen.shop_id], photos=2))
    rig.clock.advance(days=5)
    await kitchen.drain()
    assert (await kitchen.states(), await kitchen.queue.dead_letters()) == (["done"] * 2, [])


async def test_a_paid_link_whose_host_is_down_is_not_paid_again(kitchen):
    rig = kitchen.rig
    rig.sim.fail_next("image", 503, times=math.inf)
    for delivery in await kitchen.queue.receive(3):
        with pytest.raises(Outage):
            await kitchen.classifier.handle(delivery)
    rig.sim.recover()
    rig.clock.now += kitchen.queue.lock_time
    await kitchen.drain()
    assert (await kitchen.states(), rig.sim.bill.calls["photo"]) == (["done"] * 3, 3)


async def test_after_a_long_outage_photos_wait_and_are_released_again(kitchen):
    rig = kitchen.rig
    rig.sim.fail_next("photo", 503, times=math.inf)
    for delivery in await kitchen.queue.receive(3):
        await kitchen.classifier.handle(replace(delivery, postponements=MOST_POSTPONEMENTS))
    assert await kitchen.states() == ["waiting"] * 3
    assert (await rig.tick()).photos_queued == 3


async def test_a_spent_budget_sets_photos_back_to_waiting_and_is_no_poison(kitchen):
    rig = kitchen.rig
    rig.ledger.budget = Budget(free_share=Decimal("0.001"))
    await kitchen.drain()
    assert await kitchen.states() == ["done", "waiting", "waiting"]
    assert (await kitchen.queue.dead_letters(), len(await kitchen.announcements())) == ([], 1)

    rig.clock.advance(days=31)
    assert (await rig.tick()).photos_queued == 1


@pytest.mark.parametrize(
    ("download", "reason"),
    [
        (b"", "empty"),
        (b"<html></html>", "HTML"),
        (picture("red")[:200], "truncated"),
        (bytes(MAX_BYTES + 1), "larger than 20 MB"),
    ],
    ids=["empty", "html", "truncated", "huge"],
)
async def test_a_bad_download_is_dead_lettered_and_no_longer_blocks_its_shop(
    kitchen, download, reason
):
    kitchen.rig.sim.picture_overrides[kitchen.shop_id, 1] = download
    await kitchen.drain()

    assert await kitchen.states() == ["done", "done", "failed"]
    (letter,) = await kitchen.queue.dead_letters()
    assert reason in letter.reason
    assert len(await kitchen.announcements()) == 1
    assert len(await kitchen.rig.directory.photos.names()) == 2
    assert (await kitchen.rig.tick(refresh_all=True)).photos_queued == 0


async def test_messages_that_make_no_sense_are_dead_lettered(kitchen):
    await kitchen.queue.send(["{", json.dumps({"storeId": "nobody", "photoId": "../x", "url": ""})])
    await kitchen.drain()
    reasons = [letter.reason for letter in await kitchen.queue.dead_letters()]
    assert ["not JSON" in reasons[0], "no shop 'nobody'" in reasons[1]] == [True, True]
    assert await kitchen.states() == ["done"] * 3


async def test_a_photo_that_has_a_category_is_not_bought(kitchen):
    def categorise(place):
        place.photos[0].category = "menu"
        return place

    await kitchen.rig.directory.places.update([kitchen.shop_id], categorise)
    await kitchen.drain()
    assert [photo.category for photo in await kitchen.photos()] == ["menu", "food", "food"]
    assert kitchen.rig.sim.bill.calls["photo"] == 2


async def try_each(kitchen):
    """One round through the queue in which every message may fail."""
    for delivery in await kitchen.queue.receive(100):
        with suppress(Outage, Poison, OSError):
            await kitchen.classifier.handle(delivery)
    kitchen.rig.clock.now += kitchen.queue.lock_time


async def test_while_the_disk_is_full_nothing_is_bought_twice_and_nothing_more(
    kitchen, monkeypatch
):
    async def full(name, data):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(kitchen.rig.directory.photos, "put", full)
        for _ in range(4):
            await try_each(kitchen)
        assert kitchen.rig.sim.bill.calls["photo"] == 1
    await kitchen.drain()
    assert (await kitchen.states(), kitchen.rig.sim.bill.calls["photo"]) == (["done"] * 3, 3)


async def test_a_few_links_that_never_answer_do_not_stop_the_buying(kitchen, monkeypatch):
    rig, broken = kitchen.rig, []

    async def download_unless_broken(session, link):
        if len(broken) < UNANSWERED_IN_A_ROW:
            broken.append(link)
        if link in broken:
            raise Outage("The picture host answers HTTP 500.")
        return await download(session, link)

    monkeypatch.setattr(supply, "download", download_unless_broken)
    await try_each(kitchen)
    rig.sim.put(new := replace(generate_city(1, seed=1)[0], photos=2))
    await rig.tick(survey_all=True)
    shop = await rig.place(new.id)
    for photo in shop.photos:
        assert await kitchen.classifier.supply.bytes_of(shop, photo)
    assert rig.sim.bill.calls["photo"] == UNANSWERED_IN_A_ROW + 2


async def test_a_picture_host_that_stays_down_costs_one_link_a_day(kitchen):
    rig = kitchen.rig
    rig.sim.put(new := replace(generate_city(1, seed=1)[0], photos=10))
    await rig.tick(survey_all=True)
    rig.sim.fail_next("image", 503, times=math.inf)
    shop = await rig.place(new.id)
    for photo in shop.photos:
        with pytest.raises(Outage):
            await kitchen.classifier.supply.bytes_of(shop, photo)
        rig.clock.advance(hours=2)
    assert rig.sim.bill.calls["photo"] == UNANSWERED_IN_A_ROW

    rig.clock.advance(days=1)
    for photo in shop.photos:
        with pytest.raises(Outage):
            await kitchen.classifier.supply.bytes_of(shop, photo)
    assert rig.sim.bill.calls["photo"] == UNANSWERED_IN_A_ROW + 1


@pytest.mark.parametrize(("status", "bought"), [(403, WASTED_IN_A_ROW), (503, UNANSWERED_IN_A_ROW)])
async def test_a_picture_host_that_refuses_everything_stops_the_buying(kitchen, status, bought):
    rig = kitchen.rig
    for shop in generate_city(6, seed=1):
        rig.sim.put(replace(shop, photos=10))
    await rig.tick(survey_all=True)
    rig.sim.fail_next("image", status, times=math.inf)
    await try_each(kitchen)
    assert rig.sim.bill.calls["photo"] == bought

    rig.sim.recover()
    rig.clock.advance(minutes=5)
    await kitchen.drain()
    assert len(await rig.directory.photos.names()) == 63


async def test_after_a_day_quota_photos_are_not_queued_again_until_it_renews(kitchen):
    rig = kitchen.rig
    rig.sim.behaviour = Behaviour(day_quota=1)
    await kitchen.drain()
    assert await kitchen.states() == ["done", "waiting", "waiting"]
    assert (await rig.tick()).photos_queued == 0
    rig.sim.behaviour = Behaviour()
    rig.clock.advance(hours=21)
    assert (await rig.tick()).photos_queued == 2


async def test_a_key_that_stays_rejected_empties_the_queue_until_an_operator_crawls(kitchen):
    rig = kitchen.rig
    rig.sim.fail_next("photo", 403, times=math.inf)
    with pytest.raises(KeyRejected):
        await kitchen.drain()
    assert await kitchen.states() == ["queued"] * 3

    rig.clock.advance(minutes=30)
    await kitchen.drain()
    assert (await kitchen.states(), await kitchen.queue.dead_letters()) == (["waiting"] * 3, [])
    assert (await rig.tick()).photos_queued == 0
    rig.crawler.is_attended = True
    assert (await rig.tick()).photos_queued == 3


async def test_the_event_loop_stays_free_while_the_model_works(kitchen):
    working, may_finish = threading.Event(), threading.Event()
    model = kitchen.classifier.labeller.model
    odds = model.odds

    def slow(image):
        working.set()
        assert may_finish.wait(10)
        return odds(image)

    model.odds = slow
    draining = asyncio.create_task(kitchen.drain())
    await until(working.is_set)
    assert await kitchen.states() == ["queued"] * 3
    may_finish.set()
    await draining
    assert await kitchen.states() == ["done"] * 3
