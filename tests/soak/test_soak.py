"""A short soak keeps every promise, and each promise notices when it is broken."""

import asyncio
import sys
from copy import deepcopy

import pytest

from tests.soak import promises
from tests.soak.outside import KEYS
from tests.soak.plan import SHORT
from tests.soak.soak import soak

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="it watches processes through /proc"),
    pytest.mark.timeout(900),
]


def an_open_shop(o):
    return next(place for place in o.google.values() if place["status"] == "open")


def a_paid_month(o):
    return next(month for month, bill in o.bills.items() if bill["photo"])


def without(o, kind):
    o.events = [event for event in o.events if event["kind"] != kind]


BREACHES = [
    (promises.troubles, lambda o: o.kills.pop()),
    (promises.troubles, lambda o: o.felt.pop()),
    (promises.directory, lambda o: o.google.popitem()),
    (promises.directory, lambda o: an_open_shop(o).update(status="closed")),
    (promises.directory, lambda o: an_open_shop(o).update(name="Another")),
    (promises.directory, lambda o: an_open_shop(o).update(latitude=48)),
    (promises.addresses, lambda o: o.addresses.pop()),
    (promises.events, lambda o: without(o, "opened")),
    (promises.events, lambda o: without(o, "closed")),
    (promises.events, lambda o: o.events.extend(list(o.events))),
    (promises.photos, lambda o: an_open_shop(o)["photos"][0].update(state="queued")),
    (promises.photos, lambda o: an_open_shop(o)["photos"].clear()),
    (promises.photos, lambda o: o.photo_files.pop()),
    (promises.purchases, lambda o: o.needless_repeats.append("a photo")),
    (promises.purchases, lambda o: o.in_flight.append(8)),
    (promises.ledger, lambda o: o.ledger[a_paid_month(o)].update(photo=0)),
    (promises.ledger, lambda o: o.other_bills.update(llm=10_000)),
    (promises.budget, lambda o: o.bills[a_paid_month(o)].update(photo=100)),
    (promises.budget, lambda o: setattr(o, "waiting_at_months_end", 0)),
    (promises.prices, lambda o: an_open_shop(o).update(referencePrice={"amount": 1})),
    (promises.analyses, lambda o: o.analyses.update({an_open_shop(o)["id"]: None})),
    (promises.analyses, lambda o: an_open_shop(o).update(name="Another")),
    (promises.api, lambda o: an_open_shop(o).update(rating=0)),
    (promises.api, lambda o: o.api_events.pop()),
    (promises.stalls, lambda o: o.steps.extend([(6, False, 0, False)] * 3)),
    (promises.stalls, lambda o: o.steps.extend((6, False, 10**6 + n, True) for n in range(3))),
    (promises.recovery, lambda o: o.deaths.append("api")),
    (promises.recovery, lambda o: o.unready.append("api")),
    (promises.recovery, lambda o: o.disk_messages.append("disk I/O error")),
    (promises.logs, lambda o: o.log.append(f"key={KEYS['chat']}")),
    (promises.logs, lambda o: o.log.append("Traceback (most recent call last):")),
    (promises.memory, lambda o: o.footprints["api"].append((o.footprints["api"][-1][0] + 50, 9))),
    (promises.memory, lambda o: o.footprints["api"].append((1, 1000))),
    (promises.tables, lambda o: o.messages.append(("places", "A dead letter."))),
    (promises.tables, lambda o: o.photo_files.add(".left")),
    (promises.tables, lambda o: o.rows[-1].update(State=o.rows[-1]["State"] + 1)),
    (promises.tables, lambda o: o.megabytes.update(wal=100)),
    (promises.tables, lambda o: setattr(o, "deepest_queue", 10_000)),
]


def test_a_short_soak_keeps_every_promise_and_would_show_any_breach(tmp_path):
    """One test, since tests may be spread over processes and each would soak anew."""
    outcome = asyncio.run(soak(SHORT, tmp_path))
    broken = {text: check(outcome)[1] for text, check in promises.PROMISES.items()}
    assert {text: faults for text, faults in broken.items() if faults} == {}

    assert {check for check, _ in BREACHES} == set(promises.PROMISES.values())
    for number, (check, breach) in enumerate(BREACHES):
        breach(spoilt := deepcopy(outcome))
        assert check(spoilt)[1], f"breach {number} of {check.__name__} went unnoticed"
