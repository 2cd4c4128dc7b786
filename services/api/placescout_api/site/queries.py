"""Reads a page's query string, which people edit and other sites add to."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar, get_origin

from pydantic import ValidationError
from starlette.datastructures import QueryParams

from placescout_catalog.selection import Parameters
from placescout_common.errors import BadParameter

MOST_REPEATS = 20

P = TypeVar("P", bound=Parameters)
T = TypeVar("T")


def read_query(
    model: type[P], params: QueryParams, names: Iterable[str] = ()
) -> tuple[P, list[str]]:
    """What is valid, and the names of the parameters that are not. Unknown ones are ignored."""
    accepted: dict[str, list[str] | str] = {}
    refused = []
    for name in names or model.model_fields:
        is_list = get_origin(model.model_fields[name].annotation) is list
        for value in filter(None, map(str.strip, params.getlist(name)[:MOST_REPEATS])):
            attempt = accepted | {name: [*accepted.get(name, []), value] if is_list else value}
            try:
                model.model_validate(attempt)
            except ValidationError:
                refused.append(name)
            else:
                accepted = attempt
    return model.model_validate(accepted), list(dict.fromkeys(refused))


async def page_or_first(
    find: Callable[[str | None], Awaitable[T]], params: QueryParams, refused: list[str]
) -> T:
    """The page that `after` asks for. If that is no bookmark, it is added to `refused`."""
    try:
        return await find(params.get("after"))
    except BadParameter as error:
        refused.append(error.parameter)
        return await find(None)


def status_of(refused: list[str]) -> int:
    return 422 if refused else 200
