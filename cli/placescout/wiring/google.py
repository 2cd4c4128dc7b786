"""Opens the client for Google, or for its simulator."""

from placescout.settings import Settings
from placescout.wiring import UNTHROTTLED, Wiring
from placescout_common.errors import BadInput
from placescout_common.google.client import GoogleAccess, GoogleClient, open_google
from placescout_common.sources import SIMULATOR
from placescout_crawler.region import Region

SIMULATED_SHOPS = 120
SIMULATOR_KEY = "simulator-key"


def google_access(settings: Settings) -> GoogleAccess:
    if settings.google_key is None:
        raise BadInput(
            "GOOGLE_PLACES_API_KEY is not set. Put it in the environment or in .env. "
            "Without a key, try `placescout demo`."
        )
    origin = str(settings.google_url).rstrip("/").removesuffix("/v1")
    key = settings.google_key.get_secret_value()
    return GoogleAccess(key, origin, settings.per_minute, settings.per_day)


async def google_for(wiring: Wiring, source: str, region: Region, *, patient: bool) -> GoogleClient:
    is_simulated = source == SIMULATOR
    access = await _simulator(wiring, region) if is_simulated else google_access(wiring.settings)
    client = open_google(access, await wiring.ledger(source), patient=patient)
    return await wiring.stack.enter_async_context(client)


async def _simulator(wiring: Wiring, region: Region) -> GoogleAccess:
    from placescout_simulator import Simulator, generate_city

    if url := wiring.settings.simulator_url:
        origin = str(url).rstrip("/")
    else:
        simulator = Simulator(generate_city(SIMULATED_SHOPS, region.bounds), key=SIMULATOR_KEY)
        origin = (await wiring.stack.enter_async_context(simulator)).url
    return GoogleAccess(SIMULATOR_KEY, origin, UNTHROTTLED, wiring.settings.per_day)
