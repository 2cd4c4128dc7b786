"""Two ways to fill a disk for the services alone."""

import subprocess
from contextlib import contextmanager, suppress

TMPFS_BYTES = 2**30


@contextmanager
def forbidding_writes(timeline):
    """No file may grow past 0 bytes, so every write fails. It needs no rights."""
    timeline.set(can_write=False)
    try:
        yield
    finally:
        timeline.set(can_write=True)


@contextmanager
def tmpfs(folder):
    subprocess.run(
        ["mount", "-t", "tmpfs", "-o", f"size={TMPFS_BYTES}", "soak", folder], check=True
    )
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filling(folder):
    """Of `tmpfs`. Writes fail as on a real disk: only those that need a new block."""
    assert folder.is_mount()
    filler = folder / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        for _ in range(TMPFS_BYTES // 2**20 + 1):
            file.write(bytes(2**20))
    try:
        yield
    finally:
        filler.unlink()
