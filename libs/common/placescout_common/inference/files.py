"""Where a prepared model's files live, and how each is published whole and checked."""

import hashlib
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import platformdirs

from placescout_common.inference.checkpoint import Checkpoint, ModelUnavailable


def default_folder() -> Path:
    """The model folder in the user's cache."""
    return platformdirs.user_cache_path("placescout") / "models"


@dataclass(frozen=True)
class Files(ABC):
    """The paths of one model inside a model folder."""

    checkpoint: ClassVar[Checkpoint]
    folder: Path

    @property
    @abstractmethod
    def converted(self) -> tuple[Path, ...]:
        """What is made from the download."""

    @property
    def root(self) -> Path:
        return self.folder / self.checkpoint.name

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    @property
    def lock(self) -> Path:
        return self.root / "prepare.lock"

    def are_converted(self) -> bool:
        # Unlike `Path.is_file`, this does not fail on a folder that may not be entered.
        return all(map(os.path.isfile, self.converted))

    def publish(self, path: Path, content: bytes) -> None:
        """Makes `path` appear whole and with its checksum, or not at all."""
        unfinished = self.scratch / f"{path.name}.unfinished"
        unfinished.write_bytes(content)
        _checksum_file(path).write_bytes(hashlib.sha256(content).hexdigest().encode())
        unfinished.replace(path)

    def verified(self, path: Path) -> Path:
        """Returns `path` if it is as published: damaged weights load, and answer nonsense."""
        checksum = _checksum_file(path)
        if not checksum.is_file() or checksum.read_bytes() != sha256(path).encode():
            raise ModelUnavailable(
                f"The {self.checkpoint.title}'s file {path} is damaged. Delete it and prepare the "
                "model again, or set PLACESCOUT_MODEL_DIR to a folder with an intact copy."
            )
        return path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")
