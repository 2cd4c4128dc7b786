"""Another program's `ai_analysis` stays, unless the user has given that very value up."""

from pydantic import JsonValue

from placescout_common.analysis import analysis_of, digest
from placescout_common.place import Place

FIELD = "analysisGivenUp"


def is_kept(place: Place) -> bool:
    if place.ai_analysis is None or analysis_of(place):
        return False
    return getattr(place.pipeline, FIELD, None) != digest(place.ai_analysis)


def give_up(place: Place) -> Place:
    """The value stays until there is a good text to take its place."""
    setattr(place.pipeline, FIELD, digest(place.ai_analysis))
    return place


def replace(place: Place, analysis: JsonValue) -> None:
    place.ai_analysis = analysis
    if hasattr(place.pipeline, FIELD):
        delattr(place.pipeline, FIELD)
