"""What fine-tuning on the sweeps that `umpcd label` ranks first gains over as many at random.

A survey is simulated in harbours of hulls and shores that no shipped model has seen. The
simulator's true boxes stand in for a person's corrections. Each model is then measured in other
harbours of that kind. The defaults take about four minutes of one core.

python benchmarks/active_labelling.py [--top 16] [--steps 100] [--repeats 3]
"""

import argparse
import csv
import io
import json
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from umpcd_ros.cli.main import app
from umpcd_ros.datasets.frame import Frame
from umpcd_ros.datasets.native import write_frame, write_manifest
from umpcd_ros.datasets.opening import open_dataset
from umpcd_ros.geometry.boxes import bev_iou
from umpcd_ros.recordings.results.json_lines import read_records
from umpcd_ros.runtime.folder import ModelFolder
from umpcd_ros.simulation.recording import write_voyage
from umpcd_ros.simulation.scanning import labelled
from umpcd_ros.simulation.voyage import Voyage, passage

SENSOR = "vlp16"
OVERLAPS = ("0.3", "0.5", "0.7")


def umpcd(*arguments: object) -> None:
    """In this process, which spares each command its imports."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        app([str(each) for each in arguments], standalone_mode=False)


def harbours(seeds: Iterable[int], seconds: float) -> list[Voyage]:
    return [passage(seed, seconds, SENSOR, "held-out") for seed in seeds]


def true_frames(voyages: Iterable[Voyage]) -> Iterator[Frame]:
    """With boxes alone, as a person gives them."""
    instants = (instant for voyage in voyages for instant in voyage)
    for index, now in enumerate(instants):
        seen = now.returns
        frame = labelled(f"{index:06d}", SENSOR, now.moment, now.lidar, seen.points, seen.owners)
        yield replace(frame, surfaces=None, owners=None)


def dataset(folder: Path, frames: Iterable[Frame], model: str) -> Path:
    write_manifest(folder, ModelFolder.open(model).card.classes, {})
    for frame in frames:
        write_frame(folder, frame)
    return folder


def accuracy(model: object, test: Path) -> np.ndarray:
    umpcd("evaluate", test, "--model", model, "--brief", "-o", scores := test.parent / "ap.json")
    return np.array([json.loads(scores.read_text())[0]["bev_ap"][iou] for iou in OVERLAPS])


def describe_boxes(name: str, boxes: list[np.ndarray], truths: list[Frame]) -> None:
    overlaps = []
    for found, truth in zip(boxes, truths, strict=True):
        iou = bev_iou(found.reshape(-1, 7), truth.boxes)
        overlaps += iou[linear_sum_assignment(-iou)].tolist()
    count, true = sum(map(len, boxes)), sum(len(truth.boxes) for truth in truths)
    right = np.count_nonzero(np.array(overlaps) >= 0.5)
    print(f"{name:24}precision {right / count:.1%}, recall {right / true:.1%} at IoU 0.5")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="edge")
    parser.add_argument("--harbours", type=int, default=12, help="in the survey, 3 s of each")
    parser.add_argument("--top", type=int, default=16, help="sweeps that get labelled")
    parser.add_argument("--steps", type=int, default=100, help="of 8 sweeps each")
    parser.add_argument("--repeats", type=int, default=3, help="0 only compares the drafts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        run(Path(name), options)
    print(f"{time.process_time() / 60:.1f} CPU minutes")


def run(scratch: Path, options: argparse.Namespace) -> None:
    model, voyages = options.model, harbours(range(100, 100 + options.harbours), 3)
    bags = [scratch / f"harbour{number}.mcap" for number in range(len(voyages))]
    for bag, voyage in zip(bags, voyages, strict=True):
        list(write_voyage(bag, voyage, SENSOR))
    survey, drafts, raw = list(true_frames(voyages)), scratch / "drafts", scratch / "raw.jsonl"
    umpcd("detect", *bags, "--model", model, "-o", raw)
    umpcd("label", *bags, "--model", model, "-o", drafts, "--top", options.top, "--all")
    records = [record["detections"] for record in read_records(raw)]
    boxes = [np.array([[*d["center"], *d["size"], d["yaw"]] for d in each]) for each in records]
    describe_boxes("detections", boxes, survey)
    describe_boxes("drafts", [each.boxes for each in open_dataset(drafts, "all").frames()], survey)
    if not options.repeats:
        return

    with (drafts / "ranking.csv").open() as file:
        ranked = [int(row["frame"]) for row in csv.DictReader(file)]
    test = dataset(scratch / "test", true_frames(harbours(range(200, 300), 0.1)), model)
    valid = dataset(scratch / "valid", true_frames(harbours(range(300, 312), 0.1)), model)
    print(f"{options.top} of {len(survey)} sweeps; bird's-eye AP at IoU {', '.join(OVERLAPS)}")
    print(f"{'before':24}{accuracy(model, test).round(1)}", flush=True)
    results: dict[str, list[np.ndarray]] = {"ranked": [], "random": []}
    for seed in range(options.repeats):
        drawn = np.random.default_rng(seed).choice(len(survey), options.top, replace=False)
        for arm, rows in (("ranked", ranked), ("random", drawn)):
            data = dataset(scratch / f"{arm}{seed}", (survey[row] for row in rows), model)
            tuned = scratch / f"{arm}{seed}-model"
            schedule = ("--steps", options.steps, "--batch", 8, "--seed", seed)
            umpcd("train", data, "--from", model, "--validation", valid, "-o", tuned, *schedule)
            results[arm].append(accuracy(tuned, test))
            print(f"{f'{arm}, seed {seed}':24}{results[arm][-1].round(1)}", flush=True)
    for arm, scores in results.items():
        mean, spread = np.mean(scores, axis=0).round(1), np.ptp(scores, axis=0).round(1)
        print(f"{f'{arm}, mean':24}{mean}, highest less lowest {spread}")


if __name__ == "__main__":
    main()
