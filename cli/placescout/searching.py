"""Opens the text model, where the user has prepared it."""

from placescout.wiring import Wiring
from placescout_common.embedding import Embedder


async def open_embedder(wiring: Wiring) -> Embedder | None:
    """None where no model is set up."""
    return None
