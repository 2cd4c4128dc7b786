"""Google Places on loopback, whose owner can look at and change what it serves."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from types import MappingProxyType

from placescout_simulator.album import Album
from placescout_simulator.behaviour import Behaviour
from placescout_simulator.gate import Gate
from placescout_simulator.server import Server
from placescout_simulator.service import Service
from placescout_simulator.shops import Shop
from placescout_simulator.world import Change, World

DEFAULT_KEY = "simulator-key"


class Simulator(Server):
    """The Places API over the given shops, served for the length of an `async with` block."""

    def __init__(
        self,
        shops: Iterable[Shop],
        behaviour: Behaviour | None = None,
        key: str = DEFAULT_KEY,
        clock: Callable[[], datetime] | None = None,
        seed: int = 0,
        host: str = "127.0.0.1",
        port: int = 0,
        photo_folder: str | Path | None = None,
    ) -> None:
        self._clock = clock or (lambda: datetime.now(UTC))
        if (now := self._clock()).utcoffset() is None:
            raise ValueError("the clock must return a datetime with a time zone")
        album = Album(Path(photo_folder) if photo_folder else None)
        self._world = World(shops, now, seed)
        self._gate = Gate(key, seed)
        self._service = Service(self._world, self._gate, album, self._clock, seed)
        super().__init__(self._service.application(), host, port, clock)
        self.behaviour = behaviour or Behaviour()
        self.bill = self._service.bill
        self.picture_overrides = album.overrides
        """What the image host serves for a place id and the index of its photo."""
        self.image_request_headers = self._service.image_request_headers
        """The names, in lower case, of all headers that the image host has received."""

    @property
    def key(self) -> str:
        return self._gate.key

    @key.setter
    def key(self, key: str) -> None:
        self._gate.key = key

    @property
    def behaviour(self) -> Behaviour:
        return self._service.behaviour

    @behaviour.setter
    def behaviour(self, behaviour: Behaviour) -> None:
        self._catch_up()
        self._service.behaviour = behaviour
        if behaviour.pad_to:
            self._world.provide_padding()

    @property
    def shops(self) -> Mapping[str, Shop]:
        """Every place by id, closed and unrelated ones too."""
        self._catch_up()
        return MappingProxyType(self._world.shops)

    @property
    def changes(self) -> list[Change]:
        """Every opening, closure and move so far, oldest first."""
        self._catch_up()
        return self._world.changes

    def put(self, shop: Shop) -> None:
        """Add a shop, or replace the one with its id."""
        self._catch_up()
        self._world.put(shop)

    def open_shop(self) -> Shop:
        """Add a shop close to an existing one."""
        return self._world.open_shop(self._catch_up())

    def close_shop(self, shop_id: str, temporarily: bool = False) -> None:
        self._world.close_shop(shop_id, self._catch_up(), temporarily=temporarily)

    def move_shop(self, shop_id: str, latitude: float, longitude: float) -> Shop:
        """Close the shop and return its successor, which has a new id."""
        return self._world.move_shop(shop_id, latitude, longitude, self._catch_up())

    def fail_next(self, method: str, status: int, times: float = 1) -> None:
        """Answer the next requests to "search", "details", "photo" or "image" with this status."""
        self._gate.fail_next(method, status, times)

    def recover(self) -> None:
        """Drop the scripted failures that are left."""
        self._gate.recover()

    def _catch_up(self) -> datetime:
        now = self._clock()
        self._world.catch_up(now, self.behaviour)
        return now
