"""The families of shore."""

import numpy as np

from umpcd_ros.simulation import ashore
from umpcd_ros.simulation.materials import Material, matt, metal, paint, wet
from umpcd_ros.simulation.works import Berth, Works, deck_on_piles, quay_face, repeated


def quay(works: Works) -> None:
    height = works.dice.scale(0.5, 6)
    works.hinterland(0, height)
    quay_face(works, height)
    for _ in range(works.dice.pick((0, 0, 1, 3))):  # landings and buttresses
        dice = works.dice
        x, size = dice(0, works.length), (dice.scale(1, 12), dice.scale(0.6, 5))
        works.block((x, -size[1] / 2, -0.3), (*size, 0.3 + height * dice(0.2, 1.1)), matt(dice))
        works.take(x - size[0] / 2, x + size[0] / 2, -size[1], 0)
    works.berths.append(Berth((0, -0.2), 0, works.length))


def bank(works: Works) -> None:
    dice = works.dice
    height, run = dice.scale(0.4, 8), dice.scale(2, 16)
    profile = [(0, -0.2), (run * 0.5, height * dice(0.3, 0.7)), (run, height)]
    works.terrain(profile, dice(1.5, 4), dice(0.03, 0.3))
    works.hinterland(run, height)
    works.scatter(ashore.WILD, works.length * dice(0, 0.2), 0.5, run + 3, height * 0.4)
    works.berths.append(Berth((0, -dice(1, 5)), 0, works.length * dice(0, 0.6)))


def revetment(works: Works) -> None:
    dice = works.dice
    height, grain = dice(1, 5), dice(0.6, 1.6)
    run = height * dice(1, 2.5)
    works.terrain([(0, -0.2), (run, height)], grain, grain * dice.pick((0.01, 0.25, 0.35)))
    works.hinterland(run, height)
    if dice.chance(0.4):
        works.railing(run, height)


def slipway(works: Works) -> None:
    dice = works.dice
    height, run = dice(0.8, 3), dice(8, 25)
    works.terrain([(0, -0.1), (run, height)], 4, 0.01)
    works.hinterland(run, height)
    for x in (0, works.length):
        works.block((x, run / 2, -0.3), (dice(0.4, 2), run, height + 0.3), matt(dice))


def hidden_shore(works: Works) -> None:
    """Mud that returns nothing, so that buildings and trees seem to stand in the water."""
    works.hinterland(0, works.dice(0.3, 4), Material(1e-4, 1))


def wharf(works: Works) -> None:
    """A deck on piles in front of the land."""
    width = works.dice(3, 12)
    works.hinterland(width, deck_on_piles(works, width))
    works.berths.append(Berth((0, -0.2), 0, works.length))


def waterfront(works: Works) -> None:
    """Houses that rise straight from a canal."""
    dice = works.dice
    works.slab(0, 20, -0.3, dice(0.3, 1.5), matt(dice))
    for x in works.steps(14)[1:-1]:
        ashore.building(works, (x, dice(0, 1.5), 0.3), 18)
    works.take(-8, works.length + 8, 0, 20)
    works.berths.append(Berth((0, -0.5), 0, works.length))


def terraces(works: Works) -> None:
    dice = works.dice
    rise, tread, count, stone = dice(0.2, 0.6), dice(0.4, 1.5), dice.count(4, 9), matt(dice)
    for step in range(count):
        works.slab(step * tread, count * tread, -0.3, (step + 1) * rise, stone)
    works.hinterland(count * tread, count * rise)
    works.berths.append(Berth((0, -0.3), 0, works.length))


def sheet_piling(works: Works) -> None:
    dice = works.dice
    height, steel = dice(1, 4.5), paint(dice)
    works.hinterland(0.4, height)
    for x in works.steps(1.3):
        works.block((x, 0.25, -0.3), (0.65, 0.5, height + 0.3), steel)
    works.slab(-0.1, 0.6, height, height + 0.35, matt(dice))
    works.berths.append(Berth((0, -0.2), 0, works.length))


