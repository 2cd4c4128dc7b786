"""A classifier on a rig, with a model that goes by a picture's colour."""

import asyncio
import io
import random
from dataclasses import dataclass

from PIL import Image, ImageColor

from placescout_classifier.classes import Classes
from placescout_classifier.classifier import Classifier
from placescout_classifier.cues import Cues
from placescout_classifier.labelling import Labeller, LocalModel
from placescout_common.health import Health
from placescout_common.worker import Worker
from tests.rig import Rig, take_all

COLOURS = {"red": "food", "blue": "place", "yellow": "place", "white": "menu", "black": "discard"}


def picture(colour, pattern=0, size=(800, 600)):
    """The colour is in its corner, and the pattern gives it a fingerprint."""
    image = Image.frombytes("L", (12, 9), random.Random(pattern).randbytes(108))
    image = image.resize(size, Image.Resampling.NEAREST).convert("RGB")
    image.paste(colour, (0, 0, size[0] // 20, size[1] // 20))
    data = io.BytesIO()
    image.save(data, "PNG", compress_level=1)
    return data.getvalue()


def by_colour(*, shrink=True, **changes):
    """Red is the best food and blue a storefront; yellow is an interior."""
    cues = Cues(COLOURS | changes, frozenset({"red"}), frozenset({"blue"}))

    def odds(image):
        return [36 if image.getpixel((0, 0)) == ImageColor.getrgb(cue) else 1 for cue in COLOURS]

    return Labeller(LocalModel("colours", odds), Classes([], cues, shrink))


@dataclass
class Kitchen:
    rig: Rig
    classifier: Classifier
    shop_id: str

    @property
    def queue(self):
        return self.rig.directory.photo_queue

    async def drain(self):
        classifier = self.classifier
        worker = Worker("test", self.queue, classifier.handle, classifier.give_up, 5, Health())
        await worker.run(asyncio.Event(), drain=True)

    def serve(self, *pictures):
        for index, data in enumerate(pictures):
            self.rig.sim.picture_overrides[self.shop_id, index] = data

    async def shop(self):
        return await self.rig.place(self.shop_id)

    async def photos(self):
        return (await self.shop()).photos

    async def states(self):
        return sorted(photo.state for photo in await self.photos())

    async def announcements(self):
        return await take_all(self.rig.directory.shop_queue)
