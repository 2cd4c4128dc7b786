"""Makes an ordinary error of a Rust library's panic, which no `except Exception` would catch."""

from collections.abc import Iterator
from contextlib import contextmanager


class Panic(RuntimeError):
    pass


@contextmanager
def panics_as_errors() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Each library has its own, unexported.
            raise Panic(str(error)) from error
        raise
