"""The crawl under the ways in which Google and a city really behave."""

import argparse
import asyncio
import random
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from statistics import mean

import aiohttp
import stamina

from benchmarks.samples import PAIRS, Sample, Table, altered, rig_for, sample
from placescout_classifier.classifier import Classifier
from placescout_classifier.supply import Supply
from placescout_common.budget import Budget
from placescout_crawler.freshness import Pace
from placescout_simulator import Behaviour, generate_city
from tests.classifier.kitchen import by_colour
from tests.rig import NO_PHOTOS, STUTTGART, floor_pages

NOISE = Behaviour(omit=0.02, short_pages=0.05, server_errors=0.02)
TICK = timedelta(minutes=15)


async def churn(case):
    async with rig_for(case) as rig:
        await rig.tick()
        dice, before = random.Random(case.name), rig.paid_calls
        inside = sorted(rig.truth())
        changing = max(1, len(inside) // 100)
        for key in dice.sample(inside, changing):
            rig.sim.close_shop(key)
        for number, key in enumerate(dice.sample(inside, changing)):
            near = rig.sim.shops[key]
            latitude = near.latitude + dice.uniform(-1e-3, 1e-3)
            rig.sim.put(replace(near, id=f"new{number}", latitude=latitude, status="OPERATIONAL"))
        for _ in range(2):
            await rig.tick(survey_all=True)
        calls = (rig.paid_calls - before) / (2 * changing)
        return f"{calls:.2f}", await rig.open_ids() == rig.truth() and calls <= 1


async def noise(case):
    async with rig_for(case, NOISE) as rig:
        await rig.tick()
        recall = len(await rig.open_ids() & rig.truth()) / len(rig.truth())
        ratio = rig.pages / floor_pages(len(rig.truth()))
        closed = sum([(await rig.tick(survey_all=True)).closed for _ in range(2)])
        return f"{recall:.2%} at {ratio:.2f}", recall >= 0.998 and ratio <= 1.6 and not closed


async def noise_by_seed(case, seeds):
    ratios = []
    for seed in range(seeds):
        async with rig_for(case, NOISE, seed=seed) as rig:
            await rig.tick()
            ratios.append(rig.pages / floor_pages(len(rig.truth())))
    result = f"{min(ratios):.1f} to {max(ratios):.1f}, {mean(ratios):.1f} on average"
    return result, mean(ratios) <= 1.6


async def cut_off(case):
    async with rig_for(case, Behaviour(cut_off=(40, 50))) as rig:
        await rig.tick()
        ratio = rig.pages / floor_pages(len(rig.truth()))
        return f"{ratio:.2f}", await rig.open_ids() == rig.truth() and ratio <= 1.4


async def day_quota(case):
    """Beyond a day, it may take the days that survey and pages need, and one more."""
    pace, days = replace(NO_PHOTOS, day_quota=100), 1
    async with rig_for(case, Behaviour(day_quota=100), pace=pace) as rig:
        await rig.tick()
        while await rig.open_ids() != rig.truth() and days < 100:
            rig.clock.advance(days=1)
            await rig.tick()
            days += 1
        shops, requests, pages = len(rig.truth()), rig.sim.bill.requests["search"], rig.pages
    async with rig_for(
        case, pace=replace(NO_PHOTOS, day_quota=10**4), per_minute=60 * 10**4
    ) as rig:
        await rig.ledger.pause()
        await rig.tick()
        needed = rig.requests + pages
    result = (
        f"{shops:,} shops in {days} day(s), {requests} searches, {pages / floor_pages(shops):.2f}"
    )
    return result, days == 1 if shops <= 330 else days <= needed // 100 + 2


async def year():
    """Ticks every 15 minutes. Photos are really bought; a constant stands in for the model."""
    case = Sample("", generate_city(500), STUTTGART)
    changing = Behaviour(daily_openings=0.0007, daily_closures=0.0007, daily_moves=0.0001)
    async with (
        rig_for(case, changing, budget=Budget(), pace=Pace()) as rig,
        aiohttp.ClientSession() as session,
    ):
        directory = rig.directory
        supply = Supply(directory, rig.crawler.google, session, rig.clock)
        labeller = by_colour()
        classifier = Classifier(directory, supply, labeller, rig.clock)
        dice, opened = random.Random(0), {}
        for _ in range(timedelta(days=365) // TICK):
            await rig.crawler.tick()
            while deliveries := await directory.photo_queue.receive(10):
                await asyncio.gather(*map(classifier.handle, deliveries))
                await asyncio.gather(*map(directory.photo_queue.complete, deliveries))
            if dice.random() < 0.003:
                opened[rig.sim.open_shop().id] = rig.clock()
            rig.clock.now += TICK
        rig.sim.behaviour = Behaviour()
        for _ in range(2):
            await rig.tick(survey_all=True)
        places = await directory.places.get_many(opened)
        delay = max(place.first_seen_at - opened[key] for key, place in places.items())
        bill, twice = rig.sim.bill, Counter(rig.sim.bill.photo_downloads.values())[2]
        result = (
            f"${bill.billed_dollars():.2f} billed (${bill.list_dollars(photos=True):.2f} at list "
            f"price), {bill.calls['photo']:,} photos, {len(places)} openings seen within {delay}"
        )
        is_true = await rig.open_ids() == rig.truth() and not twice
        return result, is_true and not bill.billed_dollars() and delay <= timedelta(hours=6) + TICK


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PAIRS), help="samples; default: all")
    parser.add_argument("--copies", type=int, default=1, help="shifted and thinned ones of each")
    parser.add_argument("--no-long-runs", action="store_true", help="skip the quota and the year")
    options = parser.parse_args()

    stamina.set_testing(True, attempts=10, cap=True)  # Retries go out without their pauses.
    table = Table("sample", "1% open, 1% close: calls each", "noisy lists", "lists cut at 40-50")
    for name in options.names:
        original = sample(name)
        for case in (original, *(altered(original, seed) for seed in range(options.copies))):
            results, met = zip(*[await run(case) for run in (churn, noise, cut_off)], strict=True)
            table.row(case.name, *results, met=all(met))
    if not options.no_long_runs:
        print()
        missed, table = table.missed, Table("case", "result")
        table.missed = missed
        result, met = await noise_by_seed(sample("Stuttgart kebab"), 15)
        table.row("Stuttgart kebab with noisy lists, 15 seeds", result, met=met)
        munich = sample("Munich")
        for shops in (random.Random(0).sample(munich.shops, 330), munich.shops):
            result, met = await day_quota(munich._replace(shops=shops))
            table.row("Munich with a day quota of 100", result, met=met)
        result, met = await year()
        table.row("a year of ticks, 500 shops", result, met=met)
    table.exit()


asyncio.run(main())
