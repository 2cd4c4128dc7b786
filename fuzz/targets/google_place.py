"""A place in a reply from Google."""

import json

from fuzz.promises import assert_storable
from placescout_crawler.google.mapping import READERS, read_place

SEEDS = [
    """{"id": "ChIJa", "location": {"latitude": 48.7, "longitude": 9.1}, "types": ["restaurant"],
    "businessStatus": "CLOSED_PERMANENTLY", "movedPlaceId": "ChIJb",
    "displayName": {"text": "Efes"},
    "timeZone": {"id": "Europe/Berlin"}, "formattedAddress": "Weg 1", "rating": 4.5,
    "addressComponents": [{"longText": "Weg", "types": ["route"]},
    {"shortText": "GB", "types": ["country"]}], "googleMapsUri": "https://maps.test/?cid=1&g_mp=a",
    "regularOpeningHours": {"periods": [{"open": {"day": 6, "hour": 22}, "close": {"minute": 30}},
    {"open": {"day": 1}, "close": {"day": 1, "hour": 24}}]}, "userRatingCount": 7, "takeout": true,
    "priceLevel": "PRICE_LEVEL_MODERATE", "paymentOptions": {"acceptsNfc": true},
    "websiteUri": "https://efes.test", "photos": [{"name": "places/ChIJa/photos/A", "widthPx": 9,
    "googleMapsUri": "https://maps.test/!1sB!2e10",
    "authorAttributions": [{"displayName": "C"}]}]}"""
]
WORDS = '[|]|{"a":|}|null|"a",|{},|!1s|&g_mp=|\\ud83d|9'


def check(data: bytes) -> None:
    try:
        reply = json.loads(data)
    except (ValueError, RecursionError):
        return
    facts = read_place(reply, [*READERS, "photos"], "https://places.test")
    if facts and facts.position:
        assert_storable(facts)
        assert 0 <= (facts.fields.get("rating") or 0) <= 5
