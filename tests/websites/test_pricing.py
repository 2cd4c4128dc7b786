from datetime import UTC, datetime

import pytest

from placescout_websites.pricing import reference_price, sources_of
from placescout_websites.reading import Item
from placescout_websites.records import Known, Site

NOW = datetime(2027, 3, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([("photo", 5, 30), ("pdf", 6, 30), ("html", 7, 30)], 7),
        ([("photo", 5, 30), ("pdf", 6, 30), ("html", None, 30)], 6),
        ([("html", 7, 30), ("manual", 8, 0)], 8),
        ([("photo", 5, 30), ("html", None, 30)], "no_reference_dish"),
        ([("photo", 5, 30), ("html", None, 2)], 5),
        ([("photo", 5, 30), ("photo", 5, 10)], 5),
        ([("photo", 5, 30), ("photo", 7, 10)], "ambiguous"),
        ([("pdf", 5, 30), ("pdf", 7, 30)], "ambiguous"),
        ([("html", 5, 2), ("html", 7, 30)], 7),
        ([("html", 7, 30), ("html", 5, 30)], "ambiguous"),
    ],
)
def test_the_most_trusted_menu_gives_the_price_and_a_quarrel_gives_none(documents, expected):
    site = Site(id="a")
    for number, (kind, price, others) in enumerate(documents):
        items = [Item("Döner", price, "EUR")] if price else []
        items += [Item(f"Pizza {n}", 9, "EUR") for n in range(others)]
        known = Known(url=str(number), confirmed_at=NOW, items=items)
        if kind != "photo":
            known.kind = kind
        (site.photos if kind == "photo" else site.documents)[known.url] = known
    found = reference_price(sources_of(site), "Döner", None, NOW)
    assert getattr(found, "amount", found) == expected
