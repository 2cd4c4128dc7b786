"""The real model labels photos correctly, on any thread."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import ExifTags, Image

from placescout_simulator.pictures import KINDS, draw


def classify_in_threads(classify, photos):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda data: classify(data)[:2], photos))


@pytest.mark.parametrize("kind", KINDS)
def test_the_simulators_photos_get_the_label_they_were_drawn_for(classify, kind):
    results = classify_in_threads(classify, [draw(kind, seed) for seed in range(10)])
    assert [label for label, _ in results].count(kind) >= 9
    assert all(0.25 <= confidence <= 1 for _, confidence in results)


def test_real_photos_agree_with_their_model_labelled_classes(classify, sample_data):
    folder = sample_data / "photos"
    rows = list(csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines()))[::4]
    results = classify_in_threads(classify, [(folder / row["file"]).read_bytes() for row in rows])
    agreed = sum(row["label"] == label for row, (label, _) in zip(rows, results, strict=True))
    assert agreed / len(rows) >= 0.95


def test_threads_sharing_the_model_get_the_results_of_one_thread(classify):
    photos = [draw(kind, 1) for kind in KINDS]
    alone = [classify(photo)[:2] for photo in photos]
    assert classify_in_threads(classify, photos * 2) == alone * 2


def test_a_blank_picture_is_discarded(classify):
    assert classify(saved(Image.new("L", (1, 1), "white"), "PNG")).category == "discard"


@pytest.mark.parametrize("kind", ["menu", "place"])
def test_every_encoding_is_classified_like_the_plain_jpeg(classify, kind):
    plain = Image.open(io.BytesIO(draw(kind, 1)))
    sideways = Image.Exif()
    sideways[ExifTags.Base.Orientation] = 6
    files = [
        saved(plain.convert("RGBA"), "PNG"),
        saved(plain, "WEBP"),
        saved(plain.quantize(method=Image.Quantize.FASTOCTREE), "GIF"),
        saved(plain.convert("CMYK"), "JPEG"),
        saved(plain.convert("L"), "JPEG"),
        saved(plain.convert("I").point(lambda level: level * 257).convert("I;16"), "PNG"),
        saved(plain.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=sideways),
    ]
    assert [classify(file).category for file in files] == [kind] * len(files)


def saved(image, file_format, **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()
