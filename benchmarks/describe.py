"""What turning candidates into detections costs, beside building the same records from numbers.

python benchmarks/describe.py
"""

import timeit
from dataclasses import replace

import numpy as np

from umpcd_ros.records import Opinions
from umpcd_ros.runtime.folder import ModelFolder
from umpcd_ros.uncertainty.measures import describe


def opinions(count: int, classes: int) -> Opinions:
    random = np.random.default_rng(0)
    boxes = random.uniform([-50, -50, -1, 5, 2, 2, -1], [50, 50, 1, 15, 4, 5, 1], (count, 1, 7))
    return Opinions(
        random.dirichlet(np.ones(classes + 1), (count, 2)).astype(np.float32),
        (boxes + random.normal(0, 0.05, (count, 2, 7))).astype(np.float32),
        random.uniform(0.01, 0.3, (count, 2, 7)).astype(np.float32),
        random.uniform(1, 50, count),
        random.uniform(0, 0.3, count),
    )


def main() -> None:
    card = ModelFolder.open("edge").card
    for count in (1, 20, 200):
        arguments = (opinions(count, len(card.classes)), card.classes, card.calibration, 0.0)
        detections = describe(*arguments)
        whole, records = (
            min(timeit.repeat(work, number=20, repeat=30)) / 20
            for work in (
                lambda a=arguments: describe(*a),
                lambda d=detections: list(map(replace, d)),
            )
        )
        print(
            f"{count:>4} candidates: {1e3 * whole:.3f} ms, {whole / records:.1f} times the records"
        )


if __name__ == "__main__":
    main()
