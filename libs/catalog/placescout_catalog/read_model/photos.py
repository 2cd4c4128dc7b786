"""Finds the classified photos of a class, least certain first."""

import sqlite3
from dataclasses import dataclass

from placescout_catalog.read_model.bookmarks import read_bookmark, write_bookmark
from placescout_common.place import Photo, Place

ORDER = "photos"


@dataclass
class PhotoPage:
    photos: list[tuple[Place, Photo]]
    after: str | None


def count_photos(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT category, count(*) FROM photos GROUP BY category"))


def find_photos(
    db: sqlite3.Connection, category: str, limit: int, after: str | None = None
) -> PhotoPage:
    behind = read_bookmark(after, ORDER)[1:] if after else (-1, "")
    rows = db.execute(
        """SELECT confidence, id, json FROM photos JOIN documents ON n = place
        WHERE category = ? AND (confidence, id) > (?, ?) ORDER BY confidence, id LIMIT ?""",
        [category, *behind, limit + 1],
    ).fetchall()
    places = [(Place.model_validate_json(text), photo_id) for _, photo_id, text in rows[:limit]]
    return PhotoPage(
        [(place, photo) for place, photo_id in places if (photo := place.photo(photo_id))],
        write_bookmark(ORDER, *rows[limit - 1][:2]) if len(rows) > limit else None,
    )
