"""Puts the analyzer together from settings, and what the prompt editor needs of it."""

import asyncio
from functools import partial

import structlog

from placescout.settings import Settings
from placescout.wiring import Wiring
from placescout_analyzer.analyzer import Analyzer
from placescout_analyzer.chat import Chat, ChatAccess
from placescout_analyzer.desk import Desk
from placescout_analyzer.needs import calls_for
from placescout_analyzer.rules import rules
from placescout_analyzer.service import SERVICE, Service
from placescout_common.analysis import Author, Estimate, Preview
from placescout_common.clock import Clock, system_clock
from placescout_common.errors import BadInput, Failure, Paused
from placescout_common.exchange import open_session
from placescout_common.health import Health
from placescout_common.menu import MENUS, Menu
from placescout_common.monthly_cap import Limit, MonthlyCap
from placescout_common.place import Place
from placescout_common.prompts import Prompts
from placescout_common.sources import GOOGLE, SIMULATOR
from placescout_common.storage.table import Table
from placescout_common.trials import Trials
from placescout_common.waiting import sleep_unless

DEFAULT_LANGUAGE = "de"
SIMULATED = Author(model="simulator", max_photos=3, simulated=True)
DIRECTORY_POLL_SECONDS = 1
RETRY_SECONDS = 30
NO_ENDPOINT = (
    "The analyzer needs PLACESCOUT_LLM_BASE_URL, such as https://api.openai.com/v1 or "
    "http://localhost:11434/v1, and PLACESCOUT_LLM_MODEL."
)

log = structlog.get_logger()


def is_set_up(settings: Settings) -> bool:
    """Whether an endpoint is named. Half of its settings are refused."""
    if settings.llm_url and not settings.llm_model:
        raise BadInput("PLACESCOUT_LLM_BASE_URL is set, so PLACESCOUT_LLM_MODEL must be too.")
    return settings.llm_url is not None


async def author_of(wiring: Wiring) -> Author | None:
    """Simulated shops never go to the real endpoint."""
    settings = wiring.settings
    if settings.dry_run or wiring.source_of(await wiring.find_directory()) == SIMULATOR:
        return SIMULATED
    if settings.llm_url and settings.llm_model:
        return Author(model=settings.llm_model, max_photos=settings.llm_photos)
    return None


async def open_desk(wiring: Wiring, clock: Clock = system_clock) -> Desk:
    records, backend = await wiring.records(), await wiring.backend()

    async def language() -> str:
        if wiring.settings.language:
            return wiring.settings.language
        definition = await records.definition()
        return definition.language if definition else DEFAULT_LANGUAGE

    menus, prompts = Table(await backend.documents(MENUS), Menu), await Prompts.open(backend)
    return Desk(records.directory, menus, prompts, await wiring.catalog(), language, clock)


async def open_cap(wiring: Wiring, author: Author, clock: Clock = system_clock) -> MonthlyCap:
    calls = wiring.settings.llm_per_month
    spent = Paused(
        f"This month's {calls:,} calls to the language model are used up. "
        "Raise PLACESCOUT_LLM_MONTHLY_CALLS, or go on next month."
    )
    source = SIMULATOR if author.simulated else GOOGLE
    ledger = await wiring.ledger_backend(source)
    return await MonthlyCap.open(ledger, Limit("llm", calls, spent), clock)


async def preview(desk: Desk, place: Place, template: str, author: Author | None) -> Preview:
    brief = await desk.brief(place, template, await desk.order(author or Author(model="")))
    fixed = rules(brief.language, has_photos=bool(brief.photo_ids))
    return Preview(rules=fixed, prompt=brief.prompt, photo_ids=brief.photo_ids)


async def estimate(wiring: Wiring, desk: Desk, author: Author) -> Estimate:
    order, cap = await desk.order_again(author), await open_cap(wiring, author)
    calls = calls_for(await desk.survey(order))
    return Estimate(calls=calls, calls_left=await cap.calls_left(), recipe=order.recipe)


async def open_service(
    wiring: Wiring, health: Health, clock: Clock = system_clock, *, wait_for_photos: bool = True
) -> Service:
    if (author := await author_of(wiring)) is None:
        raise BadInput(NO_ENDPOINT)
    access = await _access(wiring, author)
    session = await wiring.stack.enter_async_context(open_session(access.base_url, "write-ups"))
    chat = Chat(access, session, await open_cap(wiring, author, clock))
    analyzer = Analyzer(
        await open_desk(wiring, clock), chat, author, wait_for_photos=wait_for_photos
    )
    return Service(analyzer, await Trials.open(await wiring.backend()), health)


async def serve_analyzer(
    wiring: Wiring, health: Health, stop: asyncio.Event, *, wait_for_photos: bool = True
) -> None:
    """Works until `stop`. Only a directory that exists can say whether it is simulated."""
    while not stop.is_set():
        try:
            if not await wiring.has_directory():
                health.report(SERVICE, None)
                await sleep_unless(stop, DIRECTORY_POLL_SECONDS)
                continue
            service = await open_service(wiring, health, wait_for_photos=wait_for_photos)
        except Failure as unavailable:
            log.error("analyzer.unavailable", cause=str(unavailable))
            health.report(SERVICE, str(unavailable))
            await sleep_unless(stop, RETRY_SECONDS)
        else:
            await service.serve(stop)


async def _access(wiring: Wiring, author: Author) -> ChatAccess:
    settings = wiring.settings
    access = partial(
        ChatAccess,
        model=author.model,
        concurrency=settings.llm_concurrency,
        max_tokens=settings.llm_max_tokens,
        timeout_seconds=settings.llm_timeout,
    )
    if author.simulated:
        from placescout_simulator.chat import ChatSimulator

        simulator = await wiring.stack.enter_async_context(ChatSimulator())
        return access(base_url=simulator.base_url, key=simulator.key)
    key = settings.llm_key.get_secret_value() if settings.llm_key else None
    return access(base_url=str(settings.llm_url), key=key)
