"""Documents as the items of a Cosmos DB container, each in a logical partition of its own."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from azure.core import MatchConditions
from azure.cosmos import PartitionKey
from azure.cosmos.aio import CosmosClient
from azure.cosmos.exceptions import (
    CosmosAccessConditionFailedError,
    CosmosResourceExistsError,
    CosmosResourceNotFoundError,
)

from placescout_common.errors import BadInput, Outage
from placescout_common.storage.azure import items, queries
from placescout_common.storage.azure.calls import REPLICA_IS_BEHIND, Caller, all_of
from placescout_common.storage.azure.indexing import CHANGED_AT, TOMBSTONE, indexing_policy
from placescout_common.storage.azure.items import Item, Version
from placescout_common.storage.ports import Change, Container, Document, Filter, Stored, Write

PARTITION_KEY = "/id"
MOST_POINT_READS = 2
"""For more ids, one query is cheaper."""
ITEMS_A_REPLY = 1000
CONTAINER_IS_GONE = 1003
NOT_ABOUT_THE_ITEM = (CONTAINER_IS_GONE, REPLICA_IS_BEHIND)
"""Substatuses of a 404."""


class CosmosDocuments:
    def __init__(
        self, client: CosmosClient, call: Caller, database: str, name: str, container: Container
    ) -> None:
        self._client = client
        self._call = call
        self._container = container
        self._database = client.get_database_client(database)
        self._items = self._database.get_container_client(name)
        self._store = f"container {name} in the database {database}"

    async def open(self, *, may_create: bool) -> None:
        async def attempt() -> dict[str, Any]:
            try:
                return await self._items.read()
            except CosmosResourceNotFoundError:
                if not may_create:
                    raise
            with suppress(CosmosResourceExistsError):
                await self._client.create_database(self._database.id)
            with suppress(CosmosResourceExistsError):
                await self._database.create_container(
                    self._items.id,
                    PartitionKey(PARTITION_KEY),
                    indexing_policy=indexing_policy(self._container),
                )
            return await self._items.read()

        paths = (await self._call(self._store, attempt)).get("partitionKey", {}).get("paths")
        if paths != [PARTITION_KEY]:
            raise BadInput(
                f"The {self._store} is partitioned by {paths}, and placescout needs "
                f"{PARTITION_KEY}. Name another container, or create it anew."
            )

    async def get(self, ids: Sequence[str]) -> dict[str, Stored]:
        if len(ids) > MOST_POINT_READS:
            found = await self._query(queries.by_ids(ids))
        else:
            read = await all_of(self._read(items.item_id(key)) for key in ids)
            found = [item for item in read if item]
        return {stored.document["id"]: stored for stored in items.to_stored(found)}

    async def put(self, writes: Sequence[Write]) -> list[str | None]:
        bodies = [items.to_item(write.id, write.json) for write in writes]
        versions = await all_of(
            self._write(body, Version.parse(write.etag) if write.etag else None)
            for body, write in zip(bodies, writes, strict=True)
        )
        return [str(version) if version else None for version in versions]

    async def delete(self, ids: Sequence[str]) -> None:
        remove = self._bury if self._container.tombstones else self._erase
        await all_of(remove(items.item_id(key)) for key in ids)

    async def count(self, where: Sequence[Filter]) -> int:
        return int(sum(await self._query(queries.count(self._container, where))))

    async def total(self, field: str, where: Sequence[Filter]) -> float:
        sums = await self._query(queries.total(self._container, field, where))
        return float(sum(filter(None, sums)))

    async def page(
        self, where: Sequence[Filter], order_by: str | None, after: Document | None, limit: int
    ) -> list[Stored]:
        query = queries.page(self._container, where, order_by, after, limit)
        return items.to_stored(await self._query(query))

    async def changed_since(self, second: int, after_id: str, limit: int) -> list[Change]:
        return [
            Change(item[CHANGED_AT], items.document_id(item), items.to_document(item))
            for item in await self._query(queries.changes(second, after_id, limit))
        ]

    async def _write(self, item: Item, base: Version | None) -> Version | None:
        """Replace the version `base`, or create the item. None if another writer came first."""
        mark = items.new_mark()
        marks = items.marks_after(base, mark)
        body = item | {items.MARKS: " ".join(marks)}
        attempts = 0

        async def attempt() -> str | None:
            nonlocal attempts
            attempts += 1
            return await self._send(body, base)

        if etag := await self._call(self._store, attempt):
            return Version(etag, marks)
        # Even a first attempt is checked, should some layer below have repeated it.
        if (stored := await self._read(item["id"])) is None:
            return None
        current = Version.of(stored)
        if mark in current.marks:
            return current if current.marks[-1] == mark else Version(items.OUTDATED, marks)
        if attempts > 1 and not current.reaches_back_to(base):
            raise Outage(
                f"Cosmos DB did not confirm a write to {item['id']!r} in the {self._store}, and "
                "too many have followed to tell whether it was made. It is not repeated."
            )
        if base is None and TOMBSTONE in stored:
            return await self._write(item, current)
        return None

    async def _send(self, body: Item, base: Version | None) -> str | None:
        try:
            if base is None:
                reply = await self._items.create_item(body, no_response=True)
            else:
                reply = await self._items.replace_item(
                    body["id"],
                    body,
                    etag=base.etag,
                    match_condition=MatchConditions.IfNotModified,
                    no_response=True,
                )
        except (CosmosResourceExistsError, CosmosAccessConditionFailedError):
            return None
        except CosmosResourceNotFoundError as error:
            if base is None or error.sub_status in NOT_ABOUT_THE_ITEM:
                raise
            return None
        return str(reply.get_response_headers()["etag"])

    async def _bury(self, key: str) -> None:
        while (stored := await self._read(key)) and TOMBSTONE not in stored:
            if await self._write({"id": key, TOMBSTONE: True}, Version.of(stored)):
                return

    async def _erase(self, key: str) -> None:
        async def attempt() -> None:
            with suppress(CosmosResourceNotFoundError):
                await self._items.delete_item(key, partition_key=key)

        await self._call(self._store, attempt)

    async def _read(self, key: str) -> Item | None:
        async def attempt() -> Item | None:
            try:
                return await self._items.read_item(key, partition_key=key)
            except CosmosResourceNotFoundError as error:
                if error.sub_status in NOT_ABOUT_THE_ITEM:
                    raise
                return None

        return await self._call(self._store, attempt)

    async def _query(self, query: queries.Query) -> list[Any]:
        async def attempt() -> list[Any]:
            results = self._items.query_items(
                query.sql, parameters=query.parameters, max_item_count=ITEMS_A_REPLY
            )
            return [result async for result in results]

        return await self._call(self._store, attempt)
