"""Opens the text model, where the user has prepared it."""

import asyncio

import structlog

from placescout.wiring import Wiring
from placescout_common.embedding import Embedder
from placescout_common.embedding.checkpoint import CHECKPOINT, TextFiles
from placescout_common.embedding.encoder import Encoder
from placescout_common.embedding.model import TextModel
from placescout_common.inference.checkpoint import ModelUnavailable
from placescout_common.inference.files import default_folder

log = structlog.get_logger()


async def open_embedder(wiring: Wiring) -> Embedder | None:
    """None for as long as no model is set up. It never downloads one, and is cheap to ask again."""
    files = TextFiles(wiring.settings.model_dir or default_folder())
    if not files.are_converted():
        return None
    return await wiring.once("embedder", lambda: asyncio.to_thread(_load, files))


def _load(files: TextFiles) -> Embedder | None:
    try:
        with CHECKPOINT.explaining_errors(files.folder):
            return TextModel(Encoder(files))
    except ModelUnavailable as error:
        # Words are still found, and pages are embedded once the model is mended.
        log.error("search.words_only", cause=str(error))
        return None
