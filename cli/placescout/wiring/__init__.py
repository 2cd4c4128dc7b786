"""The composition root: it opens the stores and the ledger, and its modules add the services."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from placescout.settings import Settings
from placescout.wiring import azure_access
from placescout_addresses.stores import LIST_ROWS
from placescout_catalog.catalog import Catalog, open_catalog
from placescout_catalog.statistics.snapshots import Snapshot, open_snapshots
from placescout_common.budget import Budget
from placescout_common.directory import Directory
from placescout_common.errors import BadInput
from placescout_common.ledger import Ledger
from placescout_common.sources import GOOGLE, SIMULATOR
from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.ports import Backend
from placescout_common.storage.table import Table
from placescout_crawler.definition import Definition
from placescout_crawler.records import Records

if TYPE_CHECKING:
    from placescout_common.storage.azure.backend import AzureBackend

UNTHROTTLED = 1_000_000

T = TypeVar("T")


def data_folder(settings: Settings) -> Path:
    return settings.data_dir / "dry-run" if settings.dry_run else settings.data_dir


def location(settings: Settings) -> str:
    """Where the directory is, for messages."""
    if settings.backend == "azure":
        return f"the Cosmos DB database {azure_access.database(settings)}"
    return str(data_folder(settings))


@dataclass
class Wiring:
    """Whatever it opens stays open until the command ends."""

    settings: Settings
    stack: AsyncExitStack
    _opened: dict[str, Any] = field(default_factory=dict, init=False)
    _opening: defaultdict[str, asyncio.Lock] = field(
        default_factory=lambda: defaultdict(asyncio.Lock), init=False
    )

    @property
    def on_azure(self) -> bool:
        return self.settings.backend == "azure"

    @property
    def has_store(self) -> bool:
        return self.on_azure or (data_folder(self.settings) / "placescout.sqlite").exists()

    @property
    def catalog_file(self) -> Path:
        """On Azure too, the read model is a local file."""
        name = f"catalog-{azure_access.database(self.settings)}" if self.on_azure else "catalog"
        return data_folder(self.settings) / f"{name}.sqlite"

    async def once(self, name: str, open_it: Callable[[], Awaitable[T]]) -> T:
        """What a process's services share is opened by the first that asks for it."""
        async with self._opening[name]:
            if name not in self._opened:
                self._opened[name] = await open_it()
        opened: T = self._opened[name]
        return opened

    async def backend(self) -> Backend:
        if self.on_azure:
            return await self.once("azure", self._open_azure)
        folder = data_folder(self.settings)
        return await self.once("store", lambda: self._keep(open_embedded(folder)))

    async def records(self) -> Records:
        async def open_records() -> Records:
            return await Records.open(await Directory.open(await self.backend()))

        return await self.once("records", open_records)

    async def snapshots(self) -> Table[Snapshot]:
        directory = (await self.records()).directory
        return await self.once("snapshots", lambda: open_snapshots(directory))

    async def catalog(self) -> Catalog:
        directory, path = (await self.records()).directory, self.catalog_file
        return await self.once("catalog", lambda: self._keep(open_catalog(directory, path)))

    async def find_directory(self) -> tuple[Records, Definition] | None:
        """Unlike `records`, this leaves no empty folder behind where there is none."""
        if not self.has_store:
            return None
        records = await self.records()
        definition = await records.definition()
        return (records, definition) if definition else None

    async def existing_directory(self) -> tuple[Records, Definition]:
        if found := await self.find_directory():
            return found
        raise self._no_directory()

    async def has_directory(self) -> bool:
        """Whether crawled or made of lists alone."""
        return bool(await self.find_directory() or await self.holds_lists_alone())

    async def directory(self) -> Directory:
        if await self.has_directory():
            return (await self.records()).directory
        raise self._no_directory()

    async def holds_lists_alone(self) -> bool:
        if not self.has_store or await self.find_directory():
            return False
        rows = await (await self.backend()).documents(LIST_ROWS)
        return bool(await rows.page([], None, None, 1))

    def source_of(self, found: tuple[Records, Definition] | None) -> str:
        return found[1].source if found else SIMULATOR if self.settings.dry_run else GOOGLE

    async def ledger_backend(self, source: str) -> Backend:
        """Simulated calls are booked beside the simulated data, never in the real ledger."""
        settings = self.settings
        if self.on_azure:
            database = azure_access.ledger_database(settings, simulated=source == SIMULATOR)
            return (await self.once("azure", self._open_azure)).in_database(database)
        folder = data_folder(settings) if source == SIMULATOR else settings.ledger_dir
        return await self.once(
            f"ledger in {folder}", lambda: self._keep(open_embedded(folder, "ledger", durable=True))
        )

    async def ledger(self, source: str) -> Ledger:
        async def open_ledger() -> Ledger:
            budget = Budget(self.settings.budget, self.settings.free_share)
            return await Ledger.open(await self.ledger_backend(source), budget)

        return await self.once("simulated ledger" if source == SIMULATOR else "ledger", open_ledger)

    async def _keep(self, opening: AbstractAsyncContextManager[T]) -> T:
        return await self.stack.enter_async_context(opening)

    def _no_directory(self) -> BadInput:
        way = (
            "database in PLACESCOUT_COSMOS_DATABASE" if self.on_azure else "folder with --data-dir"
        )
        return BadInput(
            f"There is no directory in {location(self.settings)}. "
            f"Run `placescout crawl` or `placescout import`, or name its {way}."
        )

    async def _open_azure(self) -> "AzureBackend":
        access = azure_access.azure_access(self.settings)
        from placescout_common.storage.azure.backend import open_azure

        azure_access.silence_sdks()
        return await self._keep(open_azure(access))


@asynccontextmanager
async def wire(settings: Settings) -> AsyncIterator[Wiring]:
    async with AsyncExitStack() as stack:
        yield Wiring(settings, stack)
