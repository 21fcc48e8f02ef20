"""Whether the five moored boats at Busan keep their ids and lie still. For checking only.

python benchmarks/moored_tracks.py [--model edge] [--data FOLDER]
"""

import argparse
import json
import math
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

from umpcd_ros import Detector
from umpcd_ros.events import Track
from umpcd_ros.pipeline import Pipeline
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.recordings.recording import Selection
from umpcd_ros.sweeps.rigid import move_tracks

DATA = Path(__file__).resolve().parents[2] / "shared/data/water"
ON_THE_BOAT = 2.5  # metres between centres; the boats lie 7 m apart or more


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="edge")
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    if not (labels := options.data / "busan.labels.jsonl").exists():
        parser.error(f"there is no {labels}; give the data's folder with --data")
    selection = Selection(poses=options.data / "busan.poses.txt")
    recording = open_recording([options.data / "busan"], selection)
    answers = Pipeline(Detector.load(options.model)).run(recording)

    followed: defaultdict[int, list[Track]] = defaultdict(list)
    for answer, line in zip(answers, labels.read_text(encoding="utf-8").splitlines(), strict=True):
        tracks = move_tracks(answer.tracks or (), np.linalg.inv(answer.pose))
        for index, boat in enumerate(json.loads(line)["boats"]):
            gaps = {track: math.dist(track.center[:2], boat["center"]) for track in tracks}
            near = [track for track in tracks if gaps[track] < ON_THE_BOAT]
            followed[index] += sorted(near, key=gaps.__getitem__)[:1]

    print("boat  sweeps tracked  id switches  fastest after 1 s  after 3 s  at the end (m/s)")
    for index, history in followed.items():
        switches = sum(one.id != other.id for one, other in pairwise(history))
        speeds = [(track.age, math.hypot(*track.velocity)) for track in history]
        early, late = (max((s for age, s in speeds if age >= t), default=math.nan) for t in (1, 3))
        last = speeds[-1][1] if speeds else math.nan
        print(f"{index:4}{len(history):16}{switches:13}{early:19.2f}{late:11.2f}{last:12.2f}")


if __name__ == "__main__":
    main()
