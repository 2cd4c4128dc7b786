"""A shop's write-up, as the analyzer stores it in `ai_analysis`."""

import hashlib
import json
from typing import Literal

from pydantic import JsonValue, ValidationError

from placescout_common.clock import Timestamp
from placescout_common.place import Place, Status
from placescout_common.storage.table import Model

NO_ANALYSIS = "No analysis."
"""The analyzer's dead letters begin with this, which tells them from another consumer's."""


class Author(Model):
    """The model that writes."""

    model: str
    max_photos: int = 0
    simulated: bool = False


class Recipe(Author):
    """All that shapes a text and is the same for every shop."""

    language: str
    prompt_hash: str


class Basis(Model):
    """What a call was made from, so that the same call is not paid for twice."""

    recipe: Recipe
    prompt_version: int
    placeholders: list[str]
    input_hash: str
    """Of the shop's own facts among `placeholders`."""
    best_photo_id: str | None = None
    """If the model sees. Photos arrive one at a time, and only a new best one is worth a call."""
    round: int = 0
    """The last "analyse again" before the call."""


class WriteUp(Model):
    summary: str
    highlights: list[str]
    photo_description: str | None = None


class Analysis(Basis, WriteUp):
    format: Literal["placescout/1"]
    created_at: Timestamp
    inputs: list[str]
    """The placeholders that had a value."""
    photo_ids: list[str] = []
    relies_on: dict[str, JsonValue] = {}
    """The values outside `input_hash` that the text rests on, by placeholder."""


class Preview(Model):
    """What a model would be sent."""

    rules: str
    prompt: str
    photo_ids: list[str]


class Estimate(Model):
    """What "analyse again" takes, if no reply has to be asked for twice."""

    calls: int
    calls_left: int
    """Under this month's cap."""
    recipe: Recipe


def analysis_of(place: Place) -> Analysis | None:
    """None also for whatever another program keeps in the field."""
    try:
        return Analysis.model_validate(place.ai_analysis)
    except ValidationError:
        return None


def wants_analysis(place: Place) -> bool:
    return place.status == Status.OPEN and not (place.excluded or place.pipeline.retired)


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:24]
