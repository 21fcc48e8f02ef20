import pickle

import numpy as np
import pytest

from umpcd_ros.datasets.opening import open_dataset, training_and_validation
from umpcd_ros.datasets.parts import split_by_runs
from umpcd_ros.errors import InputError

DONT_CARE = "DontCare -1 -1 -10 503.89 169.71 590.61 190.13 -1 -1 -1 -1000 -1000 -1000 -10\n"
AS_SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: f"\n  \n{text}\n\n",
    "upper case": str.upper,
    "byte order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "no last newline": str.strip,
}


def test_each_layout_gives_the_same_boat(tmp_path, literal, layout):
    literal.add(tmp_path, layout)
    dataset = pickle.loads(pickle.dumps(open_dataset(tmp_path, "all")))
    (frame,) = dataset.frames()
    assert frame.boxes[0] == literal.box
    assert frame.points.tolist() == literal.points.tolist()
    thames = ("small_boat", "medium_boat", "large_boat")
    assert dataset.classes == (thames if layout == "thames" else ("ship", "buoy", "other"))
    assert dataset.classes[frame.labels[0]] in ("medium_boat", "ship")


@pytest.mark.parametrize("saved", AS_SAVED)
def test_a_file_as_people_save_it(tmp_path, literal, layout, saved):
    literal.add(tmp_path, layout, text=AS_SAVED[saved](literal.text[layout]))
    (box,) = open_dataset(tmp_path)[0].boxes
    assert box == literal.box


@pytest.mark.parametrize("layout", ["thames", "gathered-kitti", "unified"])
def test_scores_and_dont_care_rows_are_passed_over(tmp_path, literal, layout):
    literal.add(tmp_path, layout, text=DONT_CARE + literal.text[layout].strip() + " 0.87\n")
    (box,) = open_dataset(tmp_path)[0].boxes
    assert box == literal.box


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (" 1.070796", "", "14 columns"),
        ("20.0", "20,0", "'20,0' is not a number"),
        ("20.0", "nan", "'nan' is not a number"),
        ("3.0", "-3.0", "three sizes above 0"),
        ("medium_boat", "Medium Boat", "'Boat' is not a number"),
        ("medium_boat", '""', "has no name"),
        ("medium_boat", "medium_baot", "'medium_baot' is not among"),
    ],
)
def test_a_bad_line_is_named_on_opening(tmp_path, literal, old, new, cause):
    good = literal.text["thames"]
    literal.add(tmp_path, "thames")
    literal.add(tmp_path, "thames", "000001", f"{good}\n{good.replace(old, new)}")
    with pytest.raises(InputError, match=rf"label_2/000001\.txt, line 3: .*{cause}"):
        open_dataset(tmp_path)


def test_bad_json_and_calibration_are_named(tmp_path, literal):
    literal.add(tmp_path / "a", "json", text=literal.text["json"].replace('"z": -0.5', '"z": '))
    with pytest.raises(InputError, match=r"000000\.json, line 2: not JSON"):
        open_dataset(tmp_path / "a")
    literal.add(tmp_path / "b", "json", text=literal.text["json"].replace("height", "tall"))
    with pytest.raises(InputError, match=r"label 1: box3d\.dimension\.height is missing"):
        open_dataset(tmp_path / "b")
    literal.add(tmp_path / "c", "kitti")
    literal.write(tmp_path / "c/calib/000000.txt", "\nP2: 1 2 3\n")
    with pytest.raises(InputError, match=r"calib/000000\.txt, line 2: P2 needs 12"):
        open_dataset(tmp_path / "c")


def test_the_rectifying_rotation_comes_after_the_lidars(tmp_path, literal):
    # R0_rect takes the camera's (x, y, z) = (-4.9, 1.7, 19.7) to (-y, x, z).
    literal.add(tmp_path, "kitti", text="Car 0 0 0 0 0 0 0 2 3 10 -1.7 -4.9 19.7 -2.070796")
    path = tmp_path / "calib/000000.txt"
    path.write_text(path.read_text().replace("1 0 0 0 1 0 0 0 1", "0 -1 0 1 0 0 0 0 1"))
    assert open_dataset(tmp_path)[0].boxes[0] == literal.box


