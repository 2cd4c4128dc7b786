"""A perceptual hash of 256 bits, which resizing and recompressing a picture hardly change."""

from base64 import b64encode

import numpy as np
from PIL import Image

SIDE = 64
FREQUENCIES = 16
_COSINES = np.cos(np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5) * np.pi / SIDE)


def fingerprint(image: Image.Image) -> str:
    """Which of the lowest frequencies of its brightness are above their median, in base64."""
    grey = np.asarray(image.convert("L").resize((SIDE, SIDE), Image.Resampling.LANCZOS))
    spectrum = _COSINES @ grey @ _COSINES.T
    return b64encode(np.packbits(spectrum > np.median(spectrum)).tobytes()).decode()
