from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from placescout_common.budget import Budget
from placescout_common.pages import PAGES
from placescout_common.place import Photo
from placescout_common.storage.ports import Write
from placescout_crawler.estimate import estimate
from placescout_crawler.status import directory_status
from placescout_simulator import generate_city
from tests.rig import NO_PHOTOS, STUTTGART

PHOTOS = replace(NO_PHOTOS, photos_per_shop=10)
FIVE_CALLS = Budget(free_share=Decimal("0.005"))
APRIL = datetime(2027, 4, 1, 7, tzinfo=UTC)


async def status_of(rig, pace=PHOTOS):
    definition = await rig.records.definition()
    return await directory_status(rig.records, definition, rig.ledger, pace, rig.clock())


async def test_what_waits_for_budget_is_named_with_the_day_that_the_estimate_gave(make_rig):
    rig = await make_rig(generate_city(150), budget=FIVE_CALLS, pace=PHOTOS)
    await rig.tick(may_buy=False)
    known = await rig.records.definition(), STUTTGART, await rig.records.progress(), PHOTOS
    planned = estimate(
        *known, await rig.ledger.spending(), per_minute=600, survey_complete=True, now=rig.clock()
    )
    assert abs(rig.clock() + timedelta(planned.days_to_finish) - APRIL) < timedelta(seconds=1)
    assert (planned.pages_this_month, planned.now.calls) == (5, 9)
    assert (await status_of(rig)).waits == []

    await rig.tick()
    assert (await status_of(rig)).notes[1:] == [
        "New shops wait for budget until 2027-04-01 07:00 UTC. A month covers about 91.",
        "Photos wait for budget until 2027-04-01 07:00 UTC. A month covers about 5.",
    ]
    assert [wait.what for wait in (await status_of(rig, NO_PHOTOS)).waits] == ["shops"]

    rig.clock.advance(seconds=(APRIL - rig.clock()).total_seconds())
    await rig.tick()
    status = await status_of(rig, NO_PHOTOS)
    assert (status.shops, status.notes, rig.sim.bill.billed_dollars()) == (150, [], 0)

    await rig.tick(refresh_all=True)
    await rig.records.sightings.assign(await rig.open_ids(), fetched_at=APRIL - timedelta(400))
    assert [wait.what for wait in (await status_of(rig, NO_PHOTOS)).waits] == ["refreshes"]


async def test_a_budget_that_allows_nothing_promises_no_day(make_rig):
    rig = await make_rig(generate_city(5), budget=Budget(free_share=Decimal(0)))
    await rig.tick()
    assert (await status_of(rig)).notes[1:] == ["New shops wait for good: the budget allows none."]


async def test_queued_photos_of_shops_own_sites_are_counted_but_cost_nothing(make_rig):
    rig = await make_rig(generate_city(5), pace=PHOTOS)
    await rig.tick()
    before = await status_of(rig)

    def add_one(place):
        place.photos.append(Photo(id="own", state="queued", source_url="https://a.example/1.jpg"))
        place.pipeline.queued_at = rig.clock()
        return place

    await rig.directory.places.update(await rig.open_ids(), add_one)
    await (await rig.directory.backend.documents(PAGES)).put([Write("p", '{"id":"p"}', None)])
    after = await status_of(rig)
    assert (after.photos.queued - before.photos.queued, after.photos.queued_from_sites) == (5, 5)
    assert after.spending == before.spending
