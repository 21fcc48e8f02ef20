"""MCAP files, of ROS 2 or ROS 1 messages."""

import struct
from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, ChunkIndex, Footer, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk

from umpcd_ros.errors import InputError
from umpcd_ros.recordings.storage.base import MALFORMED, BlockStorage

MAGIC = b"\x89MCAP0\r\n"
_PREFIX = struct.Struct("<BQ")  # every record's opcode and length
_FOOTER_BYTES = _PREFIX.size + 20
_LOOSE_BLOCK_BYTES = 1 << 20  # messages outside any chunk are read this many bytes at a time


class McapFile(BlockStorage):
    def _index(self, file: BinaryIO) -> None:
        if file.read(len(MAGIC)) != MAGIC:
            raise InputError("not an MCAP file, or cut before its first message")
        self._types: dict[int, str] = {}
        file.seek(-len(MAGIC), 2)
        finished = self._size > _FOOTER_BYTES + 2 * len(MAGIC) and file.read() == MAGIC
        if finished and self._read_summary(file):
            return
        del self._blocks[:]
        if not self._walk(file) or not finished:
            self.damage.append("was cut short; it was read up to its last whole chunk")

    def _read_summary(self, file: BinaryIO) -> bool:
        """Whether the summary at the file's end says all that is needed. It is optional."""
        try:
            file.seek(-_FOOTER_BYTES - len(MAGIC), 2)
            footer = next(StreamReader(file, skip_magic=True).records)
            if not isinstance(footer, Footer) or not footer.summary_start:
                return False
            file.seek(footer.summary_start)
            for record in StreamReader(file, skip_magic=True).records:
                self._learn(record)
                if isinstance(record, ChunkIndex):
                    times = record.message_start_time, record.message_end_time
                    self._add_block(record.chunk_start_offset, *times, record.message_index_offsets)
        except (McapError, *MALFORMED):
            return False
        return bool(self._blocks and self.channels and self._types)

    def _walk(self, file: BinaryIO) -> bool:
        """Index the file record by record. Whether the end of its data was reached."""
        chunk: tuple[int, int, int] | None = None  # whose message indexes are being passed
        channels: set[int] = set()
        loose_end, ended = 0, False
        for opcode, offset, _ in self._records(file, len(MAGIC)):
            if opcode == Opcode.MESSAGE_INDEX:
                channels.add(int.from_bytes(file.read(2), "little"))
                continue
            head = file.read(16)
            if chunk and channels and channels <= self.channels.keys():
                self._add_block(*chunk, channels)
            elif chunk:  # only unpacking it tells what its channels are
                self._add_unindexed_block(file, chunk[0])
            chunk, channels = None, set()
            if opcode == Opcode.CHUNK:
                first, last = struct.unpack("<qq", head)
                chunk = offset, first, last
            elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE) and offset >= loose_end:
                self._add_unindexed_block(file, offset)
                loose_end = file.tell()
            elif ended := opcode == Opcode.DATA_END:
                break
        if chunk:
            self._add_unindexed_block(file, chunk[0])
        return ended

    def _records(self, file: BinaryIO, offset: int) -> Iterator[tuple[int, int, int]]:
        """The opcode, offset and length of each whole record, with the file at its content."""
        while offset + _PREFIX.size <= self._size:
            file.seek(offset)
            opcode, length = _PREFIX.unpack(file.read(_PREFIX.size))
            # After a power loss a file can end in zeros.
            if not opcode or offset + _PREFIX.size + length > self._size:
                return
            yield opcode, offset, length
            offset += _PREFIX.size + length

    def _read_block(self, file: BinaryIO, offset: int) -> list[tuple[int, int, bytes]]:
        records: list[McapRecord] = []
        end = offset
        for opcode, at, length in self._records(file, offset):
            if opcode == Opcode.CHUNK and at == offset:
                records = breakup_chunk(Chunk.read(ReadDataStream(file)), validate_crc=True)
                end = file.tell()
            if opcode in (Opcode.CHUNK, Opcode.DATA_END) or at > offset + _LOOSE_BLOCK_BYTES:
                break
            if opcode == Opcode.MESSAGE:
                records.append(Message.read(ReadDataStream(file), length))
            elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
                content = ReadDataStream(BytesIO(file.read(length)))
                records.append((Schema if opcode == Opcode.SCHEMA else Channel).read(content))
            end = at + _PREFIX.size + length
        if end == offset:
            raise ValueError("no record starts there")
        file.seek(end)
        for record in records:
            self._learn(record)
        return [(r.log_time, r.channel_id, r.data) for r in records if isinstance(r, Message)]

    def _learn(self, record: McapRecord) -> None:
        if isinstance(record, Schema):
            self._types[record.id] = record.name
        elif isinstance(record, Channel):
            type_name = self._types.get(record.schema_id, "unknown")
            self._declare(record.id, record.topic, type_name, record.message_encoding)
