"""The simulator's own bill."""

from datetime import UTC, datetime

import pytest

from placescout_simulator.billing import Bill
from tests.simulator.caller import row_of_shops


@pytest.mark.parametrize(
    ("fields", "search", "details", "dollars"),
    [
        ("id,name,movedPlaceId", "ids", "ids", 0),
        ("id,photos", "pro", "ids", 0.032),
        ("id,location", "pro", "essentials", 0.037),
        ("id,openingDate", "pro", "pro", 0.049),
        ("location,businessStatus", "pro", "pro", 0.049),
        ("displayName,regularOpeningHours.periods", "enterprise", "enterprise", 0.055),
        ("id,paymentOptions", "atmosphere", "atmosphere", 0.065),
        ("*", "atmosphere", "atmosphere", 0.065),
    ],
)
async def test_a_call_bills_once_at_the_highest_tier_of_its_mask(
    serve, fields, search, details, dollars
):
    api = await serve(row_of_shops(1))
    await api.search(mask=",".join(f"places.{field}" for field in fields.split(",")))
    await api.details("shop0", fields)
    assert api.sim.bill.calls == {f"search_{search}": 1, f"details_{details}": 1}
    assert api.sim.bill.list_dollars() == dollars


async def test_every_page_is_billed_and_so_is_an_empty_one(serve):
    api = await serve(row_of_shops(45))
    await api.pages(mask="*")
    await api.pages((0, 0, 1, 1), mask="*")
    assert (await api.send("GET", "/simulator/bill")).body == {
        "requests": {"search": 4},
        "calls": {"search_atmosphere": 4},
        "list_dollars": 0.16,
        "billed_dollars": 0,
    }


def test_free_calls_start_anew_with_each_pacific_month():
    bill = Bill()
    for _ in range(1000):
        bill.charge("photo", datetime(2027, 1, 15, tzinfo=UTC))
    bill.charge("photo", datetime(2027, 2, 1, 7, 59, tzinfo=UTC))
    bill.charge("photo", datetime(2027, 2, 1, 8, 0, tzinfo=UTC))
    assert bill.billed_dollars() == 0.007
    assert (bill.list_dollars(), bill.list_dollars(photos=True)) == (0, 7.014)


async def test_the_link_to_a_search_is_not_free(serve):
    api = await serve(row_of_shops(1))
    await api.search(mask="places.id,searchUri")
    assert api.sim.bill.calls == {"search_pro": 1}
