from hypothesis import given
from hypothesis import strategies as st

from placescout_common.embedding.vectors import PIECE_CHARACTERS, pieces_of


@given(st.lists(st.sampled_from(["Döner", " ", "\n", "7,50 €", "x" * 100, "y" * 500]), max_size=60))
def test_pieces_are_short_and_lose_nothing(parts):
    text = "".join(parts)
    pieces = pieces_of(text)
    assert all(0 < len(piece) <= PIECE_CHARACTERS for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_a_dish_stays_with_its_price():
    lines = [f"Pizza Nummer {number} mit Käse 8,50 €" for number in range(30)]
    pieces = pieces_of("\n".join(lines))
    assert len(pieces) > 1
    assert [line for piece in pieces for line in piece.splitlines()] == lines
