import numpy as np
import pytest
from typer.testing import CliRunner

from umpcd_ros.cli.main import app
from umpcd_ros.datasets.native import NativeDataset
from umpcd_ros.errors import InputError
from umpcd_ros.geometry.boxes import bev_iou, points_in_boxes
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.records import Surface
from umpcd_ros.simulation.afloat import CLASSES, make_boat
from umpcd_ros.simulation.dice import Dice
from umpcd_ros.simulation.families import WORLDS
from umpcd_ros.simulation.scenes import simulate_frame
from umpcd_ros.simulation.voyage import encounter


@pytest.fixture(scope="module", params=list(WORLDS))
def frames(request):
    return [simulate_frame(seed, request.param) for seed in range(24)]


def run(*arguments):
    return CliRunner().invoke(app, ["simulate", *map(str, arguments)], catch_exceptions=False)


def test_returns_lie_in_the_box_of_the_boat_that_they_came_from(frames):
    inside = []
    for frame in frames:
        owned = np.flatnonzero(frame.owners >= 0)
        assert (owned == np.flatnonzero(frame.surfaces == Surface.OBJECT)).all()
        assert set(frame.owners[owned]) == set(range(len(frame.boxes)))
        # Boxes stand upright in a tilted sensor's frame, and the sweep is skewed.
        held = points_in_boxes(frame.points, frame.boxes, margin=1.0)
        inside.extend(held[frame.owners[owned], owned])
    assert np.mean(inside) > 0.97


def test_no_two_hulls_overlap(frames):
    assert max(np.triu(bev_iou(each.boxes, each.boxes), 1).max(initial=0) for each in frames) < 0.03


def test_every_surface_and_class_occurs_and_classes_follow_length(frames):
    assert set(np.concatenate([frame.surfaces for frame in frames])) == {0, 1, 2, 3}
    labels = np.concatenate([frame.labels for frame in frames])
    lengths = np.concatenate([frame.boxes[:, 3] for frame in frames])
    limits = {"small_boat": (0, 7), "medium_boat": (7, 13), "large_boat": (13, 120), "buoy": (0, 3)}
    for name, (shortest, longest) in limits.items():
        those = lengths[labels == CLASSES.index(name)]
        assert shortest <= those.min() and those.max() <= longest


def test_a_seed_gives_one_sweep_whatever_came_before():
    first = simulate_frame(41)
    simulate_frame(42)
    assert np.array_equal(simulate_frame(41).points, first.points)
    simulate_frame(7)
    assert np.array_equal(simulate_frame(41).points, first.points)


def test_held_out_families_are_neither_trained_nor_calibrated_on():
    kinds = {
        name: {*(family.build for family in world.hulls), *world.shores, *world.jetties}
        for name, world in WORLDS.items()
    }
    assert kinds["training"] < kinds["calibration"]
    assert kinds["calibration"].isdisjoint(kinds["held-out"])


@pytest.mark.parametrize("family", [*WORLDS["calibration"].hulls, *WORLDS["held-out"].hulls])
def test_a_hull_fills_its_box(family):
    for length in (family.shortest, family.longest):
        craft = make_boat(Dice(length), family, length)
        corners = craft.mesh.triangles.reshape(-1, 3)
        assert np.isfinite(corners).all()
        assert np.ptp(corners[:, 0]) == pytest.approx(length, rel=0.15)
        assert np.ptp(corners[corners[:, 2] < 0, 1]) == pytest.approx(craft.beam, rel=0.25)


def test_in_an_encounter_the_returns_move_with_the_other_boat():
    instants = iter(encounter("head-on", 0, roll=0.17, sensor="vlp16"))
    checked = 0
    for _, instant in zip(range(60), instants, strict=False):
        points = instant.returns.points[instant.returns.owners == 0, :3]
        world = points @ instant.pose[:3, :3].T + instant.pose[:3, 3]
        assert points_in_boxes(world, instant.moment.afloat[0].box[None], 0.8).all()
        checked += len(points)
    assert checked > 500


def test_a_data_set_grows_but_is_never_mixed_with_another(tmp_path):
    run(tmp_path, "--scenes", 2, "--sensor", "vlp16")
    run(tmp_path, "--scenes", 3, "--sensor", "vlp16")
    assert [frame.sensor for frame in map(NativeDataset(tmp_path).__getitem__, range(3))] == [
        "vlp16"
    ] * 3
    with pytest.raises(InputError, match="holds something else"):
        run(tmp_path, "--scenes", 4, "--families", "held-out")
    assert len(NativeDataset(tmp_path)) == 3


def test_a_bag_has_a_cloud_for_each_tenth_of_a_second_and_is_not_overwritten(tmp_path):
    path = tmp_path / "passage.mcap"
    run(path, "--seconds", 0.4, "--sensor", "os1-64")
    sweeps = [event for event in open_recording([path]) if hasattr(event, "points")]
    assert np.diff([sweep.origin.stamp for sweep in sweeps]).tolist() == [100_000_000] * 3
    assert sweeps[0].origin.topic == "/ouster/points"
    with pytest.raises(InputError, match="new file"):
        run(path)


def test_an_unknown_sensor_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="vlp16"):
        run(tmp_path / "data", "--sensor", "kinect")
    assert not (tmp_path / "data").exists()
