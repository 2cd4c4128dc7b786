import re
from datetime import date
from pathlib import Path

import pytest

from placescout_addresses.matching.estimate import ASSUMPTION
from placescout_api import site
from placescout_api.site.speech import Speech, choose_language, texts_of
from placescout_catalog.selection import Payment, Selection, Sort
from placescout_common.place import EventKind, Status
from placescout_common.sources import CREDITS
from placescout_crawler.gaps import Gap


def test_both_languages_have_every_text_with_the_same_placeholders():
    german, english = (
        {key: set(re.findall(r"\{\w+\}", text)) for key, text in texts_of(language).items()}
        for language in ("de", "en")
    )
    assert german == english


def test_every_text_that_is_asked_for_exists():
    folder = Path(site.__file__).parent
    code = "".join(p.read_text() for kind in ("py", "html") for p in folder.rglob(f"*.{kind}"))
    asked = set(re.findall(r"""\b(?:t|say)\(["']([\w.]+\w)["'][,)]""", code))
    assert len(asked) > 150
    groups = {
        "filter": Selection.model_fields,
        "payment": Payment,
        "sort": Sort,
        "status": Status,
        "event": EventKind,
        "source": CREDITS,
        "gap": Gap,
    }
    asked |= {f"{group}.{value}" for group, values in groups.items() for value in values}
    known = {re.sub(r"\.(one|other)$", "", key) for key in texts_of("en")}
    assert asked - known == set()


def test_the_assumption_that_the_site_translates_is_the_estimates():
    assert Speech("en")("coverage.assumption").endswith(ASSUMPTION)


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("de-AT,de;q=0.9,en;q=0.8", "de"),
        ("tr, en;q=0.3, DE;q=0.7", "de"),
        ("de;q=0, fr", "en"),
        ("de;q=x,;;,*", "en"),
        ("", "en"),
    ],
)
def test_the_best_accepted_language_is_chosen(header, language):
    assert choose_language(None, "xx", accepted=header) == language


def test_numbers_and_dates_follow_the_language():
    def examples(say):
        return say("list.total", n=1234), say.distance(1250.1), say.date(date(2027, 3, 2))

    assert examples(Speech("de")) == ("1.234 Läden", "1,3 km", "2. März 2027")
    assert examples(Speech("en")) == ("1,234 shops", "1.3 km", "2 March 2027")


async def test_a_chosen_language_is_remembered_and_keeps_the_filters(visit):
    page = await visit("/?q=efes", headers={"Accept-Language": "de"})
    assert page.values("html", "lang") == ["de"]
    assert (await page.follow("#language")).values("[name=q]", "value") == ["efes"]
    later = await visit("/stats", headers={"Accept-Language": "de"})
    assert later.text("h1") == "Statistics"
