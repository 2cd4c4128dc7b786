"""The schema of replies that are sent as ready JSON, without passing through these models."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field, create_model

from placescout_catalog.public import PRIVATE_TO_PHOTOS, PRIVATE_TO_PLACES
from placescout_common.place import Photo, Place
from placescout_common.storage.table import Model


def _without(name: str, model: type[Model], private: frozenset[str], **changed: Any) -> type[Model]:
    fields: dict[str, Any] = {
        key: (field.annotation, field)
        for key, field in model.model_fields.items()
        if key not in private and not field.exclude
    }
    return create_model(name, __base__=Model, __doc__=model.__doc__, **fields | changed)


PublicPhoto: Any = _without("Photo", Photo, PRIVATE_TO_PHOTOS)
PublicPlace: Any = _without(
    "Place",
    Place,
    PRIVATE_TO_PLACES,
    photos=(list[PublicPhoto], ...),
    is_open=(bool | None, Field(description="At `open_at`, or now. Null if that is unknown.")),
    closes_at=(datetime | None, Field(description="Null if it is closed, or never closes.")),
    opens_at=(datetime | None, Field(description="Null if it is open, or never opens.")),
    distance_metres=(int | None, Field(description="From `near`.")),
)


class PlacePage(Model):
    items: list[PublicPlace]
    total: int
    next: str | None = Field(description="The path and query of the next page.")


class Feature(Model):
    type: Literal["Feature"] = "Feature"
    geometry: dict[str, Any]
    properties: dict[str, Any]


class FeatureCollection(Model):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    features: list[Feature]
