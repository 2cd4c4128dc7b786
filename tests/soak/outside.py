"""Every outside service on loopback, each behind a gate at which its outages happen."""

import math
from collections import Counter, defaultdict
from contextlib import ExitStack, aclosing, contextmanager
from hashlib import sha256

from yarl import URL

from placescout_simulator import Simulator
from placescout_simulator.billing import PACIFIC
from placescout_simulator.chat import ChatSimulator
from placescout_simulator.geocoders import Geocoders, House
from placescout_simulator.overpass import PATH, OverpassSimulator
from placescout_simulator.vision import VisionSimulator
from placescout_simulator.websites import WebsiteSimulator
from tests.azure.gate import Gate

KEYS = {name: f"soak-{name}-key-0123456789abcdef" for name in ("google", "vision", "chat", "admin")}
HOUSES = [House("Soakstraße", str(n), "70173", "Stuttgart", 48.7, 9.1 + n / 100) for n in (1, 2, 3)]
PICTURE_HOST = "picture host"
MOST_REFUSALS = 100_000


def month_of(moment):
    return f"{moment.astimezone(PACIFIC):%Y-%m}"


class Outside:
    def __init__(self, clock, seed):
        self._clock = clock
        self.google = Simulator([], key=KEYS["google"], clock=clock, seed=seed)
        self.sites = WebsiteSimulator(clock)
        self.chat = ChatSimulator(KEYS["chat"], clock=clock)
        self.vision = VisionSimulator(KEYS["vision"], clock=clock)
        self.overpass = OverpassSimulator([], clock)
        self.geocoder = Geocoders(HOUSES, clock=clock)
        self.gates = {}
        self.bills = defaultdict(Counter)
        """Google's calls, by month and SKU."""
        self._billed = Counter()

    async def open(self, stack):
        for name in ("google", "sites", "chat", "vision", "overpass", "geocoder"):
            url = URL((await stack.enter_async_context(getattr(self, name))).url)
            gate = await Gate((url.host, url.port)).open()
            self.gates[name] = await stack.enter_async_context(aclosing(gate))

    def url(self, name):
        return f"http://127.0.0.1:{self.gates[name].port}{PATH if name == 'overpass' else ''}"

    @property
    def requests(self):
        return sum(gate.requests.total() + gate.turned_away for gate in self.gates.values())

    def close_books(self):
        """Before each leap in time, so that every call counts for the month that it was made in."""
        self.bills[month_of(self._clock())] += self.google.bill.calls - self._billed
        self._billed = self.google.bill.calls.copy()

    @contextmanager
    def outage(self, name, status=None):
        """Without a status, connections break. Gives a function: has a service run into it?"""
        with ExitStack() as stack:
            if name == PICTURE_HOST:
                self.google.fail_next("image", status, math.inf)
                stack.callback(self.google.recover)
                bought = self.google.bill.calls["photo"]
                yield lambda: self.google.bill.calls["photo"] > bought
            elif status:
                gate = self.gates[name]
                gate.refuse(status, MOST_REFUSALS)
                stack.callback(gate.refuse, status, 0)
                yield lambda: len(gate._refusals) < MOST_REFUSALS
            else:
                gate = self.gates[name]
                stack.enter_context(gate.shut())
                before = gate.turned_away
                yield lambda: gate.turned_away > before


class Purchases:
    """Which photos were in flight, that is paid for and not yet stored, when trouble struck."""

    def __init__(self, bought, folder):
        self._bought, self._folder = bought, folder
        self._stored, self._struck = set(), set()
        self.spells = [0]
        """How many were struck, from one kill or end of a trouble to the next."""

    def end_spell(self):
        self.strike()
        self.spells.append(0)

    def strike(self):
        unstored = self._bought.keys() - self._stored
        self._stored |= {photo for photo in unstored if (self._folder / _id(*photo)).exists()}
        new = {(photo, self._bought[photo]) for photo in unstored - self._stored} - self._struck
        self._struck |= new
        self.spells[-1] += len(new)

    @property
    def repeats(self):
        return self._bought - Counter(self._bought.keys())

    @property
    def needless_repeats(self):
        return self.repeats - Counter(photo for photo, _ in self._struck)


def _id(place_id, image_key):
    return sha256(f"{place_id} {image_key}".encode()).hexdigest()[:32]
