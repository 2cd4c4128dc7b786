"""The crawler's commands, as an operator uses them."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from placescout_crawler.region_input import read_region
from placescout_simulator import Behaviour, generate_city, read_points
from tests.rig import PAGE_DOLLARS, floor_pages

MUNICH = "11.36,48.06,11.72,48.25"

on_each_backend = pytest.mark.usefixtures("each_backend")


@pytest.mark.parametrize(
    ("points", "region"),
    [
        ("munich_restaurants", "munich"),
        ("hanoi_food", "hanoi_old_quarter"),
        ("germany_kebab", "stuttgart"),
        ("germany_kebab", "germany"),
    ],
)
async def test_real_regions_are_complete_near_the_floor_and_bought_once(
    cli, sample_data, points, region
):
    shops = read_points(sample_data / "points" / f"{points}.csv")
    path = sample_data / "regions" / f"{region}.geojson"
    area = read_region(str(path))
    inside = {shop.id for shop in shops if area.contains(shop.latitude, shop.longitude)}
    sim = await cli.simulate(shops)

    await cli.ok("crawl", "--region", path)

    assert set(await cli.export()) == inside
    paid, floor = sim.bill.list_dollars(), floor_pages(len(inside))
    assert paid / PAGE_DOLLARS <= 1.15 * floor + 2
    assert sim.bill.requests.total() <= 15 * floor + 50
    assert sim.bill.requests["photo"] == 0
    await cli.ok("crawl", "--survey")
    assert sim.bill.list_dollars() == paid


async def test_the_summary_and_status_agree_with_the_simulators_bill(cli):
    sim = await cli.simulate(generate_city(150))
    report = (await cli.ok("crawl", "--json")).json
    assert (report["shops"], report["new"], report["gaps"]) == (150, 150, [])
    assert report["requests"] == sim.bill.requests.total()
    assert (report["listDollars"], report["billedDollars"]) == (sim.bill.list_dollars(), 0)

    status = (await cli.ok("status", "--json")).json
    calls = {name: use["calls"] for name, use in status["spending"]["skus"].items()}
    assert calls == sim.bill.calls
    assert (status["places"]["open"], status["cells"]["pending"]) == (150, 0)
    assert "150 open" in (await cli.ok("status")).out


async def test_an_estimate_is_free_close_to_the_cost_and_reused(cli):
    sim = await cli.simulate(generate_city(600))
    estimate = (await cli.ok("estimate", "--json")).json
    assert (estimate["shops"], sim.bill.list_dollars()) == (600, 0)
    assert (await cli.ok("status", "--json")).json["ids"]["wanted"] == 600

    report = (await cli.ok("crawl", "--json")).json

    assert report["cells"] == 0
    assert report["listDollars"] <= estimate["now"]["listDollars"] <= 1.15 * report["listDollars"]
    assert report["requests"] <= estimate["requests"] * 1.15


async def test_a_directory_remembers_its_definition_and_refuses_another(cli):
    munich = tuple(map(float, MUNICH.split(",")))
    await cli.simulate(generate_city(30) + generate_city(25, munich))
    await cli.ok("crawl", "--region", MUNICH, "--query", "Kebab")
    assert "Kebab" in (await cli.ok("crawl")).out

    for option in (["--query", "Pizza"], ["--region", "9.038,48.692,9.315,48.866"]):
        refused = await cli.run("crawl", *option)
        assert refused.code == 2
        assert "--data-dir" in refused.err
        assert "--replace" in refused.err

    await cli.ok("crawl", "--region", "9.038,48.692,9.315,48.866", "--replace")
    assert len(await cli.export()) == 55


async def test_a_spent_budget_exits_3_and_a_raised_one_goes_on(cli):
    sim = await cli.simulate(generate_city(300))
    cli.env["PLACESCOUT_FREE_SHARE"] = "0"
    paused = await cli.run("crawl", PLACESCOUT_MONTHLY_BUDGET_USD="0.20")
    assert paused.code == 3
    assert "PLACESCOUT_MONTHLY_BUDGET_USD" in paused.err
    assert "not yet bought" in paused.out
    assert sim.bill.list_dollars() == pytest.approx(0.20)

    await cli.ok("crawl", PLACESCOUT_MONTHLY_BUDGET_USD=5)

    assert len(await cli.export()) == 300
    assert sim.bill.list_dollars() <= (15 + 2) * PAGE_DOLLARS


@on_each_backend
async def test_pause_stops_all_spending_until_resume(cli):
    sim = await cli.simulate(generate_city(50))
    await cli.ok("pause")
    paused = await cli.run("crawl")
    assert (paused.code, sim.bill.list_dollars()) == (3, 0)
    assert "placescout resume" in paused.err
    assert "PAUSED" in (await cli.ok("status")).out

    await cli.ok("resume")
    await cli.ok("crawl")
    assert len(await cli.export()) == 50


async def test_a_minute_quota_is_waited_out_and_a_day_quota_exits_3(cli):
    sim = await cli.simulate(generate_city(50))
    sim.fail_next("search", 429)
    await cli.ok("crawl")

    sim.behaviour = Behaviour(day_quota=5)
    result = await cli.run("crawl", "--survey")
    assert result.code == 3
    assert "midnight Pacific" in result.err


async def test_a_bad_key_exits_2_with_the_cause(cli):
    sim = await cli.simulate(generate_city(50))
    result = await cli.run("crawl", GOOGLE_PLACES_API_KEY="a-wrong-key-for-the-test")
    assert result.code == 2
    assert "API key not valid" in result.err
    assert "a-wrong-key-for-the-test" not in result.err
    assert sim.bill.requests.total() <= 16


async def test_an_ignored_rectangle_exits_2_with_nothing_bought(cli):
    sim = await cli.simulate(generate_city(900), Behaviour(ignore_rectangle_for={"Efes"}))
    result = await cli.run("crawl", "--query", "Efes")
    assert result.code == 2
    assert "ignores the search rectangle for the query 'Efes'" in result.err
    assert (sim.bill.requests.total() < 100, sim.bill.list_dollars()) == (True, 0)

    await cli.ok("crawl", "--query", "Döner")
    assert len(await cli.export()) == 900


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["--region", "9.3,48.7,9.0,48.9"], {}, "swapped corners"),
        (["--region", "nowhere.geojson"], {}, "nowhere.geojson"),
        (["--query", " "], {}, "query"),
        (["--source", "google"], {"GOOGLE_PLACES_API_KEY": ""}, "GOOGLE_PLACES_API_KEY is not set"),
        ([], {"PLACESCOUT_MONTHLY_BUDGET_USD": "lots"}, "PLACESCOUT_MONTHLY_BUDGET_USD"),
        ([], {"PLACE_SEARCH_STUTTGART_MIN_LAT": "95"}, "PLACE_SEARCH_STUTTGART"),
    ],
)
async def test_bad_input_exits_2_before_any_request(cli, arguments, env, cause):
    sim = await cli.simulate(generate_city(5))
    result = await cli.run("crawl", *arguments, **env)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
    assert sim.bill.requests.total() == 0


async def test_a_dry_run_touches_neither_real_data_nor_the_ledger(cli):
    sim = await cli.simulate(generate_city(5))
    await cli.ok("crawl", PLACE_SEARCH_DRY_RUN="true")

    places = await cli.export(PLACE_SEARCH_DRY_RUN="true")
    assert {place["source"] for place in places.values()} == {"simulator"}
    assert sim.bill.requests.total() == 0
    assert not (cli.folder / "ledger").exists()
    assert (await cli.run("export")).code == 2


async def test_an_export_is_utf8_whatever_the_console_and_holds_no_bookkeeping(cli):
    (shop,) = generate_city(1)
    await cli.simulate([replace(shop, name="Şişli Döner", photos=2)])
    await cli.ok("crawl", PYTHONIOENCODING="cp1252")
    await cli.ok("export", "--format", "jsonl", "--output", "out.jsonl")

    place = json.loads((cli.folder / "out.jsonl").read_text("utf-8"))
    assert place == (await cli.export(PYTHONIOENCODING="cp1252"))[shop.id]
    assert place["name"] == "Şişli Döner"
    assert "pipeline" not in place
    assert [photo["category"] for photo in place["photos"]] == ["uncategorized"] * 2
    assert "download" not in place["photos"][0]


def test_help_imports_no_service():
    script = "import sys, placescout.main; print({'aiohttp', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
