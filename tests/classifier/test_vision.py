"""Azure Vision labels photos within its limits, and its refusals cost no photo and no money."""

from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import timedelta

import aiohttp
import pytest
from PIL import Image
from structlog.testing import capture_logs

from placescout_classifier.classes import read_classes
from placescout_classifier.labelling import Labeller, PictureRefused, QuotaSpent
from placescout_classifier.vision import VisionAccess, VisionModel, open_usage
from placescout_classifier.vision.replies import read_refusal
from placescout_common.answer import Answer
from placescout_common.errors import BadInput, Failure, Outage, Paused
from placescout_common.ledger import Ledger
from placescout_simulator import generate_city
from placescout_simulator.vision import VisionSimulator

CLASSES = read_classes(None, "tags")
BLANK = Image.new("RGB", (1, 30_000))


@pytest.fixture
async def vision(kitchen):
    async with VisionSimulator(clock=kitchen.rig.clock) as simulator:
        yield simulator


@pytest.fixture
async def start(kitchen, vision):
    """Gives the kitchen Azure Vision as a new process would have it."""
    clock = kitchen.rig.clock

    async def sleep(seconds):
        clock.advance(seconds=seconds)

    async with AsyncExitStack() as stack:

        async def start(key=vision.key, limit=100):
            session = await stack.enter_async_context(aiohttp.ClientSession())
            usage = await open_usage(kitchen.rig.directory.backend, limit, clock)
            access = VisionAccess(key, vision.url, 10**6, 2)
            model = VisionModel(access, session, CLASSES.cues.classes, usage, clock, sleep)
            kitchen.classifier.labeller = Labeller(model, CLASSES)
            return model

        yield start


async def queue_more(rig):
    for shop in generate_city(2, seed=1):
        rig.sim.put(replace(shop, photos=10))
    await rig.tick(survey_all=True)


async def test_tags_are_weighed_by_their_confidence(kitchen, vision, start):
    vision.tags_of = lambda _: {"Building": 0.9, "storefront": 0.6, "person": 0.5, "sky": 1}
    await start()
    await kitchen.drain()
    shop = await kitchen.shop()
    assert {(p.category, p.confidence, p.model) for p in shop.photos} == {
        ("place", 0.75, "azure-vision-2024-02-01")
    }
    assert shop.best_photos.storefront
    assert (vision.replies, vision.most_at_once <= 2) == ({200: 3}, True)


async def test_a_picture_of_any_shape_is_sent_in_a_size_that_azure_takes(vision, start):
    await (await start()).weigh(BLANK)
    assert vision.replies == {200: 1}


async def test_a_picture_that_azure_will_not_look_at_stops_no_other(vision, start):
    model, answers = await start(), iter([None, {"food": 1}])
    vision.tags_of = lambda _: next(answers)
    with pytest.raises(PictureRefused):
        await model.weigh(BLANK)
    assert any(await model.weigh(BLANK))


async def test_a_clock_that_is_set_back_prolongs_no_refusal(kitchen, vision, start):
    model, vision.failing_with = await start(), 401
    with pytest.raises(BadInput):
        await model.weigh(BLANK)
    vision.failing_with = None
    kitchen.rig.clock.advance(hours=-12)
    assert await model.weigh(BLANK)


async def test_retry_after_is_waited_out_and_not_counted_as_a_call(kitchen, vision, start):
    vision.per_minute, began = 1, kitchen.rig.clock()
    model = await start(limit=3)
    for _ in range(3):
        await model.weigh(BLANK)
    assert vision.replies == {200: 3, 429: 2}
    assert kitchen.rig.clock() - began == timedelta(minutes=2)


@pytest.mark.parametrize("status", [401, 503])
async def test_while_it_fails_no_process_buys_another_photo(kitchen, vision, start, status):
    rig, vision.failing_with = kitchen.rig, status
    await queue_more(rig)
    for _ in range(3):
        await start()
        for delivery in await kitchen.queue.receive(4):
            with suppress(Failure):
                await kitchen.classifier.handle(delivery)
    assert rig.sim.bill.calls["photo"] == 1

    vision.failing_with = None
    rig.clock.advance(minutes=1)
    await kitchen.drain()
    assert (rig.sim.bill.calls["photo"], vision.replies[200]) == (23, 24)
    assert await kitchen.queue.dead_letters() == []


async def test_a_wrong_key_ends_the_run_and_leaves_the_photos_queued(kitchen, start):
    await start(key="wrong")
    with pytest.raises(BadInput, match=r"401.*AZURE_VISION_KEY"):
        await kitchen.drain()
    assert (await kitchen.states(), await kitchen.queue.dead_letters()) == (["queued"] * 3, [])


@pytest.mark.parametrize(("quota", "limit"), [(2, 100), (None, 2)], ids=["Azure's", "our own"])
async def test_a_spent_quota_sets_photos_back_and_none_is_bought_twice(
    kitchen, vision, start, quota, limit
):
    rig, vision.quota = kitchen.rig, quota
    await queue_more(rig)
    await start(limit=limit)
    await kitchen.drain()
    assert isinstance(kitchen.classifier.paused, QuotaSpent)
    assert (vision.replies[200], await kitchen.queue.dead_letters()) == (2, [])
    assert vision.replies.total() <= 2 + 2
    assert rig.sim.bill.calls["photo"] <= 2 + 5
    assert (await rig.tick()).photos_queued == 0

    vision.quota = None
    await start()
    rig.clock.advance(hours=6)
    assert (await rig.tick()).photos_queued == 21
    await kitchen.drain()
    assert rig.sim.bill.calls["photo"] == 23


async def test_the_limit_renews_with_the_month_and_a_pause_holds_too(kitchen, start):
    rig, model = kitchen.rig, await start(limit=1)
    await model.weigh(BLANK)
    with pytest.raises(QuotaSpent, match="AZURE_VISION_MONTHLY_CALLS"):
        await model.weigh(BLANK)
    rig.clock.advance(days=31)
    await model.check()
    await (await Ledger.open(rig.directory.backend, rig.ledger.budget)).pause()
    with pytest.raises(Paused, match="placescout resume"):
        await model.check()


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, b'{"error":{"innererror":{"code":"InvalidImageSize"}}}', PictureRefused),
        (400, b'{"error":{"message":"Not supported in this region."}}', BadInput),
        (403, b'{"error":{"message":"Public access is disabled."}}', BadInput),
        (401, b'{"error":{"message":"The key sesame is \\u001b[31m wrong."}}', BadInput),
        (302, b"", BadInput),
        (502, b"<html>", Outage),
    ],
)
def test_only_a_refused_picture_is_the_photos_fault_and_no_key_is_quoted(status, body, kind):
    error = read_refusal(Answer(status, body, None, is_cut=False), "sesame")
    assert type(error) is kind
    assert str(error).isprintable()
    assert "sesame" not in str(error)


def test_without_the_header_the_wait_is_taken_from_the_message():
    body = b'{"error":{"code":"429","message":"Please retry after 40 seconds."}}'
    answers = (Answer(429, body, header, is_cut=False) for header in (7, None))
    assert [read_refusal(answer, "key").seconds for answer in answers] == [7, 40]


async def test_a_retry_logs_no_picture(vision, start):
    vision.failing_with = 503
    with capture_logs() as logs, pytest.raises(Outage):
        await (await start()).weigh(BLANK)
    assert logs
    assert "JFIF" not in str(logs)
