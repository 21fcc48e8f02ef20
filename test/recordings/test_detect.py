"""`umpcd detect`, and each form of its results, read back by other libraries."""

import csv
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import shapely.geometry
from mcap.reader import make_reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from umpcd_ros.errors import InputError
from umpcd_ros.recordings.results.json_lines import read_records


def records(run):
    assert run.status == 0, run.err
    return [json.loads(line) for line in run.out.splitlines()]


def read_mcap(path):
    """Decoded by the definitions in the file alone, as Foxglove does."""
    store, topics = get_typestore(Stores.EMPTY), {}
    with path.open("rb") as file:
        for schema, channel, message in make_reader(file).iter_messages():
            if channel.topic not in topics:
                store.register(get_types_from_msg(schema.data.decode(), schema.name))
            decoded = store.deserialize_cdr(message.data, schema.name)
            topics.setdefault(channel.topic, []).append(decoded)
    return topics


@pytest.fixture
def folder(passage, tmp_path):
    (tmp_path / "sweeps").mkdir()
    for index in range(12):
        np.save(tmp_path / "sweeps" / f"{index}.npy", passage.cloud(index / 10))
    return tmp_path / "sweeps"


def test_a_record_for_each_sweep_of_a_bag(umpcd, bag, passage):
    found = records(umpcd("detect", bag))
    assert [record["source"] for record in found] == list(range(40))
    expected = {"format": 1, "stamp": 1700000000.1, "frame_id": "lidar", "status": "ok"}
    assert found[1].items() >= {**expected, "points": 450}.items() and "tracks" not in found[1]
    cloud = passage.cloud(0.1)
    hull = cloud[cloud[:, 3] == 1, :3].mean(axis=0)
    np.testing.assert_allclose(found[1]["detections"][0]["center"], hull, atol=1e-3)


def test_point_files_keep_their_pace_under_every(umpcd, folder):
    found = records(umpcd("detect", folder, "--every", 2, "--start", 0.1, "--track"))
    assert [(r["source"], r["stamp"]) for r in found] == [
        (f"{n}.npy", None) for n in range(1, 12, 2)
    ]
    speeds = sorted(np.hypot(*track["velocity"]) for track in found[-1]["tracks"])
    np.testing.assert_allclose(speeds, [2, 5], atol=0.5)


def test_two_recordings_share_no_track(umpcd, bag, passage, tmp_path):
    found = records(umpcd("detect", bag, passage.write(tmp_path / "b.mcap"), "--track"))
    assert [[track["id"] for track in found[n]["tracks"]] for n in (39, 79)] == [
        ["1", "2"],
        ["2-1", "2-2"],
    ]


def test_the_nodes_parameters_apply(umpcd, bag, passage, tmp_path):
    (tmp_path / "node.yaml").write_text("/**:\n  ros__parameters:\n    output_frame: odom\n")
    last = records(umpcd("detect", bag, "--params", tmp_path / "node.yaml"))[-1]
    assert last["frame_id"] == "odom" and len(last["tracks"]) == 2
    np.testing.assert_allclose(last["detections"][0]["center"], passage.boats(0)[0, :3], atol=1e-3)


def test_every_form_tells_the_same(umpcd, bag, tmp_path):
    out = tmp_path / "new folder"
    assert umpcd("detect", bag, *(f"-o{out}/a.{end}" for end in ("jsonl", "CSV", "mcap"))).out == ""
    found = list(read_records(out / "a.jsonl"))
    centres = [each["center"] for record in found for each in record["detections"]]
    with (out / "a.CSV").open(newline="") as file:
        rows = list(csv.DictReader(file))
    np.testing.assert_allclose(
        [[float(r[axis]) for axis in "xyz"] for r in rows], centres, atol=1e-5
    )
    assert float(rows[-1]["vy"]) == pytest.approx(-3, abs=0.1)
    topics = read_mcap(out / "a.mcap")
    names = ("detections", "uncertainty", "tracks", "obstacles", "markers")
    assert [len(topics[f"/umpcd_detector/{name}"]) for name in names] == [40] * 5
    assert [len(topics[name]) for name in ("/tf", "/tf_static", "/diagnostics")] == [40, 2, 4]
    places = [
        d.bbox.center.position for m in topics["/umpcd_detector/detections"] for d in m.detections
    ]
    np.testing.assert_allclose([[place.x, place.y, place.z] for place in places], centres)


@pytest.mark.parametrize("odom", ["odom", None])
def test_geojson_puts_the_boats_where_they_are(umpcd, passage, tmp_path, odom):
    bag = passage.write(tmp_path / "a.mcap", odom=odom, gnss=True)
    assert umpcd("detect", bag, "-o", tmp_path / "a.geojson").status == 0
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    lines = {feature["properties"]["label"]: feature for feature in features}
    assert len(features) == len(lines) == 3
    for row, label in enumerate(["medium_boat", "small_boat"]):
        line = shapely.geometry.shape(lines[label]["geometry"])
        metres = np.array(line.coords) - [passage.longitude, passage.latitude]
        metres *= [passage.east, passage.north]
        truth = [
            passage.boats(time - 1.7e9)[row, :2] for time in lines[label]["properties"]["times"]
        ]
        np.testing.assert_allclose(metres, truth, atol=0.25)
    moving = lines["small_boat"]["properties"]
    if odom:
        assert (moving["speed"], moving["course"]) == pytest.approx((3, 180), abs=0.2)
    else:
        assert "speed" not in moving


