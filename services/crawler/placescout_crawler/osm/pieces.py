"""Cuts an extract into pieces that osmium reads one by one."""

import bz2
import gzip
import os
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import osmium

from placescout_common.errors import BadInput
from placescout_crawler.osm.dialects import as_plain_xml

CORES = os.cpu_count() or 1
PIECE_BLOCKS = max(12, 4 * CORES)
"""Enough to keep the cores busy. Longer pieces cost more in page faults than they save."""
MAX_BLOCK_BYTES = 32 * 2**20
MAX_BLOCK_HEADER_BYTES = 64 * 2**10
MAX_XML_BYTES = 300_000_000
"""XML cannot be cut, so the positions of all its nodes are held in memory."""
UNPACKERS = {".gz": gzip.GzipFile, ".bz2": bz2.BZ2File}
NODES, WAYS, RELATIONS = range(3)
START = NODES, 0

Key = tuple[int, int]
"""An object's kind and id, by which a file is sorted."""


class Piece(NamedTuple):
    content: osmium.io.FileBuffer
    first: Key
    is_sorted: bool = True


def pieces_from_the_end(path: Path) -> Iterator[Piece]:
    """Raises `ValueError` if the file is damaged."""
    if path.suffix.lower() != ".pbf":
        yield Piece(_xml(path), START, is_sorted=False)
        return
    with path.open("rb") as file:
        ends = list(_block_ends(file, path.stat().st_size))

        def read(start: int, end: int) -> bytes:
            file.seek(start)
            return file.read(end - start)

        header, last = read(0, ends[0]), len(ends) - 1
        # A piece with both relations and ways may have to be read twice, so a large file has none.
        is_among_relations = last > PIECE_BLOCKS
        for first in reversed(range(last)):
            if not first or is_among_relations or last - first >= PIECE_BLOCKS:
                content = header + read(ends[first], ends[last])
                key = _first_object(read(ends[first], ends[first + 1])) if first else START
                yield Piece(osmium.io.FileBuffer(content, "pbf"), key)
                last, is_among_relations = first, key[0] == RELATIONS


def _xml(path: Path) -> osmium.io.FileBuffer:
    unpack = UNPACKERS.get(path.suffix.lower())
    with unpack(path) if unpack else path.open("rb") as file:
        content = file.read(MAX_XML_BYTES + 1)
    if len(content) > MAX_XML_BYTES:
        raise BadInput(
            f"The extract {path} is XML of over {MAX_XML_BYTES // 10**6} MB. Use its .osm.pbf, "
            "or make one with `osmium cat`."
        )
    return osmium.io.FileBuffer(as_plain_xml(content), "osm")


def _first_object(block: bytes) -> Key:
    """Osmium would decode the whole block. The numbers are those of the format's fields."""
    blob = _fields(block[4 + int.from_bytes(block[:4]) :])
    if 1 not in blob and 3 not in blob:
        raise ValueError("it is not packed with zlib; `osmium cat` mends that")
    data = blob[1] if 1 in blob else zlib.decompressobj().decompress(blob[3], MAX_BLOCK_BYTES)
    group = _fields(_fields(data).get(2, b""), limit=1)
    for number, kind in ((1, NODES), (2, NODES), (3, WAYS), (4, RELATIONS)):
        if number in group:
            ids = _fields(group[number]).get(1, 0)
            first = ids if isinstance(ids, int) else _varint(ids, 0)[0]
            # Only the ids of nodes have their sign in the lowest bit.
            return kind, (first >> 1) ^ -(first & 1) if kind == NODES else first
    raise ValueError("it has an empty block; `osmium cat` mends that")


def _block_ends(file: BinaryIO, size: int) -> Iterator[int]:
    """A block is the length of its header, that header, and as many bytes as its field 3 says."""
    end = 0
    while not end or end < size:
        file.seek(end)
        (length,) = struct.unpack(">I", file.read(4).ljust(4, b"\xff"))
        data_size = _fields(file.read(length)).get(3) if length <= MAX_BLOCK_HEADER_BYTES else None
        if not isinstance(data_size, int) or data_size > MAX_BLOCK_BYTES:
            raise ValueError("it is cut off, or is no PBF file")
        end += 4 + length + data_size
        if end > size:
            raise ValueError("it is cut off")
        yield end


def _fields(message: bytes, limit: int = 20) -> dict[int, Any]:
    """Of a protocol buffer of numbers and strings, the first value of each leading field."""
    fields: dict[int, Any] = {}
    at = 0
    for _ in range(limit):
        if at < len(message):
            key, at = _varint(message, at)
            value, at = _varint(message, at)
            is_string = key & 7 == 2
            fields.setdefault(key >> 3, message[at : at + value] if is_string else value)
            at += value if is_string else 0
    return fields


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number, and where it ends."""
    value = 0
    for index, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    raise ValueError("it is cut off, or is no PBF file")
