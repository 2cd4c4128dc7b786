"""Reads the replies of Photon, Nominatim and Google. A malformed one raises `ValidationError`."""

from pydantic import BaseModel, TypeAdapter

from placescout_addresses.geocoding.agreement import Candidate
from placescout_addresses.ground import Latitude, Longitude, Point

_NOMINATIM_STREETS = ("road", "pedestrian", "square", "footway", "place")
_NOMINATIM_TOWNS = (
    *("city", "town", "village", "municipality", "hamlet"),
    *("borough", "city_district", "suburb", "quarter"),
)
_GOOGLE_TOWNS = ("locality", "postal_town", "sublocality", "administrative_area_level_4")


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
    geometry: _GoogleGeometry

    def candidate(self) -> Candidate:
        parts = {kind: part.long_name for part in self.address_components for kind in part.types}
        point = Point(self.geometry.location.lat, self.geometry.location.lng)
        towns = _pick(parts, _GOOGLE_TOWNS)
        if self.geometry.location_type == "APPROXIMATE":
            return Candidate(point, postcode=parts.get("postal_code"), towns=towns)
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


def _pick(parts: dict[str, str], names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(parts[name] for name in names if parts.get(name))
