"""What the water and the air send back. Clean, calm water sends nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from umpcd_ros.geometry.boxes import turn
from umpcd_ros.records import Floats
from umpcd_ros.simulation.afloat import Afloat
from umpcd_ros.simulation.dice import Dice


@dataclass(frozen=True)
class Weather:
    swell: float = 0.03  # height of the waves, metres
    murk: float = 0.0  # brightness of open water, looking straight down
    whitecaps: float = 0.0  # how much of the surface is foam, 0 to 1
    mirror: float = 0.0  # share of a beam that bounces off the water and back
    rain: float = 0.0  # share of beams that stop at a drop
    stray: float = 0.0  # share of beams that report sunlight as a return
    boils: int = 0  # mounds of white water around the own boat
    mottle: float = 0.0  # chance that wet, dark or polished patches leave holes in solid things

    @staticmethod
    def any(dice: Dice) -> "Weather":
        swell = dice.scale(0.01, 0.35)
        return Weather(
            swell,
            murk=dice.scale(0.001, 0.08) * dice.chance(0.4),
            whitecaps=dice(0.1, 1) * dice.chance(0.25),
            mirror=dice.scale(0.005, 0.2) * (swell < 0.08 and dice.chance(0.4)),
            rain=dice.scale(1e-4, 8e-3) * dice.chance(0.12),
            stray=dice.scale(2e-5, 4e-4) * dice.chance(0.2),
            boils=dice.pick((0, 0, 0, 0, 1, 1, 2, 4)),
            mottle=0.4,
        )


def ripples(dice: Dice, xy: Floats, wavelength: float) -> Floats:
    """A smooth random field of unit variance."""
    waves = dice.arrays.normal(0, 2 * np.pi / wavelength / 1.4, (2, 6)).astype(np.float32)
    phases = dice.arrays.uniform(0, 2 * np.pi, 6).astype(np.float32)
    return np.sin(xy.astype(np.float32) @ waves + phases).sum(axis=1) / np.sqrt(3)


def surface(
    dice: Dice, weather: Weather, boats: Sequence[Afloat], xy: Floats, steepness: Floats
) -> tuple[Floats, Floats]:
    """Height and brightness of the water at `xy`. `steepness` is a sine; the own boat is first."""
    patches = ripples(dice, xy, dice.scale(1, 6))
    caps = ripples(dice, xy, dice.scale(4, 20)) + 0.5 * patches
    foam = (caps > 3.2 - 1.6 * weather.whitecaps) * float(weather.whitecaps > 0)
    heap = np.zeros(len(xy))
    for boat in boats:
        if boat.speed:
            wake = _wake(dice, boat, xy) * (patches > dice(-2, 0.3))
            foam = np.maximum(foam, wake)
            heap = np.maximum(heap, wake * min(0.07 * boat.speed, 0.6) * dice(0.2, 1))
    speckle = dice.arrays.random(len(xy))
    rough = dice(0, 1)
    lumps = rough * speckle + (1 - rough) * 0.6 + 0.4 * patches
    height = weather.swell * ripples(dice, xy, dice(3, 15)) + heap * lumps
    glints = weather.murk * steepness**2 * np.exp(patches) * (speckle < dice.scale(0.05, 1))
    brightness = glints + foam * dice.scale(0.004, 0.3) * (speckle < dice(0.3, 1.3))
    for _ in range(weather.boils):
        boil = _boil(dice, boats[0], xy) * (patches > dice(-3, 0))
        height += boil * dice.scale(0.03, 0.5) * lumps
        brightness += (boil > 0) * dice.scale(0.01, 0.4) * (speckle < dice(0.4, 1.5))
    return height, brightness


def _boil(dice: Dice, boat: Afloat, xy: Floats) -> Floats:
    """A mound of white water from a propeller, a thruster or a breaking wave, 0 to 1."""
    length, beam = boat.craft.length, boat.craft.beam
    size = dice.scale(0.7, 7), dice.scale(0.5, 2.5)
    astern = (-length / 2 - dice(0, 5) - size[0] * dice(0, 1), dice.about(beam / 2))
    centre = astern if dice.chance(0.6) else (dice.about(length / 2 + 4), dice.about(beam + 4))
    offset = turn(turn(xy - (boat.x, boat.y), -boat.yaw) - centre, dice.about(0.4))
    return (1 - np.square(offset / size).sum(axis=1)).clip(0, 1)


def _wake(dice: Dice, boat: Afloat, xy: Floats) -> Floats:
    """How white the water is, 0 to 1: the propeller's trail and the two arms of the bow wave."""
    along, across = turn(xy - (boat.x, boat.y), -boat.yaw).T
    length, beam = boat.craft.length, boat.craft.beam
    astern, aside = -along - length / 2, np.abs(across)
    fade = boat.speed * dice(1.5, 5) + 1
    trail = (astern > -1) & (aside < beam * dice(0.3, 0.7) + dice(0.02, 0.15) * astern)
    behind_bow = astern + length * dice(0.6, 0.95)
    arm = np.abs(aside - 0.3 * beam - dice(0.2, 0.4) * behind_bow) < dice(0.2, 1)
    arms = arm & (behind_bow > 0) & (boat.speed > 2)
    return np.maximum(trail * (1 - astern / fade), arms * (1 - behind_bow / fade)).clip(0, 1)


def airborne(dice: Dice, weather: Weather, directions: Floats, spray: bool) -> Floats:
    """How far along each beam a drop or a false echo comes; infinite for most."""
    random = dice.arrays
    distance, luck = np.full(len(directions), np.inf), random.random(len(directions))
    drops = luck < weather.rain
    distance[drops] = 0.8 + random.exponential(dice(1.5, 6), drops.sum())
    stray = luck > 1 - weather.stray
    distance[stray] = random.uniform(2, 100, stray.sum())
    if spray:
        bearing = dice.angle()
        aim = np.array([np.cos(bearing), np.sin(bearing), dice(-0.3, 0)])
        plume = (directions @ aim > np.linalg.norm(aim) * dice(0.95, 0.995)) & (
            luck < dice(0.03, 0.4)
        )
        distance[plume] = np.abs(dice(2, 9) + random.normal(0, dice(0.2, 1), plume.sum()))
    return distance
