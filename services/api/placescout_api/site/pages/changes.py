"""Openings and closures, day by day."""

import sqlite3
from datetime import date, datetime

from fastapi import APIRouter, Response

from placescout_api.routes.changes import HEADLINES
from placescout_api.site.history import differences, headline
from placescout_api.site.queries import page_or_first, read_query, status_of
from placescout_api.site.shops import Shop
from placescout_api.site.visit import Visiting
from placescout_catalog.read_model.changes import ChangePage, find_changes
from placescout_catalog.read_model.places import Hit, find_place
from placescout_catalog.selection import ChangeSelection, Selection
from placescout_common.place import EventKind

EVENTS = 40
TABS = {
    "all": [],
    "openings": [EventKind.OPENED, EventKind.REOPENED],
    "closures": [EventKind.CLOSED, EventKind.TEMPORARILY_CLOSED],
    "details": [EventKind.CHANGED],
}

router = APIRouter()


@router.get("/changes")
async def show_changes(visit: Visiting) -> Response:
    asked, refused = read_query(ChangeSelection, visit.params, ["kind"])
    which = ChangeSelection(kind=asked.kind or list(HEADLINES))
    page, hits = await page_or_first(
        lambda after: visit.context.readers.ask(_with_places, which, visit.now, after),
        visit.params,
        refused,
    )
    days: dict[date, list[object]] = {}
    for change, hit in zip(page.changes, hits, strict=True):
        shop = Shop(hit, visit.now, visit.say)
        entry = change, shop, headline(change, visit.say), differences(change, visit.say)
        days.setdefault(change.at.astimezone(shop.zone).date(), []).append(entry)
    return visit.page(
        "changes.html",
        status_of(refused),
        refused=refused,
        tabs=TABS,
        kinds=asked.kind,
        page=page,
        days=days,
    )


def _with_places(
    db: sqlite3.Connection, which: ChangeSelection, now: datetime, after: str | None
) -> tuple[ChangePage, list[Hit]]:
    page = find_changes(db, which, Selection(), now, EVENTS, after, with_total=False)
    return page, [hit for change in page.changes if (hit := find_place(db, change.place_id))]
