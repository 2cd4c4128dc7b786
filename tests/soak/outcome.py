"""Everything that a soak has shown, as plain data for the promises to judge."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

from tests.soak.outside import HOUSES
from tests.soak.plan import MAP_CRAWLER, Plan

GOOGLE_STATUSES = {
    "OPERATIONAL": "open",
    "CLOSED_TEMPORARILY": "temporarily_closed",
    "CLOSED_PERMANENTLY": "closed",
}
ONLY_IN_THE_API = ("isOpen", "closesAt", "opensAt", "distanceMetres")


@dataclass
class Outcome:
    """These are noted along the way. `gather` adds the final state, and the truth."""

    plan: Plan
    kills: list = field(default_factory=list)
    """The victim, and whether it was at work."""
    felt: list = field(default_factory=list)
    deaths: list = field(default_factory=list)
    steps: list = field(default_factory=list)
    """Hours, whether anything was out of order, searches so far, and whether messages were left."""
    footprints: dict = field(default_factory=dict)
    rows: list = field(default_factory=list)
    earlier_prices: dict = field(default_factory=dict)
    """When the calm began."""
    deepest_queue: int = 0
    waiting_at_months_end: int = 0


class Stores:
    """Reads the embedded store's file itself, so that nothing that grows can hide behind a port."""

    def __init__(self, folder, name="placescout"):
        self._address = f"{folder.as_uri()}/{name}.sqlite?mode=ro"

    def query(self, sql):
        with closing(sqlite3.connect(self._address, uri=True, timeout=60)) as db:
            return db.execute(sql).fetchall()

    def documents(self, table):
        return [
            json.loads(b) for (b,) in self.query(f"SELECT body FROM {table} WHERE body NOT NULL")
        ]

    def depths(self):
        live = "SELECT queue, count(*) FROM messages WHERE dead_reason IS NULL GROUP BY queue"
        return dict(self.query(live))

    def rows(self):
        tables = self.query("SELECT name FROM sqlite_master WHERE type = 'table'")
        counts = " UNION ALL ".join(f"SELECT '{t}', count(*) FROM \"{t}\"" for (t,) in tables)
        return dict(self.query(counts))

    def waiting_photos(self):
        return sum(place["pipeline"]["photosWaiting"] or 0 for place in self.documents("Places"))


async def gather(run):
    outcome, fleet, outside = run.outcome, run.fleet, run.outside
    site = await fleet.site()
    outcome.api_places = {
        place["id"]: {key: value for key, value in place.items() if key not in ONLY_IN_THE_API}
        for place in await _pages(run.http, site, "api/places?status=all&limit=1000")
    }
    changes = await _pages(run.http, site, "api/changes?limit=1000")
    outcome.api_events = sorted(change["id"] for change in changes)
    outcome.unready = []
    for name, life in fleet.lives.items():
        async with run.http.get(f"http://127.0.0.1:{life.metrics_port}/readyz") as reply:
            if not reply.ok:
                outcome.unready.append(f"{name}: {await reply.text()}")
    for name in list(fleet.lives):
        if code := await fleet.stop(name):
            outcome.deaths.append(f"{name} stopped with {code}")
    outcome.google, outcome.osm = [await _export(run, name) for name in ("api", MAP_CRAWLER)]
    await fleet.aclose()
    outcome.log = [line for lines in fleet.logs.values() for line in lines]
    outcome.disk_messages = [line for line in outcome.log if str(run.data) in line]
    _add_truth(outcome, run.city, outside)
    _add_stores(outcome, run.data)
    outside.close_books()
    outcome.bills = dict(outside.bills)
    outcome.other_bills = {"llm": outside.chat.replies[200], "vision": outside.vision.replies[200]}
    outcome.repeats = run.purchases.repeats.total()
    outcome.in_flight = run.purchases.spells
    outcome.needless_repeats = list(run.purchases.needless_repeats)
    return outcome


def _add_truth(outcome, city, outside):
    def facts(shop):
        status = "moved" if shop.moved_to else GOOGLE_STATUSES[shop.status]
        return status, shop.name, shop.latitude, shop.longitude

    shops = outside.google.shops
    outcome.truth = {key: facts(shop) for key, shop in (shops | city.mapped).items()}
    outcome.history = dict(city.history)
    outcome.photo_counts = {key: shop.photo_count for key, shop in shops.items()}
    outcome.prices = city.prices()
    outcome.addresses = sorted((house.latitude, house.longitude) for house in HOUSES)


def _add_stores(outcome, data):
    google, osm = Stores(data / "google"), Stores(data / "osm")
    outcome.events, outcome.osm_events = google.documents("Events"), osm.documents("Events")
    # An export withholds a text while it waits to be rewritten for a change in other shops.
    outcome.analyses = {place["id"]: place["ai_analysis"] for place in google.documents("Places")}
    outcome.messages = google.query("SELECT queue, dead_reason FROM messages")
    entries = Stores(data / "ledger", "ledger").documents("Ledger")
    outcome.ledger = {entry["id"]: entry["calls"] for entry in entries}
    outcome.photo_files = {path.name for path in (data / "google" / "photos").iterdir()}
    outcome.megabytes = {
        path.name: path.stat().st_size / 1e6 for path in (data / "google").glob("*.sqlite*")
    }


async def _pages(http, site, path):
    items = []
    while path:
        async with http.get(site + path.lstrip("/"), raise_for_status=True) as reply:
            page = await reply.json()
        items, path = items + page["items"], page["next"]
    return items


async def _export(run, service):
    code, out = await run.fleet.command(["export"], run.commands[service][1])
    assert code == 0, run.fleet.logs["commands"]
    return {place["id"]: place for place in map(json.loads, out.splitlines())}
