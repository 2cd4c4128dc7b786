"""The stored versions of the analyzer's prompt, and the request to apply one to every shop."""

from datetime import datetime

from placescout_common.analysis import Recipe
from placescout_common.clock import Timestamp
from placescout_common.storage.ports import Backend, Container, Documents
from placescout_common.storage.table import Record, Table, where

PROMPTS = Container("Prompts", indexes=(("version",), ("askedAt",)))


class Prompt(Record):
    """It is never changed. Versions count up from 1 without a gap; 0 is the built-in prompt."""

    version: int
    template: str
    saved_at: Timestamp | None = None
    restored_from: int | None = None


class Again(Record):
    """The last "analyse again": what was written before it, and by another recipe, is due."""

    id: str = "again"
    round: int
    recipe: Recipe


class Prompts:
    def __init__(self, documents: Documents) -> None:
        self._versions, self._again = Table(documents, Prompt), Table(documents, Again)

    @classmethod
    async def open(cls, backend: Backend) -> "Prompts":
        return cls(await backend.documents(PROMPTS))

    async def last_version(self) -> int:
        return await self._versions.count(where("version", ">", 0))

    async def versions(self, numbers: range, built_in: str) -> list[Prompt]:
        """Those that exist, in the order asked for."""
        found = await self._versions.get_many(_id(number) for number in numbers if number)
        found[_id(0)] = Prompt(id=_id(0), version=0, template=built_in)
        return [found[key] for key in map(_id, numbers) if key in found]

    async def current(self, built_in: str) -> Prompt:
        last = await self.last_version()
        return (await self.versions(range(last, last + 1), built_in))[0]

    async def save(self, template: str, now: datetime, restored_from: int | None = None) -> Prompt:
        """Of two saves at once, the second finds its number taken and takes the next."""
        while True:
            number = await self.last_version() + 1
            new = Prompt(
                id=_id(number),
                version=number,
                template=template,
                saved_at=now,
                restored_from=restored_from,
            )
            if await self._create(new):
                return new

    async def again(self) -> Again | None:
        return await self._again.get("again")

    async def ask_again(self, recipe: Recipe) -> None:
        await self._again.upsert(["again"], lambda _, last: next_round(last, recipe))

    async def _create(self, new: Prompt) -> bool:
        return bool(await self._versions.upsert([new.id], lambda _, old: None if old else new))


def next_round(last: Again | None, recipe: Recipe) -> Again:
    return Again(round=last.round + 1 if last else 1, recipe=recipe)


def _id(version: int) -> str:
    return f"version-{version}"
