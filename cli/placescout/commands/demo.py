"""`placescout demo`: the whole product against the simulator, in a folder of its own."""

import asyncio
import secrets
import sys
from pathlib import Path

from pydantic import SecretStr

from placescout.commands import classify
from placescout.commands.demo_city import crawl_the_past
from placescout.process import run_command, together
from placescout.settings import Settings, load_settings
from placescout.wiring import Wiring, wire
from placescout.wiring.analyzing import open_service, serve_analyzer
from placescout.wiring.classifying import require_extra
from placescout.wiring.serving import address_of, open_context, open_port
from placescout.wiring.sites import serve_websites
from placescout.wiring.ticking import keep_crawling
from placescout_api import service as api
from placescout_api.guard import SIGN_IN
from placescout_common.errors import Failure
from placescout_common.health import Health
from placescout_crawler.google.crawler import Crawler

# Of the user's settings only these apply, so the demo cannot reach real data or a real key.
USERS_OWN = ("model_dir", "log_format", "host", "port", "tile_url", "tile_credit")


def demo(folder: Path, port: int | None, *, serve: bool) -> None:
    own, token = load_settings(port=port), secrets.token_urlsafe(16)
    settings = Settings.model_construct(
        data_dir=folder,
        ledger_dir=folder,
        log_level=own.log_level or "warning",
        admin_token=SecretStr(token),
        llm_per_month=100_000,
        title="Döner in Stuttgart",
        **{name: getattr(own, name) for name in USERS_OWN},
    )

    async def command(stop: asyncio.Event) -> None:
        print("Every shop and photo here is simulated. Google is not called.\n", flush=True)
        async with wire(settings) as wiring:
            listener = open_port(wiring) if serve else None
            if (crawler := await crawl_the_past(wiring, stop)) is None:
                return
            if listener is None:
                await _classify(wiring, crawler, stop)
                await (await open_service(wiring, Health(), wait_for_photos=False)).drain(stop)
                print(f"\nNext: placescout serve --data-dir {folder}")
                return
            context, address = await open_context(wiring, listener), address_of(listener)
            print(f"\nThe site     {address}/\nAs operator  {address}{SIGN_IN}?token={token}")
            print("Ctrl-C ends the demo. Photos appear as they are classified.\n", flush=True)
            await together(
                api.serve(context, listener, Health(), stop),
                keep_crawling(wiring, crawler, Health(), stop),
                serve_websites(wiring, Health(), stop),
                serve_analyzer(wiring, Health(), stop, wait_for_photos=False),
                _classify(wiring, crawler, stop),
            )

    run_command(settings, command, is_service=serve)


async def _classify(wiring: Wiring, crawler: Crawler, stop: asyncio.Event) -> None:
    sys.stdout.flush()
    try:
        require_extra(wiring.settings)
        await classify.drain(wiring, crawler.records.directory, crawler.google, stop)
    except Failure as failure:
        print(f"placescout: {failure}", file=sys.stderr)
    sys.stdout.flush()
