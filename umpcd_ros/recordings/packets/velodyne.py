"""Velodyne packets. The decoder tells the model from them, and brings its calibration."""

from dataclasses import replace
from typing import Any

import numpy as np

from umpcd_ros.events import SECOND, Origin, Sweep, UnreadableSweep
from umpcd_ros.recordings.extras import require
from umpcd_ros.sweeps.decode import decode_array
from umpcd_ros.sweeps.navigation import nanoseconds

PACKET_BYTES = 1206
_FARTHEST = 300.0  # metres, for an Alpha Prime; the decoder's own limit is 200
_ROW = np.dtype(
    {"names": ["x", "y", "z", "intensity", "time"], "formats": ["f4"] * 5, "itemsize": 32}
)


class VelodyneDecoder:
    """Takes whole scans from a bag, or single packets from a capture."""

    def __init__(self) -> None:
        self._library = require("velodyne_decoder", "Velodyne packets")
        config = self._library.Config(max_range=_FARTHEST, timestamp_first_packet=True)
        self._scans = self._library.ScanDecoder(config)
        self._stream = self._library.StreamDecoder(config)
        self._turn: Any = None
        self._arrival = 0

    def scan(self, message: Any, origin: Origin) -> Sweep | UnreadableSweep:
        stamp = nanoseconds(message.header.stamp)
        origin = replace(origin, frame_id=message.header.frame_id, stamp=stamp)
        if not message.packets:
            return decode_array(np.empty((0, 3)), origin)
        packets = self._library.PacketVector(
            self._library.VelodynePacket(nanoseconds(packet.stamp) / SECOND, packet.data.tolist())
            for packet in message.packets
        )
        try:
            began, rows = self._scans.decode(packets)
        except (RuntimeError, ValueError) as error:
            return UnreadableSweep(origin, f"Velodyne packets cannot be decoded: {error}")
        rows[:, 4] += began.host - stamp / SECOND
        return _sweep(rows, origin)

    def feed(self, packet: bytes, arrival: int) -> bool:
        """Whether a turn is now ready for `sweep`."""
        self._arrival = arrival
        return self._keep(self._stream.decode, arrival / SECOND, list(packet))

    def finish(self) -> bool:
        return self._keep(self._stream.finish)

    def sweep(self, origin: Origin) -> Sweep | UnreadableSweep:
        origin = replace(origin, frame_id="velodyne", arrival=self._arrival)
        if isinstance(self._turn, Exception):
            return UnreadableSweep(origin, f"Velodyne packets cannot be decoded: {self._turn}")
        began, rows = self._turn
        return _sweep(rows, replace(origin, stamp=round(began.host * SECOND)))

    def _keep(self, decode: Any, *packet: Any) -> bool:
        try:
            self._turn = decode(*packet)
        except (RuntimeError, ValueError) as error:
            self._turn = error
        return self._turn is not None


def _sweep(rows: Any, origin: Origin) -> Sweep | UnreadableSweep:
    return decode_array(np.ascontiguousarray(rows).view(_ROW).reshape(-1), origin)
