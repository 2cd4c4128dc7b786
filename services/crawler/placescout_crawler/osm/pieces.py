"""Cuts an extract into pieces that osmium reads one by one."""

import bz2
import gzip
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import osmium

from placescout_common.errors import BadInput
from placescout_crawler.osm.dialects import as_plain_xml

CORES = os.cpu_count() or 1
PIECE_BLOCKS = max(24, 4 * CORES)
"""Osmium moves the rest of a piece in memory after each block, so long pieces are slow."""
FEW_BLOCKS = 12
"""A look at a block's first object decodes all of it, which does not pay in a file this short."""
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
        is_among_relations = last > FEW_BLOCKS
        pool = osmium.io.ThreadPool(1)
        for first in reversed(range(last)):
            if not first or is_among_relations or last - first >= PIECE_BLOCKS:
                content = header + read(ends[first], ends[last])
                block = content[: len(header) + ends[first + 1] - ends[first]]
                key = _first_object(block, pool) if first else START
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


def _first_object(content: bytes, pool: osmium.io.ThreadPool) -> Key:
    for found in osmium.FileProcessor(osmium.io.FileBuffer(content, "pbf"), thread_pool=pool):
        return "nwr".index(found.type_str()), found.id
    raise ValueError("it has an empty block; `osmium cat` mends that")


def _block_ends(file: BinaryIO, size: int) -> Iterator[int]:
    """A block is the length of its header, that header, and as many bytes as its field 3 says."""
    end = 0
    while not end or end < size:
        file.seek(end)
        (length,) = struct.unpack(">I", file.read(4).ljust(4, b"\xff"))
        if length > MAX_BLOCK_HEADER_BYTES:
            raise ValueError("it is cut off, or is no PBF file")
        end += 4 + length + _data_size(iter(file.read(length)))
        if end > size:
            raise ValueError("it is cut off")
        yield end


def _data_size(header: Iterator[int]) -> int:
    while key := _varint(header):
        value = _varint(header)
        if key >> 3 == 3 and value <= MAX_BLOCK_BYTES:
            return value
        for _ in zip(range(value), header, strict=False):  # The other fields are strings.
            pass
    raise ValueError("it is cut off, or is no PBF file")


def _varint(data: Iterator[int]) -> int:
    value = 0
    for shift, byte in zip(range(0, 35, 7), data, strict=False):
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value
