"""Opens the text model, where the user has prepared it."""

import asyncio
from pathlib import Path

import structlog

from placescout.wiring import Wiring
from placescout_common.embedding import Embedder, encoder
from placescout_common.embedding.model import TextModel
from placescout_common.inference.checkpoint import ModelUnavailable
from placescout_common.inference.files import default_folder

log = structlog.get_logger()


async def open_embedder(wiring: Wiring) -> Embedder | None:
    """None where no model is set up. It never downloads one."""
    folder = wiring.settings.model_dir or default_folder()
    return await wiring.once("embedder", lambda: asyncio.to_thread(_load, folder))


def _load(folder: Path) -> Embedder | None:
    try:
        prepared = encoder.load(folder)
    except ModelUnavailable as error:
        # The directory and its site are worth more than this part of the search.
        log.error("search.words_only", cause=str(error))
        return None
    return TextModel(prepared) if prepared else None
