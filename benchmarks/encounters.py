"""Tracking in simulated encounters, from rays to closest approach, in a 10 degree roll.

python benchmarks/encounters.py [--count 20] [--sensor os1-64] [--model edge] [--seed 0]
"""

import argparse
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from scipy.spatial.transform import Rotation

from umpcd_ros import Detector
from umpcd_ros.events import SECOND, Answer, Origin, Track, Transform
from umpcd_ros.pipeline import Pipeline
from umpcd_ros.records import Floats
from umpcd_ros.simulation.afloat import Afloat
from umpcd_ros.simulation.voyage import Encounter, Instant, encounter
from umpcd_ros.sweeps.decode import decode_array

ROLL = math.radians(10)
RANGE, SETTLING = 60.0, 3.0  # judged inside this many metres, after this many seconds of tracking
SPEED_LIMIT, CPA_LIMIT = 0.3, 2.0  # the second grows by the first for each second left


@dataclass
class Score:
    """One encounter. Each row of `errors` is a judged sweep."""

    switches: int = 0
    lost: int = 0  # sweeps inside the range with no track on the boat, once it has had one
    first_range: float = math.nan
    # Speed error, CPA error over its limit, and the errors of velocity and CPA over their sigmas.
    errors: list[tuple[float, float, float, float]] = field(default_factory=list)


def answers(
    instants: Iterable[Instant], pipeline: Pipeline
) -> Iterator[tuple[Answer, Afloat, Afloat]]:
    """With the true own and other boat of each."""
    for instant in instants:
        stamp, returns = round((instant.time + 1) * SECOND), instant.returns
        mount = np.eye(4)
        mount[:3, :3], mount[:3, 3] = instant.lidar.rotation, instant.lidar.position
        pipeline.feed(_link("base_link", "lidar", mount, stamp))
        pipeline.feed(_link("odom", "base_link", instant.pose @ np.linalg.inv(mount), stamp))
        cloud = np.rec.fromarrays([*returns.points.T, returns.times], names="x,y,z,intensity,time")
        (answer,) = pipeline.feed(decode_array(cloud, Origin(frame_id="lidar", stamp=stamp)))
        if not answer.ok:
            raise SystemExit(answer.status)
        yield answer, instant.moment.own, instant.moment.afloat[0]


def judge(sweeps: Iterable[tuple[Answer, Afloat, Afloat]]) -> Score:
    score, followed, tracked = Score(), None, 0
    for answer, own, other in sweeps:
        offset = other.box[:2] - (own.x, own.y)
        if np.hypot(*offset) > RANGE:
            continue
        track = _track_on(other, answer.tracks or (), followed)
        if track is None:
            score.lost += followed is not None
            continue
        if followed is None:
            score.first_range = float(np.hypot(*offset))
        score.switches += followed not in (None, track.id)
        followed, tracked = track.id, tracked + 1
        if tracked > SETTLING * 10:
            score.errors.append(_errors(track, offset, _velocity(own), _velocity(other)))
    return score


def report(scores: dict[str, list[Score]]) -> None:
    print("Within limits at 3 s, and in all later sweeps; speed error in m/s.")
    print("encounter    judged  speed  CPA | speed    CPA  median   p95 | switches lost first at")
    for name, group in {**scores, "all": [s for each in scores.values() for s in each]}.items():
        judged = [np.array(score.errors) for score in group if score.errors]
        if not judged:
            print(f"{name:12} 0/{len(group)}")
            continue
        first, rows = np.array([errors[0] for errors in judged]), np.vstack(judged)
        print(
            f"{name:12} {len(judged):3}/{len(group):<3}"
            f"{(first[:, 0] <= SPEED_LIMIT).sum():6}{(first[:, 1] <= 1).sum():5} |"
            f"{(rows[:, 0] <= SPEED_LIMIT).mean():6.1%} {(rows[:, 1] <= 1).mean():6.1%}"
            f"{np.median(rows[:, 0]):8.2f}{np.quantile(rows[:, 0], 0.95):6.2f} |"
            f"{sum(s.switches for s in group):9}{sum(s.lost for s in group):5}"
            f"{np.nanmedian([s.first_range for s in group]):7.0f} m"
        )
        if name == "all":
            velocity, cpa = (rows[:, 2] < 2.146).mean(), (rows[:, 3] < 1.645).mean()
            print(f"90% regions hold the true velocity in {velocity:.0%}, the CPA in {cpa:.0%}.")


def _link(parent: str, child: str, pose: Floats, stamp: int) -> Transform:
    rotation = tuple(Rotation.from_matrix(pose[:3, :3]).as_quat())
    return Transform(parent, child, tuple(pose[:3, 3]), rotation, stamp, static=child == "lidar")


def _velocity(boat: Afloat) -> Floats:
    return boat.speed * np.array([math.cos(boat.yaw), math.sin(boat.yaw)])


def _track_on(boat: Afloat, tracks: Iterable[Track], followed: str | None) -> Track | None:
    """As in CLEAR MOT: the one that it had, while that is still on it, or else the nearest."""
    distances = {track: math.dist(track.center[:2], boat.box[:2]) for track in tracks}
    near = [track for track, distance in distances.items() if distance < boat.box[3] / 2 + 1]
    return min(near, key=lambda track: (track.id != followed, distances[track]), default=None)


def _errors(
    track: Track, offset: Floats, own: Floats, other: Floats
) -> tuple[float, float, float, float]:
    closing = other - own
    left = max(-offset @ closing / (closing @ closing), 0)
    cpa_error = abs(track.cpa - np.hypot(*(offset + left * closing)))
    miss = track.velocity - other
    return (
        abs(math.hypot(*track.velocity) - math.hypot(*other)),
        cpa_error / (CPA_LIMIT + SPEED_LIMIT * left),
        math.sqrt(miss @ np.linalg.solve(track.velocity_covariance, miss)),
        cpa_error / track.cpa_sigma,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--sensor", default="os1-64")
    parser.add_argument("--model", default="edge")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    detector, kinds = Detector.load(options.model), get_args(Encounter)
    scores: dict[str, list[Score]] = {kind: [] for kind in kinds}
    for index in range(options.count):
        kind = kinds[index % len(kinds)]
        voyage = encounter(kind, options.seed + index, ROLL, options.sensor)
        scores[kind].append(judge(answers(voyage, Pipeline(detector))))
    report(scores)


if __name__ == "__main__":
    main()
