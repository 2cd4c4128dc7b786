from hypothesis import given, settings
from hypothesis import strategies as st

from placescout_websites.reading import reference_item
from placescout_websites.reading.pages import read_html, read_text
from placescout_websites.reading.prices import find_prices

seeded = settings(derandomize=True, max_examples=100, deadline=None)
cents = st.integers(1, 99_999)
spellings = st.sampled_from(
    ["{},{:02} €", "{},{:02}€", "€ {},{:02}", "€{}.{:02}", "{}.{:02} EUR", "{},{:02}\xa0Euro"]
)
numbers = st.sampled_from(["", "7. ", "12 ", "104a. ", "Nr. 3 ", "5) "])
codes = st.lists(st.integers(1, 20).map(str) | st.sampled_from("acg"), min_size=2, max_size=6)
BITS = """<p> </p> <td> <tr> <table> <b> </b> <sup> <br> <h2> <pre> <li> Döner klein groß mit ab 7
    , . - / ( ) € 7,50 0,5 l 1,2 + * Preis cm"""
bits = st.sampled_from([*BITS.split(), " ", "\n"])


@seeded
@given(cents, spellings, numbers, codes, st.sampled_from(["", " ({})", " {}"]))
def test_a_price_is_read_whatever_stands_round_it(amount, spelling, number, listed, brackets):
    price = spelling.format(*divmod(amount, 100))
    line = f"{number}Lahmacun{brackets.format(','.join(listed))} {price}"
    assert [(item.name, item.price) for item in read_text(line).items] == [
        ("Lahmacun", amount / 100)
    ]


@seeded
@given(st.lists(cents, min_size=1, max_size=5), spellings, st.sampled_from([" ", " / ", " | "]))
def test_prices_in_a_row_stay_apart(amounts, spelling, gap):
    row = gap.join(spelling.format(*divmod(amount, 100)) for amount in amounts).replace("\xa0", " ")
    assert [price.amount for price in find_prices(row)] == [amount / 100 for amount in amounts]


@seeded
@given(
    st.datetimes(),
    st.sampled_from(
        ["%d.%m.%Y", "%d.%m.%y", "%d.%m.", "%H:%M", "%H.%M Uhr", "%H.%M - 23.%M", "%Y-%m-%d"]
    ),
)
def test_dates_and_times_are_no_prices(moment, form):
    assert not list(find_prices(f"Sommerfest {moment.strftime(form)}"))


@settings(seeded, max_examples=400)
@given(st.lists(bits, max_size=40).map("".join))
def test_any_jumble_gives_only_named_items_with_positive_prices(jumble):
    items = read_html(jumble, "https://shop.test/").items
    assert all(item.name.strip() and 0 < item.price < 1000 for item in items)
    assert reference_item(items, "Döner")
