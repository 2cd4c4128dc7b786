"""What a soak is made of: its size, its settings, and when each kill and trouble is due."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from placescout_simulator.billing import PACIFIC
from tests.soak.city import HOSTS, MEAN_PHOTOS
from tests.soak.machine import SITE_HOSTS
from tests.soak.outside import KEYS, PICTURE_HOST

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
MONTHS_END = datetime(2027, 4, 1, tzinfo=PACIFIC)
CONCURRENCY = 5
FULL_DISK, CLOCK = "full disk", "clock"
SERVICES = ("crawler", "classifier", "websites", "analyzer", "api")
MAP_CRAWLER = "osm crawler"
VICTIMS = {"crawler": 3, "classifier": 4, "websites": 3, "analyzer": 2, "api": 1, MAP_CRAWLER: 1}
DEADLY_SHARE = 0.7
"""Of the days. After them the processes live long enough to show whether their memory grows."""


class Trouble(NamedTuple):
    what: str
    how: int | None = None
    """An outage's HTTP status, or none for broken connections; the hours that a clock is off by."""

    def __str__(self):
        if self.what == CLOCK:
            return f"clock {self.how:+} h"
        return self.what if self.what == FULL_DISK else f"{self.what} {self.how or 'cut off'}"


ONE_OF_EACH = (
    *(Trouble(FULL_DISK), Trouble(CLOCK, -60), Trouble(CLOCK, 50), Trouble(PICTURE_HOST, 503)),
    *(Trouble("google"), Trouble("sites", 503), Trouble("chat"), Trouble("vision", 503)),
    *(Trouble("overpass", 504), Trouble("geocoder")),
)
FURTHER = (
    *(Trouble(FULL_DISK), Trouble(FULL_DISK), Trouble(CLOCK, -3), Trouble(CLOCK, 5)),
    Trouble(CLOCK, 31 * 24),
    *(Trouble("google", 503), Trouble("google", 403), Trouble("google", 429), Trouble("sites")),
    *(Trouble("chat", 503), Trouble("chat", 504), Trouble("vision"), Trouble("overpass")),
)


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    days: int = 30
    kills: int = 200
    shops: int = 250
    daily_changes: int = 12
    step: timedelta = HOUR
    troubles: tuple = ONE_OF_EACH + FURTHER
    last_trouble: Trouble | None = None
    """In a crowded plan it waits until the others are over, so that none hides its effect."""
    refresh_days: int = 7
    """Of shops and of their sites. 7 is the default of both."""

    @property
    def start(self):
        return MONTHS_END - 0.5 * self.days * DAY

    @property
    def calm(self):
        """Long enough for the last change to be noticed."""
        return (self.refresh_days + 1) * DAY

    @property
    def last_shops(self):
        return self.shops + 0.45 * self.days * self.daily_changes

    @property
    def free_share(self):
        """Of a thousand calls: enough for a month's refreshes."""
        pages = math.ceil(self.last_shops / 16) * 31 / self.refresh_days
        return min(1, round(1.25 * pages) / 1000)

    @property
    def budget(self):
        """Too little for the photos of the first month, and enough for the rest in the next."""
        photos = 0.7 * MEAN_PHOTOS * self.last_shops
        return round(0.007 * max(0, photos - 1000 * self.free_share), 2)

    def commands(self, outside, folder):
        common = {
            "PLACESCOUT_LEDGER_DIR": str(folder / "ledger"),
            "PLACESCOUT_MODEL_DIR": str(folder / "models"),
            "PLACESCOUT_METRICS_PORT": "0",
            "PLACESCOUT_PORT": "0",
            "PLACESCOUT_OVERPASS_URL": outside.url("overpass"),
            "GOOGLE_PLACES_BASE_URL": outside.url("google"),
        }
        google = common | {
            "PLACESCOUT_DATA_DIR": str(folder / "google"),
            "PLACESCOUT_ADMIN_TOKEN": KEYS["admin"],
            "GOOGLE_PLACES_API_KEY": KEYS["google"],
            "GOOGLE_PLACES_QPM": "1000000",
            "PLACESCOUT_MONTHLY_BUDGET_USD": str(self.budget),
            "PLACESCOUT_FREE_SHARE": str(self.free_share),
            "PLACESCOUT_REFRESH_DAYS": str(self.refresh_days),
            "CLASSIFIER_MAX_CONCURRENCY": str(CONCURRENCY),
            "PLACESCOUT_CLASSIFIER": "azure-vision",
            "AZURE_VISION_ENDPOINT": outside.url("vision"),
            "AZURE_VISION_KEY": KEYS["vision"],
            "AZURE_VISION_QPM": "1000000",
            SITE_HOSTS: ",".join(HOSTS),
            "PLACESCOUT_WEBSITES_DELAY_SECONDS": "0",
            "PLACESCOUT_LLM_BASE_URL": outside.url("chat") + "/v1",
            "PLACESCOUT_LLM_MODEL": "soak",
            "PLACESCOUT_LLM_API_KEY": KEYS["chat"],
            "PLACESCOUT_LLM_MONTHLY_CALLS": "5000",
        }
        if self.refresh_days != Plan.refresh_days:
            google["PLACESCOUT_WEBSITES_INTERVAL_HOURS"] = str(24 * self.refresh_days)
        osm = common | {
            "PLACESCOUT_DATA_DIR": str(folder / "osm"),
            "PLACESCOUT_SOURCE": "osm",
            "PLACESCOUT_GEOCODER": "photon",
            "PLACESCOUT_GEOCODER_URL": outside.url("geocoder"),
        }
        commands = {name: (["run", name], google) for name in SERVICES}
        return commands | {MAP_CRAWLER: (["run", "crawler"], osm)}

    def due_kills(self, dice):
        """Every service at least once. A fifth come at the start, when there is most to do."""
        others = dice.choices(list(VICTIMS), list(VICTIMS.values()), k=self.kills)
        span = DEADLY_SHARE * self.days * DAY
        return sorted(
            (self.start + (dice.random() >= 0.2) * dice.random() * span, victim)
            for victim in [*VICTIMS, *others][: self.kills]
        )

    def due_troubles(self, dice):
        """With how long each lasts after a service has run into it. They may overlap."""
        span = (self.days - 1) * DAY
        due = [
            (self.start + self.step + dice.random() * span, trouble, dice.randint(2, 14) * HOUR)
            for trouble in self.troubles
        ]
        return sorted(due, key=lambda each: each[0])


SHORT = Plan(
    days=3,
    kills=10,
    shops=24,
    daily_changes=3,
    step=6 * HOUR,
    troubles=ONE_OF_EACH,
    last_trouble=Trouble(CLOCK, 50),
    refresh_days=2,
)