def test_geojson_without_a_position_is_refused(umpcd, bag, tmp_path):
    assert "NavSatFix" in umpcd("detect", bag, "-o", tmp_path / "a.geojson").refusal()


@pytest.mark.parametrize(
    "text", ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", '=",\n"']
)
def test_formulas_stay_text_in_the_csv(umpcd, fitter, passage, tmp_path, text):
    fitter.classes = (text, text)
    umpcd("detect", passage.write(tmp_path / "a.mcap", 2, frame=text), "-o", tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        row = next(csv.DictReader(file))
    assert row["frame_id"] == row["label"] == "'" + text and float(row["x"]) < 0


def test_no_input_or_recording_is_written_over(umpcd, bag, folder, passage, tmp_path):
    other, before = passage.write(tmp_path / "other.mcap"), bag.read_bytes()
    (tmp_path / "link.jsonl").symlink_to(bag)
    os.link(bag, tmp_path / "hard.csv")
    for name in (bag.name, "link.jsonl", "hard.csv", other.name, "sweeps", "sweeps/0.npy", "a.bag"):
        for command in ("detect", "report"):
            assert name in umpcd(command, bag, "-o", tmp_path / name).refusal()
    assert bag.read_bytes() == other.read_bytes() == before
    assert [umpcd("detect", bag, "-o", tmp_path / "out.mcap").status for _ in "12"] == [0, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--start", 100], "no sweep in the chosen times"),
        (["--start", 2, "--end", 1], "--end"),
        (["--start", "nan"], "--start"),
        (["--every", 0], "--every"),
        (["--min-score", 2], "--min-score"),
        (["--topic", "/mast"], "/points"),
        (["--imu-topic", "/imu"], "/imu"),
        (["--backend", "abacus"], "backend"),
        (["--params", "absent.yaml"], "absent.yaml"),
        (["absent.pcd"], "no such file"),
    ],
)
def test_bad_input_gives_one_line_and_spares_old_results(umpcd, bag, tmp_path, options, cause):
    (tmp_path / "a.jsonl").write_text("old")
    assert cause in umpcd("detect", bag, "-o", tmp_path / "a.jsonl", *options).refusal()
    assert (tmp_path / "a.jsonl").read_text() == "old"


def test_a_bad_file_among_good_ones_gets_a_record_and_a_status(umpcd, folder):
    (folder / "0.npy").write_text("not an array")
    assert "0.npy" in umpcd("detect", folder / "0.npy").refusal()
    run = umpcd("detect", folder)
    statuses = [json.loads(line)["status"] for line in run.out.splitlines()]
    assert run.status == 3 and "0.npy" in statuses[0] and statuses[1:] == ["ok"] * 11
    assert "1 not looked at" in run.err


def test_a_cut_bag_gives_its_sweeps_a_warning_and_a_status(umpcd, bag):
    bag.write_bytes(bag.read_bytes()[:-20])
    run = umpcd("detect", bag)
    assert (run.status, len(run.out.splitlines())) == (3, 40) and "cut short" in run.err


def test_a_name_that_is_not_utf8_is_no_fault(umpcd, folder):
    (folder / "0.npy").rename(folder / os.fsdecode(b"0\xff.npy"))
    assert records(umpcd("detect", folder))[0]["source"] == "0?.npy"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_what_it_had(umpcd, fitter, passage, tmp_path, number):
    fitter.edit = lambda call, found: signal.raise_signal(number) if call == 20 else found
    bag = passage.write(tmp_path / "in.mcap", gnss=True)
    outputs = [f"-o{tmp_path}/a.{end}" for end in ("jsonl", "csv", "mcap", "geojson")]
    assert umpcd("detect", bag, *outputs).status == 128 + number
    assert len(list(read_records(tmp_path / "a.jsonl"))) == 20
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 1 + 2 * 20
    assert len(read_mcap(tmp_path / "a.mcap")["/umpcd_detector/detections"]) == 20
    assert len(json.loads((tmp_path / "a.geojson").read_text())["features"]) == 3


def test_results_of_another_kind_or_format_are_refused(tmp_path):
    for text in ("{", "[]", '{"format": 2, "detections": []}'):
        (tmp_path / "a.jsonl").write_text("\n" + text)
        with pytest.raises(InputError, match="line 2"):
            list(read_records(tmp_path / "a.jsonl"))


def test_the_real_command_shows_a_bar_on_a_terminal_and_keeps_its_output_clean(bag):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "umpcd_ros.cli", "detect", bag, "--end", "0.5"]
    environment = {**os.environ, "TERM": "xterm"}
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=theirs, env=environment, check=True
    )
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["ok"] * 5
    assert "%" in os.read(ours, 100_000).decode()
    os.close(ours), os.close(theirs)
