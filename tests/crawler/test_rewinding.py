"""A clock that was a year ahead, and is set right."""

import pytest

from placescout_simulator import generate_city


@pytest.mark.parametrize("last_tick_was_killed", [False, True])
async def test_surveys_and_refreshes_go_on_at_their_usual_pace(make_rig, last_tick_was_killed):
    rig = await make_rig(generate_city(40))
    rig.clock.advance(days=365)
    await rig.tick(refresh_all=True)
    if last_tick_was_killed:
        await rig.records.save(
            (await rig.records.progress()).model_copy(update={"last_tick_at": None})
        )
    rig.clock.advance(days=-365)
    rig.sim.open_shop()
    paid = rig.paid_calls

    await rig.tick()
    await rig.tick()
    assert rig.paid_calls == paid
    rig.clock.advance(hours=6)
    await rig.tick()
    assert (await rig.open_ids(), rig.paid_calls) == (rig.truth(), paid + 1)

    rig.clock.advance(days=8)
    await rig.tick()
    assert {place.fetched_at async for place in rig.directory.places.scan()} == {rig.clock()}
