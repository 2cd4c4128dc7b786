"""What a call to Google costs, decided by its field mask."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Method = Literal["search", "details", "photo"]

PAGE_SIZE = 20
MAX_RESULTS = 60


class Sku(NamedTuple):
    name: str
    mills: int
    """The list price of one call, in thousandths of a dollar."""
    free_calls: int
    """Calls a month and billing account that Google does not bill."""


SEARCH_TIERS = (
    Sku("search_ids", 0, 0),
    *[Sku("search_pro", 32, 5000)] * 2,  # Text Search has no Essentials tier.
    Sku("search_enterprise", 35, 1000),
    Sku("search_atmosphere", 40, 1000),
)
DETAILS_TIERS = (
    Sku("details_ids", 0, 0),
    Sku("details_essentials", 5, 10_000),
    Sku("details_pro", 17, 5000),
    Sku("details_enterprise", 20, 1000),
    Sku("details_atmosphere", 25, 1000),
)
PHOTO = Sku("photo", 7, 1000)
GEOCODING = Sku("geocoding", 5, 10_000)
SKUS = {sku.name: sku for sku in (*SEARCH_TIERS, *DETAILS_TIERS, PHOTO, GEOCODING)}

FIELDS_BY_TIER = (
    ("id", "movedPlaceId", "photos"),
    ("location", "types", "addressComponents", "formattedAddress"),
    ("displayName", "businessStatus", "googleMapsUri", "timeZone"),
    (
        "regularOpeningHours",
        "internationalPhoneNumber",
        "websiteUri",
        "rating",
        "userRatingCount",
        "priceLevel",
    ),
    ("paymentOptions", "takeout", "delivery", "dineIn", "servesVegetarianFood"),
)
_DETAILS_TIER = {field: tier for tier, fields in enumerate(FIELDS_BY_TIER) for field in fields}
_SEARCH_TIER = _DETAILS_TIER | {"photos": 2}


def search_sku(fields: Iterable[str]) -> Sku:
    """A field without a known price raises KeyError, so that no call goes out unpriced."""
    return SEARCH_TIERS[max(_SEARCH_TIER[field] for field in fields)]


def details_sku(fields: Iterable[str]) -> Sku:
    return DETAILS_TIERS[max(_DETAILS_TIER[field] for field in fields)]
