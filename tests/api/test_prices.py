from placescout_common.menu import MENUS, Menu, MenuItem
from placescout_common.place import ReferencePrice
from placescout_common.storage.table import Table
from tests.places import FIRST_SEEN, make_place


def price(amount, currency="EUR"):
    return ReferencePrice(amount=amount, currency=currency, item="Döner", since=FIRST_SEEN)


async def store_shops(api):
    await api.store(
        make_place("a", district="Süd", reference_price=price(8)),
        make_place("b", district="Süd", reference_price=price(6.5)),
        make_place("c", district="Nord", reference_price=price(7)),
        make_place("swiss", district="Nord", reference_price=price(14, "CHF")),
        make_place("closed", district="Nord", reference_price=price(3), status="closed"),
        make_place("unread", website="https://example.org"),
        make_place("without"),
    )


async def test_shops_are_filtered_and_sorted_by_price_and_say_why_they_have_none(api):
    await store_shops(api)
    assert await api.ids(max_price=7) == ["b", "c"]
    assert await api.ids(min_price=7.5) == ["a"]
    by_price = (await api.get("/api/places", sort="price"))["items"]
    assert [(place["id"], place["noPriceReason"]) for place in by_price] == [
        *((key, None) for key in ("b", "c", "a", "swiss")),
        ("unread", "not_read_yet"),
        ("without", "no_website"),
    ]
    (cluster,) = await api.get("/api/clusters", district="Süd")
    assert (cluster["meanPrice"], [pin["price"] for pin in cluster["places"]]) == (7.25, [8, 6.5])


async def test_amounts_in_two_currencies_are_never_compared(api):
    await store_shops(api)
    await api.store(make_place("cheap", district="Nord", reference_price=price(1, "CHF")))
    assert await api.ids(sort="price", min_price=0) == ["b", "c", "a", "cheap", "swiss"]
    assert await api.ids(max_price=7) == ["b", "c"]
    assert await api.ids(max_price=7, currency="chf") == ["cheap"]
    (cluster,) = await api.get("/api/clusters", district="Nord")
    assert (cluster["meanPrice"], {pin["price"] for pin in cluster["places"]}) == (7, {7, None})
    assert "Prices in CHF" in await api.get("/", currency="CHF")
    await api.get("/api/places", 422, currency="euro")


async def test_the_median_by_district_and_over_time_keeps_to_one_currency(api):
    await store_shops(api)
    prices = await api.get("/api/prices")
    assert (prices["currency"], prices["shops"], prices["median"]) == ("EUR", 3, 7)
    assert [tuple(district.values()) for district in prices["districts"]] == [
        ("Nord", 7, 1),
        ("Süd", 7.25, 2),
    ]
    await api.end_day()
    await api.change("b", reference_price=price(7.5))
    await api.end_day()
    statistic = await api.get("/api/stats/price", district="Süd")
    assert [day["value"] for day in statistic["timeseries"]] == [7.25, 7.75]
    assert (statistic["trend"]["unit"], statistic["text"][:6]) == ("EUR", "€7.75.")


async def test_a_shops_menu_comes_with_its_price_history(api, clock):
    await api.store(make_place("a"))
    item = MenuItem(name="Falafel", price=6, currency="EUR", since=FIRST_SEEN)
    menus = Table(await api.directory.backend.documents(MENUS), Menu)
    await menus.add([Menu(id="a", items=[item], changed_at=FIRST_SEEN)])
    for new in (price(7), price(7.5), None):
        await api.change("a", reference_price=new, rating=clock().day / 10)
        clock.advance(days=1)
    await api.catch_up()
    menu = await api.get("/api/places/a/menu")
    assert [step["amount"] for step in menu["priceHistory"]] == [7, 7.5, None]
    assert [(item["name"], item["price"]) for item in menu["items"]] == [("Falafel", 6)]
