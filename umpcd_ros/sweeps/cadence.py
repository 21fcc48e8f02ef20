"""Time between sweeps, from whichever of their stamps and arrivals can be trusted."""

from collections import deque
from statistics import median_low

from umpcd_ros.events import SECOND, Origin

_SAME_CLOCK = SECOND  # two sensors whose stamps are further apart do not share a clock


def seconds_between(earlier: Origin | None, later: Origin) -> float | None:
    """None for sweeps that carry no time, or always the same one."""
    if earlier is None:
        return None
    arrived = None
    if earlier.arrival is not None and later.arrival is not None:
        arrived = (later.arrival - earlier.arrival) / SECOND
    if earlier.stamp is None or later.stamp is None:
        return arrived
    stamped = later.stamp - earlier.stamp
    if earlier.topic == later.topic:
        return stamped / SECOND or arrived or None
    return stamped / SECOND if arrived is None or abs(stamped) < _SAME_CLOCK else arrived


class Cadence:
    """The beat of one topic."""

    def __init__(self, usual_period: float) -> None:
        self.last: Origin | None = None
        self.period = usual_period
        self._gaps: deque[float] = deque(maxlen=15)

    def beat(self, origin: Origin) -> float | None:
        """Note a sweep; the seconds since the one before, which are negative if time went back."""
        gap = seconds_between(self.last, origin)
        self.last = origin
        if gap is not None and gap > 0:
            self._gaps.append(gap)
            self.period = median_low(self._gaps)
        return gap
