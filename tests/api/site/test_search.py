import pytest

from tests.api.test_search import open_thesaurus, store
from tests.pages import make_page
from tests.places import make_place

HOSTILE = "<img src=x onerror=alert(1)> <mark>Falafel</mark> &amp; 6,50 €"


@pytest.fixture
async def api(make_api, tmp_path):
    return await make_api(PLACESCOUT_MODEL_DIR=tmp_path / "models")


async def test_a_list_that_finds_nothing_leads_to_the_menus_with_the_words_marked(api, visit):
    await api.store(make_place("a", "Al Shami"))
    await store(api, make_page("karte", "Ayran 2 €\nHähnchendöner mit Käse 8 €", place_id="a"))
    page = await (await visit("/?q=wer+hat+doener+mit+kase")).follow(".empty a", "menus")
    assert page.texts("#certain h3") == ["Al Shami"]
    assert page.texts("blockquote") == ["Hähnchendöner mit Käse 8 €"]
    assert page.texts("mark") == ["Hähnchendöner", "Käse"]
    assert page.values(".findings a") == ["/places/a", "https://example.org/karte"]


async def test_a_passage_a_title_and_the_query_stay_text(api, visit):
    await store(api, make_page("loose", HOSTILE, title=HOSTILE))
    page = await (await (await visit("/")).follow("nav a", "Dishes")).press("Search", q="<img> amp")
    assert page.texts("blockquote") == page.texts(".findings h3") == [HOSTILE]
    assert (page.texts("mark"), page.texts("main img")) == (["img", "amp"], [])


async def test_what_is_found_by_meaning_alone_is_a_guess(api, visit):
    api.context.embedder = open_thesaurus
    await api.store(make_place("a", "Al Shami"), make_place("b", "Beirut"))
    await store(
        api, make_page("a", "Falafel", place_id="a"), make_page("b", "Chickpeas", place_id="b")
    )
    page = await visit("/search?q=falafel")
    assert (page.texts("#certain h3"), page.texts("#guessed h3")) == (["Al Shami"], ["Beirut"])
    assert page.texts("#guessed .badge") == ["Similar in meaning"]


async def test_findings_come_in_pages_and_bad_input_is_named(api, visit):
    await store(api, *(make_page(f"p{n}", "Falafel") for n in range(21)))
    page = await (await visit("/search?q=falafel")).follow("[rel=next]")
    assert len(page.texts("blockquote")) == 1
    assert len((await visit("/search?q=falafel&after=x", 422)).texts("blockquote")) == 20
    for q in ("x" * 201, "+".join(map(str, range(13)))):
        assert "“Search”" in (await visit(f"/search?q={q}", 422)).text(".notice")
    for q in ("sushi", "%22*"):
        assert (await visit(f"/search?q={q}")).text(".empty .lead") == "Nothing found"
