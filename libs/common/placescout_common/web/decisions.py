"""The record of what was done with a document, and why."""

from enum import StrEnum

from placescout_common.pages import Frozen
from placescout_common.web.problems import Problem


class Delta(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    SKIP = "skip"


class Action(StrEnum):
    UPSERT = "upsert"
    SKIP = "skip"
    RETIRE = "retire"


class Decision(Frozen, frozen=True):
    source_url: str
    run_id: str
    steps: tuple[tuple[str, str], ...]
    """Each step that the document reached, with its outcome."""
    delta: Delta | None = None
    action: Action
    problem: Problem | None = None
    reason: str
    content_hash: str | None = None
    signature: str | None = None
    embedding_profile: str | None = None
    items: int = 0
