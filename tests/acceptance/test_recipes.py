"""The commands of docs/recipes.md that no other test runs."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import openpyxl

from placescout_common.place import Event, ReferencePrice
from placescout_simulator import generate_city


async def test_the_guide_last_months_sheet_and_a_budget_of_nothing(cli):
    sim = await cli.simulate(generate_city(60))
    cli.env["PLACESCOUT_FREE_SHARE"] = "0.002"
    crawl = await cli.run("crawl")
    assert (crawl.code, sim.bill.billed_dollars()) == (3, 0)
    assert "New shops wait for budget until 20" in (await cli.ok("status")).out

    directory = await cli.directory()
    dear, cheap, *_ = [place async for place in directory.places.scan()]
    first = datetime.now(ZoneInfo("Europe/Berlin")).replace(day=1, hour=0, minute=0)
    last_day = first - timedelta(minutes=1)
    for place, amount, at in ((dear, 8, first), (cheap, 6.5, last_day)):
        price = ReferencePrice(
            amount=amount, currency="EUR", item="Döner", source_url="https://a.example", since=at
        )
        await directory.places.assign([place.id], reference_price=price)
        await directory.events.add([Event(id=place.id, place_id=place.id, kind="opened", at=at)])

    def rows(name):
        return list(openpyxl.load_workbook(cli.folder / name).active.values)[1:]

    columns = "--columns", "id,price,price_source,price_since"
    await cli.ok("export", "--min-price", 0, "--sort", "price", *columns, "--output", "guide.xlsx")
    guide = rows("guide.xlsx")
    assert [row[:3] for row in guide] == [
        (cheap.id, 6.5, "https://a.example"),
        (dear.id, 8, "https://a.example"),
    ]
    assert abs(guide[0][3].replace(tzinfo=UTC) - last_day) < timedelta(seconds=1)

    monthly = "--opened-or-closed", "--month", "last", "--output", "{month}.xlsx"
    assert "The first crawl is not complete" in (await cli.ok("export", *monthly)).err
    ((day, change, name, *_),) = rows(f"{last_day:%Y-%m}.xlsx")
    assert (day.date(), change, name) == (last_day.date(), "opened", cheap.name)


async def test_a_month_that_began_before_the_first_crawl_does_not_pass_for_a_quiet_one(cli):
    await cli.simulate(generate_city(5))
    await cli.ok("crawl")
    directory = await cli.directory()
    [oldest] = await directory.places.first()
    await directory.places.assign([oldest.id], first_seen_at=datetime(2020, 3, 9, 12, tzinfo=UTC))

    monthly = "export", "--opened-or-closed", "--month"
    assert "The first crawl was on 2020-03-09" in (await cli.ok(*monthly, "2020-03")).err
    assert (await cli.ok(*monthly, "2020-04")).err == ""
