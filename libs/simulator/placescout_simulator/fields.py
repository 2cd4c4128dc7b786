"""The fields of Google's Place: their parts, and the price tier that each one brings."""

from enum import IntEnum

Tree = dict[str, "Tree"]
"""Field names, each with its own fields; a plain value has none."""

UNCHECKED: Tree = {"*": {}}
"""A message that the simulator never generates, inside which it accepts any path."""


class Tier(IntEnum):
    IDS = 0
    ESSENTIALS = 1
    PRO = 2
    ENTERPRISE = 3
    ATMOSPHERE = 4


def _message(plain: str = "", **messages: Tree) -> Tree:
    return {name: {} for name in plain.split()} | messages


_TEXT = _message("text languageCode")
_POINT = _message("latitude longitude")
_DATE = _message("year month day")
_MONEY = _message("currencyCode units nanos")
_AUTHOR = _message("displayName uri photoUri")
_MOMENT = _message("day hour minute truncated", date=_DATE)
_HOURS = _message(
    "openNow weekdayDescriptions secondaryHoursType nextOpenTime nextCloseTime",
    periods=_message(open=_MOMENT, close=_MOMENT),
    specialDays=_message(date=_DATE),
)

_IDS = _message(
    "id name movedPlace movedPlaceId",
    attributions=_message("provider providerUri"),
    photos=_message(
        "name widthPx heightPx flagContentUri googleMapsUri", authorAttributions=_AUTHOR
    ),
)
_ESSENTIALS = _message(
    "types formattedAddress shortFormattedAddress adrFormatAddress",
    location=_POINT,
    viewport=_message(low=_POINT, high=_POINT),
    addressComponents=_message("longText shortText types languageCode"),
    postalAddress=_message(
        "revision regionCode languageCode postalCode sortingCode administrativeArea locality "
        "sublocality addressLines recipients organization"
    ),
    plusCode=_message("globalCode compoundCode"),
    addressDescriptor=UNCHECKED,
)
_PRO = _message(
    "businessStatus primaryType googleMapsUri pureServiceAreaBusiness iconMaskBaseUri "
    "iconBackgroundColor utcOffsetMinutes",
    displayName=_TEXT,
    primaryTypeDisplayName=_TEXT,
    googleMapsLinks=_message("directionsUri placeUri writeAReviewUri reviewsUri photosUri"),
    accessibilityOptions=_message(
        "wheelchairAccessibleParking wheelchairAccessibleEntrance wheelchairAccessibleRestroom "
        "wheelchairAccessibleSeating"
    ),
    containingPlaces=_message("id name"),
    subDestinations=_message("id name"),
    timeZone=_message("id version"),
    openingDate=_DATE,
)
_ENTERPRISE = _message(
    "nationalPhoneNumber internationalPhoneNumber websiteUri rating userRatingCount priceLevel",
    priceRange=_message(startPrice=_MONEY, endPrice=_MONEY),
    regularOpeningHours=_HOURS,
    currentOpeningHours=_HOURS,
    regularSecondaryOpeningHours=_HOURS,
    currentSecondaryOpeningHours=_HOURS,
)
_ATMOSPHERE = _message(
    "takeout delivery dineIn curbsidePickup reservable outdoorSeating restroom allowsDogs "
    "liveMusic menuForChildren goodForChildren goodForGroups goodForWatchingSports "
    "servesBreakfast servesBrunch servesLunch servesDinner servesDessert servesCoffee servesBeer "
    "servesWine servesCocktails servesVegetarianFood",
    paymentOptions=_message("acceptsCreditCards acceptsDebitCards acceptsCashOnly acceptsNfc"),
    reviews=_message(
        "name relativePublishTimeDescription rating publishTime flagContentUri googleMapsUri",
        text=_TEXT,
        originalText=_TEXT,
        authorAttribution=_AUTHOR,
        visitDate=_DATE,
    ),
    editorialSummary=_TEXT,
    parkingOptions=UNCHECKED,
    reviewSummary=UNCHECKED,
    generativeSummary=UNCHECKED,
    neighborhoodSummary=UNCHECKED,
    fuelOptions=UNCHECKED,
    evChargeOptions=UNCHECKED,
    evChargeAmenitySummary=UNCHECKED,
)
# No tier is known for these, so they count as the dearest and the bill is never too low.
_UNPRICED = _message(
    googleMapsTypeLabel=_TEXT,
    consumerAlert=UNCHECKED,
    transitStation=UNCHECKED,
    entrances=UNCHECKED,
    navigationPoints=UNCHECKED,
)

PLACE = _IDS | _ESSENTIALS | _PRO | _ENTERPRISE | _ATMOSPHERE | _UNPRICED
SEARCH_REPLY = _message(
    "nextPageToken searchUri",
    places=PLACE,
    routingSummaries=UNCHECKED,
    contextualContents=UNCHECKED,
)

DETAILS_TIERS = (
    dict.fromkeys(_IDS, Tier.IDS)
    | dict.fromkeys(_ESSENTIALS, Tier.ESSENTIALS)
    | dict.fromkeys(_PRO, Tier.PRO)
    | dict.fromkeys(_ENTERPRISE, Tier.ENTERPRISE)
    | dict.fromkeys(_ATMOSPHERE | _UNPRICED, Tier.ATMOSPHERE)
)
SEARCH_TIERS = (
    DETAILS_TIERS | dict.fromkeys([*_ESSENTIALS, "photos"], Tier.PRO) | {"consumerAlert": Tier.IDS}
)
