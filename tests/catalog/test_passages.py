import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_catalog.catalog import open_catalog
from placescout_catalog.passages import matching, slots
from placescout_catalog.passages.matching import Meaning
from placescout_catalog.passages.search import find_passages
from placescout_catalog.selection import Selection
from placescout_common.directory import Directory
from placescout_common.embedding.vectors import read_vectors
from placescout_common.errors import BadParameter
from placescout_common.folding import words_of
from placescout_common.pages import PAGES, Page, PageState
from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.table import Table
from tests.pages import Thesaurus, make_page, new_index, write
from tests.places import FIRST_SEEN


@pytest.fixture
def db():
    with new_index() as db:
        yield db


def find(db, q, *, embedded=False, limit=100):
    meaning = Meaning(Thesaurus.profile, read_vectors(Thesaurus.stored(q))[0]) if embedded else None
    return find_passages(db, Selection(q=q), meaning, FIRST_SEEN, limit)


def ids(db, q, **options):
    return [item.source.url.rpartition("/")[2] for item in find(db, q, **options).items]


@pytest.mark.parametrize(
    ("q", "text"),
    [
        ("falafel", "Falafelteller 9,00 €"),
        ("döner", "Hähnchendöner"),
        ("DOENER", "Hähnchendönerteller"),
        ("sis kofte", "Şiş Köfte"),
        ("tee", "Schwarztee"),
        ("vegane", "auch vegan"),
        ("Who sells falafel?", "Falafel"),
        ("linsensuppe", "Linsen\N{SOFT HYPHEN}suppe"),
        ("mit", "Pommes mit Mayo"),
        ("شاورما", "شاورما دجاج"),
    ],
)
def test_words_are_found_however_they_are_spelt_and_inside_compounds(db, q, text):
    write(db, "a", f"Getränke\nCola 2,00 €\n{text}")
    write(db, "b", "Pizza Salami")
    assert [(item.passage, item.match) for item in find(db, q).items] == [(text, "words")]


@pytest.mark.parametrize(("q", "text"), [("eis", "Reis, Vorspeise"), ("ei", "ein"), ("12", "120")])
def test_a_short_word_or_a_number_is_not_found_inside_others(db, q, text):
    write(db, "a", text)
    assert ids(db, q) == []


@given(
    st.lists(st.sampled_from(['"', "*", "(", "^", "-", ":", "_", " ", "NOT", "OR", "é", "text"]))
)
def test_nothing_typed_is_syntax(parts):
    q = "".join(parts[:12])
    with new_index() as db:
        write(db, "same", f"{q} Ayran")
        write(db, "other", "Pizza")
        assert ids(db, q) == (["same"] if words_of(q) else [])


def test_a_query_of_too_many_words_is_refused(db):
    with pytest.raises(BadParameter, match="at most 12"):
        find(db, " ".join(f"w{n}" for n in range(13)))


def test_some_of_the_words_are_enough_only_if_nothing_has_them_all(db):
    write(db, "meat", "Döner vom Kalb")
    assert [item.match for item in find(db, "veganer Döner").items] == ["some_words"]
    assert ids(db, "veganer Döner glutenfrei") == []
    write(db, "vegan", "Döner, vegan")
    assert ids(db, "veganer Döner") == ["vegan"]


def test_no_number_of_close_neighbours_pushes_out_a_word(db):
    for number in range(70):
        write(db, f"near{number}", "Kichererbsen")
    write(db, "part", "Falafelteller")
    write(db, "whole", " ".join(f"gericht{n}" for n in range(200)) + " Falafel")
    assert ids(db, "falafel", embedded=True, limit=3) == ["whole", "part", "near0"]


def test_meaning_decides_between_equal_matches_of_words(db):
    write(db, "aside", "Falafel Pizza Nudeln")
    write(db, "about", "Falafel Kichererbsen")
    assert ids(db, "falafel") == ["aside", "about"]
    assert ids(db, "falafel", embedded=True) == ["about", "aside"]


def test_a_match_by_meaning_shows_its_piece_and_nonsense_finds_nothing(db):
    write(db, "a", "Pizza", "Salat " * 40 + "\nFalafel Teller")
    [item] = find(db, "chickpeas", embedded=True).items
    assert (item.passage, item.match) == ("Falafel Teller", "meaning")
    assert ids(db, "bicycle", embedded=True) == []


