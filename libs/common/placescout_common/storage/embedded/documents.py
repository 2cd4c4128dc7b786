"""Documents as JSON in a SQLite table, filtered through indexes on expressions."""

import secrets
import sqlite3
from collections.abc import Sequence
from functools import reduce
from operator import getitem

from pydantic_core import from_json, to_json

from placescout_common.clock import Clock
from placescout_common.storage.embedded.database import Database
from placescout_common.storage.ports import Change, Container, Document, Filter, Stored, Write


class SqliteDocuments:
    """A row whose body is NULL is a tombstone. Names of tables and fields come from code alone."""

    def __init__(self, database: Database, container: Container, clock: Clock) -> None:
        self._database = database
        self._container = container
        self._table = f'"{container.name}"'
        self._clock = clock

    async def create(self) -> None:
        await self._database.execute(
            f"CREATE TABLE IF NOT EXISTS {self._table} "
            "(id TEXT PRIMARY KEY, etag TEXT NOT NULL, second INTEGER NOT NULL, body TEXT)"
        )
        await self._create_index("changes", "(second, id)")
        for fields in self._container.indexes:
            columns = [_column(field) for field in fields]
            await self._create_index(
                ",".join(fields), f"({', '.join(columns)}, id) WHERE {columns[0]} IS NOT NULL"
            )

    async def get(self, ids: Sequence[str]) -> dict[str, Stored]:
        found = await self._stored(
            "WHERE id IN (SELECT value FROM json_each(?)) AND body IS NOT NULL",
            [to_json(ids).decode()],
        )
        return {stored.document["id"]: stored for stored in found}

    async def put(self, writes: Sequence[Write]) -> list[str | None]:
        if not writes:
            return []
        ids = [write.id for write in writes]
        values = [value for write in writes for value in write]
        sql = f"""
            INSERT INTO {self._table} SELECT column1, ?, ?, column2
            FROM (VALUES {", ".join(["(?, ?, ?)"] * len(writes))})
            WHERE column3 IS (SELECT etag FROM {self._table} WHERE id = column1 AND body NOT NULL)
            ON CONFLICT (id) DO UPDATE
            SET etag = excluded.etag, second = excluded.second, body = excluded.body"""

        def write(connection: sqlite3.Connection) -> list[str | None]:
            etag, second = self._new_version(connection)
            if connection.execute(sql, [etag, second, *values]).rowcount == len(writes):
                return [etag] * len(writes)
            written = connection.execute(
                f"SELECT id FROM {self._table} "
                "WHERE id IN (SELECT value FROM json_each(?)) AND etag = ?",
                [to_json(ids).decode(), etag],
            ).fetchall()
            return [etag if (key,) in written else None for key in ids]

        return await self._database.transact(write)

    async def delete(self, ids: Sequence[str]) -> None:
        which = "WHERE id IN (SELECT value FROM json_each(?)) AND body IS NOT NULL"
        if self._container.tombstones:
            sql = f"UPDATE {self._table} SET body = NULL, etag = ?, second = ? {which}"
            await self._database.transact(
                lambda db: db.execute(sql, [*self._new_version(db), to_json(ids).decode()]).rowcount
            )
        else:
            sql = f"DELETE FROM {self._table} {which}"
            await self._database.execute(sql, [to_json(ids).decode()])

    async def count(self, where: Sequence[Filter]) -> int:
        return int(await self._aggregate("count(*)", where))

    async def total(self, field: str, where: Sequence[Filter]) -> float:
        return await self._aggregate(f"total({_column(field)})", where)

    async def page(
        self, where: Sequence[Filter], order_by: str | None, after: Document | None, limit: int
    ) -> list[Stored]:
        order = f"{_column(order_by)}, id" if order_by else "id"
        if after is None:
            return await self._select(where, order, limit)
        behind = Filter("id", ">", after["id"])
        if order_by is None:
            return await self._select([*where, behind], order, limit)
        # Ties first and then the rest: SQLite can seek to either, but not to their union.
        last = reduce(getitem, order_by.split("."), after)
        assert isinstance(last, str | int | float)
        others = [c for c in where if c.field != order_by]
        page = await self._select([*others, Filter(order_by, "=", last), behind], "id", limit)
        if len(page) < limit:
            rest = [Filter(order_by, ">", last), *where]
            page += await self._select(rest, order, limit - len(page))
        return page

    async def changed_since(self, second: int, after_id: str, limit: int) -> list[Change]:
        rows = await self._database.execute(
            f"SELECT second, id, body FROM {self._table} WHERE (second, id) > (?, ?) "
            "ORDER BY second, id LIMIT ?",
            [second, after_id, limit],
        )
        return [Change(at, key, from_json(body) if body else None) for at, key, body in rows]

    async def _select(self, where: Sequence[Filter], order: str, limit: int) -> list[Stored]:
        return await self._stored(
            f"WHERE {_conditions(where)} ORDER BY {order} LIMIT ?",
            [*(condition.value for condition in where), limit],
        )

    async def _stored(self, clauses: str, parameters: Sequence[object]) -> list[Stored]:
        """Fetch all rows as one text: for each row that it fetches, the thread needs the GIL."""
        [(rows,)] = await self._database.execute(
            f"""SELECT CAST('[' || ifnull(group_concat(row), '') || ']' AS BLOB) FROM (
                SELECT '[' || body || ',"' || etag || '"]' AS row FROM {self._table} {clauses}
            )""",
            parameters,
        )
        return [Stored(document, etag) for document, etag in from_json(rows)]

    async def _aggregate(self, expression: str, where: Sequence[Filter]) -> float:
        rows = await self._database.execute(
            f"SELECT {expression} FROM {self._table} WHERE {_conditions(where)}",
            [condition.value for condition in where],
        )
        return float(rows[0][0])

    async def _create_index(self, name: str, definition: str) -> None:
        await self._database.execute(
            f'CREATE INDEX IF NOT EXISTS "{self._container.name}:{name}" '
            f"ON {self._table} {definition}"
        )

    def _new_version(self, connection: sqlite3.Connection) -> tuple[str, int]:
        """Each write comes after the last, so a clock that is set back hides none from readers."""
        (last,) = connection.execute(f"SELECT max(second) FROM {self._table}").fetchone()
        return secrets.token_hex(8), max(int(self._clock().timestamp()), (last or 0) + 1)


def _column(field: str) -> str:
    return "id" if field == "id" else f"json_extract(body, '$.{field}')"


def _conditions(where: Sequence[Filter]) -> str:
    conditions = [f"{_column(condition.field)} {condition.operator} ?" for condition in where]
    # Any condition on the body rules out tombstones, and lets an index answer on its own.
    if all(condition.field == "id" for condition in where):
        conditions.append("body IS NOT NULL")
    return " AND ".join(conditions)
