"""A classes file is read as people type it, and each mistake is named."""

import pytest

from placescout_classifier.classes import MAX_BYTES, MAX_CUES, default_text, read_classes
from placescout_common.errors import BadInput

BAKERY = """# A bakery
[classes."brötchen"]
prompts = ["Bread  rolls", "a pretzel"]  # the goods
[classes.shop]
prompts = ["a bakery from the street"]
[best.food]
prompts = ["bread rolls"]
"""


@pytest.fixture
def read(tmp_path):
    def read(content, kind="prompts"):
        path = tmp_path / "classes.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_classes(path, kind)

    return read


def test_a_file_saved_on_windows_reads_the_same(read):
    classes = read("\ufeff" + BAKERY.replace("\n", "\r\n"))
    assert classes == read(BAKERY)
    assert classes.names == ["brötchen", "shop", "discard"]
    assert (classes.cues.classes["bread rolls"], classes.cues.food) == ("brötchen", {"bread rolls"})


def test_the_printed_default_is_the_default(read):
    for kind in ("prompts", "tags"):
        assert read(default_text(), kind) == read_classes(None, kind)


def test_only_the_default_prompts_shrink_photos_unasked(read):
    edited = default_text().replace("a selfie", "a pretzel")
    assert read_classes(None, "prompts").shrink_discarded
    assert not read_classes(None, "tags").shrink_discarded
    assert not read(edited).shrink_discarded
    assert read(edited.replace("# shrink_", "shrink_")).shrink_discarded
    assert not read("shrink_discarded = false\n" + default_text()).shrink_discarded


def test_the_version_follows_the_meaning_and_not_the_layout(read):
    version = read(BAKERY).cues.version
    assert read(BAKERY.replace("# the goods", "")).cues.version == version
    assert read(BAKERY.replace("pretzel", "cake")).cues.version != version
    assert read(BAKERY.replace('["bread rolls"]', '["a pretzel"]')).cues.version != version


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "'classes' is missing"),
        (BAKERY.replace('pretzel"', "pretzel"), "line 3"),
        (BAKERY.replace("ö", "\xf6").encode("latin-1"), "not saved as UTF-8"),
        (BAKERY.replace('prompts = ["a b', 'promts = ["a b'), "'classes.shop.promts' is not known"),
        (BAKERY.replace('["a bakery from the street"]', '"a bakery"'), "must be a list"),
        (BAKERY.replace('"a pretzel"', '" "'), "empty text"),
        (BAKERY.replace("a bakery from the street", "a pretzel"), "both brötchen and shop"),
        (BAKERY.replace('["bread rolls"]', '["cake"]'), r"'cake' under \[best.food\]"),
        (BAKERY.replace("best.food", "best.cake"), "'best.cake' is neither"),
        (BAKERY.replace("classes.shop", "classes.Shop"), "small letters"),
        (BAKERY.replace("classes.shop", "classes.failed"), "needs the name 'failed'"),
        ('[classes.one]\nprompts = ["x"]', "two classes"),
        (BAKERY.replace('"a pretzel"', str([*map(str, range(MAX_CUES))])[1:-1]), "limit is 1,000"),
        ("#" * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_mistake_is_named_with_the_file(read, content, cause):
    with pytest.raises(BadInput, match=f"classes.toml: .*{cause}"):
        read(content)


def test_azure_vision_needs_tags(read):
    with pytest.raises(BadInput, match="has no `tags`"):
        read(BAKERY, "tags")


def test_a_key_of_endless_parts_is_refused_before_it_is_parsed(read):
    with pytest.raises(BadInput, match="a key of more than 20 parts"):
        read("a . 'b'.\"c\"." * 50_000 + "d = 1")
