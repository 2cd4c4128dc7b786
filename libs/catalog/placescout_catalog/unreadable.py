"""Keeps a document that another program has broken from costing more than itself."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import structlog
from pydantic import BaseModel, ValidationError

from placescout_common.storage.ports import Stored

M = TypeVar("M", bound=BaseModel)

log = structlog.get_logger()


def readable(page: Iterable[Stored], model: type[M]) -> Iterator[M]:
    for document, _ in page:
        try:
            yield model.model_validate(document)
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"]))
            log.warning("catalog.unreadable", id=document["id"], field=field)
