from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_api.site.charts import round_values
from placescout_catalog.statistics.methods import METHODS
from placescout_catalog.statistics.metrics import METRICS
from tests.places import make_place


@pytest.fixture
async def growing(api):
    for day in range(10):
        await api.store(make_place(f"p{day}", district="Süd" if day else "Ost"))
        await api.end_day(is_first_crawl=not day)


async def test_a_chart_has_a_table_with_partial_and_projected_days_marked(growing, visit):
    page = await visit("/stats")
    assert page.text(".figure") == "10 shops"
    rows = page.texts("tbody tr")
    assert rows[:2] == ["2 March 20271 shopFirst crawl not finished", "3 March 20272 shops"]
    assert rows[-1] == "19 March 202718 shopsProjection"
    marks = page.values(".chart circle", "class")
    assert marks == ["partial", *["reading"] * 9, "projected"]


async def test_the_methods_are_the_registrys_and_each_can_be_chosen(growing, visit):
    page = await visit("/stats?metric=openings")
    assert page.values("[name=method] option", "value") == list(METHODS)
    page = await page.follow(".figures a", "Shops")
    assert "sum" not in page.values("[name=method] option", "value")
    page = await page.press("Apply", method="max", district="Süd")
    assert page.text(".figure") == "9 shops"


async def test_a_choice_that_does_not_fit_is_named_and_the_rest_applies(growing, visit):
    page = await visit("/stats?method=sum&district=Nirgends&days=7", 422)
    assert [text.split()[0] for text in page.texts(".notice p")] == ["“Method”", "“District”"]
    assert page.values("[name=days] [selected]", "value") == ["7"]


async def test_too_little_data_says_so_for_every_metric(operate):
    for metric in METRICS:
        page = await operate(f"/stats?metric={metric}&lang=de")
        assert (page.text(".figure"), page.texts(".chart")) == ("Zu wenige Daten", [])


async def test_only_the_operator_sees_the_spend(growing, visit, operate):
    assert "Spend" not in (await visit("/stats?metric=spend", 422)).text()
    assert (await operate("/stats?metric=spend")).text(".figure") == "$0.00"


@given(st.floats(0, 1e6), st.floats(0, 1e6), st.sampled_from([0.01, 1]))
def test_an_axis_spans_its_values_in_a_few_even_steps(one, other, finest):
    low, high = sorted((round(one, 4), round(other, 4)))
    values = round_values(low, high, finest)
    assert 0 <= values[0] <= low <= high <= values[-1]
    assert 2 <= len(values) <= 6
    steps = [b - a for a, b in pairwise(values)]
    assert steps == pytest.approx([steps[0]] * len(steps))
