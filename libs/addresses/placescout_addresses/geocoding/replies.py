"""Reads the replies of Photon, Nominatim and Google. A malformed one raises `ValidationError`."""

import re

from pydantic import BaseModel, TypeAdapter

from placescout_addresses.geocoding.address import split_street
from placescout_addresses.geocoding.agreement import Candidate
from placescout_addresses.ground import Latitude, Longitude, Point
from placescout_addresses.reading.address import BRITISH_POSTCODE

_NOMINATIM_STREETS = ("road", "pedestrian", "square", "footway", "place")
_NOMINATIM_TOWNS = (
    *("city", "town", "village", "municipality", "hamlet"),
    *("borough", "city_district", "suburb", "quarter"),
)
_GOOGLE_TOWNS = ("locality", "postal_town", "sublocality", "administrative_area_level_4")
_POSTCODE = re.compile(rf"\b(\d{{5}}|{BRITISH_POSTCODE.pattern})\b")


class _PhotonGeometry(BaseModel):
    coordinates: tuple[Longitude, Latitude]


class _PhotonProperties(BaseModel, coerce_numbers_to_str=True):
    type: str | None = None
    name: str | None = None
    street: str | None = None
    housenumber: str | None = None
    postcode: str | None = None
    city: str | None = None
    district: str | None = None
    locality: str | None = None


class _PhotonFeature(BaseModel):
    geometry: _PhotonGeometry
    properties: _PhotonProperties


class _PhotonReply(BaseModel):
    features: list[_PhotonFeature]


def read_photon(content: bytes) -> list[Candidate]:
    candidates = []
    for feature in _PhotonReply.model_validate_json(content).features:
        found, (longitude, latitude) = feature.properties, feature.geometry.coordinates
        # A street or a town carries its own name in `name`, where a house has its tenant's.
        street = found.name if found.type == "street" else found.street
        city = found.name if found.type == "city" else found.city
        towns = tuple(filter(None, (city, found.district, found.locality)))
        point = Point(latitude, longitude)
        candidates.append(Candidate(point, street, found.housenumber, found.postcode, towns))
    return candidates


class _NominatimPlace(BaseModel, coerce_numbers_to_str=True):
    lat: Latitude
    lon: Longitude
    display_name: str = ""
    address: dict[str, str] = {}


_NominatimReply = TypeAdapter(list[_NominatimPlace])


def read_nominatim(content: bytes) -> list[Candidate]:
    return [
        Candidate(
            Point(place.lat, place.lon),
            next(iter(_pick(place.address, _NOMINATIM_STREETS)), None),
            place.address.get("house_number"),
            place.address.get("postcode"),
            _pick(place.address, _NOMINATIM_TOWNS),
        )
        if place.address
        else _from_label(Point(place.lat, place.lon), place.display_name)
        for place in _NominatimReply.validate_json(content)
    ]


class _GoogleComponent(BaseModel):
    long_name: str
    types: list[str] = []


class _GoogleLocation(BaseModel):
    lat: Latitude
    lng: Longitude


class _GoogleGeometry(BaseModel):
    location: _GoogleLocation
    location_type: str = ""


class _GoogleResult(BaseModel):
    address_components: list[_GoogleComponent] = []
    formatted_address: str = ""
    geometry: _GoogleGeometry

    def candidate(self) -> Candidate:
        parts = {kind: part.long_name for part in self.address_components for kind in part.types}
        point = Point(self.geometry.location.lat, self.geometry.location.lng)
        towns = _pick(parts, _GOOGLE_TOWNS)
        if self.geometry.location_type == "APPROXIMATE":
            return Candidate(point, postcode=parts.get("postal_code"), towns=towns)
        if not parts:
            return _from_label(point, self.formatted_address)
        return Candidate(
            point, parts.get("route"), parts.get("street_number"), parts.get("postal_code"), towns
        )


class GoogleReply(BaseModel):
    status: str
    error_message: str = ""
    results: list[_GoogleResult] = []

    @property
    def candidates(self) -> list[Candidate]:
        return [result.candidate() for result in self.results]


def _from_label(point: Point, label: str) -> Candidate:
    """For a server that gives the address in one line only. Without a number it names an area."""
    label = label[:500]
    postcode = _POSTCODE.search(label)
    # Nominatim writes "Town Hall, 12, High Street, Leeds".
    text = re.sub(r"(^|, )(\d[\w/-]*), ", r"\1\2 ", _POSTCODE.sub("", label))
    street = split_street(text)
    rest = text.partition(street.name)[2].split(",")[1:] if street.number else text.split(",")
    towns = tuple(filter(None, map(str.strip, rest)))
    name = street.name if street.number else None
    return Candidate(point, name, street.number, postcode[0] if postcode else None, towns)


def _pick(parts: dict[str, str], names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(parts[name] for name in names if parts.get(name))
