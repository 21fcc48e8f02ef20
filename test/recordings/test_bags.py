"""Bags written by other libraries: every container, whole, split, compressed and cut."""

import gc
import shutil
import sqlite3
import tempfile
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from umpcd_ros.errors import InputError
from umpcd_ros.events import SECOND, Attitude, Odometry, Sweep, Transform, UnreadableSweep
from umpcd_ros.messages.bag_types import bag_types
from umpcd_ros.messages.clouds import fill_cloud
from umpcd_ros.recordings.bag_messages import CLOUD
from umpcd_ros.recordings.bag_writer import BagWriter
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.recordings.recording import FIRST_OF_ITS_TYPE, Selection

STORE, TYPES = bag_types()
START = 1_700_000_000 * SECOND
Mode, Plugin = rosbag2.CompressionMode, rosbag2.StoragePlugin


def points(index, count=500):
    return np.random.default_rng(index).normal(0, 20, (count, 4)).astype(np.float32)


def messages(indices, count=500):
    for index in indices:
        time = START + index * SECOND // 10
        cloud = fill_cloud(TYPES, TYPES.header(time, "lidar"), points(index, count))
        yield time, bytes(STORE.serialize_cdr(cloud, CLOUD))


def write_ros2(path, indices, plugin=Plugin.SQLITE3, mode=None, count=500):
    writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
    if mode:
        writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    with writer:
        writer.add_connection("/silent", CLOUD, typestore=STORE)
        connection = writer.add_connection("/points", CLOUD, typestore=STORE)
        for time, data in messages(indices, count):
            writer.write(connection, time, data)
    return next(file for file in path.iterdir() if file.name != "metadata.yaml")


def write_ros1(path, indices, compression=None):
    writer, store = rosbag1.Writer(path), get_typestore(Stores.ROS1_NOETIC)
    writer.chunk_threshold = 20_000
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with writer:
        connection = writer.add_connection("/points", CLOUD, typestore=store)
        for time, data in messages(indices):
            writer.write(connection, time, STORE.cdr_to_ros1(data, CLOUD))
    return path


def write_mcap(path, indices, ros1=False, **options):
    with path.open("wb") as file:
        writer = McapWriter(file, **{"chunk_size": 20_000, **options})
        writer.start()
        schema = writer.register_schema(CLOUD.replace("/msg", "") if ros1 else CLOUD, "", b"")
        channel = writer.register_channel("/points", "ros1" if ros1 else "cdr", schema)
        for time, data in messages(indices):
            data = bytes(STORE.cdr_to_ros1(data, CLOUD)) if ros1 else data
            writer.add_message(channel, time, data, time)
        writer.finish()
    return path


def read(*paths, count=500, **selection):
    """Which sweeps came, each checked point by point, and the damage."""
    recording = open_recording(paths, Selection(**selection))
    indices = []
    for sweep in recording:
        indices.append(round((sweep.origin.stamp - START) / SECOND * 10))
        np.testing.assert_array_equal(sweep.points, points(indices[-1], count))
    return indices, recording.damage


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


