"""Removes one source's content from every store. Broken off, it can be run again."""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import suppress

from pydantic_core import from_json

from placescout.archive import BLOBS_AT_ONCE
from placescout.stores import PLACE_ID_FIELDS
from placescout.wiring import Wiring
from placescout_addresses.coverage.report import forget_report
from placescout_addresses.keeping.importing import forget_geocoder, forget_rows
from placescout_addresses.stores import REPORTS
from placescout_common.directory import Directory
from placescout_common.sources import LIST, OSM
from placescout_common.storage.ports import Blobs, LockLost, NotPermitted, Queue
from placescout_common.storage.table import Record, Table, batches
from placescout_common.web.runs import RAW_PAGES, Runs
from placescout_crawler.purge import forget_sightings
from placescout_websites.records import forget_unnamed_hosts

MESSAGES_AT_ONCE = 100


async def places_of(directory: Directory, source: str) -> tuple[set[str], set[str]]:
    """The ids of the source's places, and those of all other places' photos."""
    places: set[str] = set()
    other_photos: set[str] = set()
    async for page in directory.places.raw_pages():
        for place, _ in page:
            if place.get("source") == source:
                places.add(place["id"])
            else:
                other_photos.update(photo["id"] for photo in place.get("photos") or ())
    return places, other_photos


async def purge(wiring: Wiring, source: str) -> int:
    """The caller holds the crawler's lease. Places go last, as they say what else must go."""
    records = await wiring.records()
    directory, definition = records.directory, await records.definition()
    reports = await directory.backend.blobs(REPORTS)
    place_ids, other_photos = await places_of(directory, source)
    if definition and definition.source == source:
        await forget_sightings(records)
        await forget_report(reports, lambda _: True)
        await (await wiring.snapshots()).clear()
    if source == OSM:
        await _delete_blobs(reports, await reports.names())
    for queue in directory.photo_queue, directory.site_queue, directory.shop_queue:
        with suppress(NotPermitted):
            await _requeue_dead_letters(queue, place_ids)
    with suppress(NotPermitted):
        await _drop_messages(directory.photo_queue, place_ids)
    for container, field in PLACE_ID_FIELDS.items():
        await _delete(Table(await directory.backend.documents(container), Record), field, place_ids)
    await _delete_runs(directory, place_ids)
    await forget_unnamed_hosts(directory)
    await directory.places.delete(place_ids)
    await (forget_rows(directory) if source == LIST else forget_geocoder(directory, source))
    await _delete_blobs(directory.photos, set(await directory.photos.names()) - other_photos)

    await directory.begin_epoch()
    await directory.backend.compact()
    if wiring.catalog_file.exists():
        await (await wiring.catalog()).follower.catch_up()
    return len(place_ids)


async def _delete(table: Table[Record], field: str, values: Collection[str]) -> None:
    async for page in table.raw_pages():
        await table.delete(d["id"] for d, _ in page if d.get(field) in values)


async def _delete_runs(directory: Directory, place_ids: set[str]) -> None:
    """A run that names one of the shops goes whole, with the pages that it has kept."""
    runs, pages = (await Runs.open(directory)).table, await directory.backend.blobs(RAW_PAGES)
    async for run in runs.scan():
        if any(place_ids & {*each.place_ids, each.options.place_id} for each in run.origins):
            await _delete_blobs(pages, map(run.blob, range(len(run.origins))))
            await runs.delete([run.id])


async def _delete_blobs(blobs: Blobs, names: Iterable[str]) -> None:
    for some in batches(names, BLOBS_AT_ONCE):
        await asyncio.gather(*map(blobs.delete, some))


async def _requeue_dead_letters(queue: Queue, place_ids: Collection[str]) -> None:
    """That erases their reasons, which can quote a shop. Services skip a shop that is gone."""
    letters = await queue.dead_letters()
    await queue.requeue([letter.id for letter in letters if _is_about(letter.body, place_ids)])


async def _drop_messages(queue: Queue, place_ids: Collection[str]) -> None:
    """A photo's message holds Google's name for it."""
    others: set[str] = set()
    while taken := [d for d in await queue.receive(MESSAGES_AT_ONCE) if d.id not in others]:
        for delivery in taken:
            if _is_about(delivery.body, place_ids):
                with suppress(LockLost):
                    await queue.complete(delivery)
            else:
                others.add(delivery.id)  # It comes again when its lock runs out.


def _is_about(body: str, place_ids: Collection[str]) -> bool:
    try:
        return from_json(body)["storeId"] in place_ids
    except (ValueError, TypeError, KeyError):
        return False
