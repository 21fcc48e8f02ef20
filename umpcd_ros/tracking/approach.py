"""The closest point of approach, if both boats hold their course and speed."""

from collections import deque

import numpy as np
from scipy.special import ndtri

from umpcd_ros.records import Floats

HORIZON = 600.0  # seconds; at next to no relative speed the time would be any number at all

_OWN_SECONDS = 1.0
_OWN_SPEED_SIGMA = 0.05  # m/s: even smooth odometry drifts


def _unit_cloud(count: int = 64) -> Floats:
    """Evenly spread points (4, count) of mean 0 and covariance exactly 1, from a lattice."""
    lattice = (np.outer([1, 7, 11, 19], np.arange(count // 2)) + 0.5) % (count // 2) / (count // 2)
    points = np.hstack([ndtri(lattice), -ndtri(lattice)])
    return np.linalg.solve(np.linalg.cholesky(points @ points.T / count), points)


_CLOUD = np.hstack([np.zeros((4, 1)), _unit_cloud()])


def closest_approach(relative: Floats, covariances: Floats) -> Floats:
    """CPA, TCPA and their sigmas (T, 4), from x, y, vx, vy (T, 4) relative to the own boat.

    Both are far from linear for a slow or a passing boat, so the sigmas are taken over samples.
    """
    samples = relative[..., None] + np.linalg.cholesky(covariances) @ _CLOUD
    x, y, vx, vy = samples.swapaxes(0, 1)
    times = np.clip(-(x * vx + y * vy) / (vx**2 + vy**2 + 1e-12), 0, HORIZON)
    figures = np.stack([np.hypot(x + vx * times, y + vy * times), times], axis=1)
    sigmas = np.sqrt(((figures[..., 1:] - figures[..., :1]) ** 2).mean(axis=2))
    return np.hstack([figures[..., 0], sigmas])


class OwnCourse:
    """The own boat's velocity: the slope of its last second of positions."""

    def __init__(self) -> None:
        self._fixes: deque[tuple[float, float, float]] = deque(maxlen=100)

    def advance(self, time: float, position: Floats) -> tuple[Floats, float]:
        """Its x, y, vx and vy, and the variance of each of the last two."""
        self._fixes.append((time, position[0], position[1]))
        while len(self._fixes) > 2 and time - self._fixes[0][0] > _OWN_SECONDS:
            self._fixes.popleft()
        table = np.array(self._fixes)
        table -= table.mean(axis=0)
        times, places = table[:, 0], table[:, 1:]
        span = max(times @ times, 1e-6)
        velocity = times @ places / span
        scatter = ((places - times[:, None] * velocity) ** 2).mean()
        return np.hstack([position, velocity]), _OWN_SPEED_SIGMA**2 + scatter / span
