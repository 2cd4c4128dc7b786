"""The real model with the default classes."""

import pytest

from placescout_classifier import siglip
from placescout_classifier.classes import read_classes
from placescout_classifier.pictures import decode


@pytest.fixture(scope="session")
def cues():
    return read_classes(None, "prompts").cues


@pytest.fixture(scope="session")
def prompts(cues):
    return siglip.Prompts.of(cues.classes)


@pytest.fixture(scope="session")
def classify(model, cues, prompts):
    loaded = siglip.load(siglip.default_folder(), prompts)
    return lambda data: cues.verdict(loaded.odds(decode(data).image))
