from datetime import timedelta

import pytest

from placescout_catalog.statistics.methods import METHODS, method
from placescout_common.place import PaymentOptions, Status
from tests.places import make_place


async def test_a_growing_directory_rises_and_is_projected(api):
    for day in range(20):
        await api.open_shop(f"s{day}", "Süd" if day < 2 else "Nord")
        await api.end_day(days=day < 19)

    statistic = await api.get("/api/stats/shop_count", lang="de")
    assert statistic["trend"] == {
        "raw_value": 20,
        "unit": "shops",
        "period_days": 30,
        "direction": "rising",
        "confidence": "high",
        "data_points": 20,
        "slope_per_day": 1,
    }
    assert statistic["text"] == "20 Läden. Steigend (hohe Sicherheit, 20 von 30 Tagen)."
    assert [point["value"] for point in statistic["timeseries"]] == list(range(1, 21))
    assert [(p["days_ahead"], p["value"]) for p in statistic["projections"]] == [(7, 27)]

    expected = {"latest": 20, "avg_7d": 17, "avg_30d": 10.5, "median": 15.5, "min": 11, "max": 20}
    for name, value in (expected | {"count": 10, "trend": 9}).items():
        statistic = await api.get("/api/stats/shop_count", days=10, method=name)
        assert statistic["trend"]["raw_value"] == value, name
    assert (await api.get("/api/stats/openings", district="sued"))["trend"]["raw_value"] == 2
    south = await api.get("/api/stats/shop_count", district="SÜD", days=7)
    assert south["text"] == "2 shops. Stable (medium confidence, 7 of 7 days)."


async def test_too_little_data_says_so(api):
    nothing = await api.get("/api/stats/openings")
    assert (nothing["trend"]["raw_value"], nothing["timeseries"]) == (None, [])
    await api.store(make_place("a", rating=4.25))
    await api.end_day()
    statistic = await api.get("/api/stats/rating")
    assert statistic["text"] == "4.25 stars. Too little data for a trend (1 of 30 days)."
    assert statistic["trend"]["confidence"] == "insufficient_data"
    assert (statistic["trend"]["slope_per_day"], statistic["projections"]) == (None, [])


async def test_a_first_crawl_that_takes_days_is_no_boom(api):
    for day in range(8):
        await api.store(make_place(f"s{min(day, 4)}"))
        await api.end_day(is_first_crawl=day < 4)
    assert (await api.get("/api/stats/shop_count"))["trend"]["direction"] == "stable"
    assert len((await api.get("/api/stats/closures"))["timeseries"]) == 5


async def test_a_holiday_and_a_dropped_id_are_no_closures(api):
    await api.store(*map(make_place, "abc"))
    for place_id, status in zip("abc", ("temporarily_closed", "obsolete", "closed"), strict=True):
        await api.change(place_id, status=Status(status))
    await api.change("a", status=Status.OPEN)
    await api.end_day()
    assert (await api.get("/api/stats/closures"))["trend"]["raw_value"] == 1
    assert (await api.get("/api/stats/openings"))["trend"]["raw_value"] == 0


async def test_shares_and_means_leave_out_what_is_unknown(api, clock):
    await api.store(
        make_place("card", payment_methods=["NFC"], fetched_at=clock() - timedelta(days=3)),
        make_place(
            "cash", payment_options=PaymentOptions(accepts_cash_only=True), fetched_at=clock()
        ),
        make_place("unknown", source="list"),
        make_place("closed", status="closed", payment_methods=["NFC"]),
    )
    await api.end_day()
    assert (await api.get("/api/stats/card_share"))["trend"]["raw_value"] == 50
    assert (await api.get("/api/stats/freshness"))["trend"]["raw_value"] == 1.5
    assert (await api.get("/api/stats/rating"))["trend"]["raw_value"] is None


async def test_spend_adds_up_to_the_ledger_and_is_for_the_operator(api):
    await api.store(make_place("a"))
    await api.end_day(days=0, billed_ever=10, billed_this_month=1)
    await api.end_day(days=50, billed_ever=10.5)
    await api.end_day(billed_ever=12.5)
    await api.get("/api/stats/spend", 401)
    statistic = await api.get("/api/stats/spend", headers=api.operator, days=90, lang="de")
    assert [point["value"] for point in statistic["timeseries"]] == [1.5, 2]
    assert statistic["text"].startswith("3,50 $.")


async def test_a_new_method_needs_only_its_function(api, monkeypatch):
    monkeypatch.setitem(METHODS, "first", None)

    @method("Erster Wert", "First")
    def first(series):
        """The value of the first day."""
        return series[0].value

    await api.store(make_place("a"))
    await api.end_day()
    assert (await api.get("/api/aggregation-methods"))[-1] == {
        "value": "first",
        "label_de": "Erster Wert",
        "label_en": "First",
        "description": "The value of the first day.",
        "compatible_types": ["level", "flow"],
        "requires_numeric": True,
    }
    assert (await api.get("/api/stats/shop_count", method="first"))["trend"]["raw_value"] == 1


@pytest.mark.parametrize(
    ("metric", "query", "cause"),
    [
        ("rating", {"method": "sum"}, "sum does not apply to a level. The methods for rating are"),
        ("rating", {"district": "Atlantis"}, "No place lies in this district"),
        ("happiness", {}, "The metrics are shop_count, openings"),
    ],
)
async def test_a_choice_that_does_not_fit_is_a_clear_422(api, metric, query, cause):
    assert cause in (await api.get(f"/api/stats/{metric}", 422, **query))["detail"][0]["msg"]
