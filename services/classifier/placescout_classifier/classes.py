"""Reads the file that names the classes, and the prompts and tags that stand for each."""

import re
import tomllib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError
from pydantic_core import ErrorDetails

from placescout_classifier.cues import Cues
from placescout_common.errors import BadInput
from placescout_common.place import DISCARD, UNCATEGORIZED

MAX_BYTES = 1_000_000
MAX_CUES = 1000
LONGEST_CUE = 200
MOST_KEY_PARTS = 20
"""`tomllib` takes the square of their number in time and memory."""
CLASS_NAME = re.compile(r"\w[\w-]{0,39}")
TAKEN_NAMES = (UNCATEGORIZED, "waiting", "failed", "withdrawn", "skipped")
"""These stand beside the classes in summaries and metrics."""

Kind = Literal["prompts", "tags"]
Cue = Annotated[
    str,
    Field(pattern=r"\w", max_length=LONGEST_CUE),
    AfterValidator(lambda text: " ".join(text.lower().split())),
]
_ENDLESS_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]{{0,99}}"|'[^'\n]{{0,99}}')[ \t]*+){{{MOST_KEY_PARTS}}}"""
)
_MISTAKES = {
    "extra_forbidden": "is not known here; check its spelling and the table that it stands under",
    "missing": "is missing; start each class with a line such as [classes.bread]",
    "list_type": 'must be a list, such as ["a loaf of bread", "a pretzel"]',
    "string_type": "must hold texts in quotes",
    "string_pattern_mismatch": "holds an empty text",
    "string_too_long": f"holds a text of over {LONGEST_CUE} characters",
    "model_type": "must be a table with `prompts` or `tags`",
    "literal_error": "is neither [best.food] nor [best.storefront]",
}


class _Table(BaseModel, extra="forbid"):
    prompts: list[Cue] = []
    tags: list[Cue] = []


class _File(BaseModel, extra="forbid"):
    shrink_discarded: bool | None = None
    classes: dict[str, _Table]
    best: dict[Literal["food", "storefront"], _Table] = {}


@dataclass(frozen=True)
class Classes:
    names: list[str]
    cues: Cues
    shrink_discarded: bool


def default_text() -> str:
    return resources.files(__package__).joinpath("classes.toml").read_text("utf-8")


def read_classes(path: Path | None, kind: Kind) -> Classes:
    """The classes in the file, or the default ones, with the cues of one back end."""
    default = _File.model_validate(tomllib.loads(default_text()))
    try:
        file = _File.model_validate(tomllib.loads(_text(path))) if path else default
        cues = _cues(file, kind)
    except OSError as error:
        cause = error.strerror
    except UnicodeDecodeError:
        cause = "it is not saved as UTF-8"
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = f"it is not TOML: {error}"
    except ValidationError as error:
        cause = "; ".join(dict.fromkeys(map(_mistake, error.errors()[:3])))
    except ValueError as error:
        cause = str(error)
    else:
        # Shrinking cannot be undone, so by default it is left to prompts of measured accuracy.
        is_proven = kind == "prompts" and cues.classes == _cues(default, kind).classes
        shrink = is_proven if file.shrink_discarded is None else file.shrink_discarded
        return Classes(list(dict.fromkeys([*file.classes, DISCARD])), cues, shrink)
    raise BadInput(
        f"Cannot use the classes file {path}: {cause}. "
        "`placescout model classes` prints one to start from."
    )


def _text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES:,} bytes")
    text = data.decode("utf-8-sig")
    if _ENDLESS_KEY.search(text):
        raise ValueError(f"it has a key of more than {MOST_KEY_PARTS} parts")
    return text


def _mistake(error: ErrorDetails) -> str:
    key = ".".join(part for part in error["loc"] if isinstance(part, str) and part != "[key]")
    return f"{key[:100]!r} {_MISTAKES.get(error['type'], 'is wrong: ' + error['msg'])}"


def _cues(file: _File, kind: Kind) -> Cues:
    if len(file.classes) < 2:
        raise ValueError(f"it needs two classes or more; add [classes.{DISCARD}] for all the rest")
    classes: dict[str, str] = {}
    for name, table in file.classes.items():
        _check_name(name)
        if not getattr(table, kind):
            raise ValueError(f"[classes.{name}] has no `{kind}`, which this back end goes by")
        for cue in getattr(table, kind):
            if classes.setdefault(cue, name) != name:
                raise ValueError(f"{cue!r} stands under both {classes[cue]} and {name}")
    if len(classes) > MAX_CUES:
        raise ValueError(f"it has {len(classes):,} {kind}, and the limit is {MAX_CUES:,}")
    best: dict[str, frozenset[str]] = {}
    for picture, table in file.best.items():
        best[picture] = frozenset(getattr(table, kind))
        for cue in sorted(best[picture]):
            if classes.get(cue, DISCARD) == DISCARD:
                raise ValueError(
                    f"{cue!r} under [best.{picture}] is not among the {kind} of a kept class"
                )
    return Cues(classes, **best)


def _check_name(name: str) -> None:
    if not CLASS_NAME.fullmatch(name) or name != name.lower():
        raise ValueError(
            f"the class name {name[:50]!r} is not up to 40 small letters, digits, `_` and `-`"
        )
    if name in TAKEN_NAMES:
        raise ValueError(f"placescout needs the name {name!r} itself; give the class another")
