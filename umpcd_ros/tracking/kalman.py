"""Kalman filters for all tracks at once, each mixed from three ways of moving (an IMM).

A state is a box, its velocity, and the seven lasting errors of its detections. A detector shown
much the same view makes much the same mistake; a filter that took those for fresh evidence would
be overconfident, and would read a change of view as motion.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import expm

from umpcd_ros.records import Floats, Integers, Mask
from umpcd_ros.tracking.sightings import Sightings

BOX, VELOCITY, _ERRORS = slice(0, 7), slice(7, 9), slice(9, 16)
_SIZE = 16

# The three modes: lying still, holding course and speed, manoeuvring.
_FIRST_ODDS = np.array([0.5, 0.4, 0.1])
_SWITCH_RATES = np.array([[-0.02, 0.0, 0.02], [0.0, -0.02, 0.02], [0.05, 0.25, -0.3]])  # a second
_ACCELERATION_NOISE = np.array([0.0, 0.01, 0.8])  # m²/s³
_YAW_NOISE = np.array([0.001, 0.001, 0.05])  # rad²/s
_FIRST_SPEED = np.array([0.05, 6.0, 10.0])  # m/s, one sigma
_KEPT_SPEED = 0.5  # likewise, of a restarted track that holds its course
_STOPPING_SPEED = 0.4  # likewise, of a boat that comes to rest
_BOX_NOISE = np.array([0.005, 0.005, 0.02, 0.005, 0.001, 0.005])  # m²/s: x to height

_LASTING_SHARE = 0.3  # of a detection's variance, on top of it
_LASTING_SECONDS = 4.0
_SURPRISE = 24.3  # chi-squared with 7 degrees of freedom, passed once in a thousand


@dataclass
class Filters:
    """T tracks by M modes."""

    states: Floats  # (T, M, 16)
    covariances: Floats  # (T, M, 16, 16)
    weights: Floats  # (T, M)

    @classmethod
    def started(cls, sightings: Sightings) -> "Filters":
        count = len(sightings.boxes)
        observation, noise = _measurement_model(sightings)
        states = np.zeros((count, len(_FIRST_ODDS), _SIZE))
        states[..., BOX] = sightings.boxes[:, None]
        # The box is the sighting less whatever the unknown velocity and errors added to it.
        spread = np.repeat(np.eye(_SIZE)[None, :, 7:], count, axis=0)
        spread[:, BOX] = -observation[..., 7:]
        priors = np.ones((len(_FIRST_ODDS), 1, _SIZE - 7))
        priors[..., :2] = _FIRST_SPEED[:, None, None] ** 2
        covariances = (spread[:, None] * priors) @ spread[:, None].swapaxes(-1, -2)
        covariances[..., BOX, BOX] += noise[:, None]
        return cls(states, covariances, np.tile(_FIRST_ODDS, (count, 1)))

    @classmethod
    def none(cls) -> "Filters":
        shape = (0, len(_FIRST_ODDS), _SIZE, _SIZE)
        return cls(np.empty(shape[:3]), np.empty(shape), np.empty(shape[:2]))

    def take(self, rows: Integers | Mask) -> "Filters":
        return Filters(self.states[rows], self.covariances[rows], self.weights[rows])

    def restart(self, rows: Integers, sightings: Sightings) -> None:
        """Forgets the boxes. The velocities stay as a guess, for boats do not stop dead."""
        fresh, velocities = Filters.started(sightings), self.take(rows).estimates()[0][:, VELOCITY]
        fresh.states[:, 1:, VELOCITY] = velocities[:, None]
        fresh.covariances[:, 1] = fresh.covariances[:, 0]
        fresh.covariances[:, 1, VELOCITY, VELOCITY] = _KEPT_SPEED**2 * np.eye(2)
        self.states[rows], self.covariances[rows] = fresh.states, fresh.covariances

    def joined(self, other: "Filters") -> "Filters":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Filters(*map(np.concatenate, pairs))

    def estimates(self) -> tuple[Floats, Floats]:
        """Means (T, 16) and covariances (T, 16, 16) over the modes."""
        means, covariances = self._blend(self.weights[:, None])
        return means[:, 0], covariances[:, 0]

    def predict(self, seconds: float, unrest: Floats | None = None) -> None:
        """`unrest` (T, 2, 2) is further acceleration noise, which every mode gets."""
        joint = expm(_SWITCH_RATES * seconds).T * self.weights[:, None]
        # A hull that slides out of view seems to stand, but only a slow boat can come to rest.
        speeds = np.square(self.states[..., VELOCITY]).sum(axis=2)
        joint[:, 0] *= np.exp(-speeds / (2 * _STOPPING_SPEED**2))
        joint = (joint + 1e-30) / joint.sum(axis=(1, 2), keepdims=True)
        self.weights = joint.sum(axis=2)
        states, covariances = self._blend(joint / self.weights[..., None])
        transition, noise = _motion_model(seconds)
        self.states = (transition @ states[..., None])[..., 0]
        self.covariances = transition @ covariances @ transition.swapaxes(1, 2).copy() + noise
        if unrest is not None:
            self.covariances[..., VELOCITY, VELOCITY] += seconds * unrest[:, None]

    def update(self, rows: Integers, sightings: Sightings, reseat: Mask) -> Mask:
        """Correct the tracks `rows`, and say which of the sightings no mode could explain.

        Such a one is mostly ignored; or, where `reseat`, moves the box but not its velocity.
        """
        states, covariances = self.states[rows], self.covariances[rows]
        observation, noise = (each[:, None] for each in _measurement_model(sightings))
        transposed = observation.swapaxes(-1, -2).copy()
        residuals = sightings.boxes[:, None, :, None] - observation @ states[..., None]
        cross = covariances @ transposed
        spread = observation @ cross + noise
        inverse = np.linalg.inv(spread)
        distances = _squared(residuals, inverse)

        surprising = distances.min(axis=1) > _SURPRISE
        if surprising.any():
            jump = residuals @ residuals.swapaxes(-1, -2) * surprising[:, None, None, None]
            covariances[reseat, :, BOX, BOX] += jump[reseat]
            cross[reseat, :, BOX] += jump[reseat]
            spread += jump
            inverse = np.linalg.inv(spread)
            distances = _squared(residuals, inverse)

        gain = cross @ inverse
        self.states[rows] = states + (gain @ residuals)[..., 0]
        covariances -= gain @ cross.swapaxes(-1, -2).copy()
        self.covariances[rows] = (covariances + covariances.swapaxes(-1, -2)) / 2
        misfit = distances + np.linalg.slogdet(spread)[1]
        weights = self.weights[rows] * np.exp((misfit.min(axis=1, keepdims=True) - misfit) / 2)
        self.weights[rows] = weights / weights.sum(axis=1, keepdims=True)
        return surprising

    def _blend(self, shares: Floats) -> tuple[Floats, Floats]:
        """J mixtures of each track's modes, by `shares` (T, J, M)."""
        means = shares @ self.states
        offsets = self.states[:, None] - means[:, :, None]
        between = (offsets * shares[..., None]).swapaxes(-1, -2) @ offsets
        within = shares @ self.covariances.reshape(*self.weights.shape, _SIZE**2)
        return means, between + within.reshape(between.shape)


