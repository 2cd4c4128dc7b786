"""Whether what a text was written from is still so. The analyzer and the site ask alike."""

from collections.abc import Iterable

from pydantic import JsonValue

from placescout_catalog.placeholders.registry import PLACEHOLDERS, Change, Subject, values_of
from placescout_common.analysis import Analysis, Basis, digest


def input_hash(subject: Subject, keys: Iterable[str]) -> str:
    own = [k for k in keys if k in PLACEHOLDERS and PLACEHOLDERS[k].change == Change.OUTDATES]
    return digest(_data(subject, own))


def has_same_facts(subject: Subject, basis: Basis) -> bool:
    """By the prompt of that time, so that a new one outdates nothing by itself."""
    return basis.input_hash == input_hash(subject, basis.placeholders)


def has_drifted(subject: Subject, analysis: Analysis) -> bool:
    return _data(subject, analysis.relies_on) != analysis.relies_on


def _data(subject: Subject, keys: Iterable[str]) -> dict[str, JsonValue]:
    return {key: value.data for key, value in values_of(subject, keys, "en").items()}
