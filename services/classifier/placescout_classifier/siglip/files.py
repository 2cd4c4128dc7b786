"""Where the prepared model's files live, and how each is published whole and checked."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from placescout_classifier.siglip import checkpoint

# Raise this when the conversion changes, so that towers converted before are not used.
CONVERSION = 1
MODEL_NAME = f"{checkpoint.NAME}-{checkpoint.REVISION[:7]}-v{CONVERSION}"


class ModelUnavailable(Exception):
    """The photo model cannot be had; the message says why and what to do."""


def default_folder() -> Path:
    """The model folder in the user's cache."""
    return platformdirs.user_cache_path("placescout") / "models"


@dataclass(frozen=True)
class ModelFiles:
    """The paths of one model and one version of the prompts inside a model folder."""

    folder: Path
    prompts_version: str

    @property
    def root(self) -> Path:
        return self.folder / MODEL_NAME

    @property
    def image_tower(self) -> Path:
        return self.root / "image-tower.onnx"

    @property
    def text_tower(self) -> Path:
        return self.root / "text-tower.onnx"

    @property
    def vocabulary(self) -> Path:
        return self.root / checkpoint.VOCABULARY

    @property
    def prompt_embeddings(self) -> Path:
        return self.root / f"prompts-{self.prompts_version}.npy"

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    @property
    def lock(self) -> Path:
        return self.root / "prepare.lock"

    def have_towers(self) -> bool:
        return all(map(Path.is_file, (self.image_tower, self.text_tower, self.vocabulary)))

    def are_ready(self) -> bool:
        """Whether classifying can start; the text tower is needed only for new prompts."""
        return self.image_tower.is_file() and self.prompt_embeddings.is_file()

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
                f"The photo model's file {path} is damaged. Delete it and it is prepared again, "
                "or set PLACESCOUT_MODEL_DIR to a folder with an intact copy."
            )
        return path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unusable_folder(folder: Path, reason: object) -> ModelUnavailable:
    return ModelUnavailable(
        f"Cannot keep the photo model in {folder}: {reason}. "
        "Set PLACESCOUT_MODEL_DIR to a writable folder with enough free space."
    )


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")
