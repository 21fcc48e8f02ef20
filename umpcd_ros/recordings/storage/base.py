"""What the three kinds of bag file have in common."""

import heapq
import struct
from abc import ABC, abstractmethod
from array import array
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

# What parsing bytes that are not what they should be can raise.
MALFORMED = (ValueError, LookupError, TypeError, OverflowError, MemoryError, struct.error)


class Topic(NamedTuple):
    name: str
    type: str  # as ROS 2 spells it: package/msg/Name
    encoding: str  # cdr or ros1, if it can be read


class Message(NamedTuple):
    arrival: int
    topic: str
    data: bytes


class Storage(ABC):
    """One bag file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.channels: dict[int, Topic] = {}  # a topic has a channel for each of its publishers
        self.first = self.last = 0  # arrival times
        self.damage: list[str] = []

    @abstractmethod
    def has_messages(self, topic: str) -> bool: ...

    @abstractmethod
    def messages(self, topics: Collection[str], times: range) -> Iterator[Message]:
        """In order of arrival."""

    @property
    def topics(self) -> dict[str, Topic]:
        return {topic.name: topic for topic in self.channels.values()}

    def _declare(self, channel: int, name: str, type_name: str, encoding: str) -> None:
        if type_name.count("/") == 1:
            type_name = type_name.replace("/", "/msg/")
        self.channels[channel] = Topic(name, type_name, encoding or "cdr")  # converters omit it

    def _channels_of(self, topics: Collection[str]) -> dict[int, str]:
        return {key: topic.name for key, topic in self.channels.items() if topic.name in topics}


class BlockStorage(Storage):
    """A file whose messages lie in blocks that can each be read alone.

    The libraries' own readers keep an object for each chunk or message, so their memory grows with
    the recording, and they refuse a file with no index. This keeps 32 bytes a block.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._size = path.stat().st_size
        self._blocks = array("q")  # offset, first time, last time and kind, of each in turn
        self._kinds: dict[frozenset[int], int] = {}  # the channels in a block; empty if unknown
        with path.open("rb") as file:
            self._index(file)
        if self._blocks:
            self.first, self.last = min(self._blocks[1::4]), max(self._blocks[2::4])

    @abstractmethod
    def _index(self, file: BinaryIO) -> None:
        """Declare every channel and add every block."""

    @abstractmethod
    def _read_block(self, file: BinaryIO, offset: int) -> list[tuple[int, int, bytes]]:
        """The arrival time, channel and bytes of each message."""

    def has_messages(self, topic: str) -> bool:
        channels = self._channels_of([topic]).keys()
        return any(not kind or kind & channels for kind in self._kinds)

    def messages(self, topics: Collection[str], times: range) -> Iterator[Message]:
        names = self._channels_of(topics)
        kinds = [key for kind, key in self._kinds.items() if not kind or kind & names.keys()]
        blocks = np.array(self._blocks).reshape(-1, 4)
        overlap = (blocks[:, 1] < times.stop) & (blocks[:, 2] >= times.start)
        blocks = blocks[overlap & np.isin(blocks[:, 3], kinds if names else [])]
        waiting: list[tuple[int, int, Message]] = []  # blocks may overlap in time
        order = count()
        with self.path.open("rb") as file:
            for offset, first, _, _ in blocks[np.argsort(blocks[:, 1], kind="stable")]:
                while waiting and waiting[0][0] <= first:
                    yield heapq.heappop(waiting)[2]
                for arrival, channel, data in self._salvage_block(file, int(offset)):
                    if channel in names and arrival in times:
                        message = Message(arrival, names[channel], data)
                        heapq.heappush(waiting, (arrival, next(order), message))
        yield from (message for _, _, message in sorted(waiting))

    def _add_block(self, offset: int, first: int, last: int, channels: Iterable[int]) -> None:
        kind = self._kinds.setdefault(frozenset(channels), len(self._kinds))
        self._blocks.extend((offset, first, last, kind))

    def _add_unindexed_block(self, file: BinaryIO, offset: int) -> None:
        if messages := self._salvage_block(file, offset):
            times, channels, _ = zip(*messages, strict=True)
            self._add_block(offset, min(times), max(times), channels)

    def _salvage_block(self, file: BinaryIO, offset: int) -> list[tuple[int, int, bytes]]:
        try:
            return self._read_block(file, offset)
        except Exception as error:  # each decompressor has exceptions of its own
            if not any(line.startswith("has damaged") for line in self.damage):
                self.damage.append(
                    f"has damaged chunks, the first at byte {offset:,} ({error}); the rest was read"
                )
            return []
