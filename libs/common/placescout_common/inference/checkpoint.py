"""A model as it is published, and the errors that speak of it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from placescout_common.errors import Failure


class ModelUnavailable(Failure):
    """A model cannot be had; the message says why and what to do."""


@dataclass(frozen=True)
class Checkpoint:
    title: str
    """What messages call it, such as "photo model"."""
    repository: str
    revision: str
    sha256: Mapping[str, str]
    """Of each file that is needed, the smallest first."""
    conversion: int
    """Raise this when the conversion changes, so that files converted before are not used."""
    needed_bytes: int
    """The download and the converted files exist side by side for a moment."""
    extra: str
    """The extra that holds its packages."""

    @property
    def name(self) -> str:
        """Identifies the weights and their conversion."""
        return f"{self.repository.partition('/')[2]}-{self.revision[:7]}-v{self.conversion}"

    @contextmanager
    def explaining_errors(self, folder: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self.unusable_folder(folder, error) from error
        except ImportError as error:
            raise ModelUnavailable(
                f"Cannot use the {self.title}: {error}. Run: pip install 'placescout[{self.extra}]'"
            ) from error

    def unusable_folder(self, folder: Path, reason: object) -> ModelUnavailable:
        return ModelUnavailable(
            f"Cannot keep the {self.title} in {folder}: {reason}. "
            "Set PLACESCOUT_MODEL_DIR to a writable folder with enough free space."
        )
