"""Takes the messages of `websites`, and clears away what is too old to keep."""

import random
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

from pydantic import TypeAdapter, ValidationError

from placescout_common.embedding import Embedder
from placescout_common.errors import Failure
from placescout_common.messages import RunMessage, SiteMessage
from placescout_common.storage.ports import Delivery
from placescout_common.storage.table import where
from placescout_common.web.problems import Problem
from placescout_common.worker import ERRORS_BEFORE_POISON, Later, Poison
from placescout_websites.caller import Web
from placescout_websites.index import Index
from placescout_websites.keeper import Keeper
from placescout_websites.reading import Reader
from placescout_websites.records import Stores
from placescout_websites.runner import Runner
from placescout_websites.shops import Shops
from placescout_websites.turns import Busy

SERVICE = "websites"
RUNS_KEPT = timedelta(days=30)
HOSTS_KEPT = timedelta(days=14)
LONGEST_POSTPONEMENT_SECONDS = 120

MESSAGE: TypeAdapter[SiteMessage | RunMessage] = TypeAdapter(SiteMessage | RunMessage)


class Websites:
    def __init__(
        self,
        stores: Stores,
        web: Web,
        reader: Reader,
        embedder: Callable[[], Awaitable[Embedder | None]],
    ) -> None:
        self.stores, self.clock = stores, web.clock
        self.counts: Counter[str] = Counter()
        """Sites, documents by their delta or problem, and what was parsed and embedded."""
        self._index = Index(stores.pages, embedder, web.clock, self.counts)
        shops = self._shops = Shops(stores, self._index, web.rules.dish, web.clock)
        self._keeper = Keeper(stores, shops, web, reader, self.counts)
        self._runner = Runner(stores, shops, web, reader)

    @property
    def prices(self) -> Counter[str]:
        """Shops that are `priced`, and the others by their reason."""
        return Counter(self._shops.outcomes.values())

    async def handle(self, delivery: Delivery) -> None:
        try:
            message = MESSAGE.validate_json(delivery.body)
        except ValidationError:
            raise Poison(f"{Problem.POLICY_DENY}: It is not JSON with storeId or runId.") from None
        try:
            if isinstance(message, SiteMessage):
                await self._keeper.tend(message.store_id, delivery.id)
            else:
                await self._runner.run(message.run_id, delivery.id)
                self.counts["runs"] += 1
        except Busy:
            seconds = min(2 ** min(delivery.postponements, 10), LONGEST_POSTPONEMENT_SECONDS)
            raise Later(timedelta(seconds=seconds * random.uniform(0.5, 1))) from None
        except (Later, Failure, OSError):
            raise
        except Exception as error:
            if delivery.deliveries < ERRORS_BEFORE_POISON:
                raise
            raise Poison(f"{Problem.INTERNAL}: {type(error).__name__}: {error}") from error

    async def give_up(self, delivery: Delivery, reason: str) -> None:
        with suppress(ValidationError):
            message = MESSAGE.validate_json(delivery.body)
            if isinstance(message, SiteMessage):
                await self._keeper.give_up(message.store_id)
            else:
                await self._runner.give_up(message.run_id, reason)
        self.counts["dead_letters"] += 1

    async def tidy(self, should_stop: Callable[[], bool]) -> None:
        stores, now = self.stores, self.clock()
        old = where("requestedAt", "<", now - RUNS_KEPT)
        async for run in stores.runs.table.scan(old, order_by="requestedAt"):
            for index in range(len(run.origins)):
                await stores.raw_pages.delete(run.blob(index))
            await stores.runs.table.delete([run.id])
        for table, name, before in (
            (stores.pages, "deleteAt", now),
            (stores.hosts, "freeAt", now - HOSTS_KEPT),
        ):
            async for page in table.raw_pages(where(name, "<", before), order_by=name):
                await table.delete(document["id"] for document, _ in page)
        await self._index.catch_up(should_stop)


def subject(body: str) -> str:
    """What a dead letter is about."""
    try:
        message = MESSAGE.validate_json(body)
    except ValidationError:
        return repr(body[:80])
    if isinstance(message, SiteMessage):
        return f"site of shop {message.store_id}"
    return f"website run {message.run_id}"
