"""Sweeps over DDS, with bad clouds among them and lifecycle cycles between: does the node last?

tools/with-ros python benchmarks/node_soak.py [--sweeps 20000] [--cycles 50]
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import numpy as np

from tools.driver import Driver, cloud_of
from tools.rig import running_node
from umpcd_ros.events import Sweep
from umpcd_ros.messages.topics import TOPICS
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.shipped import SHIPPED

BAD_EVERY = 25  # sweeps
FLAT = 0.05  # most growth of the memory, as a share


@dataclass(frozen=True)
class Outcome:
    answered: int
    with_boats: int
    bad: int
    megabytes: list[float]  # resident, at the end of each cycle
    log: str


def bad_clouds(points: np.ndarray) -> Iterator[Any]:
    noise = np.random.default_rng(0).bytes(points.nbytes)
    damages = [
        {"data": b"cut"},
        {"fields": []},
        {"height": 3000, "width": 3000},
        {"point_step": 0},
        {"data": noise},  # readable, but every float32 there is
        {"width": 0, "row_step": 0, "data": b""},
    ]
    for damage in cycle(damages):
        cloud = cloud_of(points)
        for field, value in damage.items():
            setattr(cloud, field, value)
        yield cloud


def soak(sweeps: int, cycles: int) -> Outcome:
    events = open_recording([SHIPPED / "demo/harbour.mcap"])
    recorded = [event.points for event in events if isinstance(event, Sweep)]
    good, bad = cycle([cloud_of(points) for points in recorded]), bad_clouds(recorded[0])
    answered = with_boats = bad_sent = 0
    megabytes = []
    with running_node() as rig:
        driver = Driver(rig, outputs=[topic.name for topic in TOPICS])
        for _ in range(cycles):
            for transition in ("deactivate", "cleanup", "configure", "activate"):
                if not rig.transition(transition):
                    raise RuntimeError(f"the node could not {transition}:\n{rig.log}")
            driver.connect()
            for cloud in islice(good, sweeps // cycles):
                if answered % BAD_EVERY == 0:
                    driver.send(next(bad))
                    rig.state()  # so that it is looked at, not passed over for the next
                    bad_sent += 1
                with_boats += bool(driver.answer(driver.send(cloud))["detections"].detections)
                answered += 1
                driver.answers.clear()
            megabytes.append(rig.resident_megabytes)
        return Outcome(answered, with_boats, bad_sent, megabytes, rig.log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=int, default=20_000)
    parser.add_argument("--cycles", type=int, default=50)
    asked = parser.parse_args()
    outcome = soak(asked.sweeps, asked.cycles)
    # The allocators take the first part to reach their working size.
    _, early, _, late = map(np.median, np.array_split(outcome.megabytes, 4))
    print(
        f"{outcome.answered:,} sweeps answered, {outcome.with_boats:,} with boats; "
        f"{outcome.bad} bad clouds; {asked.cycles} lifecycle cycles"
    )
    print("resident MB after each cycle:", *(f"{each:.0f}" for each in outcome.megabytes))
    print(f"second quarter {early:.0f} MB, last quarter {late:.0f} MB: {late / early - 1:+.1%}")
    if late > early * (1 + FLAT):
        sys.exit("the memory is not flat")


if __name__ == "__main__":
    main()
