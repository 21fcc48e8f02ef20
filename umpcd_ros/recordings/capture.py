"""A network capture of a Velodyne or an Ouster. Each sender and port is offered as a topic."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from umpcd_ros.errors import InputError
from umpcd_ros.events import Origin
from umpcd_ros.recordings.packets.datagrams import Datagram, Datagrams
from umpcd_ros.recordings.packets.ouster import OusterDecoder, read_metadata
from umpcd_ros.recordings.packets.velodyne import PACKET_BYTES, VelodyneDecoder
from umpcd_ros.recordings.recording import Part, Reading, Selection
from umpcd_ros.recordings.topics import choose_clouds

SUFFIXES = (".pcap", ".pcapng")
_SURVEYED = 2000  # LiDAR packets, a second or two
_OUSTER_LEAST_BYTES = 1280  # 16 beams at the low data rate; its IMU's packets are shorter
_VELODYNE_BLOCKS = (b"\xff\xee", b"\xff\xdd", b"\xff\xcc", b"\xff\xbb")


class Capture(Part):
    def __init__(self, path: Path, selection: Selection) -> None:
        super().__init__(str(path), selection)
        self._path = path
        sample = list(islice(filter(_maker, Datagrams(path)), _SURVEYED))
        if not sample:
            raise InputError("no Velodyne or Ouster packets in it")
        self._window = selection.window(sample[0].arrival)
        sizes = {_topic(datagram): len(datagram.payload) for datagram in sample}
        self._metadata = ""
        if PACKET_BYTES not in sizes.values() or any("ouster" in t for t in selection.topics):
            self._metadata = read_metadata(path, selection.metadata, self.side_files)
            expected = OusterDecoder(self._metadata).packet_bytes
            if expected not in sizes.values():
                raise InputError(
                    f"has no Ouster packets of the {expected} bytes that its metadata gives; "
                    "name the right file with --metadata"
                )
            sizes = {name: size for name, size in sizes.items() if size in (expected, PACKET_BYTES)}
        types = {name: f"packets of {size} bytes" for name, size in sizes.items()}
        self.cloud_topics = choose_clouds([], list(types), types, selection)
        if len(self.cloud_topics) > 1:
            raise InputError("a capture has no TF to join sensors by; give --topic once")

    def _read(self) -> Iterator[Reading]:
        [topic] = self.cloud_topics
        decoder = OusterDecoder(self._metadata) if "ouster" in topic else VelodyneDecoder()
        for _ in self._turns(topic, decoder):
            if (index := self._take(topic)) is not None:
                yield decoder.sweep(Origin(index, topic))

    def _turns(self, topic: str, decoder: OusterDecoder | VelodyneDecoder) -> Iterator[None]:
        datagrams = Datagrams(self._path)
        for datagram in datagrams:
            self.progress = datagrams.progress
            if datagram.arrival >= self._window.stop:
                break
            if datagram.arrival >= self._window.start and _topic(datagram) == topic:
                try:
                    if decoder.feed(datagram.payload, datagram.arrival):
                        yield
                except InputError as error:
                    self._note(f"{self.name}: {error}")
        if decoder.finish():
            yield
        if datagrams.cut:
            self._note(f"{self.name}: was cut short; it was read up to its last whole packet")


def _maker(datagram: Datagram) -> str:
    size = len(datagram.payload)
    if size == PACKET_BYTES and datagram.payload[:2] in _VELODYNE_BLOCKS:
        return "velodyne"
    return "ouster" if size >= _OUSTER_LEAST_BYTES and size % 64 == 0 else ""


def _topic(datagram: Datagram) -> str:
    return f"/{_maker(datagram)}_{datagram.stream}"
