"""What real chat endpoints answer, and whose fault it is."""

import pytest
from structlog.testing import capture_logs

from placescout_common.errors import BadInput, Outage
from tests.analyzer.office import shop


async def test_a_flagged_prompt_costs_its_shop_and_halts_no_other(office):
    await office.add(*map(shop, "abc"))
    office.chat.script.append("flag")
    await office.drain()
    assert (office.chat.replies, office.trouble) == ({400: 1, 200: 2}, None)
    assert len(await office.queue.dead_letters()) == 1


async def test_a_limit_spent_on_reasoning_stays_booked_and_names_its_setting(office):
    await office.add(shop())
    office.chat.always = "overthink"
    await office.drain()
    (letter,) = await office.queue.dead_letters()
    assert "PLACESCOUT_LLM_MAX_TOKENS" in letter.reason
    assert await office.booked() == office.chat.replies[400]


async def test_a_local_model_that_cannot_see_is_a_wrong_setting_and_no_outage(office):
    await office.add(shop())
    office.chat.always = "no projector"
    await office.drain()
    assert isinstance(office.trouble, BadInput)
    assert "PLACESCOUT_LLM_PHOTOS" in str(office.trouble)
    assert office.chat.replies == {500: 1}


async def test_a_conflict_is_tried_again_and_the_log_gets_no_prompt(office):
    await office.add(shop())
    office.chat.script.append(409)
    with capture_logs() as logs:
        await office.drain()
    (retry,) = (log for log in logs if log["event"] == "stamina.retry_scheduled")
    assert "messages" not in str(retry)
    assert (office.chat.replies, office.trouble) == ({409: 1, 200: 1}, None)


@pytest.mark.parametrize(
    ("status", "headers"), [(503, {"Retry-After": "120"}), (429, {"retry-after-ms": "90000"})]
)
async def test_an_endpoint_that_asks_for_a_long_wait_is_not_asked_again(office, status, headers):
    await office.add(shop())
    office.chat.always, office.chat.wait_headers = status, headers
    await office.drain()
    assert isinstance(office.trouble, Outage)
    assert office.chat.replies == {status: 1}
