"""A place as exports and the API show it: without the pipeline's bookkeeping."""

from placescout_common.place import Place
from placescout_common.storage.ports import Document

PRIVATE_TO_PLACES = frozenset({"pipeline", "excluded"})
PRIVATE_TO_PHOTOS = frozenset({"download", "traits"})


def public_json(place: Place) -> str:
    place.no_price_reason = place.why_no_price
    return place.model_dump_json(
        exclude={
            **dict.fromkeys(PRIVATE_TO_PLACES, True),
            "photos": {"__all__": set(PRIVATE_TO_PHOTOS)},
        }
    )


def public_facts(place: Place) -> Document:
    """Without photos and write-up, for which no table has a column."""
    place.no_price_reason = place.why_no_price
    return place.model_dump(mode="json", exclude={*PRIVATE_TO_PLACES, "photos", "ai_analysis"})
