"""Writes a file so that a failure leaves the old one as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from placescout_common.errors import BadInput


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    # A pipe or a device, such as /dev/stdout, can only be written to.
    is_special = path.exists() and not path.is_file()
    target = path if is_special else path.resolve()
    partial = target if is_special else target.with_name(f".{target.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        if not is_special:
            partial.replace(target)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if not is_special and partial.exists():
            partial.unlink()