def arcade(works: Works) -> None:
    """A promenade on vaults."""
    dice = works.dice
    height, stone = dice(2.5, 5), matt(dice)
    works.hinterland(3, height)
    works.slab(0, 3, height - 0.7, height + 0.9, stone)
    for x in works.steps(dice(3.5, 7)):
        works.block((x, 1.5, -0.3), (0.9, 3, height), stone, top=(2.5, 1))
    works.berths.append(Berth((0, -0.2), 0, works.length))


def thicket(works: Works) -> None:
    """A low bank behind reeds, with trees that lean out over the water."""
    dice = works.dice
    height, run = dice.scale(0.3, 2), dice(1, 6)
    works.terrain([(0, -0.2), (run, height)], 3, 0.1)
    works.hinterland(run, height, wet(dice))
    works.scatter({ashore.reeds: 2, ashore.bush: 1}, works.length * dice(0.03, 0.25), -2, run, 0)
    works.scatter({ashore.tree: 1}, works.length * dice(0, 0.12), 0, run + 2, -dice(0, 2))
    works.take(0, works.length, -2.5, 0)
    works.berths.append(Berth((0, -dice(3, 6)), 0, works.length * dice(0, 0.6)))


def any_shore(works: Works) -> None:
    """Any wall with any fittings, for all that the other families leave out."""
    dice = works.dice
    height, run = dice.scale(0.4, 5), dice.scale(0.3, 6)
    rise = np.sort(dice.arrays.uniform(0, height, 2)).tolist()
    profile = [(0, -0.2), (run * 0.1, rise[0]), (run * dice(0.2, 0.9), rise[1]), (run, height)]
    works.terrain(profile, dice(1, 4), dice.pick((0, 0, 0.1)))
    works.hinterland(run, height)
    repeated(works, run, height * dice(0.5, 1))
    if dice.chance(0.4):
        works.railing(run, height)
    works.berths.append(Berth((0, -dice(0.4, 2)), 0, works.length))


def boathouses(works: Works) -> None:
    """Sheds that stand in the water, gable on."""
    dice = works.dice
    depth, pitch = dice(5, 11), dice(4, 8)
    works.hinterland(depth, dice(0.6, 2))
    for x in works.steps(pitch)[1:-1]:
        if dice.chance(0.75):
            timber, wide, tall = paint(dice, 0.25), pitch * dice(0.6, 0.95), dice(2, 3.5)
            for side in (-wide / 2, wide / 2):
                works.block((x + side, depth / 2, dice(0, 0.4)), (0.15, depth, tall), timber)
            works.block((x, depth * dice.pick((0, 1)), 0.3), (wide, 0.15, tall - 0.3), timber)
            works.block((x, depth / 2, tall), (wide + 0.5, depth, 1.3), matt(dice), top=(0, 1))
    works.berths.append(Berth((0, -1), 0, works.length))


def crags(works: Works) -> None:
    dice = works.dice
    height, run = dice.scale(2, 14), dice(2, 7)
    works.terrain(
        [(0, -0.3), (run * 0.4, height * 0.7), (run, height)], dice(1.5, 3), dice(0.3, 0.8)
    )
    works.hinterland(run, height)
    works.scatter({ashore.boulder: 1}, works.length * dice(0.05, 0.3), -3, 2, -0.3)
    works.take(0, works.length, -4, 0)
    works.berths.append(Berth((0, -5), 0, works.length * dice(0.2, 0.8)))


def fuel_berth(works: Works) -> None:
    """Pipes on trestles, behind tall fender panels."""
    dice = works.dice
    height, back, steel, rubber = dice(1.2, 3.5), dice(2, 6), metal(dice), paint(dice, 0.5)
    works.hinterland(back, height)
    for x in works.steps(dice(5, 12)):
        works.block((x, 0.3, 0.2), (dice(1.5, 2.5), 0.5, height + 0.5), rubber)
        works.rod((x, 0.3, height), (x, back, height + 1), 0.4, steel)
    for _ in range(dice.count(1, 4)):
        y, z = dice(1, back), height + dice(0.3, 1.5)
        works.rod((0, y, z), (works.length, y, z), dice(0.15, 0.5), paint(dice))
    works.berths.append(Berth((0, -0.2), 0, works.length))
