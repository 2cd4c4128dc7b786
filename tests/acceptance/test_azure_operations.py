"""What a shop, a photo and an idle tick ask of Azure. `pytest -s` prints the figures."""

import math
from collections import Counter

import pytest

from placescout_common.storage.following import OVERLAP_SECONDS
from tests.acceptance.test_pipeline import city
from tests.polling import logged, until

IDLE_TICKS = 3
TICK_SECONDS = 1.2


@pytest.fixture
def cli(cli, azure):
    cli.use(azure)
    return cli


def requests(azure):
    gates = {"cosmos": azure.cosmos, "blob": azure.blob}
    return Counter(
        {f"{name} {kind}": n for name, gate in gates.items() for kind, n in gate.requests.items()}
    )


async def measure(azure, title, units, work):
    before = requests(azure)
    await work
    each = Counter({kind: n / units for kind, n in sorted((requests(azure) - before).items())})
    print(f"\n{title}:", ", ".join(f"{n:.2f} {kind}" for kind, n in each.items()))
    return each


async def idle_tick(cli, azure):
    """Counted from the end of one tick to that of a later one, so the start is left out."""
    process = await cli.start("run", "crawler", PLACESCOUT_TICK_MINUTES=TICK_SECONDS / 60)
    await until(lambda: logged(process, "crawl.tick"))

    async def ticks(number):
        goal = len(logged(process, "crawl.tick")) + number
        await until(lambda: len(logged(process, "crawl.tick")) >= goal)

    # Until the overlap has passed, the last command's changes are read again.
    await ticks(2 + math.ceil(OVERLAP_SECONDS / TICK_SECONDS))
    each = await measure(azure, "an idle tick", IDLE_TICKS, ticks(IDLE_TICKS))
    await cli.crash(process)
    return each


async def test_a_shop_and_an_idle_tick_take_a_few_requests(cli, azure):
    await cli.simulate(city(500, photos=0))
    await cli.ok("status")

    new = await measure(azure, "a new shop", 500, cli.ok("crawl"))
    assert new.total() < 6
    survey = await measure(azure, "a surveyed shop", 500, cli.ok("crawl", "--survey"))
    assert survey.total() < 1
    refresh = await measure(azure, "a refreshed shop", 500, cli.ok("crawl", "--refresh"))
    assert refresh.total() < 3
    idle = await idle_tick(cli, azure)
    assert idle.total() < 35


@pytest.mark.usefixtures("model")
async def test_a_photo_takes_a_few_requests(cli, azure):
    await cli.simulate(city(20, photos=3))
    await cli.ok("crawl")
    photo = await measure(azure, "a photo", 60, cli.ok("classify"))
    assert photo.total() < 15
