import numpy as np
import pytest

from umpcd_ros.events import Severity


@pytest.fixture
def pair(rig):
    """The bow sensor sees one half of the points, and the stern sensor the other."""
    rig.start(input_topics=["/bow", "/stern"])
    rig.mounts = {"bow": rig.pose(4, 0, 2), "stern": rig.pose(-4, 1, 3, roll=180, yaw=150)}
    for name, mount in rig.mounts.items():
        rig.tf("base_link", name, mount)

    def feed(name, time, boat=None, **origin):
        sensor = rig.mounts[name] if boat is None else boat @ rig.mounts[name]
        half = rig.world()[name == "bow" :: 2]
        origin = {"topic": f"/{name}", "frame_id": name, **origin}
        return rig.pipeline.feed(rig.sweep(time, sensor, half, **origin))

    return feed


def test_two_sensors_on_a_moving_boat_make_one_sweep(rig, pair):
    early, late = rig.pose(roll=10), rig.pose(0.3, roll=11, yaw=2)
    rig.tf("odom", "base_link", early, 0)
    rig.tf("odom", "base_link", late, 0.04)
    assert pair("stern", 0, early) == []
    (answer,) = pair("bow", 0.04, late)
    assert (answer.frame_id, answer.stamp) == ("bow", rig.at(0.04))
    assert len(answer.cloud) == len(rig.world())
    rig.assert_true_boats(answer, late @ rig.mounts["bow"])


@pytest.mark.parametrize("phase", [0.0, 0.01, 0.025, 0.05, 0.075, 0.099])
@pytest.mark.parametrize("stern_clock", [0, -1e9])
def test_each_turn_is_answered_once_whatever_the_phase(rig, pair, phase, stern_clock):
    jitter = np.random.default_rng(0).uniform(-0.002, 0.002, (60, 2))
    beats = [(n / 10 + a, "bow", 0) for n, (a, _) in enumerate(jitter)]
    beats += [(n / 10 + phase + b, "stern", stern_clock) for n, (_, b) in enumerate(jitter)]
    answers = [a for t, name, c in sorted(beats) for a in pair(name, t, stamp=rig.at(t + c))]
    answers += rig.pipeline.flush()
    whole = len(rig.world())
    assert sum(len(answer.cloud) for answer in answers) == 60 * whole
    assert sum(len(answer.cloud) == whole for answer in answers) >= 58


@pytest.mark.parametrize(("silent", "other"), [("bow", "stern"), ("stern", "bow")])
def test_the_rest_carry_on_when_one_goes_silent(rig, pair, silent, other):
    for step in range(5):
        before = pair("bow", step / 10) + pair("stern", step / 10)
    alone = [pair(other, step / 10) for step in range(5, 20)]
    assert sum(map(len, alone)) == 15
    assert [answers[0].stamp for answers in alone[3:]] == [rig.at(s / 10) for s in range(8, 20)]
    assert [t.id for t in alone[-1][0].tracks] == [t.id for t in before[0].tracks] == ["1", "2"]
    lookout = rig.check("lookout")
    assert lookout.severity == Severity.WARN
    assert f"/{silent} is silent for 1.5 s" in lookout.message
    for step in range(20, 23):
        after = pair("bow", step / 10) + pair("stern", step / 10)
    assert [len(answer.cloud) for answer in after] == [len(rig.world())]


def test_a_sensor_that_never_comes_is_named_and_waited_for_once(rig, pair):
    assert [len(pair("bow", step / 10)) for step in range(4)] == [0, 2, 1, 1]
    assert "no cloud yet on /stern" in rig.check("lookout").message


def test_a_sensor_that_tf_does_not_place_is_looked_at_alone(rig, pair):
    for step in range(4):
        answers = pair("bow", step / 10) + pair("stern", step / 10, frame_id="loose")
    assert [answer.frame_id for answer in answers] == ["bow", "loose"]
    assert [len(answer.tracks) for answer in answers] == [2, 2]
    assert "/stern is looked at alone: no TF from base_link to loose" in rig.check("frames").message


def test_either_default_topic_is_answered_at_once(rig):
    rig.see(topic="/ouster/points")
    assert "velodyne" not in str(rig.pipeline.health())
