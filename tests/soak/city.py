"""A city whose shops open, close, move and change their names and prices, with its history."""

from collections import defaultdict
from dataclasses import replace

from placescout_simulator import generate_city
from placescout_simulator.overpass import MapObject

CHANGES = ("open", "open", "open", "close", "pause", "resume", "move", "rename", "reprice")
MAP_CHANGES = ("open", "close", "rename")
MOST_PHOTOS = 6
MEAN_PHOTOS = (1 + MOST_PHOTOS) / 2
MOST_HOSTS = 2000
HOSTS = [f"shop-{number:x}.example.com" for number in range(MOST_HOSTS)]


class City:
    """Google lists one set of its shops, and OpenStreetMap another."""

    def __init__(self, google, overpass, sites, shops, dice):
        self._google, self._overpass, self._sites, self._dice = google, overpass, sites, dice
        self._unopened = generate_city(shops + MOST_HOSTS, seed=dice.getrandbits(32))
        self._free_hosts = list(HOSTS)
        self._settled = []
        self.mapped = {}
        self.hosts = {}
        self.history = defaultdict(list)
        """By the id of a place: the kinds of its events, and its new names, oldest first."""
        for _ in range(shops):
            self._settled.append(self._add().id)
        for _ in range(max(10, shops // 5)):
            self._map(self._unopened.pop())
        self._first_mapped = list(self.mapped)

    def change(self, kind=None):
        """A shop that has opened since the start never closes, or no crawler need have seen it."""
        kind, google, dice = kind or self._dice.choice(CHANGES), self._google, self._dice
        status = "CLOSED_TEMPORARILY" if kind == "resume" else "OPERATIONAL"
        fit = [google.shops[key] for key in self._settled if google.shops[key].status == status]
        if kind == "open" or not fit:
            self.open_shop()
            return
        shop = dice.choice(fit)
        if kind in ("close", "pause"):
            google.close_shop(shop.id, temporarily=kind == "pause")
            self.history[shop.id].append("closed" if kind == "close" else "temporarily_closed")
        elif kind == "resume":
            google.put(replace(shop, status="OPERATIONAL"))
            self.history[shop.id].append("reopened")
        elif kind == "move":
            spot = self._unopened.pop()
            successor = google.move_shop(shop.id, spot.latitude, spot.longitude)
            self.hosts[successor.id] = self.hosts[shop.id]
            self.history[shop.id].append("moved")
            self.history[successor.id].append("opened")
        elif kind == "rename":
            google.put(replace(shop, name=(name := self._unopened.pop().name)))
            self.history[shop.id].append(name)
        elif host := self.hosts[shop.id]:
            self._sites.prices[host] = dice.randrange(60, 95) / 10

    def change_map(self):
        kind = self._dice.choice(MAP_CHANGES)
        fit = [key for key in self._first_mapped if self.mapped[key].searchable]
        if kind == "open" or len(fit) < 5:
            self.history[self._map(self._unopened.pop())].append("opened")
        elif kind == "close":
            shop = self.mapped[self._dice.choice(fit)]
            self.history[self._map(replace(shop, status="CLOSED_PERMANENTLY"))].append("closed")
        else:
            shop, name = self.mapped[self._dice.choice(fit)], self._unopened.pop().name
            self.history[self._map(replace(shop, name=name))].append(name)

    def open_shop(self, photos=None):
        self.history[self._add(photos).id].append("opened")

    def prices(self):
        return {key: host and self._sites.price_of(host) for key, host in self.hosts.items()}

    def _add(self, photos=None):
        shop = self._unopened.pop()
        host = self.hosts[shop.id] = self._free_hosts.pop() if self._dice.random() < 0.5 else None
        site = {"websiteUri": host and f"http://{host}/"}
        self._google.put(
            replace(shop, overrides=site, photos=photos or self._dice.randint(1, MOST_PHOTOS))
        )
        return shop

    def _map(self, shop):
        key = f"osm-node-{MapObject.of_shop(shop).id}"
        self.mapped[key] = shop
        self._overpass.objects = [MapObject.of_shop(each) for each in self.mapped.values()]
        return key
