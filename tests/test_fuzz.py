"""The fuzz targets keep in step with the parsers that they call."""

import pytest

from fuzz import targets


@pytest.mark.parametrize("name", targets.NAMES)
def test_a_parser_keeps_its_promises_on_the_seeds_and_words_of_its_target(name):
    target = targets.load(name)
    for data in [*target.seeds, b"".join(target.words)]:
        target.check(data)
