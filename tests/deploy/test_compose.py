"""The compose files: their own commands and environment at work, and what they must never do."""

import asyncio
import json
import re
import subprocess
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from shapely import box, to_geojson

from placescout_simulator.simulator import DEFAULT_KEY
from tests.deploy.project import DEPLOY, read_yaml, tool
from tests.polling import until

EMULATORS = "docker-compose.azure.yml"
SERVICES = ("crawler", "classifier", "api", "websites", "analyzer")
HOST_SETTINGS = {
    "PLACESCOUT_DATA_DIR": "/host/data",
    "PLACESCOUT_LEDGER_DIR": "/host/ledger",
    "PLACESCOUT_MODEL_DIR": "/host/model",
    "PLACESCOUT_METRICS_HOST": "localhost",
    "PLACESCOUT_METRICS_PORT": "0",
}
FAILED_MESSAGES = 'outcome!="completed"'


def dashboard_queries():
    panels = json.loads((DEPLOY / "grafana/placescout.json").read_text("utf-8"))["panels"]
    return [target["expr"] for panel in panels for target in panel.get("targets", [])]


def alert_selectors():
    (group,) = read_yaml(DEPLOY / "prometheus/alerts.yml")["groups"]
    expressions = " ".join(rule["expr"] for rule in group["rules"])
    return set(re.findall(r"\b(?:up|[a-z]+(?:_[a-z]+)+)\b(?!\()(?:\{.*?\})?", expressions))


async def start(project, *names):
    await project.up("simulator")
    await until(lambda: project.is_healthy("simulator"))
    return [await project.up(name) for name in names]


async def export(project):
    lines = await project.output("crawler", "placescout", "export")
    return [json.loads(line) for line in lines.splitlines()]


@pytest.mark.usefixtures("model")
async def test_without_a_key_the_pipeline_finishes_and_every_query_finds_its_metrics(project):
    project.configure(PLACESCOUT_PHOTOS_PER_SHOP=1, PLACESCOUT_PHOTOS_PER_SITE=0, **HOST_SETTINGS)
    *services, _ = await start(project, *SERVICES, "prometheus")

    await until(lambda: project.query('crawler_outcomes_total{outcome="photos_queued"} > 0'))
    finished = 'sum(worker_messages_total{service="classifier", outcome="completed"})'
    queued = 'sum(crawler_outcomes_total{outcome="photos_queued"})'
    await until(lambda: project.query(f"{finished} == {queued}"), seconds=200)

    async def is_priced_and_written_up():
        async with aiohttp.request("GET", f"{project.url('site')}/api/places?sort=price") as reply:
            cheapest = (await reply.json())["items"][0]
        await asyncio.sleep(0.1)
        return cheapest["referencePrice"] and cheapest["ai_analysis"]

    await until(is_priced_and_written_up)
    places = await export(project)
    assert len(places) == 120
    for place in places:
        assert not place["photos"] or "done" in [photo["state"] for photo in place["photos"]]
    assert [path.name for path in project.volume("data").iterdir()] == ["dry-run"]
    assert not any(project.volume("ledger").iterdir())

    # No message fails here, so that panel is asked for those that did not.
    queries = [query.replace(FAILED_MESSAGES, "") for query in dashboard_queries()]
    queries += alert_selectors()
    assert [query for query in queries if not await project.query(query)] == []
    assert await project.query("ALERTS{alertstate='firing'}") == []

    for name, process in zip(SERVICES, services, strict=True):
        assert await project.is_healthy(name)
        process.terminate()
        assert await asyncio.wait_for(process.wait(), 10) == 0
        assert not await project.is_healthy(name)


async def test_a_key_and_a_region_file_in_dotenv_start_a_directory_on_the_real_ledger(project):
    south = box(9.038, 48.692, 9.315, 48.78)
    (project.folder / "deploy/regions/south.geojson").write_text(to_geojson(south))
    services = project.configure(
        GOOGLE_PLACES_API_KEY=DEFAULT_KEY,
        GOOGLE_PLACES_BASE_URL="http://simulator:8080",
        GOOGLE_PLACES_QPM=100_000,
        PLACESCOUT_REGION="deploy/regions/south.geojson",
        **HOST_SETTINGS,
    )
    await start(project)
    await project.output("crawler", "placescout", "crawl")

    places = await export(project)
    assert places
    assert all(place["source"] == "google" and place["latitude"] <= 48.78 for place in places)
    assert not (project.volume("data") / "dry-run").exists()
    assert any(project.volume("ledger").iterdir())
    assert {name for name in services if DEFAULT_KEY in json.dumps(services[name])} == {*SERVICES}
    for name in SERVICES:
        assert "/app/deploy/regions" in [mount["target"] for mount in services[name]["volumes"]]


