import pytest

from placescout_common.clock import system_clock
from placescout_common.directory import STATE
from placescout_common.messages import ShopMessage
from placescout_common.prompts import Prompts
from placescout_common.storage.table import Table
from placescout_crawler.definition import Definition
from placescout_simulator.chat import ChatSimulator
from tests.analyzer.office import KEY, endpoint_settings, shop


async def directory_of(cli, *places):
    """With every shop announced twice."""
    directory = await cli.directory()
    definition = Definition(source="google", region_id="r", queries=["Döner"])
    await Table(await directory.backend.documents(STATE), Definition).add([definition])
    await directory.places.add(places)
    messages = [ShopMessage(store_id=place.id, revision=1).model_dump_json() for place in places]
    await directory.shop_queue.send(messages * 2)
    return directory


@pytest.fixture
async def chat(cli):
    chat = await cli.stack.enter_async_context(ChatSimulator(KEY))
    cli.env |= endpoint_settings(chat)
    return chat


@pytest.mark.usefixtures("each_backend")
async def test_each_shop_costs_one_call_and_again_counts_before_it_pays(cli, chat):
    directory = await directory_of(cli, *map(shop, "abc"), shop("d", ai_analysis="mine"))
    first = (await cli.ok("analyze", "--json")).json
    assert (first["written"], first["calls"], first["callsLeft"]) == (3, 3, 497)
    assert first["tokens"]["prompt"] > first["tokens"]["completion"] > 0
    assert (first["shops"]["current"], first["shops"]["foreign"]) == (3, 1)

    idle = (await cli.ok("analyze", "--json")).json
    assert (idle["calls"], idle["shops"]) == (0, first["shops"])

    await (await Prompts.open(directory.backend)).save("Name: {{shop_name}}", system_clock())
    asked = await cli.run("analyze", "--again", "--overwrite")
    assert (asked.code, chat.replies[200]) == (2, 3)
    assert "4 calls" in asked.err
    await cli.ok("analyze", "--again", "--overwrite", "--yes")
    assert chat.replies == {200: 7}
    assert {p.ai_analysis["promptVersion"] async for p in directory.places.scan()} == {1}


async def test_a_count_and_missing_or_unsafe_settings_leave_the_queue_alone(cli, chat):
    directory = await directory_of(cli, shop())
    assert (await cli.ok("analyze", "--dry-run", "--json")).json["callsNeeded"] == 1
    for url in ("", chat.base_url.replace("//", "//me:hunter2@"), f"{chat.base_url}?key=hunter2"):
        refused = await cli.run("analyze", PLACESCOUT_LLM_BASE_URL=url)
        assert (refused.code, "hunter2" in refused.err) == (2, False)
        assert "PLACESCOUT_LLM_BASE_URL" in refused.err
    assert (await directory.shop_queue.depth(), chat.replies) == (2, {})


async def test_a_wrong_key_an_outage_and_a_spent_cap_have_their_exit_codes(cli, chat):
    await directory_of(cli, *map(shop, "abc"))
    chat.script += [504] * 3
    outage = await cli.run("analyze")
    wrong = await cli.run("analyze", PLACESCOUT_LLM_API_KEY=f"{KEY}-old")
    spent = await cli.run("analyze", PLACESCOUT_LLM_MONTHLY_CALLS=5)
    assert (outage.code, wrong.code, spent.code) == (1, 2, 3)
    assert KEY not in outage.err + wrong.err
    assert "2 up to date, 1 due" in spent.out
