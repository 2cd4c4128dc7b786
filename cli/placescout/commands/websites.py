"""`placescout websites`: one pass over the sites that are due, or the story of one shop."""

import asyncio
import json

from placescout.display import counted, print_rows, progress_bar
from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import wire
from placescout.wiring.chores import take_snapshot
from placescout.wiring.sites import one_pass, open_stores, open_websites
from placescout_common.directory import Directory
from placescout_common.errors import BadInput, Paused
from placescout_common.folding import fold
from placescout_common.place import Place
from placescout_common.printable import printable
from placescout_common.web.decisions import Delta
from placescout_common.web.problems import Problem
from placescout_websites.records import Site
from placescout_websites.service import Websites

MOST_NAMESAKES = 10
DELTAS = {Delta.NEW: "new", Delta.CHANGED: "changed", Delta.SKIP: "unchanged"}


def websites(settings: Settings, *, everything: bool, as_json: bool) -> None:
    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            await wiring.directory()
            service = await open_websites(wiring)
            try:
                async with progress_bar(lambda: ("Reading sites", service.counts["sites"], None)):
                    await one_pass(wiring, service, stop, everything=everything)
            finally:
                _print_summary(service, as_json)
            if not stop.is_set():
                await take_snapshot(wiring, service.clock())
            if service.counts["over_quota"]:
                raise Paused("A daily quota of requests is spent. Run it again tomorrow.")

    run_command(settings, command)


def explain(settings: Settings, shop: str, *, as_json: bool) -> None:
    async def command(_: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            place = await _find(await wiring.directory(), shop)
            site = await (await open_stores(wiring)).sites.get(place.id) or Site(id=place.id)
        if as_json:
            shown = {"visited_at", "due_at", "queued_at", "failures", "problem", "decisions"}
            facts = place.model_dump(
                mode="json", include={"id", "name", "website", "reference_price"}
            )
            facts |= {"whyNoPrice": place.why_no_price, "isCrawled": place.is_tended}
            print(
                json.dumps(facts | site.model_dump(mode="json", include=shown), ensure_ascii=False)
            )
        else:
            _print_story(place, site)

    run_command(settings, command)


def _print_summary(service: Websites, as_json: bool) -> None:
    counts, prices = service.counts, service.prices
    documents = {word: counts[delta] for delta, word in DELTAS.items()}
    documents["retired"] = counts["retired"]
    problems = {problem.value: counts[problem] for problem in Problem if counts[problem]}
    if as_json:
        totals = {
            name: counts[name] for name in ("sites", "unfinished", "parsed", "embedded", "runs")
        }
        totals |= {"menuPhotos": counts["menu_photos"], "deadLetters": counts["dead_letters"]}
        print(json.dumps(totals | {"documents": documents, "problems": problems, "shops": prices}))
        return
    sites = (counts["sites"], "visited"), (counts["unfinished"], "to go on later")
    work = (
        ("parsed", "parsed"),
        ("embedded", "chunks embedded"),
        ("menu_photos", "menu photos read"),
    )
    rows = [
        ("Sites", counted(sites, "none was due")),
        ("Documents", counted((n, word) for word, n in documents.items())),
        ("Not read", counted((n, word) for word, n in problems.items())),
        ("Work", counted((counts[name], word) for name, word in (*work, ("runs", "runs")))),
        ("Shops", counted((n, word) for word, n in prices.most_common())),
    ]
    if prices.total() > prices["priced"]:
        rows.append(("Note", "`placescout websites --why SHOP` says why a shop has no price."))
    if counts["dead_letters"]:
        rows.append(("Note", "`placescout dead-letters` lists what failed."))
    print_rows(row for row in rows if row[1] != "none")


def _print_story(place: Place, site: Site) -> None:
    price = f"none: {place.why_no_price}"
    if found := place.reference_price:
        source = found.source_url or f"photo {found.source_photo_id}"
        price = f"{found.amount:.2f} {found.currency} for {found.item}, since {found.since:%F}"
        price += f" ({source})"
    due = f"{site.due_at:%F %R} UTC" if site.due_at else "queued" if site.queued_at else "none"
    print_rows(
        [
            ("Shop", f"{place.name or ''} ({place.id})"),
            ("Website", place.website or "none"),
            ("Price", price),
            ("Last visit", f"{site.visited_at:%F %R} UTC" if site.visited_at else "none"),
            ("Next visit", due if place.is_tended else "none: it is closed, excluded or retired"),
        ]
    )
    for one in site.decisions:
        outcome = ", ".join(filter(None, (one.action, one.problem, f"{one.items} dishes")))
        print(f"\n{printable(one.source_url)}\n  {outcome}. {printable(one.reason)}")
    for photo_id, known in site.photos.items():
        print(f"\nphoto {photo_id}\n  {known.problem or f'{len(known.items)} dishes'}")


async def _find(directory: Directory, shop: str) -> Place:
    if place := await directory.places.get(shop):
        return place
    wanted = fold(shop)
    named = [
        (document["id"], name)
        async for page in directory.places.raw_pages()
        for document, _ in page
        if wanted and wanted in fold(name := document.get("name") or "")
    ]
    named = [one for one in named if fold(one[1]) == wanted] or named
    if len(named) == 1 and (place := await directory.places.get(named[0][0])):
        return place
    if not named:
        raise BadInput(f"No shop has the id or the name {shop!r}. `placescout export` lists them.")
    choices = "".join(f"\n  {printable(f'{key}  {name}')}" for key, name in named[:MOST_NAMESAKES])
    raise BadInput(f"{len(named):,} shops have such a name. Give one's id:{choices}")
