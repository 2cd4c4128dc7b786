"""What must hold after a soak. Each promise gives what it measured, and the faults it found."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from math import dist

from placescout_simulator.billing import PRICES
from tests.soak.outside import KEYS
from tests.soak.plan import CONCURRENCY, DAY

NAMES_THE_DISK = re.compile("disk (is|may be) full")
IN_BUSINESS = ("open", "temporarily_closed")
SURVEY_HOURS = 6
MOST_IN_FLIGHT = CONCURRENCY + 2
"""The third link without an answer shows that the picture host is down."""
MOST_MEGABYTES, MOST_GROWTH_MEGABYTES, MOST_OPEN_FILES = 300, 40, 150
MOST_ROWS_A_SHOP = 5
MOST_FILE_MEGABYTES, MOST_FILE_MEGABYTES_A_SHOP = 40, 0.05

PROMISES = {}


def promise(text):
    return lambda check: PROMISES.setdefault(text, check)


@promise("Every kill and trouble took place")
def troubles(o):
    at_work = sum(is_at_work for _, is_at_work in o.kills)
    faults = [f"no service ran into: {t}" for t in Counter(o.plan.troubles) - Counter(o.felt)]
    faults += [f"{len(o.kills)} kills"] * (len(o.kills) != o.plan.kills)
    return f"{len(o.kills)} kills, {at_work} of them at work; {len(o.felt)} troubles", faults


@promise("The directories equal the truth")
def directory(o):
    places = o.google | {key: place for key, place in o.osm.items() if place["source"] == "osm"}
    faults = [f"{key} is missing or made up" for key in places.keys() ^ o.truth.keys()]
    for key in places.keys() & o.truth.keys():
        place, (status, name, *position) = places[key], o.truth[key]
        is_there = dist((place["latitude"], place["longitude"]), position) < 1e-6
        # What a shop was last called before it closed, nobody pays to learn.
        if (
            place["status"] != status
            or not is_there
            or (status == "open" and place["name"] != name)
        ):
            faults.append(f"{key} is {place['status']}, {place['name']}, not {status}, {name}")
    return f"{len(o.google)} shops from Google, {len(places) - len(o.google)} from OSM", faults


@promise("A list is located after the geocoder's outage")
def addresses(o):
    listed = [place for place in o.osm.values() if place["source"] == "list"]
    found = sorted((place["latitude"], place["longitude"]) for place in listed)
    return f"{len(found)} addresses", [f"they are at {found}"] * (found != o.addresses)


@promise("Events match what happened")
def events(o):
    """A state that passes between two looks may go unseen. Nothing is made up, or told twice."""
    told, values = defaultdict(list), defaultdict(list)
    for event in sorted(o.events + o.osm_events, key=lambda e: int(e["id"].rpartition(":")[2])):
        key, changes = event["placeId"], event["changes"]
        told[key] += [event["kind"]] * (event["kind"] != "changed")
        for name, change in changes.items():
            values[key, name].append(change)
    faults = []
    for key in o.truth:
        names = [change["new"] for change in values.get((key, "name"), [])]
        happened = o.history.get(key, [])
        is_new = "opened" in happened
        has_ended = o.truth[key][0] != "open"
        if (
            not (_is_among(told[key], happened) and _is_among(names, happened))
            or (is_new and "opened" not in told[key])
            or (has_ended and told[key][-1:] != [o.truth[key][0]])
        ):
            faults.append(f"{key}: told {told[key] + names}, happened {happened}")
    for (key, name), changes in values.items():
        if name in ("name", "status") and any(a["new"] != b["old"] for a, b in pairwise(changes)):
            faults.append(f"{key}: an event about {name} is missing")
    return f"{len(o.events) + len(o.osm_events)} events", faults


def _is_among(some, all_in_order):
    rest = iter(all_in_order)
    return all(one in rest for one in some)


@promise("No photo is left unclassified")
def photos(o):
    faults, done = [], 0
    for key, place in o.google.items():
        own = [photo for photo in place["photos"] if not photo.get("sourceUrl")]
        if place["status"] == "open" and len(own) != o.photo_counts[key]:
            faults.append(f"{key} has {len(own)} of its {o.photo_counts[key]} photos")
        for photo in place["photos"]:
            done += photo["state"] == "done"
            is_owed = photo["state"] != "waiting" or place["status"] in IN_BUSINESS
            is_done = photo["state"] == "done" and photo["category"] != "uncategorized"
            if is_owed and not (is_done and photo["id"] in o.photo_files):
                faults.append(f"{key}: a photo is {photo['state']} ({photo['failure']})")
    return f"{done} photos", faults


@promise("No photo is bought twice beyond those in flight")
def purchases(o):
    faults = [f"{photo} was bought again with no cause" for photo in o.needless_repeats]
    faults += [f"{n} photos were in flight" for n in o.in_flight if n > MOST_IN_FLIGHT]
    struck = f"{sum(o.in_flight)} in flight at a kill or outage, at most {max(o.in_flight)} at one"
    return f"{o.repeats} bought again; {struck}", faults


@promise("The ledger is not below the bills")
def ledger(o):
    pairs = {
        f"{month} {sku}": (o.ledger.get(month, {}).get(sku, 0), calls)
        for month, bill in o.bills.items()
        for sku, calls in bill.items()
        if PRICES[sku].dollars_per_thousand
    }
    for service, calls in o.other_bills.items():
        pairs[service] = sum(entry.get(service, 0) for entry in o.ledger.values()), calls
    booked, billed = map(sum, zip(*pairs.values(), strict=True))
    faults = [f"{what}: {pair}" for what, pair in pairs.items() if pair[0] < pair[1]]
    return f"{booked} paid calls booked, {billed} billed", faults


@promise("The budget held, and did bind")
def budget(o):
    def dollars(sku, calls):
        price, free = PRICES[sku]
        return max(0, calls - int(free * o.plan.free_share)) * price / 1000

    months = {month: sum(map(dollars, bill, bill.values())) for month, bill in o.bills.items()}
    faults = [
        f"{m}: ${spent:.3f}" for m, spent in months.items() if round(spent, 3) > o.plan.budget
    ]
    faults += ["no photo had to wait"] * (not o.waiting_at_months_end)
    spent = " and ".join(f"${spent:.2f}" for spent in months.values())
    waited = f"{o.waiting_at_months_end} photos waited for the new month"
    return f"{spent} of ${o.plan.budget:.2f} a month; {waited}", faults


@promise("Prices equal the sites'")
def prices(o):
    read = {
        key: place["referencePrice"] and place["referencePrice"]["amount"]
        for key, place in o.google.items()
        if place["status"] == "open"
    }
    faults = [
        f"{key}: {price}, not {o.prices[key]}"
        for key, price in read.items()
        # Prices drift by themselves, so one may have changed since its site was last due.
        if price not in (o.prices[key], o.earlier_prices[key])
    ]
    return f"{sum(map(bool, read.values()))} prices", faults


@promise("Every open shop has an analysis")
def analyses(o):
    shops = {key: place for key, place in o.google.items() if place["status"] == "open"}
    faults = [
        f"{key} has {(o.analyses[key] and 'an old one') or 'none'}"
        for key, place in shops.items()
        if place["name"] not in (o.analyses[key] or {}).get("summary", "")
    ]
    return f"{len(shops)} shops, {o.other_bills['llm']} calls", faults


@promise("The API's answers equal the store")
def api(o):
    keys = o.api_places.keys() | o.google.keys()
    faults = [f"{key} differs" for key in keys if o.api_places.get(key) != o.google.get(key)]
    faults += ["the events differ"] * (o.api_events != sorted(event["id"] for event in o.events))
    return f"{len(o.api_places)} places, {len(o.api_events)} events", faults


@promise("Work goes on whatever the clock says")
def stalls(o):
    """Counted while nothing else is out of order."""
    unsurveyed = queued = longest_unsurveyed = longest_queued = 0
    for before, (hours, is_hindered, searches, has_messages) in pairwise(o.steps):
        unsurveyed = 0 if is_hindered or searches > before[2] else unsurveyed + hours
        queued = 0 if is_hindered or not has_messages else queued + hours
        longest_unsurveyed, longest_queued = (
            max(longest_unsurveyed, unsurveyed),
            max(longest_queued, queued),
        )
    # A survey that a clock's jump leaves in the future counts as just made, and waits once more.
    faults = ["surveys stalled"] * (longest_unsurveyed > 2 * SURVEY_HOURS)
    faults += ["a queue stalled"] * (longest_queued > 2 * hours)
    measured = f"at most {longest_unsurveyed:g} h without a survey"
    return f"{measured}, and {longest_queued:g} h with messages left", faults


@promise("A full disk is named, and the services recover by themselves")
def recovery(o):
    faults = o.deaths + o.unready + [m for m in o.disk_messages if not NAMES_THE_DISK.search(m)]
    return f"{len(o.disk_messages)} messages; {len(o.deaths)} unexplained exits", faults


@promise("No log holds a key, a paid link or a traceback")
def logs(o):
    words = (*KEYS.values(), "/images/", "Traceback")
    return f"{len(o.log)} lines", [line for line in o.log if any(word in line for word in words)]


@promise("Memory and open files stay bounded")
def memory(o):
    """From the last kill on, the later half is set against the earlier."""
    faults, peaks, growths = [], [], []
    for name, samples in o.footprints.items():
        megabytes, files = zip(*samples, strict=True)
        peaks.append(max(megabytes))
        growths.append(max(megabytes) - max(megabytes[: len(megabytes) // 2]))
        if peaks[-1] > MOST_MEGABYTES or growths[-1] > MOST_GROWTH_MEGABYTES:
            faults.append(f"{name} grew by {growths[-1]:.0f} MB to {peaks[-1]:.0f} MB")
        faults += [f"{name} has {files[-1]} files open"] * (files[-1] > MOST_OPEN_FILES)
    days = len(samples) // 2 * o.plan.step / DAY
    return f"at most {max(peaks):.0f} MB; {max(growths):.0f} MB more in {days:.0f} days", faults


@promise("Queues, tables and folders stay bounded")
def tables(o):
    shops, last = len(o.google), o.rows[-1]
    day_before = o.rows[-1 - int(DAY / o.plan.step)]
    photo_ids = {photo["id"] for place in o.google.values() for photo in place["photos"]}
    # The analyzer's dead letters only tell of a shop that had to wait, and expire.
    left = [(queue, why) for queue, why in o.messages if not (why and queue == "classified-images")]
    faults = [f"{queue} holds a message ({why})" for queue, why in left]
    faults += [f"a queue held {o.deepest_queue}"] * (o.deepest_queue > len(photo_ids) + shops)
    faults += [f"photos/{name} belongs to no photo" for name in o.photo_files - photo_ids]
    for table, rows in last.items():
        # A day on which nothing changes adds its statistics, and a price that drifts its event.
        may_grow = {"Snapshots": 2, "Events": shops // 10}.get(table, 0)
        if rows > MOST_ROWS_A_SHOP * shops or rows > day_before.get(table, 0) + may_grow:
            faults.append(f"{table} went from {day_before.get(table, 0)} to {rows} rows in a day")
    most = MOST_FILE_MEGABYTES + MOST_FILE_MEGABYTES_A_SHOP * shops
    faults += [f"{name} has {size:.0f} MB" for name, size in o.megabytes.items() if size > most]
    return (
        f"{sum(last.values())} rows, {sum(o.megabytes.values()):.0f} MB, {len(left)} messages left",
        faults,
    )
