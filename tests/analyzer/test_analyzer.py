"""Repeats, races, bad replies and trouble with the endpoint or the store."""

import asyncio

import pytest

from placescout_analyzer import dead_letters, foreign
from placescout_analyzer.analyzer import WASTED_CALLS_TOLERATED
from placescout_analyzer.attempts import CLAIM_TIME, Attempt, with_attempt
from placescout_common.analysis import WriteUp
from placescout_common.errors import BadInput, Outage, Paused
from placescout_common.place import Pipeline
from placescout_common.sources import GOOGLE
from tests.analyzer.office import KEY, price, shop


def shops(count):
    return [shop(f"s{number}") for number in range(count)]


async def held_call(office):
    """Starts to drain, and returns while the endpoint holds the first reply back."""
    office.chat.gate.clear()
    draining = asyncio.create_task(office.drain())
    await office.chat.arrived.wait()
    return draining


async def test_two_processes_pay_once_a_shop_for_messages_that_come_twice(office, make_office):
    other, places = await make_office(), shops(30)
    office.chat.latency = 0.01
    await office.add(*places)
    await office.announce(*(place.id for place in places for _ in range(2)))
    await asyncio.gather(office.drain(), other.drain())
    assert office.chat.replies == {200: 30}
    assert await office.booked() == 30
    assert all([await office.analysis(place.id) for place in places])


async def test_no_more_calls_are_under_way_than_the_setting_allows(make_office):
    office = await make_office(PLACESCOUT_LLM_CONCURRENCY=2)
    office.chat.latency = 0.05
    await office.add(*shops(6))
    await office.drain()
    assert office.chat.most_at_once == 2


async def test_a_change_during_the_call_is_kept_and_then_written_up(office):
    await office.add(shop())
    draining = await held_call(office)
    changes = {"reference_price": price(9), "email": "a@b.de", "pipeline": Pipeline(revision=2)}
    await office.places.assign(["a"], **changes)
    office.chat.gate.set()
    assert await draining == 2
    assert (await office.places.get("a")).email == "a@b.de"
    assert "Preis: Döner: 9,00 €" in (await office.analysis()).highlights


async def test_a_paid_reply_outlasts_an_outage_of_the_store(office, monkeypatch):
    await office.add(shop())
    draining = await held_call(office)
    documents, outages = office.places._documents, [Outage("The store is away.")] * 4
    put = documents.put

    async def unreliable(writes):
        if outages:
            raise outages.pop()
        return await put(writes)

    monkeypatch.setattr(documents, "put", unreliable)
    office.chat.gate.set()
    assert await draining == 1
    assert await office.analysis()
    assert not outages


async def test_a_dead_holders_claim_runs_out(office):
    await office.add(shop())
    order = await office.desk.order(office.service.analyzer.author)
    basis = await office.desk.study(shop(), order.basis)
    claim = Attempt(basis=basis, tries=1, holder="dead", held_until=office.clock() + CLAIM_TIME)
    await office.places.update(["a"], lambda place: with_attempt(place, claim))
    await office.service.sweep_if_due()
    assert await office.queue.is_empty()
    office.clock.advance(minutes=3)
    await office.service.sweep_if_due()
    assert await office.queue.depth() == 1
    assert await office.drain() == 1


async def test_a_stop_finishes_the_call_under_way_and_begins_no_other(make_office):
    office, stop = await make_office(PLACESCOUT_LLM_CONCURRENCY=1), asyncio.Event()
    await office.add(*shops(5))
    office.chat.gate.clear()
    draining = asyncio.create_task(office.service.drain(stop))
    await office.chat.arrived.wait()
    stop.set()
    office.chat.gate.set()
    await draining
    assert (office.chat.replies[200], await office.booked()) == (1, 1)
    assert await office.drain(await office.restart()) == 4


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        ("refuse", "refused"),
        ("cut off", "cut off"),
        ("lie", "0.99 EUR"),
        ("see", "looks"),
        ("babble", "not the JSON"),
    ],
)
async def test_a_bad_reply_is_tried_thrice_and_leaves_the_last_good_one(office, mishap, reason):
    await office.add(shop())
    await office.drain()
    good = await office.analysis()
    await office.places.assign(["a"], rating=3)
    office.chat.always = mishap
    assert await office.drain() == 3
    assert reason in office.chat.requests[-1]["messages"][0]["content"].splitlines()[-1]
    (letter,) = await office.queue.dead_letters()
    assert reason in letter.reason
    assert await office.analysis() == good
    await office.announce("a")
    assert await office.drain(await office.restart()) == 0
    assert len(await office.queue.dead_letters()) == 1


