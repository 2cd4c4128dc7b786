"""Runs the real `placescout analyze` against a simulated endpoint that takes 200 ms."""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.samples import Table
from placescout_common.directory import STATE, Directory
from placescout_common.menu import MENUS, Menu
from placescout_common.messages import ShopMessage
from placescout_common.place import Status
from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.table import Table as Store
from placescout_crawler.definition import Definition
from placescout_simulator.chat import ChatSimulator
from tests.analyzer.office import endpoint_settings, menu, price
from tests.places import varied_places

SHOPS = int(sys.argv[1]) if sys.argv[1:] else 1000
LATENCY = 0.2
DISHES = {f"Gericht {number}": 5 + number / 4 for number in range(30)}


async def fill(folder):
    """The two copies of a message lie side by side, so that they are in work at once."""
    places = [
        place.model_copy(update={"status": Status.OPEN, "reference_price": price(6 + n % 8 / 2)})
        for n, place in enumerate(varied_places(SHOPS))
    ]
    async with open_embedded(folder) as backend:
        directory = await Directory.open(backend)
        definition = Definition(source="google", region_id="r", queries=["Döner"])
        await Store(await backend.documents(STATE), Definition).add([definition])
        await directory.places.add(places)
        await Store(await backend.documents(MENUS), Menu).add(menu(p.id, **DISHES) for p in places)
        messages = (ShopMessage(store_id=p.id, revision=1).model_dump_json() for p in places)
        await directory.shop_queue.send([message for message in messages for _ in range(2)])


async def analyze(folder, chat, concurrency):
    env = endpoint_settings(chat) | {
        "PLACESCOUT_DATA_DIR": folder,
        "PLACESCOUT_LEDGER_DIR": folder,
        "PLACESCOUT_LLM_MONTHLY_CALLS": str(10 * SHOPS),
        "PLACESCOUT_LLM_CONCURRENCY": str(concurrency),
        "PLACESCOUT_LOG_LEVEL": "warning",
    }
    command = sys.executable, "-m", "placescout", "analyze", "--json"
    process = await asyncio.create_subprocess_exec(
        *command, cwd=folder, env=env, stdout=asyncio.subprocess.PIPE
    )
    return json.loads((await process.communicate())[0])


async def main():
    table = Table("case", "result")
    for processes, concurrency in [(1, 4), (1, 16), (2, 8)]:
        with tempfile.TemporaryDirectory() as folder:
            await fill(Path(folder))
            async with ChatSimulator(latency=LATENCY) as chat:
                runs = (analyze(folder, chat, concurrency) for _ in range(processes))
                written = sum(report["written"] for report in await asyncio.gather(*runs))
                calls, seconds = chat.replies.total(), chat.last_reply_at - chat.first_request_at
                await analyze(folder, chat, concurrency)
                more = chat.replies.total() - calls
        case = f"{processes} × {concurrency} calls at once"
        table.row(
            f"{SHOPS:,} shops, every message twice, {case}",
            f"{calls:,} calls, and {more} in a second run",
            met=calls == written == SHOPS and not more,
        )
        slots = processes * concurrency
        share = calls * LATENCY / slots / seconds
        table.row(
            f"first request to last reply, {case}",
            f"{calls / seconds:.1f} calls a second, {share:.0%} of what that allows",
            met=share >= 0.9 and chat.most_at_once <= slots,
        )
    return table


asyncio.run(main()).exit()
