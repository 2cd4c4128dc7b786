from dataclasses import replace

import pytest

from placescout_common.place import (
    Address,
    Attribution,
    Author,
    BestPhotos,
    PaymentOptions,
    Photo,
    Status,
)
from tests.places import hours, make_place

HOSTILE = '"><script>alert(1)</script><b x="{0} {{7*7}}'


def photo(photo_id, category="food", author=None, **fields):
    return Photo(
        id=photo_id,
        state="done",
        category=category,
        mime_type="image/jpeg",
        attribution=Attribution(authors=[author or Author(name="Ayşe", uri="https://a.example/")]),
        **fields,
    )


async def test_the_week_marks_the_shops_own_day(api, visit):
    week = hours("we 00:30 we 14:00", "we 17:00 th 03:00")
    await api.store(make_place("a", time_zone="Pacific/Auckland", opening_hours=week))
    page = await visit("/places/a")
    assert page.text("[aria-current=date]") == "Wednesday Today 00:30–14:00 17:00–03:00"
    assert page.texts(".week td").count("Closed") == 6
    assert page.text(".standing") == "Open · closes at 14:00"


@pytest.mark.parametrize("zone", [None, "Mars/Olympus"])
async def test_hours_without_a_usable_zone_are_shown_but_not_judged(api, visit, zone):
    await api.store(make_place("a", time_zone=zone, opening_hours=hours("tu 11:00 tu 22:00")))
    page = await visit("/places/a")
    assert "11:00–22:00" in page.texts(".week td")
    assert (page.text(".standing"), page.texts(".week .badge")) == ("Not known if open now", [])


async def test_what_is_unknown_is_not_shown_as_no(api, visit):
    options = PaymentOptions(accepts_credit_cards=False, accepts_nfc=True)
    facts = {"payment_methods": ["NFC"], "payment_options": options, "delivery": False}
    await api.store(make_place("a", diets=["halal"], **facts))
    assert (await visit("/places/a")).texts(".facts li") == [
        "Delivery: no",
        "Halal: yes",
        "Contactless: yes",
        "Credit card: no",
    ]


async def test_the_history_has_old_and_new_values_in_words(api, visit):
    await api.store(make_place("a", "Efes", rating=4.0, opening_hours=hours("mo 11:00 mo 22:00")))
    later = hours("mo 11:00 mo 23:00")
    await api.change("a", rating=4.2, delivery=True, opening_hours=later, payment_methods=["CASH"])
    await api.catch_up()
    page = await visit("/places/a?lang=de")
    assert page.text(".timeline time") == "2. März 2027, 13:00 CET"
    assert page.texts(".differences div") == [
        "Bewertung: 4,0 →jetzt 4,2",
        "Lieferung: unbekannt →jetzt ja",
        "Öffnungszeiten am Montag: 11:00–22:00 →jetzt 11:00–23:00",
        "Zahlung: unbekannt →jetzt Nur Bargeld",
    ]


async def test_changes_are_listed_by_the_shops_day_with_their_feed(api, visit, clock):
    await api.store(make_place("a", "Efes"), make_place("b", "Roma"))
    await api.open_shop("new")
    await api.change("b", rating=4.0)
    clock.advance(hours=11, minutes=30)
    await api.change("a", status=Status.CLOSED)
    await api.catch_up()
    page = await visit("/changes")
    assert page.texts(".day time") == ["3 March 2027", "2 March 2027"]
    assert page.texts(".badge") == ["Closed", "Opened"]
    assert (await page.follow(".tabs a", "Closures")).texts(".events a") == ["Efes"]
    assert (await page.follow(".tabs a", "Changed")).texts(".events a") == ["Roma"]
    (feed,) = page.values("link[type='application/atom+xml']")
    assert b"Closed: Efes" in (await api.request("GET", feed)).body


async def test_only_the_operator_sees_photos_and_the_best_come_first(api, visit, operate):
    photos = [photo(name) for name in ("other", "front", "dish")]
    photos += [photo("copy", duplicate_of="dish"), photo("blur", "discard"), Photo(id="later")]
    best = BestPhotos(food="dish", storefront="front")
    await api.store(make_place("a", photos=photos, best_photos=best))
    assert "Ayşe" not in (await visit("/places/a")).text()
    page = await operate("/places/a")
    shown = [source.rpartition("/")[2] for source in page.values("main img", "src")]
    assert shown == ["dish", "front", "other"]
    assert page.values("figcaption a") == ["https://a.example/"] * 3


@pytest.mark.parametrize(
    "link", ["javascript:alert(1)//https://a", "data:text/html,x", "//a.example"]
)
async def test_outside_text_stays_text_and_only_web_addresses_are_links(api, operate, link):
    contact = dict.fromkeys(["website", "source_uri", "email", "international_phone_number"], link)
    address = Address(street_address=HOSTILE, sublocality=HOSTILE)
    photos = [photo("p", author=Author(name=HOSTILE, uri=link))]
    await api.store(make_place("a b?", "Efes", address=address, photos=photos, **contact))
    await api.change("a b?", name=HOSTILE)
    await api.catch_up()
    paths = "/places/a%20b%3F", f"/?q={HOSTILE}", "/", "/changes?kind=changed", "/admin/photos"
    for path in paths:
        page = await operate(path)
        assert HOSTILE in page.text()
        assert not page.html.css("body script, b, [style]")
        assert link not in " ".join(page.values("main a"))
    assert (await page.follow(".photos .name a")).text("h1") == HOSTILE


async def test_contacts_are_links(api, visit):
    contact = {"website": "https://efes.example/", "email": "a@efes.example"}
    await api.store(make_place("a", international_phone_number="+49 (0)711 12-3", **contact))
    assert (await visit("/places/a")).values(".contact a") == [
        "tel:+49711123",
        "https://efes.example/",
        "mailto:a@efes.example",
    ]


async def test_a_browser_gets_an_error_page_and_the_api_json(api, visit):
    for path in ("/places/none", "/apiary", "/static/old/css/base.css"):
        assert (await visit(path, 404)).text("h1") == "There is no such page"
    assert await api.get("/api/none", 404) == {"detail": "Not Found"}
    assert all(path.startswith("/api/") for path in (await api.get("/openapi.json"))["paths"])


async def test_static_files_are_kept_for_good_and_pages_never(api, visit):
    page = await visit("/")
    assert page.response.headers["Cache-Control"] == "no-store"
    for path in page.values("script", "src") + page.values("link[rel=stylesheet]"):
        reply = await api.request("GET", path)
        assert (reply.status, "immutable" in reply.headers["Cache-Control"]) == (200, True)


async def test_a_closure_does_not_list_the_hours_that_went_with_it(api, visit):
    await api.store(make_place("a", opening_hours=hours("mo 11:00 mo 14:00")))
    await api.change("a", status=Status.CLOSED, opening_hours=None)
    await api.catch_up()
    page = await visit("/changes")
    assert (page.text(".events .badge"), "11:00" in page.text(".events")) == ("Closed", False)
    assert "Dishes" not in page.texts("nav a")
    (download,) = page.values("a[download]")
    assert (await api.request("GET", download)).body.startswith(b"PK")


async def test_a_published_site_links_its_legal_notice(api, visit):
    api.context.options = replace(api.context.options, legal_url="https://example.org/impressum")
    assert "https://example.org/impressum" in (await visit("/")).values("footer a")