def test_a_loose_neighbour_is_listed_only_while_there_is_no_close_one(db):
    write(db, "loose", "Falafel Pizza Nudeln Salat")
    assert ids(db, "chickpeas", embedded=True) == ["loose"]
    write(db, "close", "Kichererbsen")
    assert ids(db, "chickpeas", embedded=True) == ["close"]


@pytest.mark.parametrize(
    "fields", [{"profile": "older"}, {"profile": None}, {"vectors": ["AAAA"]}, {"vectors": ["ä"]}]
)
def test_text_without_a_vector_of_this_model_is_found_by_its_words_alone(db, fields):
    write(db, "a", "Falafel", **fields)
    assert not find(db, "falafel", embedded=True).used_embeddings
    write(db, "b", "Kichererbsen")
    assert ids(db, "chickpeas", embedded=True) == ["b"]
    assert ids(db, "falafel", embedded=True) == ["a", "b"]


def test_the_signs_lead_to_the_nearest_of_more_passages_than_are_compared(db, monkeypatch):
    monkeypatch.setattr(matching, "CANDIDATES", 3)
    monkeypatch.setattr(slots, "BLOCK", 4)
    for number in range(100):
        write(db, f"p{number}", "Suppe des Tages" if number in (7, 90) else f"gericht{number}")
    assert sorted(ids(db, "soup", embedded=True)) == ["p7", "p90"]


def test_a_passage_is_cut_to_lines_that_show_every_word(db):
    lines = [f"Pizza {n} 8,00 €" for n in range(9)]
    write(db, "a", "\n".join([*lines, "Cola 2 €", "Ayran 2 €", "Öffnungszeiten", "Mo 9-17 Uhr"]))
    assert find(db, "pizza ayran").items[0].passage == f"{lines[0]}\n{lines[1]}\nAyran 2 €"
    assert find(db, "öffnungszeiten").items[0].passage == "Öffnungszeiten\nMo 9-17 Uhr"


def test_a_line_of_the_menu_is_shown_rather_than_the_footer(db):
    write(db, "a", "Döner Point", "Pizza Salami 8,00\nDöner im Brot mit Salat und Soße 7,00")
    [item] = find(db, "döner", embedded=True).items
    assert item.passage == "Döner im Brot mit Salat und Soße 7,00"


def test_a_changed_page_rewrites_only_the_passage_that_changed(db):
    def rows_written(*texts):
        before = db.total_changes
        write(db, "a", *texts)
        return db.total_changes - before

    menu = [f"Gericht {number}" for number in range(100)]
    assert rows_written(*menu, "Döner 7 €") > 100
    assert rows_written(*menu, "Döner 8 €") < 15
    assert [item.passage for item in find(db, "döner").items] == ["Döner 8 €"]


def test_after_any_changes_the_index_holds_just_the_latest_pages(db, monkeypatch):
    monkeypatch.setattr(slots, "BLOCK", 4)
    dice, dishes, latest = random.Random(1), ["ayran", "pide", "suppe", "lahmacun", "salat"], {}
    for _ in range(200):
        page_id = dice.choice("abcdef")
        latest[page_id] = dice.choices(dishes, k=dice.randint(0, 3))
        write(db, page_id, *latest[page_id])
        dish = dice.choice(dishes)
        expected = sorted(key for key, texts in latest.items() if dish in texts)
        assert sorted(ids(db, dish, embedded=True)) == expected
    assert len(slots.read_heads(db)) <= 20


async def test_retired_and_deleted_pages_leave_on_each_back_end(tmp_path, azure_or_none):
    path = tmp_path / "catalog.sqlite"
    async with open_embedded(tmp_path) as embedded:
        directory = await Directory.open(await azure_or_none.open() if azure_or_none else embedded)
        pages = Table(await directory.backend.documents(PAGES), Page)
        async with open_catalog(directory, path) as catalog:

            async def found():
                await catalog.follower.catch_up()
                return sorted(await catalog.readers.ask(ids, "falafel", embedded=True))

            await pages.add([make_page(page_id, "Falafel") for page_id in "abc"])
            assert await found() == ["a", "b", "c"]

            retired = await pages.get("a")
            retired.move_to(PageState.RETIRED, FIRST_SEEN, "gone")
            await pages.assign(["a"], lifecycle=retired.lifecycle)
            await pages.delete(["b"])
            assert await found() == ["c"]

            await pages.delete(["a", "c"])
            await directory.begin_epoch()
            assert await found() == []
            for file in tmp_path.glob("catalog.sqlite*"):
                assert b"alafel" not in file.read_bytes()
