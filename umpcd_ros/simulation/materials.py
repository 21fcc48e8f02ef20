"""How surfaces answer a near-infrared laser."""

from typing import NamedTuple

from umpcd_ros.simulation.dice import Dice


class Material(NamedTuple):
    reflectivity: float  # head on, 0 to 1
    gloss: float  # 0 is matt; a glossy surface vanishes at a slant


def paint(dice: Dice, dark: float = 0.12) -> Material:
    if dice.chance(dark):
        return Material(dice.scale(0.003, 0.06), dice(0, 1))
    return Material(dice(0.12, 0.9), dice(0, 1) ** 2)


def glass(dice: Dice) -> Material:
    return Material(dice.scale(0.0005, 0.08), 1.0)


def metal(dice: Dice) -> Material:
    return Material(dice.scale(0.03, 0.5), 0.2)


def matt(dice: Dice) -> Material:
    """Stone, concrete, timber, canvas, leaves."""
    return Material(dice(0.08, 0.6), 0.0)


def wet(dice: Dice) -> Material:
    """Weed, mud, rubber."""
    return Material(dice.scale(0.002, 0.15), 0.3)
