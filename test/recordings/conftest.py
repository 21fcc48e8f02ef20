"""A passage whose truth is exact, a stand-in detector, and the command line run in this process."""

import math
import sys
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from umpcd_ros.cli.main import main
from umpcd_ros.cli.replaying import Replaying
from umpcd_ros.events import SECOND, Attitude, Transform
from umpcd_ros.recordings.bag_writer import BagWriter
from umpcd_ros.recordings.recording import Fix
from umpcd_ros.records import Detection, Result

SHARED = Path(__file__).parents[3] / "shared" / "data"


class HullFitter:
    """Boxes the points of each intensity above 0, with errors of `noise` metres."""

    backend_name, backend_reason, usual_disagreement = "cpu", "asked for", None

    def __init__(self):
        self.classes = ("small_boat", "medium_boat")
        self.noise, self.calls, self.random = 0.0, 0, np.random.default_rng(0)
        self.edit = lambda call, detections: detections

    def __call__(self, points):
        marks = points[:, 3] if points.shape[1] > 3 else np.zeros(len(points))
        hulls = [points[marks == mark, :3].astype(float) for mark in np.unique(marks) if mark]
        self.calls += 1
        detections = tuple(self.fit(str(n), hull) for n, hull in enumerate(hulls))
        return Result(self.edit(self.calls - 1, detections), points[:, :3])

    def fit(self, name, hull):
        (xx, xy), (_, yy) = np.cov(hull[:, :2].T)
        yaw = math.atan2(2 * xy, xx - yy) / 2
        turn = Rotation.from_euler("z", yaw)
        size = np.ptp(turn.inv().apply(hull), axis=0) + self.noise * self.random.normal(size=3)
        label = self.classes[int(size[0] >= 7)]
        return Detection(
            *(name, label, 0.9, {each: 0.9 * (each == label) for each in self.classes}),
            center=tuple((hull.mean(axis=0) + self.noise * self.random.normal(size=3)).tolist()),
            size=tuple(size.tolist()),
            yaw=yaw,
            orientation=tuple(turn.as_quat().tolist()),
            sigma=(0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.02),
            covariance=((0.09, 0.0, 0.0), (0.0, 0.09, 0.0), (0.0, 0.0, 0.09)),
            **dict.fromkeys(("se", "ae", "mi", "etv", "atv"), 0.1),
            level="low" if name == "0" else "high",
        )


class Passage:
    """The own boat heads north at 2 m/s from the origin, rolled 5 degrees; x is east.

    One boat lies moored 10 m to the east of its way, and another comes south at 3 m/s.
    """

    start = 1_700_000_000 * SECOND
    latitude, longitude = 51.5, -0.1
    mount, antenna = (1.0, 0.0, 2.0), (-3.0, 0.0, 0.0)
    attitude = Rotation.from_euler("xz", [5, 90], degrees=True)
    # Metres to a degree at that latitude, from the published series for WGS 84.
    east, north = 69440.5, 111257.8

    def boats(self, time):
        return np.array([[10, 4, 1, 9, 3, 2, 1.0], [-20, 12 - 3 * time, 1, 5, 2, 2, 1.5]])

    def aboard(self, offset, time):
        return self.attitude.apply(offset) + np.array([0, 2 * time, 0])

    def cloud(self, time):
        """In the frame of a sensor that faces aft."""
        lattice = np.array(list(product(np.linspace(-0.5, 0.5, 5), repeat=3)))
        quay = np.linspace([30, -20, 1], [30, 40, 1], 200)
        world = [quay] + [
            Rotation.from_euler("z", box[6]).apply(lattice * box[3:6]) + box[:3]
            for box in self.boats(time)
        ]
        marks = np.repeat(np.arange(len(world)), list(map(len, world)))
        seen = self.attitude.inv().apply(np.vstack(world) - self.aboard(self.mount, time))
        return np.c_[seen * [-1, -1, 1], marks]

    def write(self, path, sweeps=40, topic="/points", frame="lidar", odom="odom", gnss=False):
        turn = tuple(self.attitude.as_quat())
        with BagWriter(path) as bag:
            links = [(frame, self.mount, (0, 0, 1, 0)), ("gnss", self.antenna, (0, 0, 0, 1))]
            for link in links:
                bag.write_transform(Transform("base_link", *link, self.start, static=True))
            for index in range(sweeps):
                time, stamp = index / 10, self.start + index * SECOND // 10
                if odom:
                    bag.write_transform(Transform(odom, "base_link", (0, 2 * time, 0), turn, stamp))
                if gnss:
                    bag.write_imu(Attitude("base_link", turn, stamp))
                if gnss and index % 2 == 0:
                    x, y, _ = self.aboard(self.antenna, time)
                    degrees = self.latitude + y / self.north, self.longitude + x / self.east
                    bag.write_fix(Fix("gnss", *degrees, stamp))
                bag.write_cloud(topic, frame, stamp, self.cloud(time))
        return path


@dataclass
class Run:
    status: int
    out: str
    err: str

    def refusal(self):
        assert (self.status, self.out, len(self.err.splitlines())) == (2, "", 1), self
        return self.err


@pytest.fixture
def passage():
    return Passage()


@pytest.fixture
def bag(passage, tmp_path):
    return passage.write(tmp_path / "passage.mcap")


@pytest.fixture
def fitter(monkeypatch):
    fitter = HullFitter()
    monkeypatch.setattr(Replaying, "detector", fitter)
    return fitter


@pytest.fixture
def umpcd(fitter, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["umpcd", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Run(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public recordings in ../shared/data are not here")
    return SHARED
