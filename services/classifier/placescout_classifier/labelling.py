"""Finds out all that is stored about a picture, whichever model looks at it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from PIL.Image import Image

from placescout_classifier.classes import Classes
from placescout_classifier.cores import on_a_core
from placescout_classifier.fingerprint import fingerprint
from placescout_classifier.pictures import DECODED_SIDE, BadPicture, Picture, decode
from placescout_common.errors import Paused
from placescout_common.place import Photo, Traits

DIGEST_DIGITS = 16


class QuotaSpent(Paused):
    """The model labels nothing for hours at least."""


class PictureRefused(BadPicture):
    """The picture is sound, but the model does not take it."""


class Model(Protocol):
    name: str
    side: int
    """How many pixels a side it can make use of."""

    async def weigh(self, image: Image) -> Sequence[float]:
        """How well each cue fits the picture."""

    async def check(self) -> None:
        """Raise a `Failure` if a picture could not be weighed now, so that none is bought."""


@dataclass
class LocalModel:
    name: str
    odds: Callable[[Image], Sequence[float]]
    side: int = DECODED_SIDE

    async def weigh(self, image: Image) -> Sequence[float]:
        return await on_a_core(self.odds, image)

    async def check(self) -> None:
        """Once it is loaded, nothing stands in its way."""


class Label(NamedTuple):
    category: str
    confidence: float
    mime_type: str
    traits: Traits


@dataclass(frozen=True)
class Labeller:
    model: Model
    classes: Classes

    async def label(self, data: bytes) -> Label:
        """Raises `BadPicture` for bytes that are no usable picture."""
        picture, traits = await on_a_core(self._measure, data)
        verdict = self.classes.cues.verdict(await self.model.weigh(picture.image))
        traits.food, traits.storefront = verdict.food, verdict.storefront
        return Label(verdict.category, verdict.confidence, picture.mime_type, traits)

    def apply(self, label: Label, photo: Photo) -> Photo:
        """Note the label on the photo. A category that the operator chose stays."""
        photo.traits, photo.mime_type = label.traits, label.mime_type
        if not photo.corrected:
            photo.category, photo.confidence = label.category, label.confidence
            photo.model, photo.prompts_version = self.model.name, self.classes.cues.version
        return photo

    def has_labelled(self, photo: Photo) -> bool:
        return (photo.model, photo.prompts_version) == (self.model.name, self.classes.cues.version)

    def _measure(self, data: bytes) -> tuple[Picture, Traits]:
        picture = decode(data, self.model.side)
        digest = hashlib.sha256(data).hexdigest()[:DIGEST_DIGITS]
        return picture, Traits(
            digest=digest, fingerprint=fingerprint(picture.image), pixels=picture.pixels
        )
