"""The UDP datagrams in a pcap or pcapng file."""

import struct
from collections.abc import Iterator
from ipaddress import IPv4Address
from pathlib import Path
from typing import NamedTuple

from umpcd_ros.errors import InputError
from umpcd_ros.events import SECOND
from umpcd_ros.recordings.extras import require

# Bytes before the IP header, by link type: loopback, Ethernet, raw IP and Linux's two "any".
_LINK_BYTES = {0: 4, 1: 14, 12: 0, 101: 0, 113: 16, 228: 0, 276: 20}
_VLAN = b"\x81\x00"
_IP = struct.Struct(">BxHHHxB2x4s4x")
_UDP = 17
_MOST_PENDING = 64  # datagrams that still lack a fragment


class Datagram(NamedTuple):
    arrival: int
    sender: bytes
    port: int
    payload: bytes

    @property
    def stream(self) -> str:
        return f"{IPv4Address(self.sender)}_{self.port}".replace(".", "_")


class Datagrams:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._pending: dict[tuple[bytes, int], dict[int, tuple[bytes, bool]]] = {}
        self.cut = False
        self.progress = 0.0

    def __iter__(self) -> Iterator[Datagram]:
        dpkt = require("dpkt", "a capture")
        faults = (dpkt.Error, ValueError, struct.error)
        size = self._path.stat().st_size
        with self._path.open("rb") as file:
            try:
                reader = dpkt.pcap.UniversalReader(file)
            except faults as error:
                raise InputError("not a pcap or pcapng capture") from error
            if (link := reader.datalink()) not in _LINK_BYTES:
                raise InputError(f"is a capture of link type {link}; record on Ethernet")
            try:
                for time, frame in reader:
                    self.progress = file.tell() / size
                    start = _LINK_BYTES[link] + 4 * (link == 1 and frame[12:14] == _VLAN)
                    yield from self._datagram(round(time * SECOND), frame[start:])
            except faults:
                self.cut = True

    def _datagram(self, arrival: int, packet: bytes) -> Iterator[Datagram]:
        self.cut = len(packet) < _IP.size  # stays so only if this frame is the last
        if self.cut:
            return
        version, length, identity, fragment, protocol, sender = _IP.unpack_from(packet)
        self.cut = version >> 4 == 4 and len(packet) < length
        if version >> 4 != 4 or protocol != _UDP or self.cut:
            return
        data = packet[4 * (version & 15) : length]
        if fragment & 0x3FFF:
            data = self._reassemble((sender, identity), fragment, data)
        if len(data) > 8:
            yield Datagram(arrival, sender, int.from_bytes(data[2:4], "big"), data[8:])

    def _reassemble(self, key: tuple[bytes, int], fragment: int, data: bytes) -> bytes:
        """Empty until the last missing fragment has come. An Ouster's packets exceed the MTU."""
        pieces = self._pending.setdefault(key, {})
        pieces[8 * (fragment & 0x1FFF)] = data, bool(fragment & 0x2000)
        if len(self._pending) > _MOST_PENDING:
            del self._pending[next(iter(self._pending))]
        whole, length = [], 0
        while length in pieces and pieces[length][0]:
            piece, more = pieces[length]
            whole.append(piece)
            length += len(piece)
            if not more:
                del self._pending[key]
                return b"".join(whole)
        return b""
