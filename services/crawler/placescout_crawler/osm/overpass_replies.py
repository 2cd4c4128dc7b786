"""Reads what an Overpass server answers: objects, or why there are none."""

import re
from datetime import datetime
from http import HTTPStatus
from typing import Annotated, NotRequired

from pydantic import AwareDatetime, BaseModel, Field, ValidationError
from typing_extensions import TypedDict

from placescout_common.answer import Answer
from placescout_common.errors import Outage
from placescout_common.printable import one_line
from placescout_crawler.osm.elements import (
    OUTLINE_ROLES,
    Element,
    Kind,
    Position,
    Reading,
    Tags,
    too_many_elements,
)

USE_AN_EXTRACT = "Download an extract, for instance from Geofabrik, and pass it as --osm-file."
TOO_MANY = "Overpass has had too many requests from this address (429)."


class Busy(Outage):
    """The server had no room for the query, and has not begun it."""


class Throttled(Busy):
    pass


class _Point(TypedDict):
    lat: Annotated[float, Field(ge=-90, le=90)]
    lon: Annotated[float, Field(ge=-180, le=180)]


class _Member(TypedDict, total=False):
    type: str
    role: str
    geometry: list[_Point | None]


class _Element(TypedDict):
    type: Kind
    id: Annotated[int, Field(gt=0)]
    tags: NotRequired[Tags]
    lat: NotRequired[Annotated[float, Field(ge=-90, le=90)]]
    lon: NotRequired[Annotated[float, Field(ge=-180, le=180)]]
    center: NotRequired[_Point]
    members: NotRequired[list[_Member]]


class _Database(TypedDict, total=False):
    timestamp_osm_base: Annotated[AwareDatetime | str, Field(union_mode="left_to_right")]
    """A server that was loaded from a file may give no date here."""


class Reply(BaseModel):
    elements: list[_Element]
    osm3s: _Database = {}
    remark: str | None = None


def read_reply(server: str, answer: Answer) -> Reply:
    if answer.is_cut:
        raise too_many_elements()
    if answer.status != HTTPStatus.OK:
        raise _refusal(server, answer)
    try:
        reply = Reply.model_validate_json(answer.body)
    except ValidationError:
        raise _refusal(server, answer) from None
    if reply.remark:
        raise Outage(
            f"Overpass gave up, so its reply is incomplete ({one_line(reply.remark[:200])}). "
            f"If that keeps happening: {USE_AN_EXTRACT}"
        )
    return reply


def _refusal(server: str, answer: Answer) -> Outage:
    status = answer.status
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Throttled(TOO_MANY)
    error = re.search(rb"Error</strong>: ([^<]{1,200})", answer.body)
    said = f": {one_line(error[1][:200].decode(errors='replace'))}" if error else ""
    problem = f"Overpass at {server} sent no usable data (HTTP {status}{said})."
    if status == HTTPStatus.GATEWAY_TIMEOUT:
        return Busy(f"{problem} Try again later. If it stays busy: {USE_AN_EXTRACT}")
    if status == HTTPStatus.OK or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Outage(f"{problem} Try again later.")
    return Outage(f"{problem} Check PLACESCOUT_OVERPASS_URL.")


def reading_of(replies: list[Reply]) -> Reading:
    """An object on the edge between two tiles comes twice."""
    elements = {(e["type"], e["id"]): _element(e) for reply in replies for e in reply.elements}
    dates = [reply.osm3s.get("timestamp_osm_base") for reply in replies]
    dated = min((date for date in dates if isinstance(date, datetime)), default=None)
    return Reading(list(elements.values()), dated)


def _element(element: _Element) -> Element:
    def position(point: _Point | None) -> Position | None:
        return (point["lat"], point["lon"]) if point else None

    lines = [
        [position(point) for point in member.get("geometry", [None])]
        for member in element.get("members", ())
        if member.get("type") == "way" and member.get("role", "") in OUTLINE_ROLES
    ]
    has_own = "lat" in element and "lon" in element
    middle = (element["lat"], element["lon"]) if has_own else position(element.get("center"))
    return Element(element["type"], element["id"], element.get("tags", {}), middle, lines)
