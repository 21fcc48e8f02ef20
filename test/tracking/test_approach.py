import numpy as np
import pytest

from umpcd_ros.tracking.approach import HORIZON, OwnCourse, closest_approach

COVARIANCE = np.array([[4, 1, 1, 0], [1, 3, 0, 1], [1, 0, 2, 0], [0, 1, 0, 1]]) / 100


@pytest.mark.parametrize(
    ("relative", "expected"),
    [
        ((50, 10, -5, 0), (10, 10)),
        ((30, 40, -3, -4), (0, 10)),
        ((30, 40, 3, 0), (50, 0)),
        ((30, 40, 0, 0), (50, 0)),
        ((30, 0, -0.01, 0), (24, HORIZON)),
    ],
    ids=["passing", "collision", "drawing_apart", "keeping_station", "drifting"],
)
def test_closed_forms(relative, expected):
    (figures,) = closest_approach(np.array([relative], float), COVARIANCE[None])
    assert figures[:2] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("relative", [(50, 10, -5, 0), (30, 40, -3, -4), (20, -8, -1, 1)])
def test_sigmas_agree_with_a_search_over_random_draws(relative):
    cpa, tcpa, *sigmas = closest_approach(np.array([relative], float), COVARIANCE[None])[0]
    x, y, vx, vy = np.random.default_rng(0).multivariate_normal(relative, COVARIANCE, 2000).T
    times = np.arange(0, 30, 0.05)[:, None]
    distances = np.hypot(x + vx * times, y + vy * times)
    errors = [distances.min(axis=0) - cpa, times[distances.argmin(axis=0), 0] - tcpa]
    assert sigmas == pytest.approx(np.sqrt(np.mean(np.square(errors), axis=1)), rel=0.1)


def test_own_velocity_forgets_an_old_course():
    course = OwnCourse()
    for time in np.arange(31) / 10:
        state, variance = course.advance(time, np.array([3 * min(time, 1), 2 * max(time - 1, 0)]))
    assert state == pytest.approx([3, 4, 0, 2])
    assert variance < 0.01
