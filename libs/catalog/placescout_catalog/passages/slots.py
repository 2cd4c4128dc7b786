"""What a search reads of every passage, packed into blocks that numpy takes as they are.

A passage's slot is its index in these arrays. They are read from the file for each search, so no
process holds a copy that could be stale, or outlive a purge.
"""

import sqlite3
import zlib

import numpy as np
from numpy.typing import NDArray

from placescout_common.embedding.checkpoint import WIDTH
from placescout_common.embedding.vectors import Vectors

BLOCK = 1024
BLOCKS_AT_ONCE = 16
HEAD = np.dtype([("owner", "<i4"), ("profile", "<u4"), ("weight", "<f4")])
SIGN_BYTES = WIDTH // 8

Heads = NDArray[np.void]


def profile_code(profile: str | None) -> int:
    return zlib.crc32((profile or "").encode())


def take(
    db: sqlite3.Connection, owner: int, weight: float, profile: str | None, vectors: Vectors
) -> int:
    """Fills a free slot, which the caller must then give a row in `passages`."""
    (slot,) = db.execute(
        """SELECT coalesce(
            (SELECT min(slot) FROM free_slots), (SELECT max(slot) + 1 FROM passages), 0
        )"""
    ).fetchone()
    db.execute("DELETE FROM free_slots WHERE slot = ?", [slot])
    head = np.array((owner, profile_code(profile), weight), HEAD)
    _write(db, slot, head.tobytes(), _signs(vectors).tobytes())
    return int(slot)


def release(db: sqlite3.Connection, slot: int) -> None:
    db.execute("INSERT INTO free_slots VALUES (?)", [slot])
    _write(db, slot, bytes(HEAD.itemsize), bytes(SIGN_BYTES))


def read_heads(db: sqlite3.Connection) -> Heads:
    blocks = db.execute("SELECT bytes FROM slot_heads ORDER BY block")
    return np.frombuffer(b"".join(block for (block,) in blocks), HEAD)


def differing_signs(db: sqlite3.Connection, vectors: Vectors) -> NDArray[np.uint16]:
    """For every slot. The fewer signs differ, the smaller the angle between two vectors."""
    wanted = _signs(vectors).view(np.uint64)
    blocks, counts = db.execute("SELECT bytes FROM slot_signs ORDER BY block"), []
    while some := blocks.fetchmany(BLOCKS_AT_ONCE):
        signs = np.frombuffer(b"".join(block for (block,) in some), np.uint64)
        columns = signs.reshape(-1, len(wanted)).T
        count = np.zeros(columns.shape[1], np.uint16)
        for column, word in zip(columns, wanted, strict=True):
            count += np.bitwise_count(column ^ word)
        counts.append(count)
    return np.concatenate(counts)


def _signs(vectors: Vectors) -> NDArray[np.uint8]:
    return np.packbits(vectors.sum(axis=0) > 0)


def _write(db: sqlite3.Connection, slot: int, head: bytes, signs: bytes) -> None:
    block, index = divmod(slot, BLOCK)
    for table, value in (("slot_heads", head), ("slot_signs", signs)):
        if index == 0:
            sql = f"INSERT OR IGNORE INTO {table} VALUES (?, zeroblob(?))"
            db.execute(sql, [block, BLOCK * len(value)])
        with db.blobopen(table, "bytes", block) as blob:
            blob.seek(index * len(value))
            blob.write(value)