async def test_a_failed_shop_is_tried_anew_on_a_change_a_requeue_or_analyse_again(office):
    await office.add(shop())
    office.chat.always = "filter"
    await office.drain()
    await office.use("Name: {{shop_name}}")
    await office.drain()
    assert (office.chat.replies, await office.booked()) == ({400: 1}, 0)
    await office.places.assign(["a"], rating=3)
    await office.drain()
    await office.again()
    await office.drain()
    assert office.chat.replies == {400: 3}
    office.chat.always = None
    await dead_letters.requeue(office.desk.directory, await office.queue.dead_letters())
    assert await office.drain() == 1


async def test_a_second_try_fenced_json_and_a_short_outage_all_end_well(office):
    await office.add(shop())
    office.chat.script += [429, 503, "lie", "fence"]
    assert await office.drain() == 2
    assert "0,99" not in (await office.analysis()).summary
    assert (await office.booked(), office.trouble) == (2, None)


async def test_a_model_that_never_gets_it_right_is_not_paid_for_every_shop(make_office):
    office = await make_office(PLACESCOUT_LLM_CONCURRENCY=1)
    office.chat.always = "babble"
    await office.add(*shops(40))
    assert await office.drain() <= WASTED_CALLS_TOLERATED + 3
    assert "brought nothing" in str(office.trouble)


async def test_a_malformed_message_is_a_dead_letter(office):
    await office.queue.send(["[1]"])
    await office.drain()
    assert [dead_letters.subject(each) for each in await office.queue.dead_letters()] == ["'[1]'"]


@pytest.mark.parametrize(
    ("mishap", "kind"),
    [(401, BadInput), (404, BadInput), (500, Outage), (429, Outage), ("no credit", Paused)],
)
async def test_trouble_empties_the_queue_loses_no_shop_and_tells_no_key(office, mishap, kind):
    await office.add(*shops(20))
    await office.announce(*(place.id for place in shops(20)))
    office.chat.always = mishap
    await office.drain()
    assert isinstance(office.trouble, kind)
    assert KEY not in str(office.trouble)
    assert await office.queue.is_empty()
    assert (await office.queue.dead_letters(), await office.booked()) == ([], 0)
    office.chat.always = None
    assert await office.drain(await office.restart()) == 20


@pytest.mark.parametrize("status", [500, 402])
async def test_after_trouble_one_shop_probes_and_then_the_rest_follow(office, status):
    await office.add(*shops(5))
    office.chat.always = status
    await office.drain()
    await office.service.sweep_if_due()
    await office.service.show_presence()
    assert await office.queue.is_empty()
    assert str(status) in office.health.problems["analyzer-endpoint"]
    office.chat.always = None
    office.clock.advance(minutes=2)
    await office.service.sweep_if_due()
    assert await office.queue.depth() == 1
    assert await office.drain() == 5
    await office.service.show_presence()
    assert not office.health.problems


async def test_a_reply_that_comes_too_late_stays_booked_and_is_not_asked_for_twice(make_office):
    office = await make_office(PLACESCOUT_LLM_TIMEOUT_SECONDS=0.3)
    await office.add(shop())
    office.chat.gate.clear()
    await office.drain()
    assert "TIMEOUT_SECONDS" in str(office.trouble)
    assert (len(office.chat.requests), await office.booked()) == (1, 1)


async def test_an_endpoint_that_is_down_costs_nothing(office):
    await office.add(shop())
    await office.chat.__aexit__()
    await office.drain()
    assert "Cannot reach" in str(office.trouble)
    assert await office.booked() == 0


async def test_the_cap_holds_across_processes_and_the_work_goes_on_next_month(make_office):
    one, other = [await make_office(PLACESCOUT_LLM_MONTHLY_CALLS=5) for _ in range(2)]
    await one.add(*shops(8))
    await one.announce(*(place.id for place in shops(8)))
    await asyncio.gather(one.drain(), other.drain())
    await one.drain()
    assert one.chat.replies == {200: 5}
    assert "PLACESCOUT_LLM_MONTHLY_CALLS" in str(one.trouble)
    one.clock.advance(days=1)
    await one.service.sweep_if_due()
    assert await one.queue.is_empty()
    one.clock.advance(days=31)
    await one.service.sweep_if_due()
    assert await one.drain() == 3
    assert one.trouble is None


