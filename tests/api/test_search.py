import pytest
from structlog.testing import capture_logs

from placescout_common.embedding.checkpoint import TextFiles
from placescout_common.pages import PAGES, Page
from placescout_common.storage.table import Table
from tests.pages import Thesaurus, make_page
from tests.places import make_place


@pytest.fixture
async def api(make_api, tmp_path):
    return await make_api(PLACESCOUT_MODEL_DIR=tmp_path / "models")


async def open_thesaurus():
    return Thesaurus()


async def store(api, *pages):
    table = Table(await api.directory.backend.documents(PAGES), Page)
    await table.add(pages)
    await api.catch_up()
    return table


async def shops(api, q="falafel", **params):
    items = (await api.get("/api/search", q=q, **params))["items"]
    return {item["shop"] and item["shop"]["id"] for item in items}


async def test_a_shop_is_listed_once_with_its_best_passage_and_the_source(api, tmp_path):
    await api.store(make_place("a", "Al Shami"))
    await store(
        api,
        make_page("home", "Bekannt für Falafelteller", place_id="a"),
        make_page(
            "menu", "Döner 7,00 €\nFalafel 6,50 €\nAyran 2,00 €", place_id="a", title="Karte"
        ),
    )
    assert await api.get("/api/search", q="Who sells falafel?") == {
        "items": [
            {
                "shop": await api.get("/api/places/a"),
                "passage": "Falafel 6,50 €",
                "match": "words",
                "source": {
                    "url": "https://example.org/menu",
                    "title": "Karte",
                    "date": "2027-01-04T00:00:00.000000Z",
                },
            }
        ],
        "total": 1,
        "next": None,
        "usedEmbeddings": False,
    }
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize("q", ["falafel", "chickpeas"])
async def test_the_filters_of_places_apply(api, q):
    api.context.embedder = open_thesaurus
    keys = "near", "far", "closed", "hidden", "unknown", None
    await store(api, *(make_page(f"of-{key}", "Falafel", place_id=key) for key in keys))
    await api.store(
        make_place("near", delivery=True),
        make_place("far", latitude=52, delivery=False),
        make_place("closed", status="closed"),
        make_place("hidden", excluded=True),
    )
    assert await shops(api, q) == {"near", "far", None}
    assert await shops(api, q, near="48.78,9.18") == {"near", "far", None}
    assert await shops(api, q, near="48.78,9.18", radius=500) == {"near"}
    assert await shops(api, q, delivery="false") == {"far"}
    assert await shops(api, q, status="closed") == {"closed"}
    assert await shops(api, q, status="all") == {"near", "far", "closed", None}


async def test_a_page_follows_its_shop(api):
    await api.store(make_place("a"), make_place("b"))
    pages = await store(api, make_page("menu", "Falafel", place_id="a"))
    await pages.assign(["menu"], place_id="b")
    await api.catch_up()
    assert await shops(api) == {"b"}
    await api.directory.places.delete(["b"])
    await api.catch_up()
    assert await shops(api) == set()


async def test_pages_of_results_join_up(api):
    api.context.embedder = open_thesaurus
    texts = ["Falafel", "Falafel im Brot", "Falafelteller", "Kichererbsen"] * 4
    await store(api, *(make_page(f"p{number}", text) for number, text in enumerate(texts)))
    whole = await api.get("/api/search", q="falafel")
    items, path = [], "/api/search?q=falafel&limit=3"
    while path:
        page = await api.get(path)
        items, path = items + page["items"], page["next"]
    assert (items, whole["total"], whole["usedEmbeddings"]) == (whole["items"], 16, True)


@pytest.mark.parametrize(
    ("name", "value"),
    [("q", " "), ("q", "x" * 201), ("limit", 101), ("sort", "name"), ("after", "x"), ("typo", 1)],
)
async def test_a_bad_parameter_is_named(api, name, value):
    problem = await api.get("/api/search", 422, **{"q": "falafel", name: value})
    assert problem["detail"][0]["loc"] == ["query", name]


async def test_a_model_that_appears_is_tried_once_and_its_damage_costs_no_words(api, tmp_path):
    await store(api, make_page("a", "Falafel"))
    assert await shops(api) == {None}
    files = TextFiles(tmp_path / "models")
    files.root.mkdir(parents=True)
    for path in files.converted:
        path.write_bytes(b"damaged")
    with capture_logs() as logs:
        assert await shops(api) == await shops(api) == {None}
    assert ["is damaged" in entry["cause"] for entry in logs] == [True]
