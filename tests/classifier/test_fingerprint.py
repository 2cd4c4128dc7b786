"""Fingerprints tell resized copies from other pictures."""

import io
from base64 import b64decode
from itertools import combinations

from PIL import Image

from placescout_classifier.fingerprint import fingerprint
from placescout_classifier.pictures import decode
from placescout_common.gallery import NEAR_BITS


def bits(data):
    return int.from_bytes(b64decode(fingerprint(decode(data).image)))


def halved(path):
    copy = io.BytesIO()
    Image.open(path).convert("RGB").reduce(2).save(copy, "JPEG", quality=60)
    return copy.getvalue()


def test_real_photos_match_their_small_copies_and_no_others(sample_data):
    paths = sorted((sample_data / "photos" / "food").iterdir())
    prints = {path: bits(path.read_bytes()) for path in paths}
    found = [(prints[path] ^ bits(halved(path))).bit_count() <= NEAR_BITS for path in paths]
    assert sum(found) >= 0.98 * len(paths)
    assert min((a ^ b).bit_count() for a, b in combinations(prints.values(), 2)) > NEAR_BITS
