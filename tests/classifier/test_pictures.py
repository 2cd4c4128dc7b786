"""Decoding gives the same picture whatever the encoding, and a reason for every refusal."""

import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from placescout_classifier.pictures import MAX_BYTES, BadPicture, decode, thumbnail
from placescout_simulator.pictures import draw

PHOTO = Image.open(io.BytesIO(draw("place", 1))).convert("RGB")
FORMATS = ["JPEG", "PNG", "WEBP", "GIF"]


def encoded(image, file_format, **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def assert_looks_like(picture, image):
    plain = decode(encoded(image, "JPEG")).image
    assert (picture.image.mode, picture.image.size) == ("RGB", plain.size)
    assert np.abs(np.asarray(picture.image, float) - np.asarray(plain)).mean() < 6


@pytest.mark.parametrize(
    ("file_format", "mode"),
    [(name, "RGB") for name in FORMATS]
    + [("JPEG", "CMYK"), ("JPEG", "L"), ("WEBP", "RGBA")]
    + [("PNG", mode) for mode in ("RGBA", "P", "L", "LA", "1")],
)
def test_every_encoding_looks_like_the_plain_jpeg(file_format, mode):
    image = PHOTO.convert(mode)
    picture = decode(encoded(image, file_format))
    assert_looks_like(picture, image.convert("RGB"))
    assert picture.mime_type == f"image/{file_format.lower()}"


def test_sixteen_bit_grey_is_scaled_not_clipped():
    deep = Image.fromarray(np.asarray(PHOTO.convert("L"), np.uint16) * 257)
    assert_looks_like(decode(encoded(deep, "PNG")), PHOTO.convert("L"))


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
def test_a_photo_taken_sideways_is_turned_upright(file_format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = PHOTO.transpose(Image.Transpose.ROTATE_90)
    assert_looks_like(decode(encoded(sideways, file_format, exif=exif)), PHOTO)


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
def test_unreadable_exif_data_is_ignored(file_format):
    assert_looks_like(decode(encoded(PHOTO, file_format, exif=b"Exif\0\0nonsense")), PHOTO)


@pytest.mark.parametrize(
    ("mode", "options"), [("RGBA", {}), ("LA", {}), ("P", {"transparency": 0})]
)
def test_transparent_pixels_become_white(mode, options):
    picture = decode(encoded(Image.new(mode, (8, 8)), "PNG", **options))
    assert picture.image.getcolors() == [(64, (255, 255, 255))]


@pytest.mark.parametrize(("file_format", "mime"), [("GIF", "image/gif"), ("MPO", "image/jpeg")])
def test_the_first_of_several_frames_is_used(file_format, mime):
    data = encoded(PHOTO, file_format, save_all=True, append_images=[ImageOps.invert(PHOTO)])
    assert_looks_like(decode(data), PHOTO)
    assert decode(data).mime_type == mime


@pytest.mark.parametrize("file_format", ["JPEG", "PNG"])
def test_a_large_photo_is_reduced_to_little_more_than_the_model_sees(file_format):
    picture = decode(encoded(Image.new("RGB", (4000, 3000)), file_format))
    assert 224 <= picture.image.height < 448


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\n<!doctype html><title>Not found</title>", "not a picture but HTML"),
        (b"%PDF-1.7", "not a picture"),
        (encoded(PHOTO, "TIFF"), "not a picture in JPEG, PNG, WebP or GIF"),
        (bytes(MAX_BYTES + 1), "limit of 20,000,000 bytes"),
    ],
    ids=["empty", "html", "pdf", "tiff", "oversized"],
)
def test_what_is_no_photo_is_refused_with_the_reason(data, reason):
    with pytest.raises(BadPicture, match=reason):
        decode(data)


@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize("length", [14, 5000])
def test_a_truncated_picture_is_refused(file_format, length):
    with pytest.raises(BadPicture, match="truncated"):
        decode(encoded(PHOTO, file_format)[:length])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [8_000, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    png = bytearray(encoded(Image.new("L", (1, 1)), "PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(BadPicture, match="limit of 60,000,000 pixels"):
        decode(bytes(png))


@pytest.mark.parametrize("file_format", FORMATS)
@given(damage=st.dictionaries(st.integers(0, 199), st.integers(0, 255), max_size=6))
def test_damage_gives_a_picture_or_a_refusal_and_never_another_error(file_format, damage):
    data = bytearray(encoded(PHOTO.reduce(16), file_format))
    for position, value in damage.items():
        data[position] = value
    try:
        picture = decode(bytes(data))
    except BadPicture:
        return
    assert picture.image.mode == "RGB"


@pytest.mark.parametrize(("size", "small"), [((640, 480), (160, 120)), ((1, 3000), (1, 160))])
def test_a_thumbnail_is_a_small_jpeg_without_metadata(size, small):
    data = thumbnail(encoded(PHOTO.resize(size), "JPEG", comment="by Erika"))
    image = Image.open(io.BytesIO(data))
    assert (image.format, image.size) == ("JPEG", small)
    assert b"Erika" not in data
