"""Which sweeps of several LiDARs belong together, and how long one waits for the others."""

from umpcd_ros.events import Sweep
from umpcd_ros.settings import Settings
from umpcd_ros.sweeps.cadence import Cadence, seconds_between

# In periods of the other sensor, since its last sweep.
_JUST_GONE = 0.25  # that sweep was the partner, and the next would be a turn too late
_GIVEN_UP = 2.5


class Joiner:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cadences: dict[str, Cadence] = {}
        self._held: dict[str, Sweep] = {}
        self._unheard = set(settings.required_topics)  # waited for once, at the start

    def add(self, sweep: Sweep) -> list[list[Sweep]]:
        """The groups that are now ready, oldest first."""
        topic = sweep.origin.topic
        ready = self.flush() if self._overtakes(sweep) else []
        self._held[topic] = sweep
        self._unheard.discard(topic)
        self._cadences.setdefault(topic, Cadence(self._settings.sweep_period)).beat(sweep.origin)
        awaited = (self._is_due(t, sweep) for t in self._cadences if t not in self._held)
        return ready if self._unheard or any(awaited) else ready + self.flush()

    def flush(self) -> list[list[Sweep]]:
        """Wait no longer. A group is in the order of `input_topics`, and its first sweep leads."""
        if not self._held:
            return []
        order = dict.fromkeys([*self._settings.input_topics, *self._cadences])
        group = [self._held[topic] for topic in order if topic in self._held]
        self._held.clear()
        self._unheard.clear()
        return [group]

    def _overtakes(self, sweep: Sweep) -> bool:
        """Whether it belongs to a later turn than the sweeps that wait."""
        topic = sweep.origin.topic
        return topic in self._held or any(
            abs(self._periods_since(held, sweep) or 0) > 1.5 for held in self._held
        )

    def _is_due(self, topic: str, sweep: Sweep) -> bool:
        periods = self._periods_since(topic, sweep)
        return periods is not None and _JUST_GONE < periods < _GIVEN_UP

    def _periods_since(self, topic: str, sweep: Sweep) -> float | None:
        cadence = self._cadences[topic]
        seconds = seconds_between(cadence.last, sweep.origin)
        return None if seconds is None else seconds / cadence.period
