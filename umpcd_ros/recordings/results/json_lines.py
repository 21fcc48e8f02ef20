"""One record a sweep, a line each."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from pydantic_core import to_json

from umpcd_ros.errors import InputError
from umpcd_ros.events import RECORD_FORMAT, Answer
from umpcd_ros.recordings.replay import Sink


class JsonLines(Sink):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def answer(self, answer: Answer) -> None:
        # Faster than `json` on floats, and never writes a NaN, which JSON does not have.
        self._stream.write(to_json(answer.record(), inf_nan_mode="null").decode() + "\n")
        self._stream.flush()


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, start=1):
            if not line.strip():
                continue
            where = f"{path}, line {number}"
            try:
                record = json.loads(line)
            except json.JSONDecodeError as error:
                raise InputError(f"{where}: not JSON in UTF-8 ({error.msg})") from error
            if not isinstance(record, dict) or not isinstance(record.get("detections"), list):
                raise InputError(f"{where}: not a record of `umpcd detect`, which has detections")
            if record.get("format", RECORD_FORMAT) != RECORD_FORMAT:
                raise InputError(f"{where}: format {record['format']} needs a newer umpcd_ros")
            yield record
