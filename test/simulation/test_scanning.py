"""Beams against shapes whose answer is known in closed form."""

from dataclasses import replace

import numpy as np
import pytest

from umpcd_ros.simulation.afloat import Afloat, Craft
from umpcd_ros.simulation.dice import Dice
from umpcd_ros.simulation.materials import Material
from umpcd_ros.simulation.own_boat import Lidar
from umpcd_ros.simulation.scanning import Moment, scan
from umpcd_ros.simulation.shapes import Parts, joined
from umpcd_ros.simulation.tracing import LAND, WATER, Solids
from umpcd_ros.simulation.water import Weather

HEIGHT = 2.0
STILL = Weather(swell=0)


def sweep(sensor="vlp16", reflectivity=0.8, speed=0.0, weather=STILL, **attitude):
    """Of a wall 20 m east."""
    parts = Parts(Dice(0))
    parts.block((20.5, 0, -1), (1, 20, 40), Material(reflectivity, 0))
    own = Afloat(Craft(joined([]), 0, 5, 2, 1), 0, 0, 0, speed)
    moment = Moment([Solids([parts.mesh()], [LAND])], [], own, Solids([], []), weather, **attitude)
    lidar = replace(Lidar.plain(sensor, np.array([0, 0, HEIGHT])), noise=0.0)
    return scan(Dice(1), moment, lidar)


def test_a_vlp16_has_its_rings_two_degrees_apart_and_calm_water_is_silent():
    returns = sweep()
    x, y, z, _ = returns.points.T
    assert x == pytest.approx(20, abs=1e-3)
    elevation = np.degrees(np.arctan2(z, np.hypot(x, y)))
    assert elevation == pytest.approx(2 * returns.rings - 15, abs=1e-3)
    assert z.min() >= -HEIGHT
    assert set(returns.rings) == set(range(5, 16))  # lower ones meet the water first


@pytest.mark.parametrize(("sensor", "beams"), [("os1-64", 64), ("os1-128", 128)])
def test_an_ouster_has_all_its_beams(sensor, beams):
    assert sweep(sensor).rings.max() == beams - 1


def test_pitching_down_leans_the_wall():
    x, _, z, _ = sweep(pitch=0.1).points.T
    foot = HEIGHT * np.sin(0.1)  # the mast leans forward too
    assert x * np.cos(0.1) + z * np.sin(0.1) == pytest.approx(20 - foot, abs=1e-3)


def test_motion_during_the_sweep_skews_it():
    returns = sweep(speed=8.0)
    wall = returns.owners == LAND
    assert returns.points[wall, 0] == pytest.approx(20 - 8 * returns.times[wall], abs=1e-3)
    assert np.ptp(returns.points[wall, 0]) > 0.7


def test_a_black_wall_vanishes():
    assert len(sweep(reflectivity=0.001).points) < 0.01 * len(sweep().points)


def test_mirror_images_lie_under_the_water_and_count_as_water():
    returns = sweep(weather=replace(STILL, mirror=0.5))
    ghosts = returns.points[returns.owners == WATER]
    assert len(ghosts) > 50
    assert ghosts[:, 0] == pytest.approx(20, abs=1e-2)
    assert ghosts[:, 2].max() < -HEIGHT
