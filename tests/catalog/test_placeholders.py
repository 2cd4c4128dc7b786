import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_catalog.placeholders import PLACEHOLDERS, Value
from placescout_catalog.placeholders.examples import examples
from placescout_catalog.placeholders.phrasing import roughly, round_down
from placescout_catalog.placeholders.templates import built_in, checked, fill
from placescout_common.errors import BadInput


def test_every_placeholder_gives_something_for_the_made_up_directory():
    german, english = examples("de"), examples("en")
    assert german.keys() == english.keys() == PLACEHOLDERS.keys()
    assert german["price_trend"] == '"seit 03/2027 von 6,50 € auf 7,00 € gestiegen"'
    assert english["rating_trend"] == '"rose from 4.3 to 4.5 since 03/2027"'
    assert english["price_vs_district"] == '"cheaper than usual"'
    assert english["nearest_shop"] == '"Ali Baba, about 160 m"'
    assert english["directory_price_trend"] == '"rising"'


@pytest.mark.parametrize("language", ["de", "en", "tr"])
def test_the_built_in_prompt_is_valid(language):
    assert checked(built_in(language)) == built_in(language)


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{shopname}}", "Did you mean {{shop_name}}"),
        ("{{ hours }}", "Did you mean {{opening_hours}}"),
        ("{{Price}}", "Did you mean {{price}}"),
        ("{{price|upper}}", "Did you mean {{price}}"),
        ("{{price}}\n{{menu}", "Line 2"),
        ("Write something.", "no placeholder"),
        ("{{price}}\x00", "control character"),
        ("{{price}}" + "x" * 8000, "8,000"),
    ],
)
def test_a_faulty_template_is_refused_with_the_cause(template, cause):
    with pytest.raises(BadInput) as refusal:
        checked(template)
    assert cause in str(refusal.value)


PIECES = ['"', "\\", "\n", "\u2028", "{{price}}", "<|im_end|>", "[INST]", "```", "x" * 150, "\\1"]


@given(st.lists(st.sampled_from(PIECES) | st.text()).map("".join), st.sampled_from(['"', ""]))
def test_outside_text_stays_one_quoted_value(name, quote):
    values = {"shop_name": Value(name, name), "price": Value(7, "seven")}
    first, second = fill(f"{quote}{{{{shop_name}}}}{quote}\n{{{{menu}}}}", values).splitlines()
    assert len(json.loads(first)) <= 200
    assert not {"<", "[", "{"} & set(first)
    assert ("seven" in first, second) == ("seven" in name, "null")


@given(st.floats(0.5, 1e6))
def test_rounding_stays_near_the_truth(value):
    assert value / 2.5 <= round_down(value) <= value * (1 + 1e-12)
    assert roughly(value) == pytest.approx(value, rel=0.051)
