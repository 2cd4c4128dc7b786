"""Makes stored places, one by hand or a varied country of them."""

import random
from datetime import UTC, datetime, timedelta

from placescout_common.place import WEEKDAYS, Address, Opening, Place

FIRST_SEEN = datetime(2027, 1, 4, tzinfo=UTC)
DAYS = {day[:2]: day for day in WEEKDAYS}
SYLLABLES = "a al an ba ber bo da e fes gül ha i ka ke li ma me mi na o pa ra sa şi ta ü za"
TRADES = ["Döner"] * 5 + ["Kebap", "Grill", "Imbiss", "Kebaphaus", "Pizza & Döner"]


def hours(*intervals):
    """From texts such as "fr 18:00 sa 03:00"."""
    return [
        Opening(open_day=DAYS[a], open_time=start, close_day=DAYS[b], close_time=end)
        for a, start, b, end in map(str.split, intervals)
    ]


def make_place(place_id, name=None, latitude=48.78, longitude=9.18, district=None, **fields):
    defaults = {
        "source": "google",
        "time_zone": "Europe/Berlin",
        "address": Address(locality="Stuttgart", sublocality=district),
        "first_seen_at": FIRST_SEEN,
        "last_updated": FIRST_SEEN,
        "fetched_at": FIRST_SEEN,
    }
    return Place(
        id=place_id, name=name, latitude=latitude, longitude=longitude, **defaults | fields
    )


def varied_places(count, seed=0):
    """In towns of very unlike size, with a fifth of the facts unknown."""
    dice = random.Random(seed)

    def word():
        return "".join(dice.choices(SYLLABLES.split(), k=dice.randint(2, 4))).title()

    def perhaps(value):
        return value if dice.random() < 0.8 else None

    towns = [
        (word(), dice.uniform(47.5, 54.5), dice.uniform(6, 15), [word() for _ in range(6)])
        for _ in range(count // 100 + 1)
    ]
    weights = [1 / rank for rank in range(1, len(towns) + 1)]
    for number, (town, latitude, longitude, districts) in enumerate(
        dice.choices(towns, weights, k=count)
    ):
        yield make_place(
            f"p{dice.getrandbits(64):016x}",
            f"{word()} {dice.choice(TRADES)}",
            latitude + dice.gauss(0, 0.03),
            longitude + dice.gauss(0, 0.04),
            status=dice.choices(["open", "temporarily_closed", "closed"], [92, 2, 6])[0],
            address=Address(
                street_address=f"{word()}straße {dice.randint(1, 120)}",
                postal_code=f"{dice.randint(1000, 99999):05}",
                locality=town,
                sublocality=perhaps(dice.choice(districts)),
            ),
            international_phone_number=perhaps(f"+49 711 {number:06}"),
            opening_hours=perhaps(_week(dice)),
            payment_methods=perhaps(
                dice.choice([["CASH"], ["DEBIT_CARD"], ["CREDIT_CARD", "NFC"]])
            ),
            takeout=perhaps(dice.random() < 0.9),
            delivery=perhaps(dice.random() < 0.3),
            serves_vegetarian_food=perhaps(dice.random() < 0.6),
            rating=perhaps(dice.randint(25, 50) / 10),
            user_rating_count=dice.randint(1, 900),
            first_seen_at=FIRST_SEEN + timedelta(hours=dice.randint(0, 900)),
        )


def _week(dice):
    def shift():
        return dice.randint(18, 26) * 30, dice.randint(40, 54) * 30

    def clock(minutes):
        return f"{minutes // 60 % 24:02}:{minutes % 60:02}"

    shifts, days = [shift()] * 4 + [shift()] * 2 + [shift()], list(DAYS)
    return hours(
        *(
            f"{days[day]} {clock(start)} {days[(day + end // 1440) % 7]} {clock(end)}"
            for day, (start, end) in enumerate(shifts[: dice.choice((6, 7))])
        )
    )
