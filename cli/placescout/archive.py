"""A whole directory in one ZIP file, written and read through the storage ports."""

import asyncio
import secrets
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import structlog
from pydantic import ValidationError
from pydantic_core import from_json, to_json

from placescout.stores import BLOB_STORES, CONTAINERS
from placescout_common.clock import NEVER, Timestamp
from placescout_common.directory import PLACES, Directory
from placescout_common.errors import BadInput, Failure
from placescout_common.ledger import Entry, Ledger
from placescout_common.outbox import owe_photos_again, send_owed
from placescout_common.place import Place
from placescout_common.storage.ports import Blobs, DeadLetter, NotPermitted, Queue, Write
from placescout_common.storage.table import Model, Record, Table, batches, where
from placescout_crawler.backlog import QUEUED_AT
from placescout_crawler.definition import FORMAT_VERSION, Definition
from placescout_crawler.progress import Progress
from placescout_crawler.records import Records

MANIFEST = "manifest.json"
BLOBS_AT_ONCE = 16
MAX_ENTRY_BYTES = 64_000_000
"""Of a blob, a document or the manifest."""

log = structlog.get_logger()


class Manifest(Model):
    id: str
    made_at: Timestamp
    definition: Definition | None
    """None for a directory of lists alone."""
    progress: Progress
    ledger: list[Entry]
    dead_letters: list[DeadLetter]
    """Of photos."""
    dead_sites: list[DeadLetter] = []
    dead_analyses: list[DeadLetter] = []
    has_announcements: bool
    """Queued ones cannot be read without taking them, so a restore announces every shop anew."""
    containers: list[str] = ["Places", "Events", "GridCells", "Sightings"]
    """A backup that does not name them has these."""
    places: int
    photos: int


async def back_up(
    records: Records, definition: Definition | None, ledger: Ledger, file: BinaryIO, now: datetime
) -> Manifest:
    """Documents come before blobs, so a classifier at work leaves no done photo without bytes."""
    directory = records.directory
    counts = {}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for container in CONTAINERS:
            table = Table(await directory.backend.documents(container), Record)
            counts[container.name] = 0
            with archive.open(f"{container.name}.jsonl", "w", force_zip64=True) as lines:
                async for page in table.raw_pages():
                    lines.writelines(to_json(document) + b"\n" for document, _ in page)
                    counts[container.name] += len(page)
        for folder, blobs in (await _blob_stores(directory)).items():
            counts[folder] = 0
            for names in batches(await blobs.names(), BLOBS_AT_ONCE):
                contents = await asyncio.gather(*map(blobs.get, names))
                for name, data in zip(names, contents, strict=True):
                    if data is not None:
                        archive.writestr(f"{folder}/{name}", data, zipfile.ZIP_STORED)
                        counts[folder] += 1
        letters = await directory.dead_letters()
        manifest = Manifest(
            id=secrets.token_hex(8),
            made_at=now,
            definition=definition,
            progress=await records.progress(),
            ledger=await ledger.entries(),
            dead_letters=letters["places"],
            dead_sites=letters["websites"],
            dead_analyses=letters["classified-images"],
            has_announcements=await _has_announcements(directory),
            containers=[container.name for container in CONTAINERS],
            places=counts[PLACES.name],
            photos=counts["photos"],
        )
        archive.writestr(MANIFEST, manifest.model_dump_json())
    return manifest


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """The whole file is checked first, so that a damaged one stores nothing."""
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise BadInput(f"Cannot read the backup {path}: {error}.") from None
    with archive:
        try:
            for entry in archive.infolist():
                if entry.file_size > MAX_ENTRY_BYTES and not entry.filename.endswith(".jsonl"):
                    raise ValueError(f"{entry.filename} is too large")
            if damaged := archive.testzip():
                raise ValueError(f"{damaged} is damaged")
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            for name in manifest.containers:
                archive.getinfo(f"{name}.jsonl")
        except (ValueError, KeyError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            cause = "its manifest is malformed" if isinstance(error, ValidationError) else error
            raise BadInput(f"{path} is no intact placescout backup: {cause}.") from None
        version = manifest.definition.format_version if manifest.definition else 1
        if version > FORMAT_VERSION or set(manifest.containers) - {c.name for c in CONTAINERS}:
            raise BadInput(f"{path} comes from a later release. Upgrade placescout.")
        yield archive, manifest


async def restore(
    archive: zipfile.ZipFile, manifest: Manifest, records: Records, ledger: Ledger, now: datetime
) -> None:
    """The definition comes last. Until then there is no directory, and this can be run again."""
    directory = records.directory
    await records.begin_restore(manifest.id)
    await ledger.raise_to(manifest.ledger)
    for folder, blobs in (await _blob_stores(directory)).items():
        entries = (name for name in archive.namelist() if name.startswith(f"{folder}/"))
        for names in batches(entries, BLOBS_AT_ONCE):
            await asyncio.gather(
                *(blobs.put(Path(name).name, archive.read(name)) for name in names)
            )
    for container in (each for each in CONTAINERS if each.name in manifest.containers):
        documents = await directory.backend.documents(container)
        with archive.open(f"{container.name}.jsonl") as file:
            for lines in batches(iter(lambda: file.readline(MAX_ENTRY_BYTES), b"")):
                await documents.put([Write(from_json(x)["id"], x.decode(), None) for x in lines])
    await _restore_dead_letters(directory.photo_queue, manifest.dead_letters, "A classifier")
    await _restore_dead_letters(directory.site_queue, manifest.dead_sites, "The websites service")
    try:
        await _restore_dead_letters(directory.shop_queue, manifest.dead_analyses, "An analyzer")
    except NotPermitted as refusal:  # The services' identities may only send to that queue.
        log.warning("restore.without_failed_analyses", cause=str(refusal))
    await _restore_messages(directory, manifest.has_announcements, now)
    await records.finish_restore(manifest.definition, manifest.progress)


async def _has_announcements(directory: Directory) -> bool:
    try:
        return not await directory.shop_queue.is_empty()
    except NotPermitted:
        return True  # The services' identities may only send to that queue.


async def _blob_stores(directory: Directory) -> dict[str, Blobs]:
    return {name: await directory.backend.blobs(name) for name in BLOB_STORES}


async def _restore_dead_letters(queue: Queue, letters: list[DeadLetter], consumer: str) -> None:
    """A queue takes dead letters only from its own messages."""
    if not letters:
        return
    present = {letter.body for letter in await queue.dead_letters()}
    reasons = {letter.body: letter.reason for letter in letters if letter.body not in present}
    await queue.send(list(reasons))
    while reasons and not await queue.is_empty():
        for delivery in await queue.receive(BLOBS_AT_ONCE):
            if reason := reasons.pop(delivery.body, None):
                await queue.dead_letter(delivery, reason)
            else:
                await queue.complete(delivery)  # Of a restore that broke off; it is sent again.
    if reasons:
        raise Failure(f"{consumer} is taking the queue's messages. Stop it, and restore again.")


async def _restore_messages(directory: Directory, announce_all: bool, now: datetime) -> None:
    def owe_again(place: Place) -> Place:
        if announce_all:
            place.pipeline.announced_revision = 0
        return owe_photos_again(place, now)

    places = directory.places
    with_queued = places.pages(where(QUEUED_AT, ">", NEVER), order_by=QUEUED_AT)
    async for page in places.pages() if announce_all else with_queued:
        await send_owed(directory, list((await places.update_in_hand(page, owe_again)).values()))
