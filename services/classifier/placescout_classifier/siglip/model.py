"""Compares a photo's embedding with those of the prompts."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from placescout_classifier.siglip.checkpoint import CHECKPOINT, IMAGE_SIDE, LOGIT_SCALE
from placescout_common.inference.tower import Tower


class PhotoModel:
    name = CHECKPOINT.name
    """Identifies the weights and their conversion."""

    def __init__(self, tower: Tower, embeddings: NDArray[np.float32]) -> None:
        self._tower = tower
        self._embeddings = embeddings

    def odds(self, image: Image.Image) -> list[float]:
        """Of each prompt against the likeliest. Blocks, uses one core and is thread-safe."""
        square = image.resize((IMAGE_SIDE, IMAGE_SIDE), Image.Resampling.BICUBIC)
        # Not `@`, which may wake the BLAS thread pool.
        cosines = (self._embeddings * self._tower.embed(np.asarray(square))).sum(axis=1)
        odds: list[float] = np.exp(LOGIT_SCALE * (cosines - cosines.max())).tolist()
        return odds
