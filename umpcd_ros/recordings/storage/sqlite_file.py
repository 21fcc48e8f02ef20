"""ROS 2 bags in sqlite3."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path

from umpcd_ros.errors import InputError
from umpcd_ros.recordings.storage.base import Message, Storage
from umpcd_ros.recordings.storage.sqlite_pages import SqlitePages, declared_size


class SqliteFile(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        log = path.with_name(path.name + "-wal")
        self._has_log = log.is_file() and log.stat().st_size > 0
        try:
            for key, *row in self._query("SELECT id, name, type, serialization_format FROM topics"):
                self._declare(int(key), *map(str, row))
        except sqlite3.Error as error:
            raise InputError(f"not a ROS 2 bag, or cut before its topics ({error})") from error
        if self._has_log:
            self.damage.append("was cut short, as it was never closed; every whole row was read")
        self._intact = self._has_log or declared_size(path) <= path.stat().st_size
        try:
            if self._intact:
                [(first,)] = self._query("SELECT min(timestamp) FROM messages")
                [(last,)] = self._query("SELECT max(timestamp) FROM messages")
                self.first, self.last = first or 0, last or 0
                return
        except sqlite3.DatabaseError:
            self._intact = False
        self.first, self.last = self._pages.first, self._pages.last

    def has_messages(self, topic: str) -> bool:
        try:
            if self._intact:
                return any(self._query(f"SELECT 1 FROM messages WHERE {self._on([topic])} LIMIT 1"))
        except sqlite3.DatabaseError:
            self._intact = False
        return self._pages.has_messages(topic)

    def messages(self, topics: Collection[str], times: range) -> Iterator[Message]:
        latest, given = times.start, 0  # how many of that time have been given
        try:
            if self._intact:
                for arrival, channel, data in self._query(
                    f"SELECT timestamp, topic_id, data FROM messages WHERE {self._on(topics)} "
                    f"AND timestamp >= {times.start} AND timestamp < {times.stop} "
                    "ORDER BY timestamp"
                ):
                    latest, given = arrival, given + 1 if arrival == latest else 1
                    yield Message(arrival, self.channels[channel].name, data)
                return
        except sqlite3.DatabaseError:
            self._intact = False
        for index, message in enumerate(self._pages.messages(topics, range(latest, times.stop))):
            if index >= given or message.arrival > latest:
                yield message

    @cached_property
    def _pages(self) -> SqlitePages:
        self.damage.append("was cut short or damaged; every whole row was read")
        pages = SqlitePages(self.path)
        pages.channels = self.channels
        return pages

    def _on(self, topics: Collection[str]) -> str:
        return f"topic_id IN ({', '.join(str(int(key)) for key in self._channels_of(topics))})"

    def _query(self, sql: str) -> Iterator[tuple]:
        # `immutable` leaves no files beside the bag, but would overlook a write-ahead log.
        options = "mode=ro" if self._has_log else "immutable=1"
        with closing(sqlite3.connect(f"{self.path.absolute().as_uri()}?{options}", uri=True)) as db:
            db.execute("PRAGMA writable_schema=ON")  # opens a file shorter than its header says
            yield from db.execute(sql)
