"""Fixtures for the classifier's tests."""

from dataclasses import replace

import aiohttp
import pytest

from placescout_classifier.classifier import Classifier
from placescout_classifier.supply import Supply
from placescout_crawler.freshness import Pace
from placescout_simulator import generate_city
from tests.classifier.kitchen import Kitchen, by_colour, picture


@pytest.fixture
async def kitchen(make_rig):
    """One shop whose three photos are queued."""
    (shop,) = generate_city(1)
    rig = await make_rig([replace(shop, photos=3)], pace=Pace())
    for index in range(3):
        rig.sim.picture_overrides[shop.id, index] = picture("red")
    await rig.tick()
    async with aiohttp.ClientSession() as session:
        supply = Supply(rig.directory, rig.crawler.google, session, rig.clock)
        classifier = Classifier(rig.directory, supply, by_colour(), rig.clock)
        yield Kitchen(rig, classifier, shop.id)
