"""Writes the pages that search follows, and embeds no text twice."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from placescout_common.clock import Clock
from placescout_common.embedding import Embedder
from placescout_common.pages import NOT_EMBEDDED, Chunk, ChunkMetadata, Page, PageState
from placescout_common.storage.table import Table, where
from placescout_common.web.decisions import Action
from placescout_websites.delta import chunks_of, digest
from placescout_websites.ingestion import Case

RETIRED_KEPT = timedelta(days=30)
PROFILE = "embeddingProfile"
PAGES_AT_ONCE = 20


@dataclass
class Index:
    pages: Table[Page]
    embedder: Callable[[], Awaitable[Embedder | None]]
    """Asked each time, as a model may be set up while the service runs."""
    clock: Clock
    counts: Counter[str] = field(default_factory=Counter)

    async def write(
        self, place_id: str | None, cases: Mapping[str, Case], run_id: str
    ) -> str | None:
        """Takes cases by their pages' ids, and gives the profile that it embedded with."""
        work = {key: case for key, case in cases.items() if case.action != Action.SKIP}
        if not work:
            return None
        stored = await self.pages.get_many(work)
        chunks = {key: _chunks(case, run_id) for key, case in work.items()}
        embedder = await self.embedder() if any(chunks.values()) else None
        if embedder:
            chunks = await self._embedded(embedder, chunks, list(stored.values()))
        now, profile = self.clock(), embedder.profile if embedder else None

        def change(key: str, page: Page | None) -> Page | None:
            case = work[key]
            if case.action == Action.RETIRE:
                if page is None or page.state != PageState.ACTIVE:
                    return None
                page.move_to(PageState.RETIRED, now, case.reason)
                page.chunks, page.embedding_profile, page.delete_at = [], None, now + RETIRED_KEPT
                return page
            assert case.new is not None and case.parsed is not None  # noqa: PT018
            page = page or Page(id=key, place_id=place_id, url=case.new.url)
            if page.state != PageState.ACTIVE:
                page.move_to(PageState.ACTIVE, now, case.reason)
            page.url, page.labels, page.delete_at = case.new.url, case.new.labels, None
            page.title = case.new.title or (case.parsed.title or "")[:300] or None
            if page.signature != case.new.signature:
                page.changed_at = now
            page.content_hash, page.signature = case.new.content_hash, case.new.signature
            page.chunks, page.embedding_profile = chunks[key], profile or NOT_EMBEDDED
            return page

        await self.pages.upsert_in_hand(work, stored, change)
        return profile

    async def catch_up(self, should_stop: Callable[[], bool]) -> None:
        """Embeds what was stored without a model, or with another one."""
        if not await self.pages.first(where(PROFILE, ">=", NOT_EMBEDDED), order_by=PROFILE):
            return
        if (embedder := await self.embedder()) is None:
            return
        for others in where(PROFILE, "<", embedder.profile), where(PROFILE, ">", embedder.profile):
            while not should_stop() and (
                pages := await self.pages.first(others, order_by=PROFILE, limit=PAGES_AT_ONCE)
            ):
                await self._embed_again(embedder, pages)

    async def _embed_again(self, embedder: Embedder, pages: list[Page]) -> None:
        chunks = await self._embedded(embedder, {page.id: page.chunks for page in pages}, [])
        etags = {page.id: page.etag for page in pages}

        def change(page: Page) -> Page | None:
            page.chunks, page.embedding_profile = chunks[page.id], embedder.profile
            return page if page.etag == etags[page.id] else None

        await self.pages.update_in_hand(pages, change)

    async def _embedded(
        self, embedder: Embedder, chunks: dict[str, list[Chunk]], stored: Sequence[Page]
    ) -> dict[str, list[Chunk]]:
        vectors = {
            chunk.text: chunk.embedding
            for page in stored
            if page.embedding_profile == embedder.profile
            for chunk in page.chunks
        }
        texts = (chunk.text for some in chunks.values() for chunk in some)
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors.update(zip(new, await embedder.embed(new), strict=True))
            self.counts["embedded"] += len(new)
        profile = {"embedding_profile": embedder.profile}
        return {
            key: [
                Chunk(
                    text=c.text,
                    embedding=vectors[c.text],
                    metadata=c.metadata.model_copy(update=profile),
                )
                for c in some
            ]
            for key, some in chunks.items()
        }


def _chunks(case: Case, run_id: str) -> list[Chunk]:
    if case.action != Action.UPSERT or case.new is None or case.parsed is None:
        return []
    source = {"source_url": case.new.url, "content_hash": case.new.content_hash, "run_id": run_id}
    return [
        Chunk(text=text, metadata=ChunkMetadata(chunk_hash=digest(text), **source))
        for text in chunks_of(case.parsed.blocks)
    ]
