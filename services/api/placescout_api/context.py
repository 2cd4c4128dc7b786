"""What the routes work with. Whatever belongs to another service is handed in."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel

from placescout_addresses.lists import Lists
from placescout_api.choices import Choices, KeptChoices
from placescout_catalog.read_model.readers import Readers
from placescout_common.analysis import Author, Estimate, Preview
from placescout_common.clock import Clock
from placescout_common.directory import Directory
from placescout_common.embedding import Embedder
from placescout_common.place import Place
from placescout_common.prompts import Prompts
from placescout_common.storage.ports import DeadLetter, Document
from placescout_common.trials import Trials
from placescout_common.web.runs import Runs


@dataclass(frozen=True)
class Options:
    admin_token: str | None = field(default=None, repr=False)
    hosts: frozenset[str] | None = None
    """The host names to answer to; None for any."""
    public_url: str | None = None
    tile_url: str | None = None
    tile_credit: str = ""
    title: str | None = None
    legal_url: str | None = None


@dataclass(frozen=True)
class Scope:
    """What the directory is about. A directory of lists alone has neither topic nor outline."""

    topic: str | None = None
    region_name: str | None = None
    outline: dict[str, Any] | None = None
    """A GeoJSON geometry, simplified for drawing."""


@dataclass(frozen=True)
class Operations:
    scope: Callable[[], Awaitable[Scope]]
    status: Callable[[], Awaitable[BaseModel | None]]
    """What `placescout status` shows."""
    cells: Callable[[], AsyncIterator[Document]]
    """The grid's cells as they are stored."""
    requeue: Callable[[Sequence[DeadLetter]], Awaitable[None]]
    photo_classes: Sequence[str]


@dataclass(frozen=True)
class Analyses:
    prompts: Prompts
    trials: Trials
    language: Callable[[], Awaitable[str]]
    author: Callable[[], Awaitable[Author | None]]
    """By this process's settings, which a running analyzer need not share."""
    preview: Callable[[Place, str, Author | None], Awaitable[Preview]]
    estimate: Callable[[Author], Awaitable[Estimate]]
    requeue: Callable[[Sequence[DeadLetter]], Awaitable[None]]


@dataclass
class Context:
    directory: Directory
    readers: Readers
    catch_up: Callable[[], Awaitable[None]]
    """Whoever writes calls this, so that the next page shows it."""
    operations: Operations
    lists: Lists
    runs: Runs
    analyses: Analyses
    options: Options
    clock: Clock
    embedder: Callable[[], Awaitable[Embedder | None]]
    scope: Scope = field(default_factory=Scope)
    """Kept up to date in the background, so that no visitor waits for the store."""
    workbook_turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Anyone may ask for workbooks, and many at once would fill the disk."""
    _choices: KeptChoices = field(default_factory=KeptChoices, init=False)

    async def choices(self) -> Choices:
        return await self._choices.of(self.readers, self.clock())

    @property
    def title(self) -> str:
        named = " in ".join(filter(None, (self.scope.topic, self.scope.region_name)))
        return self.options.title or named or "placescout"

    def link(self, request: Request, path: str) -> str:
        return f"{(self.options.public_url or str(request.base_url)).rstrip('/')}{path}"


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Here = Annotated[Context, Depends(_context)]
