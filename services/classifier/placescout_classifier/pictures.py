"""Turns untrusted bytes into a small upright RGB picture, or says why it cannot."""

import io
import struct
import warnings
from contextlib import suppress
from dataclasses import dataclass

from PIL import Image, ImageOps, UnidentifiedImageError

MAX_BYTES = 20_000_000
MAX_PIXELS = 60_000_000
THUMBNAIL_SIDE = 160
# Pictures shrink while both sides keep at least this many pixels, which the local model sees.
DECODED_SIDE = 224

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
_SIGNATURES = (b"\xff\xd8", b"\x89PNG", b"GIF8")
# Pillow has no one exception for malformed input.
_MALFORMED = (OSError, SyntaxError, ValueError, TypeError, EOFError, IndexError, struct.error)
_OVER_PIXEL_LIMIT = f"the picture is over the limit of {MAX_PIXELS:,} pixels"

# MAX_PIXELS is stricter than Pillow's own limit, so its warning only repeats a BadPicture.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class BadPicture(Exception):
    """The bytes are no usable picture; the message is the reason."""


@dataclass(frozen=True)
class Picture:
    """A decoded photo: RGB, upright, opaque and reduced. The other fields are the original's."""

    image: Image.Image
    mime_type: str
    pixels: int


def decode(data: bytes, side: int = DECODED_SIDE) -> Picture:
    """Decodes a JPEG, PNG, WebP or GIF (its first frame); raises `BadPicture` for anything else."""
    if not data:
        raise BadPicture("the file is empty")
    if len(data) > MAX_BYTES:
        raise BadPicture(f"the file is over the limit of {MAX_BYTES:,} bytes")
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if (pixels := image.width * image.height) > MAX_PIXELS:
            raise BadPicture(f"{_OVER_PIXEL_LIMIT}: {image.width} × {image.height}")
        # Many cameras write MPO, which is a JPEG with further frames appended.
        mime_type = "image/jpeg" if image.format == "MPO" else f"image/{image.format}".lower()
        return Picture(_normalised(image, side), mime_type, pixels)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise BadPicture(_OVER_PIXEL_LIMIT) from error
    except UnidentifiedImageError as error:
        raise BadPicture(_why_unidentified(data)) from error
    except _MALFORMED as error:
        raise BadPicture(f"the picture is truncated or damaged: {error}") from error


def thumbnail(data: bytes) -> bytes:
    """A JPEG of at most `THUMBNAIL_SIDE` pixels a side, with none of the original's metadata."""
    small = decode(data).image
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    small.info.clear()
    jpeg = io.BytesIO()
    small.save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()


def _normalised(image: Image.Image, side: int) -> Image.Image:
    image.draft("RGB", (side, side))
    image.load()
    # Unreadable EXIF data is no reason to refuse readable pixels.
    with suppress(*_MALFORMED):
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):
        # Converting 16-bit grey clips it to white instead of scaling it.
        image = image.point(lambda level: level / 257).convert("L")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    image = image.reduce(max(1, min(image.size) // side))
    if mode == "RGBA":
        image = Image.alpha_composite(Image.new(mode, image.size, "white"), image).convert("RGB")
    return image


def _why_unidentified(data: bytes) -> str:
    if data.startswith(_SIGNATURES) or data[8:12] == b"WEBP":
        return "the picture is truncated or damaged: its header is unreadable"
    if data[:256].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return "the file is not a picture but HTML or XML"
    return "the file is not a picture in JPEG, PNG, WebP or GIF format"
