"""Puts a classifier together from settings."""

import asyncio
from pathlib import Path

import aiohttp
import structlog

from placescout import extras
from placescout.process import unless_stopped
from placescout.settings import Settings
from placescout.wiring import UNTHROTTLED, Wiring
from placescout.wiring.google import google_for
from placescout.wiring.web import has_simulated_shops, open_fetcher_for
from placescout_classifier import siglip
from placescout_classifier.classes import Classes, Kind, read_classes
from placescout_classifier.classifier import Classifier
from placescout_classifier.labelling import Labeller, LocalModel
from placescout_classifier.site_supply import SiteSupply
from placescout_classifier.supply import Supply
from placescout_classifier.vision import VisionAccess, VisionModel, open_usage
from placescout_common.clock import system_clock
from placescout_common.directory import Directory
from placescout_common.errors import BadInput, Failure
from placescout_common.exchange import open_session
from placescout_common.google.client import GoogleClient
from placescout_common.health import Health
from placescout_common.sources import GOOGLE, SIMULATOR
from placescout_common.waiting import sleep_unless
from placescout_common.worker import Worker

SERVICE = "classifier"
EXTRA_MODULES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "sentencepiece")
SOURCES_THAT_SELL_PHOTOS = (GOOGLE, SIMULATOR)
DEFINITION_POLL_SECONDS = 1
RETRY_SECONDS = 300

log = structlog.get_logger()


def classes_of(settings: Settings) -> Classes:
    kind: Kind = "prompts" if settings.classifier == "local" else "tags"
    return read_classes(settings.classes_file, kind)


def class_names(settings: Settings) -> list[str]:
    """The categories that a photo can have; `discard` is always one. Needs no extra."""
    return classes_of(settings).names


def require_extra(settings: Settings) -> None:
    if settings.classifier == "local":
        extras.require_extra("classifier", EXTRA_MODULES, "Classifying photos")


def check_classifier(settings: Settings) -> None:
    """Refuses a bad classes file or half of Azure Vision's settings before any work is done."""
    classes_of(settings)
    if settings.classifier == "azure-vision" and not settings.dry_run:
        _vision_access(settings)


def model_folder(settings: Settings) -> Path:
    return settings.model_dir or siglip.default_folder()


async def load_labeller(
    wiring: Wiring, stop: asyncio.Event, is_simulated: bool = False
) -> Labeller | None:
    """None if the process is stopped first. Simulated photos never go to the real Azure Vision."""
    settings, classes = wiring.settings, classes_of(wiring.settings)
    if settings.classifier == "azure-vision":
        return Labeller(await _open_vision(wiring, classes, is_simulated), classes)
    require_extra(settings)
    folder, prompts = model_folder(settings), siglip.Prompts.of(classes.cues.classes)
    log.info("model.loading", folder=str(folder))
    try:
        model = await unless_stopped(stop, lambda: siglip.load(folder, prompts))
    except siglip.ModelUnavailable as error:
        raise Failure(f"No photo is bought or labelled without the model. {error}") from error
    return Labeller(LocalModel(model.name, model.odds), classes) if model else None


def _vision_access(settings: Settings) -> VisionAccess:
    if settings.vision_url is None or settings.vision_key is None:
        raise BadInput(
            "PLACESCOUT_CLASSIFIER is azure-vision, so AZURE_VISION_ENDPOINT and AZURE_VISION_KEY "
            "must both be set. The resource shows them under Keys and Endpoint."
        )
    return VisionAccess(
        settings.vision_key.get_secret_value(),
        str(settings.vision_url).rstrip("/"),
        settings.vision_per_minute,
        settings.vision_concurrency,
    )


async def _open_vision(wiring: Wiring, classes: Classes, is_simulated: bool) -> VisionModel:
    settings = wiring.settings
    if is_simulated:
        from placescout_simulator.vision import VisionSimulator

        simulator = await wiring.stack.enter_async_context(VisionSimulator())
        access = VisionAccess(
            simulator.key, simulator.url, UNTHROTTLED, settings.vision_concurrency
        )
    else:
        access = _vision_access(settings)
    ledger = await wiring.ledger_backend(SIMULATOR if is_simulated else GOOGLE)
    usage = await open_usage(ledger, settings.vision_per_month, system_clock)
    session = await _open_session(wiring, access.origin)
    return VisionModel(access, session, classes.cues.classes, usage, system_clock)


async def _open_session(wiring: Wiring, origin: str) -> aiohttp.ClientSession:
    """It carries no key of its own."""
    return await wiring.stack.enter_async_context(open_session(origin, "shop photos"))


async def open_classifier(
    wiring: Wiring,
    directory: Directory,
    google: GoogleClient | None,
    labeller: Labeller,
    health: Health,
) -> tuple[Classifier, Worker]:
    supply = None
    if google:
        session = await _open_session(wiring, google.access.origin)
        supply = Supply(directory, google, session, system_clock)
    fetcher = await open_fetcher_for(wiring, await has_simulated_shops(wiring), system_clock)
    site_supply = SiteSupply(directory.photos, fetcher)
    classifier = Classifier(directory, supply, labeller, system_clock, site_supply)
    worker = Worker(
        SERVICE,
        directory.photo_queue,
        classifier.handle,
        classifier.give_up,
        wiring.settings.concurrency,
        health,
    )
    return classifier, worker


async def open_seller(wiring: Wiring) -> GoogleClient | None:
    """None where all photos come from shops' own sites."""
    found = await wiring.find_directory()
    if found is None or found[1].source not in SOURCES_THAT_SELL_PHOTOS:
        return None
    records, definition = found

    async def open_it() -> GoogleClient:
        return await google_for(
            wiring, definition.source, await records.region(definition), patient=True
        )

    return await wiring.once("photo seller", open_it)


async def serve_classifier(wiring: Wiring, health: Health, stop: asyncio.Event) -> None:
    """Works until `stop`. It needs no key without Google, and no model until there are photos."""
    directory = (await wiring.records()).directory
    worker: Worker | None = None
    while not stop.is_set():
        try:
            google = await open_seller(wiring)
            if google is None and await directory.photo_queue.is_empty():
                health.report(SERVICE, None)
                await sleep_unless(stop, DEFINITION_POLL_SECONDS)
                continue
            if google or worker is None:
                health.report(SERVICE, "The model is loading.")
                is_simulated = await has_simulated_shops(wiring)
                if (labeller := await load_labeller(wiring, stop, is_simulated)) is None:
                    return
                _, worker = await open_classifier(wiring, directory, google, labeller, health)
            # A directory of lists may yet be crawled, so it is looked at again after each batch.
            await worker.run(stop, drain=google is None)
        except Failure as unavailable:
            log.error("classifier.unavailable", cause=str(unavailable))
            health.report(SERVICE, str(unavailable))
            await sleep_unless(stop, RETRY_SECONDS)
