"""The documents of shops' sites as they are stored for search."""

from datetime import datetime
from enum import StrEnum

from placescout_common.clock import Timestamp
from placescout_common.storage.ports import Container
from placescout_common.storage.table import Model, Record

PAGES = Container("Pages", indexes=(("embeddingProfile",), ("deleteAt",)), tombstones=True)
NOT_EMBEDDED = ""
MOST_TRANSITIONS = 10


class Frozen(Model, frozen=True, extra="forbid"):
    pass


class ChunkMetadata(Frozen, frozen=True):
    source_url: str
    content_hash: str
    """Of the whole document."""
    chunk_hash: str
    embedding_profile: str | None = None
    run_id: str


class Chunk(Frozen, frozen=True):
    text: str
    embedding: str | None = None
    """As the embedder that `metadata.embedding_profile` names gave it."""
    metadata: ChunkMetadata


class PageState(StrEnum):
    ACTIVE = "active"
    RETIRED = "retired"


class Transition(Frozen, frozen=True):
    state: PageState
    at: Timestamp
    reason: str


class BadTransition(ValueError):
    pass


class Labels(Model):
    """What a run on request said about a document."""

    provider: str | None = None
    document_id: str | None = None
    language: str | None = None
    tags: list[str] = []
    collection_id: str | None = None
    workflow_id: str | None = None


class Page(Record):
    """Written only when its content or lifecycle changes, since every API replica follows it."""

    place_id: str | None = None
    url: str
    title: str | None = None
    lifecycle: list[Transition] = []
    """The latest changes of state, oldest first."""
    chunks: list[Chunk] = []
    changed_at: Timestamp | None = None
    """When its present content was first read."""
    content_hash: str = ""
    signature: str = ""
    """For telling near-duplicates."""
    labels: Labels | None = None
    embedding_profile: str | None = None
    """Of all its chunks, or `NOT_EMBEDDED`; null if it has none."""
    delete_at: Timestamp | None = None

    @property
    def state(self) -> PageState | None:
        return self.lifecycle[-1].state if self.lifecycle else None

    @property
    def is_searchable(self) -> bool:
        return self.state == PageState.ACTIVE and bool(self.chunks)

    def move_to(self, state: PageState, at: datetime, reason: str) -> None:
        """A page begins active, and then each state can only follow the other."""
        if state == (self.state or PageState.RETIRED):
            raise BadTransition(f"A page that is {self.state or 'new'} cannot become {state}.")
        at = max([at, *(earlier.at for earlier in self.lifecycle)])  # Replicas' clocks differ.
        change = Transition(state=state, at=at, reason=reason)
        self.lifecycle = [*self.lifecycle, change][-MOST_TRANSITIONS:]
