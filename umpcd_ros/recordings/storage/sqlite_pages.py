"""The rows of a damaged sqlite3 bag, straight from its pages (sqlite.org/fileformat2.html).

SQLite finds rows through a tree whose inner pages can lie later in the file than their rows, so a
cut hides whole rows from it: all of them, in a bag cut early enough.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from umpcd_ros.recordings.storage.base import BlockStorage

_TABLE_LEAF = 0x0D
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # by serial type


def declared_size(path: Path) -> int:
    with path.open("rb") as file:
        header = file.read(32)
    return _page_size(header) * int.from_bytes(header[28:], "big")


class SqlitePages(BlockStorage):
    def _index(self, file: BinaryIO) -> None:
        self._page_size = _page_size(file.read(32))
        for offset in range(self._page_size, self._size, self._page_size):
            file.seek(offset)
            if file.read(1)[0] == _TABLE_LEAF:
                self._add_unindexed_block(file, offset)

    def _read_block(self, file: BinaryIO, offset: int) -> list[tuple[int, int, bytes]]:
        messages = []
        for record in self._records(file, offset):
            start, at = _varint(record, 0)
            types = []
            while at < start:
                serial_type, at = _varint(record, at)
                types.append(serial_type)
            # Only the table of messages has rows of key, integer, integer and blob.
            if len(types) == 4 and types[0] == 0 and set(types[1:3]) <= _INTEGER_BYTES.keys():
                channel, at = _integer(record, start, types[1])
                arrival, at = _integer(record, at, types[2])
                messages.append((arrival, channel, record[at:]))
        return messages

    def _records(self, file: BinaryIO, offset: int) -> Iterator[bytes]:
        """Each whole row of a leaf page, with what spilled from it into other pages."""
        size = self._page_size
        file.seek(offset)
        page = file.read(size)
        if len(page) < size:
            return
        for cell in struct.unpack_from(f">{int.from_bytes(page[3:5], 'big')}H", page, 8):
            length, at = _varint(page, cell)
            _, at = _varint(page, at)
            most, least = size - 35, (size - 12) * 32 // 255 - 23
            local = length if length <= most else least + (length - least) % (size - 4)
            local = local if local <= most else least
            record = bytearray(page[at : at + local])
            link = page[at + local : at + local + 4]
            while len(record) < length <= self._size and (number := int.from_bytes(link, "big")):
                file.seek((number - 1) * size)
                link = file.read(4)
                record += file.read(size - 4)
            if len(record) >= length:
                yield bytes(record[:length])


def _page_size(header: bytes) -> int:
    size = int.from_bytes(header[16:18], "big")
    return 65536 if size == 1 else size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    while data[at] & 0x80:
        value, at = value << 7 | data[at] & 0x7F, at + 1
    return value << 7 | data[at], at + 1


def _integer(record: bytes, at: int, serial_type: int) -> tuple[int, int]:
    end = at + _INTEGER_BYTES[serial_type]
    return int.from_bytes(record[at:end], "big", signed=True) + (serial_type == 9), end
