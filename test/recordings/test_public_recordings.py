"""Real drivers' files, against counts that other readers measured."""

import json
import shutil

import dpkt
import numpy as np
import pytest

from umpcd_ros.events import Sweep
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.recordings.point_files import read_sweep


@pytest.fixture(autouse=True)
def no_boats(fitter):
    fitter.fit = lambda name, hull: None
    fitter.edit = lambda call, detections: ()


def test_every_file_gives_its_counts_or_its_refusal(shared, umpcd):
    for name, expected in json.loads((shared / "sensors/expected.json").read_text()).items():
        path = shared / "sensors" / name
        run = umpcd("detect", path)
        if "expect" in expected:
            assert all(text in run.refusal() for text in ["no point cloud", *expected["topics"]])
        elif name.endswith(".bin"):
            assert "--record-bytes" in run.refusal()
        else:
            counts = [json.loads(line)["points"] for line in run.out.splitlines()]
            assert (run.status, len(counts)) == (0, expected["clouds"]), name
            assert counts[0] == expected["first_points"], name
            assert sum(counts) == expected.get("total_points", sum(counts)), name
            first = next(event for event in open_recording([path]) if isinstance(event, Sweep))
            if mean := expected["first_mean_xyz"]:
                np.testing.assert_allclose(first.points[:, :3].mean(axis=0), mean, atol=1e-3)


def test_pohangs_bin_is_read_once_its_record_length_is_given(shared, umpcd):
    path = shared / "water/pohang-000050-raw.bin"
    assert "--record-bytes (perhaps 28)" in umpcd("detect", path).refusal()
    twin = read_sweep(min((shared / "water/pohang").glob("*.pcd")))
    np.testing.assert_array_equal(read_sweep(path, 28).points[:, :3], twin.points[:, :3])


def test_an_ousters_metadata_is_asked_for_checked_and_spared(shared, umpcd, tmp_path):
    sensors = shared / "sensors"
    path = shutil.copy(sensors / "os1_32_legacy.pcap", tmp_path / "a.pcap")
    assert "--metadata" in umpcd("detect", path).refusal()
    assert "metadata" in umpcd("detect", path, "--metadata", sensors / "os0_32_dual.json").refusal()
    assert "metadata" in umpcd("detect", path, "--metadata", sensors / "SOURCES.md").refusal()
    shutil.copy(sensors / "os1_32_legacy.json", tmp_path / "a.json")
    assert "is an input" in umpcd("detect", path, "-o", tmp_path / "a.json").refusal()


def test_an_ousters_last_part_of_a_turn_holds_nothing_of_the_turn_before(shared, tmp_path):
    with (shared / "sensors/os1_32_legacy.pcap").open("rb") as file:
        frames = [(time, data) for time, data in dpkt.pcap.Reader(file) if len(data) > 6000]
    with (tmp_path / "a.pcap").open("wb") as file:
        out = dpkt.pcap.Writer(file, snaplen=9000)
        for turn, count in enumerate([64, 64, 16]):
            for time, data in frames[:count]:
                columns = np.frombuffer(data[42:], "<u2").reshape(16, -1).copy()
                columns[:, 5] += turn  # the frame's number, in the legacy profile
                out.writepkt(data[:42] + columns.tobytes(), time + turn / 10)
    shutil.copy(shared / "sensors/os1_32_legacy.json", tmp_path / "a.json")
    first, second, part = open_recording([tmp_path / "a.pcap"])
    np.testing.assert_array_equal(first.points, second.points)
    np.testing.assert_array_equal(part.points, first.points[first.times <= part.times.max()])
    assert len(part.points) < len(first.points) / 3
