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
