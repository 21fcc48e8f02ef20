"""Captures of made-up VLP-16 packets, whose points are known in closed form."""

import struct
import sys

import dpkt
import numpy as np
import pytest
from rosbags import rosbag1

from umpcd_ros.errors import InputError
from umpcd_ros.recordings.bag_messages import VELODYNE_SCAN
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.recordings.recording import Selection

PACKETS_A_TURN = 75
LINKS = {
    "ethernet": (1, bytes(12) + b"\x08\x00"),
    "vlan": (1, bytes(12) + b"\x81\x00\x00\x05\x08\x00"),
    "any": (113, bytes(14) + b"\x08\x00"),
}


def packet(number, metres):
    """Every beam meets a sphere around the sensor."""
    blocks = b"".join(
        b"\xff\xee"
        + struct.pack("<H", (12 * number + block) * 40 % 36000)
        + struct.pack("<HB", metres * 500, 9) * 32
        for block in range(12)
    )
    return blocks + struct.pack("<IBB", number * 1327, 0x37, 0x22)


def capture(path, link="ethernet", ports=(2368,), fragment=2000, writer=dpkt.pcap.Writer):
    kind, header = LINKS[link]
    with path.open("wb") as file:
        out = writer(file, linktype=kind, snaplen=9000)
        for number in range(4 * PACKETS_A_TURN):
            for metres, port in enumerate(ports, start=10):
                data = bytes(dpkt.udp.UDP(dport=port, ulen=1214, data=packet(number, metres)))
                for at in reversed(range(0, len(data), fragment)):
                    piece = data[at : at + fragment]
                    flags = at // 8 | 0x2000 * (at + fragment < len(data))
                    fields = (0x45, 20 + len(piece), number, flags, 17, bytes([10, 0, 0, 1]))
                    ip = struct.pack(">BxHHHxB2x4s4x", *fields)
                    out.writepkt(header + ip + piece, 1_700_000_000 + number * 1327e-6)
    return path


def check(recording, count, metres=10):
    sweeps = list(recording)
    assert len(sweeps) == count
    for sweep in sweeps:
        np.testing.assert_allclose(np.linalg.norm(sweep.points[:, :3], axis=1), metres, atol=0.02)
    return sum(len(sweep.points) for sweep in sweeps)


@pytest.mark.parametrize(
    "options",
    [{}, {"link": "vlan"}, {"link": "any"}, {"fragment": 504}, {"writer": dpkt.pcapng.Writer}],
)
def test_every_packet_is_decoded(tmp_path, options):
    recording = open_recording([capture(tmp_path / "a.pcap", **options)])
    assert check(recording, 4) == 4 * PACKETS_A_TURN * 384
    assert not recording.damage


def test_a_ros1_bag_of_scans(tmp_path):
    header = struct.pack("<IIII", 0, 1_700_000_000, 0, 3) + b"top" + struct.pack("<I", 75)
    packets = (struct.pack("<II", 1_700_000_000, n * 1_327_000) + packet(n, 10) for n in range(75))
    with rosbag1.Writer(tmp_path / "a.bag") as bag:
        topic = bag.add_connection("/raw", VELODYNE_SCAN, msgdef="unread", md5sum="0" * 32)
        bag.write(topic, 1_700_000_000 * 10**9, header + b"".join(packets))
    assert check(open_recording([tmp_path / "a.bag"]), 1) == PACKETS_A_TURN * 384


def test_two_sensors_are_listed_and_kept_apart(tmp_path):
    path = capture(tmp_path / "a.pcap", ports=(2368, 2369))
    with pytest.raises(InputError, match=r"velodyne_10_0_0_1_2368.*velodyne_10_0_0_1_2369"):
        open_recording([path])
    check(open_recording([path], Selection(topics=("/velodyne_10_0_0_1_2369",), every=2)), 2, 11)


@pytest.mark.parametrize("into_packet", [7, 20, 500])
def test_a_cut_capture_says_so(tmp_path, into_packet):
    path = capture(tmp_path / "a.pcap")
    path.write_bytes(path.read_bytes()[: 24 + 100 * (16 + 1248) + into_packet])
    recording = open_recording([path])
    assert check(recording, 2) == 100 * 384
    assert "cut short" in recording.damage[0]


def test_a_missing_reader_names_its_install_command(tmp_path, monkeypatch, umpcd):
    path = capture(tmp_path / "a.pcap")
    monkeypatch.setitem(sys.modules, "velodyne_decoder", None)
    assert "pip install velodyne-decoder" in umpcd("detect", path).refusal()
