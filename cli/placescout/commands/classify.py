"""`placescout classify`: drains the `places` queue."""

import asyncio
import json
from pathlib import Path

import aiohttp
import structlog

from placescout import extras
from placescout.display import counted, print_rows, progress_bar
from placescout.process import run_command, unless_stopped
from placescout.settings import Settings
from placescout.wiring import Wiring, wire
from placescout_classifier import siglip
from placescout_classifier.classifier import Classifier
from placescout_classifier.labelling import Labeller
from placescout_classifier.supply import Supply
from placescout_common.clock import system_clock
from placescout_common.directory import Directory
from placescout_common.errors import Failure, Paused
from placescout_common.google.client import GoogleClient
from placescout_common.health import Health
from placescout_common.worker import Worker

SERVICE = "classifier"
EXTRA_MODULES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "sentencepiece")

log = structlog.get_logger()


def classify(settings: Settings, *, as_json: bool) -> None:
    require_extra()

    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            records, definition = await wiring.existing_directory()
            region = await records.region(definition)
            google = await wiring.google(definition.source, region, patient=True)
            await drain(wiring, records.directory, google, stop, as_json=as_json)

    run_command(settings, command)


def require_extra() -> None:
    extras.require_extra("classifier", EXTRA_MODULES, "Classifying photos")


async def drain(
    wiring: Wiring,
    directory: Directory,
    google: GoogleClient,
    stop: asyncio.Event,
    *,
    as_json: bool = False,
) -> None:
    def print_outcomes(outcomes: dict[str, int]) -> None:
        if as_json:
            print(json.dumps(outcomes))
        else:
            counts = ((number, outcome) for outcome, number in outcomes.items())
            print_rows([("Classified", counted(counts, "nothing was queued"))])
            if "failed" in outcomes:
                print_rows([("Note", "`placescout dead-letters` says why photos failed.")])

    queued = await directory.photo_queue.depth()
    labeller = await load_labeller(wiring.settings, stop) if queued else None
    if labeller is None:
        print_outcomes({})
        return
    classifier, worker = await open_classifier(wiring, directory, google, labeller, Health())
    try:
        async with progress_bar(
            lambda: ("Classifying photos", classifier.outcomes.total(), queued)
        ):
            await worker.run(stop, drain=True)
    finally:
        print_outcomes(dict(classifier.outcomes.most_common()))
    if classifier.paused:
        raise Paused(f"{classifier.paused} `placescout crawl` then queues the waiting photos.")


def model_folder(settings: Settings) -> Path:
    return settings.model_dir or siglip.default_folder()


async def load_labeller(settings: Settings, stop: asyncio.Event) -> Labeller | None:
    """None if the process is stopped first."""
    folder = model_folder(settings)
    log.info("model.loading", folder=str(folder))
    try:
        model = await unless_stopped(stop, lambda: siglip.load(folder))
    except siglip.ModelUnavailable as error:
        raise Failure(f"Photos stay queued, because the model cannot be had. {error}") from error
    return Labeller(model.name, model.classify) if model else None


async def open_classifier(
    wiring: Wiring, directory: Directory, google: GoogleClient, labeller: Labeller, health: Health
) -> tuple[Classifier, Worker]:
    keyless = aiohttp.ClientSession(trust_env=google.access.origin.startswith("https:"))
    session = await wiring.stack.enter_async_context(keyless)
    supply = Supply(directory, google, session, system_clock)
    classifier = Classifier(directory, supply, labeller, system_clock)
    worker = Worker(
        SERVICE,
        directory.photo_queue,
        classifier.handle,
        classifier.give_up,
        wiring.settings.concurrency,
        health,
    )
    return classifier, worker
