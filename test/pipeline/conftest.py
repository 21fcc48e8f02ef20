"""A harbour whose truth is exact, and a stand-in detector that is right only on level points."""

import math
from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from umpcd_ros.events import SECOND, Attitude, Odometry, Origin, Sweep, Transform
from umpcd_ros.pipeline import Pipeline
from umpcd_ros.records import Detection, Result
from umpcd_ros.settings import Settings

START = 1_700_000_000 * SECOND


class BoxFitter:
    """Fits an upright box to the points of each intensity."""

    backend_name, backend_reason = "cpu", "asked for"
    usual_disagreement = disagreement = 0.01
    min_score = error = None

    def __call__(self, points):
        if self.error:
            raise self.error
        self.points = points
        boats = [points[points[:, 3] == n, :3] for n in np.unique(points[:, 3]) if n]
        boxes = tuple(self.fit(str(n), boat.astype(float)) for n, boat in enumerate(boats))
        return Result(boxes, points[:, :3], self.disagreement)

    def fit(self, name, boat):
        (xx, xy), (_, yy) = np.cov(boat[:, :2].T)
        yaw = math.atan2(2 * xy, xx - yy) / 2
        turn = Rotation.from_euler("z", yaw)
        sigma = (0.3, 0.1, 0.05, 0.4, 0.1, 0.1, 0.02)
        covariance = turn.as_matrix() @ np.diag(np.square(sigma[:3])) @ turn.as_matrix().T
        return Detection(
            *(name, "medium_boat", 0.9, {"medium_boat": 0.9}),
            center=tuple(boat.mean(axis=0)),
            size=tuple(np.ptp(turn.inv().apply(boat), axis=0)),
            yaw=yaw,
            orientation=tuple(turn.as_quat()),
            sigma=sigma,
            covariance=tuple(map(tuple, covariance)),
            **dict.fromkeys(("se", "ae", "mi", "etv", "atv"), 0.1),
            level="low",
        )


class Rig:
    """Times are seconds after START; poses are 4 x 4."""

    boats = np.array([[20, 8, 1, 9, 3, 2, math.radians(30)], [-12, -30, 1, 6, 2, 2, -0.5]])

    def start(self, **values):
        self.detector = BoxFitter()
        self.pipeline = Pipeline(self.detector, Settings(**values))
        return self.pipeline

    @staticmethod
    def pose(x=0, y=0, z=0, roll=0, pitch=0, yaw=0):
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_euler("xyz", [roll, pitch, yaw], degrees=True).as_matrix()
        pose[:3, 3] = x, y, z
        return pose

    @staticmethod
    def at(time):
        return START + round(time * SECOND)

    @staticmethod
    def moved(points, pose):
        return np.asarray(points) @ pose[:3, :3].T + pose[:3, 3]

    def world(self, boats=None):
        lattice = np.array(list(product(np.linspace(-0.5, 0.5, 6), repeat=3)))
        rows = []
        for n, box in enumerate(self.boats if boats is None else boats, start=1):
            hull = self.moved(lattice * box[3:6], self.pose(*box[:3], yaw=math.degrees(box[6])))
            rows.append(np.c_[hull, np.full(len(hull), n)])
        return np.vstack(rows)

    def sweep(self, time=0.0, sensor=None, world=None, times=None, **origin):
        points = np.array(self.world() if world is None else world, float).reshape(-1, 4)
        if sensor is not None:
            points[:, :3] = self.moved(points[:, :3], np.linalg.inv(sensor))
        usual = {"topic": "/points", "frame_id": "lidar", "stamp": self.at(time)}
        origin = {**usual, "arrival": self.at(time), **origin}
        return Sweep(Origin(**origin), points.astype(np.float32), times)

    def see(self, *arguments, **options):
        (answer,) = self.pipeline.feed(self.sweep(*arguments, **options))
        assert answer.ok, answer.status
        return answer

    def tf(self, parent, child, pose, time=None, kind=Transform, clock=0.0):
        rotation = tuple(Rotation.from_matrix(pose[:3, :3]).as_quat())
        stamp, arrival = self.at((time or 0) + clock), self.at(time or 0)
        link = kind(parent, child, tuple(pose[:3, 3]), rotation, stamp, arrival, time is None)
        self.pipeline.feed(link)

    def odometry(self, parent, child, pose, time):
        self.tf(parent, child, pose, time, Odometry)

    def imu(self, frame, pose, time):
        rotation = None if pose is None else tuple(Rotation.from_matrix(pose[:3, :3]).as_quat())
        self.pipeline.feed(Attitude(frame, rotation, self.at(time), self.at(time)))

    def check(self, name, time=None, topics=()):
        checks = self.pipeline.health(None if time is None else self.at(time), topics)
        return next(check for check in checks if check.name == name)

    def assert_true_boats(self, answer, frame, atol=1e-3):
        """`frame` is the pose in the world of the answer's frame."""
        assert len(answer.detections) == len(self.boats)
        for found, box in zip(answer.detections, self.boats, strict=True):
            np.testing.assert_allclose(self.moved(found.center, frame), box[:3], atol=atol)
            np.testing.assert_allclose(found.size, box[3:6], atol=2 * atol)
            axes = frame[:3, :3] @ Rotation.from_quat(found.orientation).as_matrix()
            true = Rotation.from_euler("z", box[6]).as_matrix()
            np.testing.assert_allclose(np.abs(true.T @ axes), np.eye(3), atol=atol)
            covariance = true.T @ frame[:3, :3] @ found.covariance @ frame[:3, :3].T @ true
            np.testing.assert_allclose(covariance, np.diag([0.09, 0.01, 0.0025]), atol=atol)


@pytest.fixture
def rig():
    rig = Rig()
    rig.start()
    return rig
