import csv

import pytest

from placescout_api import choices
from placescout_common.place import Opening
from tests.places import hours, make_place, varied_places

NAMES = ".card h3"


@pytest.fixture
async def town(api):
    """The clock stands at 13:00 on a Tuesday in Stuttgart."""
    await api.store(
        make_place("a", "Efes Döner", district="Süd", rating=4.5, payment_methods=["NFC"]),
        make_place("b", "Harput Döner", 48.79, district="Ost", rating=3.0, delivery=False),
        make_place("c", "Roma", 48.8, district="Süd", opening_hours=hours("tu 11:00 tu 22:00")),
        make_place("d", "Alter Döner", status="closed", source="osm"),
    )


async def test_the_form_filters_and_each_chip_removes_one_filter(town, visit):
    page = await visit("/")
    assert page.texts(NAMES) == ["Efes Döner", "Harput Döner", "Roma"]
    page = await page.press("Apply", q="doener", district="Süd")
    assert (page.texts(NAMES), page.text("#total")) == (["Efes Döner"], "1 shop")
    assert (await page.follow(".chip", "Süd")).texts(NAMES) == ["Efes Döner", "Harput Döner"]
    assert (await page.follow(".chip", "doener")).texts(NAMES) == ["Efes Döner", "Roma"]


@pytest.mark.parametrize("time", ["now", "2027-03-02T12:00", "2027-03-02T12:00%2B05:00"])
async def test_the_form_keeps_every_filter_of_the_address(town, visit, time):
    page = await visit(
        f"/?q=false&bbox=9,48,10,49&near=48.7,9.1&radius=1234&district=sued&open_at={time}"
        "&open_late=0&payment=card,nfc&vegetarian=1&takeout=no&delivery=true&min_rating=4.25"
        "&min_price=1&max_price=7.5&status=closed,moved&source=osm"
    )
    assert len(page.texts(".chip")) == 18
    assert (await page.press("Apply")).texts(".chip") == page.texts(".chip")


async def test_a_bad_filter_is_named_and_costs_only_itself(town, visit):
    page = await visit("/?q=döner&min_rating=9&payment=gold&payment=card&utm_source=x&after=x", 422)
    assert page.texts(NAMES) == ["Efes Döner"]
    assert [text.split()[0] for text in page.texts(".notice p")] == ["“Payment”", "“Rating”", "The"]
    assert len((await visit("/?sort=distance&radius=5", 422)).texts(NAMES)) == 3


async def test_near_gives_distances_and_its_chip_takes_along_what_needs_it(town, visit):
    page = await visit("/?near=48.801,9.18&radius=2000&sort=distance")
    assert page.texts(".distance") == ["110 m", "1.2 km"]
    assert (await page.follow(".chip", "Near")).texts(".chip") == []


@pytest.mark.parametrize(
    ("opening_hours", "words"),
    [
        (None, "Hours unknown"),
        ([Opening(open_day="monday", open_time="00:00")], "Open around the clock"),
        (hours("tu 11:00 we 03:00"), "Open · closes at 03:00"),
        (hours("tu 11:00 tu 13:30"), "Closing soon · closes at 13:30"),
        (hours("tu 11:00 we 22:00"), "Open · closes tomorrow at 22:00"),
        (hours("tu 08:00 tu 13:00", "tu 17:00 tu 22:00"), "Closed · opens at 17:00"),
        (hours("we 02:00 we 09:00"), "Closed · opens tomorrow at 02:00"),
        (hours("tu 08:00 tu 12:30"), "Closed · opens Tuesday at 08:00"),
    ],
)
async def test_a_card_says_whether_its_shop_is_open(api, town, visit, opening_hours, words):
    await api.store(make_place("x", "Zeytin", opening_hours=opening_hours))
    assert (await visit("/?q=zeytin")).text(".standing") == words


async def test_paging_reaches_every_match_once(api, visit):
    await api.store(*varied_places(70))
    page = await visit("/?takeout=true&status=all&sort=rating")
    links = page.values(f"{NAMES} a")
    while page.texts("[rel=next]"):
        page = await page.follow("[rel=next]")
        links += page.values(f"{NAMES} a")
    ids = await api.ids(takeout="true", status="all", sort="rating", limit=70)
    assert len(ids) > 40
    assert links == [f"/places/{place_id}" for place_id in ids]


async def test_a_download_holds_what_the_list_shows(api, town, visit):
    page = await visit("/?q=döner")
    replies = [await api.request("GET", link) for link in page.values(".downloads a")]
    assert [reply.status for reply in replies] == [200] * 3
    rows = csv.DictReader(replies[0].body.decode("utf-8-sig").splitlines())
    assert [row["name"] for row in rows] == page.texts(NAMES) == ["Efes Döner", "Harput Döner"]


async def test_an_empty_list_offers_a_way_on(api, visit):
    assert "placescout crawl" in (await visit("/")).text(".empty")
    await api.store(make_place("d", "Alter Döner", status="closed"))
    page = await (await visit("/?q=alter")).follow(".empty a", "Include closed")
    assert page.text(".standing") == "Permanently closed"


async def test_each_source_is_credited_and_simulated_data_is_marked(api, town, visit):
    page = await visit("/")
    assert page.text("footer p:first-child") == (
        "Source: Google Maps · © OpenStreetMap contributors, ODbL"
    )
    assert not page.texts(".simulated")
    await api.store(make_place("s", source="simulator"))
    assert "no shop here is real" in (await visit("/changes")).text(".simulated")


async def test_a_bare_list_is_offered_no_filter_that_cannot_match(api, visit):
    await api.store(make_place("a", source="list", address=None, time_zone=None))
    page = await visit("/")
    assert page.texts(".card") == ["Unnamed shop"]
    assert page.values("#filters [name]", "name") == ["q", "status"]
    assert "48.78000, 9.18000" in (await page.follow(".card a")).text(".contact")


async def test_a_large_directory_is_not_read_whole_for_each_view(api, visit, clock, monkeypatch):
    monkeypatch.setattr(choices, "PLACES_PER_SECOND_KEPT", 1)
    monkeypatch.setattr(choices, "MOST_DISTRICTS", 2)
    await api.store(*(make_place(f"p{n}", district=name) for n, name in enumerate("AABBC")))
    assert (await visit("/")).values("#districts option", "value") == ["A", "B"]
    await api.store(*(make_place(f"q{n}", district="C") for n in range(3)))
    assert (await visit("/")).values("#districts option", "value") == ["A", "B"]
    clock.advance(seconds=5)
    assert (await visit("/")).values("#districts option", "value") == ["A", "C"]
