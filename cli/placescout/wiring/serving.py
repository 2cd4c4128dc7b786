"""Puts the API together from settings, with what it needs of the other services."""

import ipaddress
import socket
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache, partial

import shapely

from placescout.listening import listen
from placescout.settings import Settings
from placescout.wiring import Wiring, analyzing
from placescout.wiring.classifying import class_names
from placescout.wiring.listing import open_lists
from placescout.wiring.searching import open_embedder
from placescout.wiring.status import read_status
from placescout_analyzer import dead_letters as shop_letters
from placescout_api.context import Analyses, Context, Operations, Options, Scope
from placescout_classifier import dead_letters
from placescout_common.clock import system_clock
from placescout_common.errors import BadInput
from placescout_common.storage.ports import DeadLetter, Document
from placescout_common.trials import Trials
from placescout_common.web.runs import Runs
from placescout_crawler.region import Region

DEFAULT_PORT = 8000
LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
SHORTEST_PUBLIC_TOKEN = 16
OUTLINE_STEPS = 2000


def open_port(wiring: Wiring) -> socket.socket:
    settings = wiring.settings
    where = "PLACESCOUT_HOST and PLACESCOUT_PORT, or --host and --port"
    return wiring.stack.enter_context(listen(settings.host, settings.port, DEFAULT_PORT, where))


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds it."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def open_context(wiring: Wiring, listener: socket.socket) -> Context:
    options = _options(wiring.settings, listener.getsockname()[0])
    records, catalog = await wiring.records(), await wiring.catalog()

    async def scope() -> Scope:
        if (definition := await records.definition()) is None:
            return Scope()
        region = await records.region(definition)
        return Scope(", ".join(definition.queries), definition.region_name, _outline(region))

    async def cells() -> AsyncIterator[Document]:
        async for page in records.cells.raw_pages():
            for document, _ in page:
                yield document

    async def requeue(letters: Sequence[DeadLetter]) -> None:
        await dead_letters.requeue(records.directory, letters, system_clock())

    return Context(
        directory=records.directory,
        readers=catalog.readers,
        catch_up=catalog.follower.catch_up,
        operations=Operations(
            scope, lambda: read_status(wiring), cells, requeue, class_names(wiring.settings)
        ),
        lists=await open_lists(wiring),
        runs=await Runs.open(records.directory),
        analyses=await _open_analyses(wiring),
        options=options,
        clock=system_clock,
        embedder=lambda: open_embedder(wiring),
    )


async def _open_analyses(wiring: Wiring) -> Analyses:
    desk = await analyzing.open_desk(wiring)
    return Analyses(
        desk.prompts,
        await Trials.open(await wiring.backend()),
        desk.language,
        partial(analyzing.author_of, wiring),
        partial(analyzing.preview, desk),
        partial(analyzing.estimate, wiring, desk),
        partial(shop_letters.requeue, desk.directory),
    )


def _options(settings: Settings, bound_to: str) -> Options:
    token = settings.admin_token.get_secret_value() if settings.admin_token else None
    is_local, public = ipaddress.ip_address(bound_to).is_loopback, settings.public_url
    if token and len(token) < SHORTEST_PUBLIC_TOKEN and (public or not is_local):
        raise BadInput(
            f"PLACESCOUT_ADMIN_TOKEN needs at least {SHORTEST_PUBLIC_TOKEN} characters where "
            "other machines can try it. `openssl rand -hex 16` makes one."
        )
    if public and public.path not in (None, "/"):
        raise BadInput(
            "PLACESCOUT_PUBLIC_URL can have no path. Give the site a host name of its own."
        )
    own_names = {
        bound_to,
        settings.host.lower(),
        *([public.host] if public and public.host else []),
    }
    return Options(
        admin_token=token,
        hosts=LOOPBACK_NAMES | own_names if is_local else None,
        public_url=str(public) if public else None,
        tile_url=settings.tile_url,
        tile_credit=settings.tile_credit,
        title=settings.title,
        legal_url=settings.legal_url,
    )


@lru_cache(maxsize=1)
def _outline(region: Region) -> Document:
    west, south, east, north = region.bounds
    tolerance = min(east - west, north - south) / OUTLINE_STEPS
    return dict(shapely.geometry.mapping(region.geometry.simplify(tolerance)))
