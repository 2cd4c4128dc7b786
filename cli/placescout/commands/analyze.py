"""`placescout analyze`: writes up every shop that is due, or counts the calls that this takes."""

import asyncio
import json
from typing import NamedTuple

from placescout.display import counted, print_rows, progress_bar
from placescout.process import run_command
from placescout.settings import Settings
from placescout.wiring import wire
from placescout.wiring.analyzing import NO_ENDPOINT, author_of, is_set_up, open_service
from placescout_analyzer.analyzer import GIVEN_UP, WRITTEN
from placescout_analyzer.foreign import give_up
from placescout_analyzer.needs import Need, calls_for
from placescout_analyzer.service import Service
from placescout_common.errors import BadInput
from placescout_common.health import Health

WORDS = {
    Need.CURRENT: "up to date",
    Need.DUE: "due",
    Need.WAITING: "due once their photos are classified",
    Need.BUSY: "in work elsewhere",
    Need.FAILED: "failed (see `placescout dead-letters`)",
    Need.FOREIGN: "left with another program's analysis (see --overwrite)",
    Need.UNWANTED: "closed or excluded",
}


class Wishes(NamedTuple):
    again: bool
    overwrite: bool
    confirmed: bool
    count_only: bool


def analyze(settings: Settings, wishes: Wishes, *, as_json: bool) -> None:
    is_set_up(settings)

    async def command(stop: asyncio.Event) -> None:
        async with wire(settings) as wiring:
            if await author_of(wiring) is None:
                raise BadInput(NO_ENDPOINT)
            await wiring.directory()
            service = await open_service(wiring, Health())
            desk, author = service.analyzer.desk, service.analyzer.author
            order = await (desk.order_again if wishes.again else desk.order)(author)
            needs = await desk.survey(order)
            foreign = needs.pop(Need.FOREIGN, []) if wishes.overwrite else []
            needs[Need.DUE] += foreign
            calls = calls_for(needs)
            is_unconfirmed = calls and (wishes.again or foreign) and not wishes.confirmed
            if wishes.count_only or is_unconfirmed:
                await _report(service, needs, as_json, to_come=calls)
                if not wishes.count_only:
                    raise BadInput(f"This takes {calls:,} calls. Add --yes to make them.")
                return
            if wishes.again:
                await desk.prompts.ask_again(order.recipe)
            await desk.directory.places.update(foreign, give_up)
            if calls or not await desk.directory.shop_queue.is_empty():
                await _drain(service, stop, len(needs[Need.DUE]), as_json)
            else:  # A sweep and a new count would each go through all shops again.
                await _report(service, needs, as_json)

    run_command(settings, command)


async def _drain(service: Service, stop: asyncio.Event, due: int, as_json: bool) -> None:
    analyzer = service.analyzer

    def progress() -> tuple[str, int, int]:
        return "Writing shops up", analyzer.outcomes[WRITTEN] + analyzer.outcomes[GIVEN_UP], due

    async with progress_bar(progress):
        await service.drain(stop)
    if stop.is_set():
        return
    needs = await analyzer.desk.survey(await analyzer.desk.order(analyzer.author))
    await _report(service, needs, as_json)
    if analyzer.halt.trouble:
        raise analyzer.halt.trouble


async def _report(
    service: Service, needs: dict[Need, list[str]], as_json: bool, to_come: int | None = None
) -> None:
    analyzer = service.analyzer
    used, left = analyzer.chat.used, await analyzer.chat.cap.calls_left()
    shops = {need: len(needs[need]) for need in WORDS}
    tokens = {kind: used[f"{kind}_tokens"] for kind in ("prompt", "completion")}
    if as_json:
        done = {"written": analyzer.outcomes[WRITTEN], "calls": used["calls"], "tokens": tokens}
        work = done if to_come is None else {"callsNeeded": to_come}
        print(json.dumps(work | {"shops": shops, "callsLeft": left}))
        return
    model = "the simulator" if analyzer.author.simulated else analyzer.author.model
    calls = f"{used['calls']:,} made" if to_come is None else f"{to_come:,} needed"
    rows = [
        ("Shops", counted((number, WORDS[need]) for need, number in shops.items())),
        ("Calls", f"{calls} to {model}; {left:,} left this month"),
    ]
    if to_come is None:
        rows.insert(0, ("Written", f"{analyzer.outcomes[WRITTEN]:,}"))
        rows.append(("Tokens", counted((count, kind) for kind, count in tokens.items())))
    print_rows(rows)
