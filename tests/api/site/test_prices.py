import pytest

from placescout_common.menu import MENUS, Menu, MenuItem
from placescout_common.place import NoPrice
from placescout_common.storage.table import Table
from tests.api.test_prices import price, store_shops
from tests.places import FIRST_SEEN, make_place

HOSTILE = '"><img src=x onerror=alert(1)>{n}'


async def test_the_list_shows_sorts_and_filters_by_price(api, visit):
    await store_shops(api)
    page = await visit("/?sort=price")
    assert page.texts(".card .price strong") == ["€6.50", "€7.00", "€8.00", "14.00 CHF"]
    page = await page.press("Apply", max_price="7")
    assert page.texts(".card .price") == ["Döner €6.50", "Döner €7.00"]
    assert page.texts(".chip") == ["Remove: Price up to €7.00"]
    assert page.values("[name=max_price]", "value") == ["7"]
    assert (await page.follow(".chip")).text("#total") == "6 shops"
    assert (await visit("/?min_price=0&lang=de")).texts(".chip") == ["Entfernen: Mit Preis"]


@pytest.mark.parametrize(
    ("amounts", "legend"),
    [
        ([7], ["up to €7.00", "over €7.00"]),
        ([7] * 9 + [9], ["up to €7.00", "over €7.00"]),
        (range(5, 11), [*(f"up to €{n}.00" for n in range(6, 10)), "over €9.00"]),
    ],
)
async def test_the_legend_has_no_band_twice(api, visit, amounts, legend):
    await api.store(*(make_place(f"p{n}", reference_price=price(a)) for n, a in enumerate(amounts)))
    assert (await visit("/")).texts(".price-legend li") == [*legend, "no price"]


async def test_a_directory_without_prices_shows_nothing_of_them(api, visit):
    await api.store(make_place("a"))
    for path in ("/", "/places/a", "/stats"):
        shown = ".price, .price-legend, [name=max_price], #sort [value=price], #price, #by-district"
        assert (await visit(path)).texts(shown) == []


async def test_each_reason_for_no_price_has_words_of_its_own(api, visit):
    await store_shops(api)
    await api.store(*(make_place(reason, no_price_reason=reason) for reason in NoPrice))
    said = {(await visit(f"/places/{reason}")).text("#price p") for reason in NoPrice}
    assert len(said) == len(NoPrice)
    assert "No price is known, as no menu with prices was found." in said


async def test_the_menu_is_by_section_with_sizes_and_its_words_stay_text(api, visit):
    def item(name, amount, section, size=None, url="https://www.ali.example/karte"):
        more = {"size": size, "section": section, "source_url": url, "since": FIRST_SEEN}
        return MenuItem(name=name, price=amount, currency="EUR", **more)

    items = [
        item("Pizza", 7, "Ofen", "26 cm"),
        item("Pizza", 9.5, "Ofen", "32 cm"),
        item(HOSTILE, 2, HOSTILE, HOSTILE, "javascript:alert(1)"),
        item("Pide", 8, "Ofen"),
        item("Ayran", 2, None),
    ]
    reference = price(7).model_copy(update={"item": HOSTILE, "source_url": items[0].source_url})
    menus = Table(await api.directory.backend.documents(MENUS), Menu)
    await menus.add([Menu(id="a", items=items, changed_at=FIRST_SEEN)])
    await api.store(make_place("a"))
    await api.change("a", reference_price=reference)
    await api.catch_up()
    page = await visit("/places/a")
    assert page.texts("#price p")[:2] == [
        f"€7.00 {HOSTILE}",
        "Source: ali.example/karte · first read on 4 January 2027",
    ]
    assert page.texts("#menu h3") == ["Ofen", HOSTILE, "Other dishes"]
    assert page.texts("#menu dl > div") == [
        "Pizza 26 cm €7.00 32 cm €9.50",
        "Pide €8.00",
        f"{HOSTILE} {HOSTILE} €2.00",
        "Ayran €2.00",
    ]
    assert page.values("#menu a") == ["https://www.ali.example/karte"]
    for path in ("/", "/places/a", "/changes?kind=changed"):
        page = await visit(path)
        assert (HOSTILE in page.text(), page.texts("main img")) == (True, [])


async def test_a_first_a_changed_and_a_lost_price_are_each_worded(api, visit, clock):
    await api.store(make_place("a"))
    for new in (price(7), price(7.5), price(7).model_copy(update={"item": "Kebap"}), None):
        await api.change("a", reference_price=new)
        clock.advance(days=1)
    await api.catch_up()
    page, changes = await visit("/places/a"), await visit("/changes?kind=changed")
    assert page.texts(".steps tr") == [
        "5 March 2027 no longer known",
        "4 March 2027 −€0.50 €7.00",
        "3 March 2027 +€0.50 €7.50",
        "2 March 2027 €7.00",
    ]
    headlines = ["Price no longer found", "Price changed", "Price changed", "Price found"]
    assert page.texts(".timeline strong")[:4] == changes.texts(".events .badge") == headlines
    assert page.texts(".differences") == changes.texts(".differences")
    assert page.texts(".differences") == [
        "Kebap: €7.00 →now no longer known",
        "Price: €7.50 (Döner) →now €7.00 (Kebap)",
        "Döner: €7.00 →now €7.50",
        "Döner: €7.00",
    ]


async def test_the_median_is_shown_over_time_and_by_district_in_its_currency(api, visit):
    await store_shops(api)
    await api.end_day()
    page = await visit("/stats?metric=price&lang=de")
    assert page.text(".figure") == "7,00 €"
    assert "7,00 €" in page.texts(".chart text")
    assert page.texts("#by-district tbody tr") == ["Nord 1 7,00 €", "Süd 2 7,25 €"]
    assert (await page.follow("#by-district a", "Süd")).texts(".price strong")[0] == "6,50 €"
