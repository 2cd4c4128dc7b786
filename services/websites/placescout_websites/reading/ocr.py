"""Reads pictures with RapidOCR, using the models that come in its wheel."""

import io
import math
import re
import warnings
from functools import cache
from importlib.resources import files
from statistics import median
from typing import Any

from PIL import Image, ImageOps, UnidentifiedImageError

from placescout_websites.reading.layout import Piece, runs_of_pages
from placescout_websites.reading.menu import read_menu
from placescout_websites.reading.parsed import Parsed, Unreadable

MOST_PIXELS = 60_000_000
LONGEST_SIDE = 2400
LEAST_CONFIDENCE = 0.75
"""A misread digit is a wrong price, which is worse than none."""
RAISED_CODES = re.compile(
    r"""(?: (?<=[^\W\d]{3}) | (?<=\)) )
        (?!\d{1,2}[,.]\d[05](?![\w,])|\d[\d,.]*\ ?(?:c?[lm]|€)\b|\d+€)
        (?: [\d{] | \ \d[,.]\d[,.] | [a-n][,.][a-n\d](?![a-z]{2}|,?\d[05]\b) ) \S*?
        (?= \ | $ | mit\b | nur\b | im\b )""",
    re.VERBOSE,
)
"""Tiny codes for additives come out as noise that sticks to the name: "Kebap28a/g"."""


def read_picture(data: bytes) -> Parsed:
    blocks, items = read_menu(runs_of_pages([recognise(_opened(data))]))
    return Parsed(blocks=blocks, items=items)


def _opened(data: bytes) -> Image.Image:
    too_large = Unreadable("too_large", f"The picture has more than {MOST_PIXELS:,} pixels.")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP"))
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise Unreadable("damaged", "It is a damaged picture, or none at all.") from None
    if picture.width * picture.height > MOST_PIXELS:
        raise too_large
    picture.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # On grey, both black and white letters on a clear background can be seen.
    return Image.alpha_composite(Image.new("RGBA", upright.size, "darkgrey"), upright)


def recognise(picture: Image.Image) -> list[Piece]:
    """The lines of a picture, as they would stand if it had been taken straight."""
    if min(picture.size) < 16:
        return []
    # The detector enlarges the shorter side, which would make a narrow strip huge.
    side = max(picture.size) // 3
    canvas = Image.new("RGB", (max(picture.width, side), max(picture.height, side)), "white")
    canvas.paste(picture)
    found = _engine()(canvas)
    if not getattr(found, "txts", None):
        return []
    corners = [[complex(*point) for point in box] for box in found.boxes.tolist()]
    edges = sorted((box[1] - box[0] for box in corners), key=abs)[len(corners) * 2 // 3 :]
    tilt = median(math.atan2(edge.imag, edge.real) for edge in edges)
    turn = complex(math.cos(tilt), -math.sin(tilt))
    pieces = []
    for box, text in zip(corners, found.txts, strict=True):
        points = [point * turn for point in box]
        height = abs(box[3] - box[0])
        if text := " ".join(RAISED_CODES.sub(" ", text).split()):
            left, right = min(p.real for p in points), max(p.real for p in points)
            margin = min(0.2 * height, (right - left) / 3)
            middle = sum(points).imag / 4
            pieces.append(Piece(text, left + margin, right - margin, middle, max(1, 0.8 * height)))
    return pieces


@cache
def _engine() -> Any:
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    # Given no path, RapidOCR downloads a model whose checksum it does not like.
    models = sorted(map(str, (files("rapidocr") / "models").iterdir()))
    detector, recogniser = (
        next(path for path in models if f"_{task}_" in path[-40:]) for task in ("det", "rec")
    )
    return RapidOCR(
        params={
            "Det.model_path": detector,
            "Rec.model_path": recogniser,
            "Global.use_cls": False,  # It turns short prices upside down.
            "Global.text_score": LEAST_CONFIDENCE,
            "Global.max_side_len": LONGEST_SIDE,
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )
