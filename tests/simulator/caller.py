"""A plain HTTP caller for the simulator, and shops to serve to it."""

from typing import NamedTuple

from placescout_simulator import Shop

CITY = (9.0, 48.0, 10.0, 49.0)
IDS = "places.id,nextPageToken"


def row_of_shops(count, prefix="shop", **fields):
    """Shops 0.001 degrees apart, inside `CITY`."""
    return [Shop(f"{prefix}{n}", f"Shop {n}", 48.5, 9.1 + n / 1000, **fields) for n in range(count)]


def restriction(west, south, east, north):
    low, high = {"latitude": south, "longitude": west}, {"latitude": north, "longitude": east}
    return {"rectangle": {"low": low, "high": high}}


class Reply(NamedTuple):
    status: int
    body: dict

    @property
    def ids(self):
        assert self.status == 200, self.body
        return [place["id"] for place in self.body.get("places", [])]

    @property
    def error(self):
        return self.body["error"]

    def refused(self, status, words):
        return self.status == self.error["code"] == status and words in str(self.error)


class Caller:
    def __init__(self, sim, session):
        self.sim = sim
        self.session = session
        self.key = sim.key

    async def send(self, verb, path, mask=None, **options):
        headers = {"X-Goog-Api-Key": self.key, "X-Goog-FieldMask": mask}
        headers = {name: value for name, value in headers.items() if value}
        async with self.session.request(
            verb, self.sim.url + path, headers=headers, allow_redirects=False, **options
        ) as response:
            return Reply(response.status, await response.json())

    async def search(self, area=CITY, mask=IDS, **fields):
        body = {"textQuery": "Döner", **fields}
        if area:
            body["locationRestriction"] = restriction(*area)
        return await self.send("POST", "/v1/places:searchText", mask, json=body)

    async def pages(self, area=CITY, **fields):
        replies = [await self.search(area, **fields)]
        while token := replies[-1].body.get("nextPageToken"):
            replies.append(await self.search(area, pageToken=token, **fields))
        return replies

    async def ids(self, area=CITY, **fields):
        return [found for page in await self.pages(area, **fields) for found in page.ids]

    async def details(self, place_id, mask="*", **params):
        return await self.send("GET", f"/v1/places/{place_id}", mask, params=params)

    async def photos(self, place_id):
        return (await self.details(place_id, "photos")).body["photos"]

    async def media(self, name, **params):
        params = {"maxWidthPx": 800, "skipHttpRedirect": "true"} | params
        params = {key: value for key, value in params.items() if value is not None}
        return await self.send("GET", f"/v1/{name}/media", params=params)

    async def image(self, uri):
        async with self.session.get(uri) as response:
            return response.status, await response.read()

    async def download(self, name):
        return await self.image((await self.media(name)).body["photoUri"])
