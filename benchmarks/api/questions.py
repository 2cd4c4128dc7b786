"""The same seeded questions, as placescout and as Datasette are asked them."""

import math
import random
import sqlite3
from contextlib import closing
from urllib.parse import urlencode

from placescout_common.folding import fold

LIMIT = 20
IN_BUSINESS = {"status__in": "open,temporarily_closed"}
NEAREST = f"""select *, (select count(*) from places where status != 'closed') as total
from places where status != 'closed'
order by (latitude - :lat) * (latitude - :lat) + (longitude - :lon) * (longitude - :lon) * :shrink
limit {LIMIT}"""


def questions(kind, places, count, seed):
    """Pairs of paths. Each is about a place drawn at random, so large towns come up most."""
    dice = random.Random(f"{kind}:{seed}")
    return [KINDS[kind](dice, dice.choice(places)) for _ in range(count)]


def _ours(**parameters):
    return f"/api/places?{urlencode(parameters | {'limit': LIMIT})}"


def _theirs(**parameters):
    options = {"_size": LIMIT, "_shape": "objects", "_nofacet": 1, "_nosuggest": 1}
    order = {} if "_sort_desc" in parameters else {"_sort": "name"}
    return f"/peer/places.json?{urlencode(parameters | IN_BUSINESS | options | order)}"


def _list(dice, place):
    district, rating = place.address.sublocality or "Mitte", dice.randint(30, 49) / 10
    return dice.choice(
        [
            (_ours(), _theirs()),
            (_ours(sort="rating"), _theirs(_sort_desc="rating")),
            (_ours(district=district), _theirs(district=district)),
            (_ours(min_rating=rating, delivery="true"), _theirs(rating__gte=rating, delivery=1)),
        ]
    )


def _search(dice, place):
    """A quarter ask for the trade alone, which up to 60% of all places match."""
    name, *_, trade = place.name.split()
    town = place.address.locality
    words = dice.choice([trade, name, f"{name} {trade}", f"{trade} {town}"])
    return _ours(q=words), _theirs(_search=words)


def _box(dice, place):
    """From a street to the whole country."""
    reach = 10 ** dice.uniform(-2.7, 0.7)
    west, east = place.longitude - 1.5 * reach, place.longitude + 1.5 * reach
    south, north = place.latitude - reach, place.latitude + reach
    return _ours(bbox=f"{west},{south},{east},{north}"), _theirs(
        latitude__gte=south, latitude__lte=north, longitude__gte=west, longitude__lte=east
    )


def _near(dice, place):
    lat, lon = place.latitude + dice.gauss(0, 0.05), place.longitude + dice.gauss(0, 0.05)
    values = {"lat": lat, "lon": lon, "shrink": math.cos(math.radians(lat)) ** 2}
    query = urlencode({"sql": NEAREST, "_shape": "objects"} | values)
    return _ours(near=f"{lat},{lon}"), f"/peer.json?{query}"


def _detail(_, place):
    return f"/api/places/{place.id}", f"/peer/places/{place.id}.json?_shape=objects"


def _open(dice, _):
    return _ours(open_at=f"2027-03-0{dice.randint(1, 7)}T{dice.randint(0, 23):02}:10"), None


KINDS = {
    "list": _list,
    "search": _search,
    "box": _box,
    "near": _near,
    "detail": _detail,
    "open at": _open,
}


def write_peer_database(path, places, as_json):
    """With an index for each filter and order, and FTS5 for the words."""
    columns = "id primary key, status, name, street, postcode, city, district"
    numbers = "latitude real, longitude real, rating real, delivery integer"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"create table places ({columns}, {numbers}, document)")
        db.executemany(
            f"insert into places values ({','.join('?' * 12)})",
            (
                (
                    *(p.id, p.status, p.name, p.address.street_address, p.address.postal_code),
                    *(p.address.locality, p.address.sublocality, p.latitude, p.longitude),
                    *(p.rating, p.delivery, as_json(p)),
                )
                for p in places
            ),
        )
        indexes = (
            "status",
            "name",
            "rating, delivery, status",
            "district",
            "latitude, longitude, status",
        )
        for index in indexes:
            db.execute(f'create index "by {fold(index)}" on places ({index})')
        db.execute(
            "create virtual table places_fts using fts5 "
            '(name, street, postcode, city, district, content="places")'
        )
        db.execute("insert into places_fts (places_fts) values ('rebuild')")
        db.execute("analyze")
