"""The things that get a box, and where they lie."""

from dataclasses import dataclass

import numpy as np

from umpcd_ros.records import Floats
from umpcd_ros.simulation.dice import Dice
from umpcd_ros.simulation.families import Family
from umpcd_ros.simulation.materials import metal, paint
from umpcd_ros.simulation.shapes import Mesh, Parts

CLASSES = ("small_boat", "medium_boat", "large_boat", "buoy")
_MEDIUM_FROM, _LARGE_ABOVE = 7.0, 13.0


@dataclass(frozen=True)
class Craft:
    """A boat or a buoy, centred on the origin."""

    mesh: Mesh
    label: int
    length: float
    beam: float
    height: float  # waterline to masthead


@dataclass(frozen=True)
class Afloat:
    craft: Craft
    x: float
    y: float
    yaw: float
    speed: float = 0.0  # ahead
    heel: float = 0.0

    @property
    def box(self) -> Floats:
        craft = self.craft
        size = (craft.length, craft.beam, craft.height)
        return np.array([self.x, self.y, craft.height / 2, *size, self.yaw])

    @property
    def mesh(self) -> Mesh:
        return self.craft.mesh.placed(self.x, self.y, self.yaw, self.heel)


def make_boat(dice: Dice, family: Family, length: float | None = None) -> Craft:
    hull = family.build(dice, length or dice.scale(family.shortest, family.longest))
    if hull.length > 5 and dice.chance(0.35):
        hull.fenders()
    mesh = hull.mesh()
    label = (hull.length >= _MEDIUM_FROM) + (hull.length > _LARGE_ABOVE)
    return Craft(mesh, label, hull.length, hull.beam, float(mesh.triangles[..., 2].max()))


def make_buoy(dice: Dice) -> Craft:
    parts, kind = Parts(dice), dice.pick(("ball", "ball", "can", "cone", "spar", "pillar"))
    radius = dice(0.6, 1.5) if kind == "pillar" else dice.scale(0.15, 0.8)
    tall = radius * dice(1.5, 3.5)
    profile = {
        "ball": [(0.7 * radius, 0), (radius, 0.5 * radius), (0.7 * radius, 1.2 * radius)],
        "can": [(radius, 0), (radius, tall)],
        "cone": [(radius, 0), (radius, 0.3 * tall), (0.25 * radius, tall)],
        "spar": [(radius, 0), (radius, 0.3), (0.08, 0.5), (0.08, dice(1.2, 3))],
        "pillar": [(radius, 0), (radius, dice(0.4, 0.9))],
    }[kind]
    colour = paint(dice, dark=0.05)
    parts.turned((0, 0, 0), [*profile, (0, profile[-1][1] + 0.2 * radius)], colour)
    if kind == "pillar":
        legs, reach = metal(dice), radius * 0.5
        for x, y in ((-reach, -reach), (-reach, reach), (reach, -reach), (reach, reach)):
            parts.rod((x, y, 0.4), (x * 0.3, y * 0.3, tall + 0.8), dice(0.06, 0.3), legs)
        parts.post((0, 0, tall + 0.5), dice(0.4, 1), radius * dice(0.3, 0.7), colour)
    mesh = parts.mesh()
    height = float(mesh.triangles[..., 2].max())
    return Craft(mesh, CLASSES.index("buoy"), 2 * radius, 2 * radius, height)