def _motion_model(seconds: float) -> tuple[Floats, Floats]:
    """F and Q, each (M, 16, 16)."""
    fading = np.exp(-seconds / _LASTING_SECONDS)
    transition, noise = np.zeros((2, len(_FIRST_ODDS), _SIZE, _SIZE))
    transition[:] = np.diag([1.0] * 9 + [fading] * 7)
    noise[:] = np.diag([*(_BOX_NOISE * seconds), 0, 0, 0] + [1 - fading**2] * 7)
    noise[:, 6, 6] = _YAW_NOISE * seconds
    for place, speed in ((0, 7), (1, 8)):
        transition[1:, place, speed] = seconds
        noise[:, place, place] += _ACCELERATION_NOISE * seconds**3 / 3
        noise[:, place, speed] = noise[:, speed, place] = _ACCELERATION_NOISE * seconds**2 / 2
        noise[:, speed, speed] = _ACCELERATION_NOISE * seconds
        transition[0, speed, speed], noise[0, speed, speed] = 0, _FIRST_SPEED[0] ** 2
    return transition, noise


def _measurement_model(sightings: Sightings) -> tuple[Floats, Floats]:
    """H (K, 7, 16) and R (K, 7, 7)."""
    factors = sightings.error_factors()
    observation = np.zeros((len(factors), 7, _SIZE))
    observation[..., BOX] = np.eye(7)
    observation[:, 0, 7] = observation[:, 1, 8] = sightings.delays
    observation[..., _ERRORS] = _LASTING_SHARE**0.5 * factors
    return observation, factors @ factors.swapaxes(1, 2)


def _squared(residuals: Floats, inverse: Floats) -> Floats:
    return (residuals * (inverse @ residuals)).sum(axis=(-1, -2))
