"""The files beside a read model, through which the processes that share it agree."""

from pathlib import Path

import filelock


def lock_of(path: Path) -> filelock.AsyncFileLock:
    """Whoever writes the read model holds it."""
    return filelock.AsyncFileLock(path.with_suffix(".following"), run_in_executor=False)


def damage_mark_of(path: Path) -> Path:
    """Whoever meets damage leaves it, and the next to follow builds the read model anew."""
    return path.with_suffix(".damaged")


def delete(path: Path) -> None:
    for ending in ("-wal", "-shm", ""):
        path.with_name(path.name + ending).unlink(missing_ok=True)
