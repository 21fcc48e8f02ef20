import json
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from umpcd_ros.datasets.complexity import image_entropies, sweep_entropies
from umpcd_ros.datasets.conventions import likely_misreading
from umpcd_ros.datasets.opening import open_dataset
from umpcd_ros.errors import InputError
from umpcd_ros.simulation.scenes import simulate_frame

MISREADINGS = {
    "opposite sign": lambda b: b * [1, 1, 1, 1, 1, 1, -1],
    "quarter turn off": lambda b: b[:, [0, 1, 2, 4, 3, 5, 6]],
    "other axis": lambda b: b * [1, 1, 1, 1, 1, 1, -1] + [0, 0, 0, 0, 0, 0, math.pi / 2],
    "too low": lambda b: b - b[:, 5:6] * [0, 0, 0.5, 0, 0, 0, 0],
    "too high": lambda b: b + b[:, 5:6] * [0, 0, 0.5, 0, 0, 0, 0],
    "y axis is mirrored": lambda b: b * [1, -1, 1, 1, 1, 1, -1],
    "axes are swapped": lambda b: b[:, [1, 0, 2, 3, 4, 5, 6]],
    "a camera's": lambda b: np.c_[-b[:, 1], b[:, 5] - b[:, 2], b[:, 0] + b[:, 5] / 2, b[:, 3:]],
}


@pytest.fixture(scope="module")
def simulated():
    return [simulate_frame(seed, sensor="vlp16") for seed in range(0, 48, 2)]


@pytest.mark.parametrize("target", ["thames", "seepersea", "kitti", "unified"])
def test_converting_keeps_the_boat_and_open_water(tmp_path, literal, umpcd, target):
    literal.add(tmp_path / "in/training", "thames")
    literal.add(tmp_path / "in/testing", "thames", text="")
    umpcd("dataset", "convert", tmp_path / "in", tmp_path / "out", "--to", target)
    (frame,) = (training := open_dataset(tmp_path / "out")).frames()
    assert frame.boxes[0] == literal.box
    assert frame.points.tolist() == literal.points.tolist()
    assert training.classes[frame.labels[0]] == "medium_boat"
    assert open_dataset(tmp_path / "out", "validation")[0].boxes.shape == (0, 7)


@pytest.mark.parametrize(
    ("target", "file", "first"), [("thames", "label_2", 1), ("kitti", "kitti_label", 8)]
)
def test_converting_writes_the_literal_lines(tmp_path, literal, umpcd, target, file, first):
    literal.add(tmp_path / "in", "json")
    umpcd(
        "dataset", "convert", tmp_path / "in", tmp_path / "out", "--to", target, "--rename-classes"
    )
    written = (tmp_path / "out" / file / "000000.txt").read_text().split()
    expected = literal.text[target].split()
    assert written[0] == expected[0]
    assert np.array(written[first:], float) == pytest.approx(np.array(expected[first:], float))


def test_yolo_labels(tmp_path, literal, umpcd):
    # From 10 m away, a face 4 m wide and 2 m high is 160 by 80 pixels. The other boat is astern.
    lines = "11.3 0.1 0.2 2 4 2 0 buoy\n-20 0 0 9 3 2 0 ship\n"
    literal.add(tmp_path / "in", "json").unlink()
    literal.write(tmp_path / "in/labels/000000.txt", lines)
    umpcd("dataset", "convert", tmp_path / "in", tmp_path / "out", "--to", "yolo")
    written = (tmp_path / "out/labels/000000.txt").read_text()
    assert written == "1 0.500000 0.500000 0.250000 0.166667\n"
    assert (tmp_path / "out/images/000000.png").exists()


def test_a_failed_conversion_leaves_nothing_and_overwrites_nothing(tmp_path, literal, umpcd):
    literal.add(tmp_path / "in", "thames")
    with pytest.raises(InputError, match="no camera"):
        umpcd("dataset", "convert", tmp_path / "in", tmp_path / "out", "--to", "yolo")
    with pytest.raises(InputError, match="exists"):
        umpcd("dataset", "convert", tmp_path / "in", tmp_path / "in", "--to", "unified")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_split_can_be_moved_with_its_data(tmp_path, literal, umpcd):
    for index in range(10):
        literal.add(tmp_path / "a/data", "thames", str(index))
    umpcd("dataset", "split", tmp_path / "a/data", tmp_path / "a/split", "--validation", "0.3")
    (tmp_path / "a").rename(tmp_path / "b")
    assert open_dataset(tmp_path / "b/split/train.txt").names == list("0123456")
    assert open_dataset(tmp_path / "b/split/val.txt").names == list("789")


