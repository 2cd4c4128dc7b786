from hypothesis import given
from hypothesis import strategies as st

from placescout_websites.delta import CHUNK_CHARACTERS, chunks_of, signature
from placescout_websites.reading import Item, Parsed

FILLER = [f"Absatz {'x' * number} über unser Brot." for number in range(100)]


def signed(*blocks, items=()):
    return signature(Parsed(blocks=[*FILLER, *blocks], items=list(items)))


def test_dates_counters_and_order_make_a_near_duplicate():
    assert signed("Stand: 1.3.2027, 10:15:02", "Besucher 10234") == signed(
        "Besucher 10301", "Stand: 12.03.2027, 9:00:59"
    )


def test_no_price_word_or_opening_time_hides_in_a_long_page():
    for one, other in (
        ("Döner 7,50", "Döner 7,90"),
        ("Phở 45000 đ", "Phở 50000 đ"),
        ("Heute Suppe", "Heute Falafel"),
        ("Offen bis 22:00", "Offen bis 23:00"),
    ):
        assert signed(one) != signed(other)
    assert signed(items=[Item("Phở", 45000, "VND")]) != signed(items=[Item("Phở", 50000, "VND")])


@given(st.lists(st.text("ab ", max_size=1500), max_size=20))
def test_chunks_are_bounded_and_lose_no_letter(blocks):
    chunks = chunks_of(blocks)
    assert "".join("".join(chunks).split()) == "".join("".join(blocks).split())
    assert all(0 < len(chunk.replace("\n", "")) < 2 * CHUNK_CHARACTERS for chunk in chunks)


def test_an_edit_at_the_top_leaves_the_later_chunks_as_they_are():
    assert (
        len(
            set(chunks_of(["Neu: Falafel aus eigener Küche." * 5, *FILLER]))
            - set(chunks_of(FILLER))
        )
        <= 3
    )
