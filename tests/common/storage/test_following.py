from hypothesis import given
from hypothesis import strategies as st

from placescout_common.storage.following import OVERLAP_SECONDS, Position, follow
from placescout_common.storage.ports import Change


class Feed(list):
    async def changed_since(self, second, after_id, limit):
        return sorted(change for change in self if change[:2] > (second, after_id))[:limit]


async def test_a_change_that_shows_late_is_read_and_a_quiet_store_is_not():
    feed, position = Feed(Change(100 + n, str(n), {}) for n in range(5)), Position()

    async def read(now):
        nonlocal position
        pages = [page async for page in follow(feed, position, lambda: now, 2)]
        position = pages[-1][1] if pages else position
        return [change.id for changes, _ in pages for change in changes]

    assert await read(0) == list("01234")
    feed.append(Change(101, "late", {}))
    assert "late" in await read(OVERLAP_SECONDS + 1)
    assert await read(OVERLAP_SECONDS + 2) == []


@given(
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, OVERLAP_SECONDS)), max_size=30),
    st.integers(0, 60),
    st.integers(0, 9),
)
async def test_no_late_change_is_missed_however_slowly_pages_are_read(writes, now, pace):
    class Store:
        async def changed_since(self, *behind):
            visible = (
                Change(at, str(n), {}) for n, (at, lag) in enumerate(writes) if at + lag <= now
            )
            return await Feed(visible).changed_since(*behind)

    seen, position = set(), Position()
    for _ in range(15):
        async for changes, reached in follow(Store(), position, lambda: now, 2):  # noqa: B023
            seen, position, now = seen | {change.id for change in changes}, reached, now + pace
        now += 5
    assert len(seen) == len(writes)


async def test_a_long_first_pass_leaves_only_its_last_seconds_to_be_read_again():
    feed, now = Feed(Change(second, "", {}) for second in range(1, 1001)), 0
    async for _, position in follow(feed, Position(), lambda: now, 10):  # noqa: B007, B023
        now += 1
    assert position.floor >= 1000 - OVERLAP_SECONDS - 1
