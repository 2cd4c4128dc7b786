"""Opens the guarded way to shops' sites, which for simulated shops ends at a simulator."""

from placescout.wiring import Wiring
from placescout_common.clock import Clock
from placescout_common.sources import SIMULATOR
from placescout_common.web.fetcher import Fetcher, Manner, open_fetcher

SHORTEST_BACKOFF_SECONDS = 0.02


async def has_simulated_shops(wiring: Wiring) -> bool:
    return wiring.settings.dry_run or wiring.source_of(await wiring.find_directory()) == SIMULATOR


async def open_fetcher_for(wiring: Wiring, is_simulated: bool, clock: Clock) -> Fetcher:
    settings, enter, stand_in = wiring.settings, wiring.stack.enter_async_context, None
    if is_simulated:
        from placescout_simulator.websites import WebsiteSimulator

        stand_in = (await enter(WebsiteSimulator(clock))).url
    backoff = max(settings.site_delay, SHORTEST_BACKOFF_SECONDS)
    return await enter(
        open_fetcher(
            Manner(
                settings.user_agent,
                settings.allowed_hosts,
                settings.site_timeout,
                backoff,
                stand_in,
            )
        )
    )