@pytest.mark.parametrize(
    ("layout", "text", "frames"),
    [("thames", "", 2), ("json", "", 1), ("json", '{"labels": []}', 1), ("kitti", "\n", 1)],
)
def test_an_empty_file_is_open_water_only_on_the_thames(tmp_path, literal, layout, text, frames):
    literal.add(tmp_path, layout, "000000", text)
    literal.add(tmp_path, layout, "000001")
    literal.add(tmp_path, layout, "000002").unlink()
    assert len(open_dataset(tmp_path)) == frames


def test_seepersea_spells_its_classes_three_ways(tmp_path, literal):
    kitti = "".join(literal.text["kitti"].replace("Car", n) for n in ("Cyclist", "Pedestrian"))
    literal.add(tmp_path, "kitti", text=kitti)
    literal.add(tmp_path, "json", text=literal.text["json"].replace("ship", "Others"))
    assert open_dataset(tmp_path)[0].labels.tolist() == [2]
    assert open_dataset(tmp_path / "kitti_label")[0].labels.tolist() == [2, 1]


def test_a_class_file_allows_other_classes(tmp_path, literal):
    literal.add(tmp_path, "thames", text=literal.text["thames"].replace("medium_boat", "Kayak"))
    literal.write(tmp_path / "classes.txt", "Ferry\r\n\r\nkayak\r\n")
    dataset = open_dataset(tmp_path)
    assert (dataset.classes, dataset[0].labels.tolist()) == (("ferry", "kayak"), [1])


def test_labels_of_the_cameras_view_train_only_on_that_view(tmp_path, literal):
    literal.add(tmp_path, "kitti")
    assert [len(open_dataset(tmp_path, use)[0].points) for use in ("training", "all")] == [2, 3]
    literal.add(tmp_path, "kitti", "000001", literal.text["kitti"].replace("19.7", "-19.7"))
    assert len(open_dataset(tmp_path, "training")[0].points) == 3


def test_a_folders_own_parts_are_kept_apart(tmp_path, literal):
    for name in ("training/10", "training/9", "Testing/1"):
        part, stem = name.split("/")
        literal.add(tmp_path / part, "thames", stem)
    literal.write(tmp_path / "training/label_2/._9.txt", b"\x00\x05")
    training, validation = training_and_validation(tmp_path)
    assert (training.names, validation.names) == (["training/9", "training/10"], ["Testing/1"])
    assert open_dataset(tmp_path, "validation").names == validation.names
    assert open_dataset(tmp_path / "training", "validation").names == ["9", "10"]
    (tmp_path / "Testing/label_2/1.txt").unlink()
    with pytest.raises(InputError, match="only its training part"):
        open_dataset(tmp_path, "validation")


def test_image_sets(tmp_path, literal):
    for index in range(4):
        literal.add(tmp_path, "gathered-kitti", f"00000{index}", "" if index == 3 else None)
    for name, text in {"train": "000002\r\n000000\r\n", "val": "000001", "test": "000003"}.items():
        literal.write(tmp_path / f"ImageSets/{name}.txt", text)
    parts = training_and_validation(tmp_path)
    assert [part.names for part in parts] == [["000000", "000002"], ["000001"]]
    with pytest.raises(InputError, match="no labelled frames"):
        open_dataset(tmp_path / "ImageSets/test.txt")
    with pytest.raises(InputError, match=r"val\.txt, line 1: the data set has no frame '7'"):
        open_dataset(literal.write(tmp_path / "ImageSets/val.txt", "7\n8\n"))


def test_what_is_no_data_set(tmp_path, literal):
    for path in (tmp_path, literal.write(tmp_path / "a.txt", "1"), tmp_path / "missing"):
        with pytest.raises(InputError, match="data set"):
            open_dataset(path)


@pytest.mark.parametrize("count", [2, 3, 11, 1000, 8600])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_a_split_keeps_neighbours_together(count, share):
    training, validation = split_by_runs([str(index) for index in range(count)], share)
    assert len(validation) == max(round(count * share), 1) and len(training)
    assert (np.diff(validation) > 1).sum() <= len(validation) / 200
    assert np.abs(training[:, None] - validation).min() > (9 if count >= 1000 else 0)


def test_a_split_takes_whole_sequences():
    names = [f"trip{trip}/{index}" for trip in range(30) for index in range(10 + trip % 4)]
    parts = split_by_runs(names)
    training, validation = ({names[row].split("/")[0] for row in rows} for rows in parts)
    assert (len(training), len(validation), sum(map(len, parts))) == (27, 3, len(names))