async def test_the_override_files_settings_crawl_into_the_azure_stores(project, azure):
    gates = {"cosmos": azure.cosmos, "servicebus": azure.service_bus, "azurite": azure.blob}
    project.ports |= {name: gate.port for name, gate in gates.items()}
    names = {name: value for name, value in azure.env.items() if "CONNECTION" not in name}
    project.configure(EMULATORS, ACCEPT_EULA="unread", PLACESCOUT_PHOTOS_PER_SHOP=1, **names)
    await start(project)
    await project.output("crawler", "placescout", "crawl")

    assert len(await export(project)) == 120
    assert not any(project.volume("data").iterdir())


async def test_a_rejected_key_raises_its_alert_and_the_crawler_stays_healthy(project):
    alerts = []

    async def receive(request):
        alerts.extend(await request.json())
        return web.Response()

    app = web.Application()
    app.router.add_post("/api/v2/alerts", receive)
    await project.stack.enter_async_context(Server(app, port=project.ports["alertmanager"]))
    project.configure(
        GOOGLE_PLACES_API_KEY="a-key-that-is-revoked",
        GOOGLE_PLACES_BASE_URL="http://simulator:8080",
    )
    rules = project.folder / "deploy/prometheus/alerts.yml"
    rules.write_text(rules.read_text("utf-8").replace("for: 5m", "for: 0s"), "utf-8")
    await start(project, "crawler", "prometheus")

    first, *_ = await until(lambda: alerts)
    assert first["labels"] == {"alertname": "GoogleKeyRejected", "severity": "page"}
    assert await project.is_healthy("crawler")


@pytest.mark.parametrize("url", ["", "http://127.0.0.1:9/pages?a=1&b=2"])
async def test_pages_go_to_the_webhook_in_dotenv_and_notices_to_nobody(project, url):
    # Debian's Alertmanager starts only when installed, so this one names its configuration.
    stand_in = project.folder / "bin/alertmanager"
    stand_in.write_text('#!/bin/sh\necho "$1"\n')
    stand_in.chmod(0o755)
    entrypoint = project.configure(ALERT_WEBHOOK_URL=url)["alertmanager"]["entrypoint"]
    option = (await project.output("alertmanager", *entrypoint)).splitlines()[-1]

    for severity, receiver in (("page", "operator"), ("notice", "nobody")):
        route = (tool("amtool"), "config", "routes", "test", option, f"severity={severity}")
        assert (
            await asyncio.to_thread(subprocess.check_output, route)
        ).decode().strip() == receiver
    receivers = read_yaml(Path(option.removeprefix("--config.file=")))["receivers"]
    webhooks = {r["name"]: r["webhook_configs"] for r in receivers if "webhook_configs" in r}
    assert webhooks == ({"operator": [{"url": url}]} if url else {})


def test_it_needs_no_dotenv_and_publishes_ports_on_loopback_only(project):
    plain = project.configure()
    for services in (plain, project.configure(EMULATORS, ACCEPT_EULA="unread")):
        ports = [port for service in services.values() for port in service.get("ports", [])]
        assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_every_mounted_file_exists(project):
    for service in project.configure(EMULATORS, ACCEPT_EULA="unread").values():
        for mount in service.get("volumes", []):
            assert mount["type"] == "volume" or (project.folder / mount["source"]).exists()


def test_the_emulators_wait_for_the_user_to_accept_their_licences(project):
    with pytest.raises(ValueError, match="ACCEPT_EULA=Y"):
        project.configure(EMULATORS)


def test_a_real_key_never_reaches_the_emulators_whose_ledger_does_not_last(project):
    services = project.configure(
        EMULATORS,
        ACCEPT_EULA="unread",
        GOOGLE_PLACES_API_KEY="a-real-key",
        PLACE_SEARCH_DRY_RUN="false",
    )
    assert "a-real-key" not in json.dumps(services)
    for name in SERVICES:
        assert services[name]["environment"]["PLACE_SEARCH_DRY_RUN"] == "true"
        assert services[name]["environment"]["PLACESCOUT_BACKEND"] == "azure"
