import pytest

from placescout.settings import Settings
from placescout.wiring import wire
from placescout.wiring.searching import open_embedder
from placescout_catalog.passages.matching import Meaning
from placescout_catalog.passages.search import find_passages
from placescout_catalog.selection import Selection
from placescout_common.embedding.vectors import read_vectors
from tests.pages import TEXT_MODEL_FOLDER, new_index, write

FROM_SENTENCE_TRANSFORMERS = [
    -0.028,
    0.097,
    -0.042,
    0.028,
    -0.048,
    -0.04,
    0.067,
    0.06,
    0.066,
    -0.046,
    0.057,
    -0.147,
]
MENU = [
    "14. Linsensuppe mit Brot (a,g) 4,50 €",
    "Rotwein 0,2l 4,00 €\nWeißwein 0,2l 4,00 €",
    "Wir bieten täglich ein großes Frühstück an.",
    "Lahmacun Dürüm Yufka",
]


@pytest.fixture
def db():
    with new_index() as db:
        yield db


async def test_the_real_model_matches_its_original_and_finds_german_by_english(text_encoder, db):
    vector = text_encoder.encode("12. Hähnchendöner mit Şiş Köfte 7,50 € 🥙")
    assert vector[:12] == pytest.approx(FROM_SENTENCE_TRANSFORMERS, abs=0.02)

    async with wire(Settings(_env_file=None, PLACESCOUT_MODEL_DIR=TEXT_MODEL_FOLDER)) as wiring:
        embedder = await open_embedder(wiring)
    for number, (text, stored) in enumerate(zip(MENU, await embedder.embed(MENU), strict=True)):
        write(db, f"p{number}", text, vectors=[stored], profile=embedder.profile)

    async def found(query):
        [vector] = read_vectors(*await embedder.embed([query]))
        meaning = Meaning(embedder.profile, vector)
        return [f.passage for f in find_passages(db, Selection(q=query), meaning, None, 9).items]

    assert await found("red wine") == [MENU[1]]
    assert await found("breakfast") == [MENU[2]]
    for nonsense in ("asdfgh", "car insurance", "12345", "?!"):
        assert await found(nonsense) == []
    assert [len(read_vectors(stored)) for stored in await embedder.embed(["", "a " * 999])] == [
        0,
        9,
    ]
