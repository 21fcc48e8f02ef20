"""`umpcd label`, read back by the reader that training uses."""

import csv
from dataclasses import replace

import numpy as np

from umpcd_ros.datasets.opening import open_dataset
from umpcd_ros.geometry.boxes import points_in_boxes, turn, wrap_yaw
from umpcd_ros.labelling.ranking import looks, rank


def drafted(umpcd, source, folder, *options):
    run = umpcd("label", source, "-o", folder, *options)
    assert run.status == 0, run.err
    dataset = open_dataset(folder, "all")
    return [dataset[index] for index in range(len(dataset))]


def truth(passage, frame):
    """In level axes at the sensor, with x ahead."""
    time = int(frame.name[-6:]) / 10
    boxes = passage.boats(time)
    boxes[:, :3] -= passage.aboard(passage.mount, time)
    boxes[:, :2] = turn(boxes[:, :2], -np.pi / 2)
    boxes[:, 6] = wrap_yaw(boxes[:, 6] - np.pi / 2)
    return boxes


def longest_first(frame):
    return frame.boxes[np.argsort(-frame.boxes[:, 3])]


def test_drafts_are_level_ranked_and_hold_their_points(umpcd, bag, passage, tmp_path):
    frames = drafted(umpcd, bag, tmp_path / "drafts", "--top", 6)
    for frame in frames:
        np.testing.assert_allclose(longest_first(frame), truth(passage, frame), atol=0.01)
        inside = points_in_boxes(frame.points, frame.boxes, 0.02).any(axis=0)
        np.testing.assert_array_equal(inside, frame.points[:, 3] > 0)
        assert frame.labels.tolist() == (frame.boxes[:, 3] > 7).tolist()
    with (tmp_path / "drafts/ranking.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["rank"] for row in rows] == list("123456")
    assert sorted(row["frame"] for row in rows) == [frame.name[-6:] for frame in frames]


def test_tracks_steady_noisy_boxes(umpcd, fitter, bag, passage, tmp_path):
    fitter.noise = 0.3
    frames = drafted(umpcd, bag, tmp_path / "drafts", "--all")[5:]
    errors = np.vstack([longest_first(frame) - truth(passage, frame) for frame in frames])
    assert len(frames) == 35
    assert np.sqrt((errors[:, :6] ** 2).mean()) < 0.5 * fitter.noise


def test_a_gap_is_filled_and_a_flicker_dropped(umpcd, fitter, bag, passage, tmp_path):
    def edit(call, found):
        ghost = replace(found[0], id="9", center=(40.0, 40.0, 0.0))
        return found[:1] if call in (20, 21) else (*found, ghost) if call == 30 else found

    fitter.edit = edit
    for frame in drafted(umpcd, bag, tmp_path / "drafts", "--all"):
        np.testing.assert_allclose(longest_first(frame), truth(passage, frame), atol=0.01)


def test_unrelated_sweeps_keep_their_boxes(umpcd, passage, tmp_path):
    for index in range(6):
        np.save(tmp_path / f"{index}.npy", passage.cloud(40 * index))
    assert [len(frame.boxes) for frame in drafted(umpcd, tmp_path, tmp_path / "drafts")] == [2] * 6


def test_corrections_are_never_written_over(umpcd, bag, tmp_path):
    drafted(umpcd, bag, tmp_path / "drafts", "--top", 1)
    assert "not empty" in umpcd("label", bag, "-o", tmp_path / "drafts").refusal()


def test_ranking_takes_the_most_doubtful_of_each_place_before_any_twin():
    random = np.random.default_rng(0)
    places = [
        random.normal(centre, 3, (3000, 3)) for centre in ([20, 0, 0], [0, 60, 4], [-8, 0, 0])
    ]
    scenes = np.array(
        [looks(place + random.normal(0, 0.02, 3)) for place in places for _ in range(10)]
    )
    doubts = np.arange(30.0)
    rows = [row for row, _, _ in rank(doubts, np.zeros(30), scenes, 50)]
    assert rows[:3] == [29, 19, 9] and sorted(rows) == list(range(30))
