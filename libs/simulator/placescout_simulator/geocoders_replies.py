"""What a geocoder has found, in the words of Photon, Nominatim and Google."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class House:
    """A known address. Without a number it is a street, and without a street a town's centre."""

    street: str | None
    number: str | None
    postcode: str | None
    city: str
    latitude: float
    longitude: float
    district: str | None = None


def photon(found: list[House]) -> dict[str, Any]:
    def feature(house: House) -> dict[str, Any]:
        if house.number:
            own = {"type": "house", "street": house.street, "housenumber": house.number}
        else:
            own = {"type": "street" if house.street else "city", "name": house.street or house.city}
        city = house.city if house.street else None
        around = {"postcode": house.postcode, "city": city, "district": house.district}
        return {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [house.longitude, house.latitude]},
            "properties": _known(own | around | {"countrycode": "DE"}),
        }

    return {"type": "FeatureCollection", "features": list(map(feature, found))}


def nominatim(found: list[House], *, with_address: bool) -> list[dict[str, Any]]:
    def place(house: House) -> dict[str, Any]:
        address = _known(
            {
                "house_number": house.number,
                "road": house.street,
                "suburb": house.district,
                "city": house.city,
                "postcode": house.postcode,
            }
        )
        return {
            "lat": str(house.latitude),
            "lon": str(house.longitude),
            "place_rank": 30 if house.number else 26 if house.street else 16,
            "display_name": ", ".join(address.values()),
        } | ({"address": address | {"country_code": "de"}} if with_address else {})

    return list(map(place, found))


def google(found: list[House]) -> dict[str, Any]:
    def result(house: House) -> dict[str, Any]:
        parts = {
            "street_number": house.number,
            "route": house.street,
            "sublocality": house.district,
            "locality": house.city,
            "postal_code": house.postcode,
        }
        kind = "ROOFTOP" if house.number else "GEOMETRIC_CENTER" if house.street else "APPROXIMATE"
        return {
            "address_components": [
                {"long_name": name, "short_name": name, "types": [part]}
                for part, name in _known(parts).items()
            ],
            "geometry": {
                "location": {"lat": house.latitude, "lng": house.longitude},
                "location_type": kind,
            },
        }

    return {"status": "OK" if found else "ZERO_RESULTS", "results": list(map(result, found))}


def _known(fields: dict[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}
