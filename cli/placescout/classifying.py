"""Puts a classifier together from settings."""

from placescout.settings import Settings
from placescout_classifier.classes import Classes, Kind, read_classes


def classes_of(settings: Settings) -> Classes:
    kind: Kind = "prompts" if settings.classifier == "local" else "tags"
    return read_classes(settings.classes_file, kind)


def class_names(settings: Settings) -> list[str]:
    """The categories that a photo can have; `discard` is always one. Needs no extra."""
    return classes_of(settings).names