def test_check_names_each_fault(tmp_path, literal, umpcd):
    line = literal.text["thames"]
    literal.add(tmp_path, "thames", "0")
    assert umpcd("dataset", "check", tmp_path).exit_code == 0
    literal.add(tmp_path, "thames", "1", line * 2 + line.replace("20.0", "60.0"))
    literal.add(tmp_path, "thames", "2", line.replace("1.070796", "61.35"))
    literal.add(tmp_path, "thames", "3")
    literal.write(tmp_path / "velodyne/3.bin", b"cut")
    literal.write(tmp_path / "label_2/4.txt", line)
    result = umpcd("dataset", "check", tmp_path)
    assert result.exit_code == 1
    for said in (
        "no points in them: 1\n  frame 1, box 3 (medium_boat at 60.0, 5.0)",
        "repeat another: 1\n  frame 1, box 2",
        "radians?): 1\n  frame 2, box 1",
        "velodyne/3.bin",
        "label_2/4.txt",
    ):
        assert said in result.output


def test_right_labels_are_not_doubted(simulated):
    assert likely_misreading(simulated) is None


@pytest.mark.parametrize("cause", MISREADINGS)
def test_a_wrong_convention_is_named(simulated, cause):
    misread = [replace(frame, boxes=MISREADINGS[cause](frame.boxes)) for frame in simulated]
    assert cause in " ".join(likely_misreading(misread).causes)


def test_stats(tmp_path, literal, umpcd):
    literal.add(tmp_path, "json", "0")
    literal.add(tmp_path, "json", "1", literal.text["json"].replace("10.0", "6.0"))
    umpcd(
        "dataset", "stats", tmp_path, "-o", tmp_path / "s.json", "--plots", tmp_path, "--images", 1
    )
    found = json.loads((tmp_path / "s.json").read_text())
    assert found["classes"]["ship"]["anchor"] == {"size": [8, 3, 2], "bottom_height": -1.5}
    assert found["classes"]["ship"]["points"]["mean"] == 1.5
    assert found["classes"]["buoy"] == {"count": 0}
    assert found["frames"]["beve_p"]["mean"] == pytest.approx(math.log(3))
    assert (found["frames"]["delentropy"]["count"], found["frames"]["delentropy"]["max"]) == (1, 0)
    for name in ("objects", "complexity"):
        assert np.std(Image.open(tmp_path / f"{name}.png")) > 0


def test_sweep_entropies():
    points = np.array([[1.1, 0.1, 0.1], [1.1, 0.1, 0.5], [-1.1, 0.1, 0.1], [0.1, 7.1, 0.1]])
    assert sweep_entropies(points, cell=0.2, ring=5) == pytest.approx(
        {
            "beve_p": 1.5 * math.log(2),
            "beve_v": math.log(4),
            "dve": math.log(4) - 0.75 * math.log(3),
        }
    )


def test_image_entropies_of_stripes(tmp_path):
    # Two grey levels in equal shares; the slope is up for half of the columns, down for the rest.
    Image.fromarray(np.tile(np.uint8([0, 0, 200, 200]), (60, 500))).save(tmp_path / "stripes.png")
    assert list(image_entropies(tmp_path / "stripes.png").values()) == pytest.approx([1] * 3, 0.02)


def test_overlay(tmp_path, literal, umpcd):
    literal.add(tmp_path / "in", "json")
    umpcd("dataset", "overlay", tmp_path / "in", tmp_path / "out")
    picture = np.array(Image.open(tmp_path / "out/000000-overlay.png"))
    # The centre is at (-4.9, 0.7, 19.7) for the camera: column 220.5, row 254.2.
    assert picture[254, 220].tolist() == [0, 255, 0]
    assert not (picture == 255).all(axis=2).any()  # the point astern is not drawn
    # The corners (16.33, 1.29) and (23.67, 8.71) give columns 290.4 and 172.6.
    columns = np.flatnonzero((picture == [255, 0, 0]).all(axis=2).any(axis=0))
    assert [columns[0], columns[-1]] == pytest.approx([172.6, 290.4], abs=2)
