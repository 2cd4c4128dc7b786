"""The file that names the classes of photos."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.promises import assert_plain, may_refuse
from placescout_classifier.classes import read_classes
from placescout_common.errors import BadInput
from placescout_common.place import DISCARD

SEEDS = [
    """shrink_discarded = false
[classes.bread]\nprompts = ["A loaf", "a pretzel"]\ntags = ["bread"]
[classes.discard]\nprompts = ['a street']\ntags = ["road"]\n[best.food]\nprompts = ["a loaf"]\n"""
]
WORDS = """[|]|{a=|}|"|'|=|.|a.|,| |\\u001b|\\n|[classes.c@]|"cue @",|[best.storefront]|prompts
|tags|9|1979-05-27|\ufeff"""


def check(data: bytes) -> None:
    with TemporaryDirectory() as folder, may_refuse(BadInput):
        (path := Path(folder, "classes.toml")).write_bytes(data)
        classes = read_classes(path, "prompts" if len(data) % 2 else "tags")
        assert DISCARD in classes.names
        assert set(classes.cues.classes.values()) <= set(classes.names)
        assert_plain(*classes.names)