async def test_pause_stops_it(office):
    await office.add(shop())
    await (await office.wiring.ledger(GOOGLE)).pause()
    assert await office.drain() == 0
    assert "placescout resume" in str(office.trouble)


async def test_azure_and_reasoning_models_are_served_without_a_setting(make_office, chat):
    url = f"{chat.url}/openai/v1/chat/completions?api-version=preview"
    office = await make_office(PLACESCOUT_LLM_BASE_URL=url)
    chat.reasons = True
    await office.add(shop())
    assert await office.drain() == 1
    assert (chat.requests[-1]["max_completion_tokens"], await office.booked()) == (2000, 1)


async def test_a_dry_run_calls_only_its_own_simulator_and_says_so(make_office):
    office = await make_office(PLACE_SEARCH_DRY_RUN=True)
    await office.add(shop())
    assert await office.drain() == 0
    assert (await office.analysis()).recipe.simulated
    assert await (await make_office()).booked() == 0


async def test_a_simulated_text_gives_way_to_a_real_one_and_never_replaces_it(office, make_office):
    dry = await make_office(PLACE_SEARCH_DRY_RUN=True)
    await office.add(shop())
    await dry.drain()
    assert await office.drain() == 1
    paid = await office.analysis()
    await office.places.assign(["a"], rating=3)
    await dry.drain()
    assert await office.analysis() == paid


async def test_a_shop_whose_replies_always_get_lost_is_paid_for_three_times(office):
    await office.add(shop())
    office.chat.always = 504
    for _ in range(5):
        await office.drain(await office.restart())
    assert (office.chat.replies, await office.booked()) == ({504: 3}, 3)
    assert "504" in (await office.queue.dead_letters())[0].reason


async def test_anothers_analysis_that_was_given_up_stays_until_a_text_replaces_it(office):
    await office.add(shop("a", ai_analysis="mine"), shop("b", ai_analysis="mine"))
    await office.places.update("ab", foreign.give_up)
    office.chat.always = 401
    await office.drain()
    assert (await office.places.get("a")).ai_analysis == "mine"
    await office.places.assign(["b"], ai_analysis="newer")
    office.chat.always = None
    assert await office.drain(await office.restart()) == 1
    assert await office.analysis("a")
    assert (await office.places.get("b")).ai_analysis == "newer"


async def test_a_word_on_photos_that_was_not_asked_for_is_dropped(office, monkeypatch):
    async def write(request):
        return WriteUp(summary="A shop.", highlights=[], photo_description="No photos.")

    monkeypatch.setattr(office.service.analyzer.chat, "write", write)
    await office.add(shop())
    await office.drain()
    assert (await office.analysis()).photo_description is None


async def test_a_shop_whose_tries_an_outage_used_up_is_tried_again_ever_more_rarely(office):
    await office.add(shop())
    office.chat.always = 504
    for _ in range(3):
        await office.drain(await office.restart())
    calls = []
    for _ in range(7):
        office.clock.advance(days=1)
        await office.drain(await office.restart())
        calls.append(office.chat.replies[504])
    assert (calls, len(await office.queue.dead_letters())) == ([4, 4, 5, 5, 5, 5, 6], 1)
    office.chat.always = None
    office.clock.advance(days=8)
    assert await office.drain(await office.restart()) == 1


async def test_time_gives_no_further_try_to_a_shop_whose_replies_were_rejected(office):
    await office.add(shop())
    office.chat.always = "lie"
    assert await office.drain() == 3
    office.clock.advance(days=100)
    assert await office.drain(await office.restart()) == 0


async def test_a_halt_ends_when_the_clock_is_set_back(office):
    await office.add(shop())
    office.chat.always = 503
    await office.service.sweep_if_due()
    await office.drain()
    office.chat.always = None
    office.clock.advance(days=-365)
    await office.service.sweep_if_due()
    assert await office.queue.depth() == 1
    assert await office.drain() == 1