WRITERS = {
    "a.bag": write_ros1,
    "bz2.bag": lambda *a: write_ros1(*a, "BZ2"),
    "lz4.BAG": lambda *a: write_ros1(*a, "LZ4"),
    "sqlite": write_ros2,
    "sqlite file": lambda *a: write_ros2(*a, mode=Mode.FILE),
    "sqlite message": lambda *a: write_ros2(*a, mode=Mode.MESSAGE),
    "what? #1 100%.db3": lambda path, n: write_ros2(path.parent / "plain", n).rename(path),
    "mcap": lambda *a: write_ros2(*a, Plugin.MCAP),
    "mcap file": lambda *a: write_ros2(*a, Plugin.MCAP, Mode.FILE),
    "lz4.mcap": lambda *a: write_mcap(*a, compression=CompressionType.LZ4),
    "ros1.mcap": lambda *a: write_mcap(*a, ros1=True),
    "unchunked.mcap": lambda *a: write_mcap(*a, use_chunking=False),
    "unindexed.mcap": lambda *a: write_mcap(*a, index_types=IndexType.NONE),
    "bare.mcap": lambda *a: write_mcap(*a, repeat_channels=False, repeat_schemas=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_container_gives_the_same_sweeps(tmp_path, name):
    path = tmp_path / name
    file = WRITERS[name](path, range(12))
    before = sorted(tmp_path.rglob("*"))
    assert read(path) == read(file) == (list(range(12)), [])
    assert read(path, start=0.3, end=1.0, every=3) == ([3, 6, 9], [])
    assert sorted(tmp_path.rglob("*")) == before
    if path.is_dir():
        (path / "metadata.yaml").unlink()
        assert read(path) == (list(range(12)), [])


def test_overlapping_chunks_come_in_order_of_time(tmp_path):
    shuffled = np.random.default_rng(1).permutation(20).tolist()
    assert read(write_mcap(tmp_path / "a.mcap", shuffled)) == (list(range(20)), [])


@pytest.mark.parametrize("mode", [None, Mode.FILE])
def test_splits_are_one_recording_in_natural_order(tmp_path, monkeypatch, mode):
    folder, scratch = tmp_path / "bag", tmp_path / "scratch"
    folder.mkdir(), scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    for n in range(11):
        file = write_ros2(tmp_path / f"bag_{n}", [2 * n, 2 * n + 1], mode=mode)
        file.rename(folder / file.name)
    assert len(open_recording([folder]).parts) == 1
    assert read(folder) == (list(range(22)), [])
    assert read(folder, start=1.5, end=1.9)[0] == [15, 16, 17, 18]
    assert max(len(list(scratch.iterdir())) for _ in open_recording([folder])) <= 2
    gc.collect()
    assert not list(scratch.iterdir())
    next(folder.glob("bag_10.*")).write_bytes(b"")
    indices, [damage] = read(folder)
    assert indices == list(range(20)) and "bag_10" in damage


def test_numbered_bags_from_different_times_are_apart(tmp_path):
    first = write_ros1(tmp_path / "run_1.bag", range(3))
    second = write_ros1(tmp_path / "run_2.bag", range(1000, 1003))
    assert len(open_recording([first, second]).parts) == 2


def test_a_missing_split_is_named(tmp_path):
    write_ros2(tmp_path / "bag", range(3)).rename(tmp_path / "bag" / "other.db3")
    indices, [damage] = read(tmp_path / "bag")
    assert indices == [0, 1, 2] and "bag.db3 is missing" in damage


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8, 0.999])
@pytest.mark.parametrize("zeros", [0, 100_000])
def test_a_cut_mcap_gives_every_whole_chunk(tmp_path, share, zeros):
    path = write_mcap(tmp_path / "a.mcap", range(30))
    size = int(path.stat().st_size * share)
    with path.open("rb") as file:
        chunks = make_reader(file).get_summary().chunk_indexes
    last = max(c.message_end_time for c in chunks if c.chunk_start_offset + c.chunk_length <= size)
    path.write_bytes(path.read_bytes()[:size] + bytes(zeros))
    indices, damage = read(path)
    assert indices == list(range((last - START) * 10 // SECOND + 1))
    assert any("cut" in line for line in damage)


def test_a_damaged_chunk_loses_only_itself(tmp_path):
    path = write_mcap(tmp_path / "a.mcap", range(30))
    data = bytearray(path.read_bytes())
    data[len(data) // 2 - 5000] ^= 0xFF
    path.write_bytes(data)
    indices, [damage] = read(path)
    assert len(indices) == 27 and indices[-1] == 29 and "damaged" in damage


def test_a_cut_ros1_bag_is_read_and_names_the_repair(tmp_path):
    path = write_ros1(tmp_path / "a.bag.active", range(30))
    cut(path, int(path.stat().st_size * 0.55))
    indices, [damage] = read(path)
    assert indices == list(range(15)) and "rosbag reindex" in damage


@pytest.mark.parametrize(("sweeps", "count"), [(30, 2000), (1500, 230)])
def test_a_cut_sqlite_bag_gives_every_whole_row(tmp_path, sweeps, count):
    """In the longer bag the tree's inner pages lie past the cut, so SQLite finds nothing."""
    path = write_ros2(tmp_path / "bag", range(sweeps), count=count)
    cut(path, path.stat().st_size // 4 // 4096 * 4096)
    data = path.read_bytes()
    ends = [data.find(points(n, count)[-1].tobytes()) >= 0 for n in range(sweeps // 3)]
    starts = [data.find(points(n, count)[0].tobytes()) >= 0 for n in range(sweeps // 3)]
    indices, [damage] = read(tmp_path / "bag", count=count)
    assert indices == [n for n in range(sweeps // 3) if starts[n] and ends[n]]
    assert len(indices) > sweeps // 6 and "cut" in damage


def test_a_hole_in_a_sqlite_bag_loses_only_its_rows(tmp_path):
    path = write_ros2(tmp_path / "bag", range(30))
    data = bytearray(path.read_bytes())
    page = data.find(points(15)[0].tobytes()) // 4096 * 4096
    spared = [n for n in range(30) if points(n)[0].tobytes() not in data[page : page + 4096]]
    data[page : page + 4096] = bytes(4096)
    path.write_bytes(data)
    indices, [damage] = read(path)
    assert indices == spared and spared[-1] == 29 and "damaged" in damage


def test_rows_still_in_the_write_ahead_log_are_read(tmp_path):
    path = write_ros2(tmp_path / "bag", range(3))
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode=WAL")
        insert = "INSERT INTO messages (topic_id, timestamp, data) VALUES (2, ?, ?)"
        db.executemany(insert, messages([3, 4]))
        db.commit()
        shutil.copytree(tmp_path / "bag", tmp_path / "as the power failed")
    indices, [damage] = read(tmp_path / "as the power failed")
    assert indices == list(range(5)) and "never closed" in damage


@pytest.mark.parametrize("name", ["a.bag", "lz4.BAG", "sqlite", "sqlite file", "lz4.mcap"])
def test_no_cut_or_corruption_gets_past_as_another_error(tmp_path, name):
    file = WRITERS[name](tmp_path / name, range(6))
    whole, random = file.read_bytes(), np.random.default_rng(2)
    sizes = [0, 5, 20, 100, 4200, *random.integers(len(whole), size=15)]
    variants = [(whole[:size], True) for size in sizes]
    for at in [*random.integers(300, size=25), *random.integers(-600, -8, size=25)]:
        variants.append((whole[:at] + random.bytes(4) + whole[at + 4 :], False))
    for data, is_cut in variants:
        file.write_bytes(data)
        try:
            recording = open_recording([file])
            list(recording)
        except InputError as error:
            assert str(file) in str(error)
        else:
            assert recording.damage or not is_cut


def test_a_malformed_message_does_not_end_the_bag(tmp_path):
    path = write_ros2(tmp_path / "bag", range(3))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE messages SET data = substr(data, 1, 200) WHERE id = 2")
    assert list(map(type, open_recording([path]))) == [Sweep, UnreadableSweep, Sweep]


def test_a_bag_that_names_no_serialisation_is_cdr(tmp_path):
    path = write_ros2(tmp_path / "bag", range(3))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE topics SET serialization_format = ''")
    assert read(path) == ([0, 1, 2], [])


def test_topics_are_found_or_listed(tmp_path):
    path = tmp_path / "a.mcap"
    with BagWriter(path) as bag:
        for topic in ("/bow", "/stern", "/umpcd_detector/obstacles"):
            bag.write_cloud(topic, "lidar", START, points(0))
    with pytest.raises(InputError, match=r"several .*/bow \(.*/stern \([^,]*\); choose .*--topic"):
        open_recording([path])
    with pytest.raises(InputError, match=r"/mast; it has /bow"):
        open_recording([path], Selection(topics=("/mast",)))
    assert open_recording([path], Selection(topics=("stern",))).cloud_topics == ("/stern",)
    assert open_recording([path], Selection(preferred_topics=("/a", "/bow"))).cloud_topics == (
        "/bow",
    )


def test_a_late_start_still_has_the_static_frames(bag, passage):
    events = list(open_recording([bag], Selection(start=3)))
    assert [e.child for e in events if isinstance(e, Transform) and e.static] == ["lidar", "gnss"]
    stamps = [event.origin.stamp for event in events if isinstance(event, Sweep)]
    assert stamps == [passage.start + n * SECOND // 10 for n in range(30, 40)]


def test_what_the_writer_writes_comes_back(tmp_path):
    path, times = tmp_path / "a.mcap", np.linspace(-0.05, 0.05, 500, dtype=np.float32)
    odometry = Odometry("odom", "base_link", (1, 2, 3), (0, 0, 0.6, 0.8), START, START)
    attitudes = [Attitude("imu", turn, START, START) for turn in ((0.6, 0, 0, 0.8), None)]
    with BagWriter(path) as bag:
        bag.write_odometry(odometry)
        bag.write_imu(attitudes[0])
        bag.write_imu(attitudes[1])
        bag.write_cloud("/points", "lidar", START, points(0), times, np.arange(500))
    everything = Selection(imu_topic=FIRST_OF_ITS_TYPE, odom_topic="/odom")
    *navigation, sweep = open_recording([path], everything)
    assert navigation == [odometry, *attitudes]
    np.testing.assert_array_equal(np.c_[sweep.points, sweep.times], np.c_[points(0), times])


@pytest.mark.parametrize("name", ["a.bag", "sqlite", "lz4.mcap"])
def test_reading_ten_times_as_much_takes_no_more_memory(tmp_path, name):
    peaks = []
    for sweeps in (3, 30, 300):
        (tmp_path / str(sweeps)).mkdir()
        path = WRITERS[name](tmp_path / str(sweeps) / name, range(sweeps))
        tracemalloc.start()
        assert sum(1 for _ in open_recording([path])) == sweeps
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 50_000
