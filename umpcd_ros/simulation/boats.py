"""The families of hull. Each is a recipe over `Hull`, with wide margins on every dimension."""

from umpcd_ros.simulation.dice import Dice
from umpcd_ros.simulation.materials import paint
from umpcd_ros.simulation.shipyard import Hull


def _beam(dice: Dice, length: float, factor: float = 1.0) -> float:
    """Longer boats are slimmer: about 2.1 m at 5 m, 3.7 m at 12 m and 17 m at 120 m."""
    return 0.72 * length**0.66 * factor * dice(0.82, 1.18)


def kayak(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, dice(0.55, 1), dice(0.18, 0.35), transom=0, well=dice(0, 0.6))
    if dice.chance(0.9):
        boat.crew(0.3, 0.65, 1 + int(length > 4.8) + 2 * int(length > 7), dice.chance(0.85))
        blade, tip = boat.spot(0.5, -3, dice(0, 1)), boat.spot(0.6, 3, dice(0, 1))
        boat.rod(blade, tip, 0.04, boat.steel)
    return boat


def jet_ski(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, dice(1, 1.3), dice(0.25, 0.45))
    boat.coachroof(0.15, 0.85, dice(0.35, 0.6), 0.55)
    boat.crew(0.3, 0.45, dice.count(0, 2), dice.chance(0.4))
    return boat


def skiff(dice: Dice, length: float) -> Hull:
    freeboard, stem = dice(0.25, 0.45) + 0.04 * length, dice.pick((0, 0, 0.5))
    beam, well = _beam(dice, length, 0.85), dice(0.4, 0.9)
    boat = Hull(
        dice, length, beam, freeboard, stem=stem, transom=dice(0.6, 1), sheer=0.5, well=well
    )
    if dice.chance(0.75):
        boat.outboards()
    if dice.chance(0.15):
        boat.cover(0.02, 0.95, dice(0.1, 0.8))
        return boat
    boat.clutter(0.1, 0.8, dice.count(1, 6), 0.7)
    boat.crew(0.15, 0.7, dice.pick((0, 0, 1, 2, 3)), dice.chance(0.6))
    if length > 4.5 and dice.chance(0.45):
        aft = dice(0.2, 0.5)
        boat.house(aft, aft + dice(0.1, 0.25), dice(1.1, 2.1), width=dice(0.35, 0.75))
    if length > 4.5 and dice.chance(0.3):
        boat.awning(dice(0.05, 0.3), dice(0.5, 0.75))
    return boat


def rib(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, _beam(dice, length), dice(0.25, 0.4) + 0.025 * length, well=0.6)
    boat.tubes(dice(0.35, 0.55))
    boat.outboards()
    boat.crew(0.15, 0.6, dice.pick((0, 0, 1, 2, 4)), dice.chance(0.5))
    if length > 4:
        boat.coachroof(0.4, 0.55, dice(0.9, 1.5), 0.35)
        boat.clutter(0.2, 0.4, 2, 0.8)
        if dice.chance(0.5):
            boat.gantry(0.07, dice(1.3, 2.1))
        if dice.chance(0.3):
            boat.awning(0.25, 0.6)
    return boat


def cruiser(dice: Dice, length: float) -> Hull:
    freeboard = dice(0.2, 0.55) + 0.07 * length
    boat = Hull(
        dice, length, _beam(dice, length), freeboard, transom=dice(0.85, 1), well=dice(0, 0.3)
    )
    aft, fore = dice(0.12, 0.4), dice(0.55, 0.72)
    boat.coachroof(0.5, dice(0.8, 0.92), dice(0.15, 0.3 + 0.03 * length))
    if length > 17:
        roof = boat.tiers(aft, fore, dice.count(1, 2 + (length > 28)))
    elif dice.chance(0.7):
        roof = boat.house(aft, fore, dice(0.9, 1.3 + 0.06 * length), width=dice(0.7, 0.92))
        if length > 9 and dice.chance(0.55):
            flybridge = boat.house(aft, fore - 0.12, dice(0.5, 0.9), roof, 0.7)
            if dice.chance(0.6):
                boat.awning(aft, fore - 0.15, flybridge - 0.5)
        elif dice.chance(0.6):
            boat.aerials(aft + 0.08, roof)
    else:
        roof = 0.0
        boat.coachroof(0.45, 0.62, dice(0.5, 0.9), 0.9)
        boat.clutter(0.08, 0.45, 4, 0.7)
        if dice.chance(0.4):
            boat.cover(0.02, 0.62, dice(0.5, 1.4))
        elif dice.chance(0.6):
            boat.awning(dice(0.1, 0.3), 0.55)
    if dice.chance(0.3):
        boat.gantry(aft, dice(0.6, 1.5), roof)
    if dice.chance(0.25):
        boat.awning(0.02, aft + 0.05)
    if dice.chance(0.8):
        boat.rails(dice(0.1, 0.6), 1)
    if length < 10 and dice.chance(0.6):
        boat.outboards()
    boat.clutter(0.03, aft, dice.count(0, 3), 0.8)
    return boat


def yacht(dice: Dice, length: float) -> Hull:
    freeboard, beam = dice(0.15, 0.45) + 0.065 * length, _beam(dice, length, 0.97)
    boat = Hull(dice, length, beam, freeboard, entry=0.55, transom=dice(0.35, 0.9), sheer=0.2)
    sails = dice.chance(0.15)
    boat.rig(dice(0.52, 0.65), length * dice(1.05, 1.4), sails)
    boat.crew(0.08, 0.3, dice.count(int(sails), 2), seated=True)
    if length > 12 and dice.chance(0.25):
        boat.rig(0.2, length * 0.8)
    if length > 5.5:
        boat.coachroof(dice(0.28, 0.38), dice(0.65, 0.8), dice(0.25, 0.65))
        boat.rails(0, 1)
        boat.clutter(0.03, 0.25, dice.count(1, 3), 0.8)
        if dice.chance(0.6):
            boat.coachroof(0.28, 0.42, dice(0.9, 1.3))
        if dice.chance(0.3):
            boat.awning(0.04, 0.27)
    return boat


def catamaran(dice: Dice, length: float) -> Hull:
    sailing = length < 20 and dice.chance(0.55)
    beam = length * dice(0.45, 0.56) if sailing else _beam(dice, length, 1.3)
    boat = Hull(dice, length, beam, dice(0.1, 0.5) + 0.3 * length**0.55, sheer=0.1, hulls=2)
    if length > 7:
        roof = boat.house(dice(0.1, 0.3), dice(0.6, 0.75), dice(1, 2.3))
        boat.rails(0, 0.75)
        if not sailing:
            boat.aerials(0.5, boat.house(0.4, 0.6, dice(0.6, 2), roof, 0.5))
    else:
        boat.clutter(0.2, 0.6, 3, 0.7)
    if sailing:
        boat.rig(0.58, length * dice(1.1, 1.5), dice.chance(0.15))
    return boat


def deck_boat(dice: Dice, length: float) -> Hull:
    """Pontoon boats and houseboats."""
    beam, hulls = _beam(dice, length, 1.05), dice.count(1, 2)
    boat = Hull(dice, length, beam, dice(0.4, 0.8), entry=0.15, stem=0.7, transom=1, hulls=hulls)
    boat.outboards()
    boat.rails(0.05, 0.95)
    if length > 8:
        boat.house(dice(0.08, 0.2), dice(0.7, 0.88), dice(2, 2.7), width=0.92)
    else:
        boat.coachroof(0.1, 0.88, 0.65, 0.97)
        boat.awning(0.1, dice(0.45, 0.8))
    return boat


def trawler(dice: Dice, length: float) -> Hull:
    """Fishing boats and workboats, with the wheelhouse anywhere and gear all over."""
    freeboard, beam = dice(0.3, 0.6) + 0.05 * length, _beam(dice, length, dice(0.85, 1.1))
    boat = Hull(
        dice, length, beam, freeboard, transom=dice(0.6, 1), sheer=0.75, well=dice(0.2, 0.6)
    )
    aft = dice(0.1, 0.55)
    fore = aft + dice(0.15, 0.3)
    boat.tiers(aft, fore, 1 + (length > 18), dice(0.45, 0.8))
    boat.clutter(0.04, 0.85, dice.count(3, 12), 0.5 + 0.05 * length)
    boat.crew(0.05, 0.8, dice.pick((0, 0, 1, 2)))
    if dice.chance(0.5):
        boat.gantry(dice(0.03, 0.15), 1.5 + length * dice(0.05, 0.22))
    for _ in range(dice.count(0, 2)):
        boat.derrick(dice(0.15, 0.8), length * dice(0.2, 0.45))
    if dice.chance(0.35):
        boat.awning(0.03, aft + 0.05)
    if dice.chance(0.4):
        boat.rails(dice(0, 0.7), 1)
    return boat


def tug(dice: Dice, length: float) -> Hull:
    freeboard, beam = dice(0.5, 0.9) + 0.035 * length, _beam(dice, length, 1.35)
    boat = Hull(dice, length, beam, freeboard, entry=0.3, stem=0.2, transom=0.6, sheer=1, well=0.5)
    roof = boat.tiers(dice(0.35, 0.48), dice(0.68, 0.78), 1 + int(length / 14), 0.65)
    boat.funnel(0.36, roof * dice(0.6, 1))
    boat.clutter(0.1, 0.35, 3, 1.5)
    boat.fenders()
    return boat


def ferry(dice: Dice, length: float) -> Hull:
    freeboard, beam = dice(0.4, 1) + 0.025 * length, _beam(dice, length, dice(0.85, 1.15))
    boat = Hull(dice, length, beam, freeboard, entry=0.3, stem=dice.pick((0, 0, 0.6)), transom=0.9)
    aft, fore = dice(0.03, 0.2), dice(0.7, 0.86)
    if length < 22 and dice.chance(0.4):
        boat.awning(aft, fore - 0.12)
        boat.house(fore - 0.12, fore, 2.1)
        boat.crew(aft, fore - 0.15, dice.count(0, 12), seated=True)
    else:
        roof = boat.tiers(aft, fore, dice.count(1, 1 + int(length / 20)), dice(0.8, 0.99))
        if dice.chance(0.4):
            boat.funnel(0.35, roof + dice(0.5, 2.5))
    boat.rails(0, 1)
    return boat


def barge(dice: Dice, length: float) -> Hull:
    beam, freeboard = min(_beam(dice, length, dice(0.75, 1.2)), 16), dice(0.6, 2.4)
    entry, stem = min(0.25, 5 / length), dice(0.1, 0.8)
    boat = Hull(dice, length, beam, freeboard, entry=entry, stem=stem, well=dice(0, 0.5))
    if dice.chance(0.65):
        boat.tiers(0.04, 0.04 + min(0.2, dice(3, 9) / length), dice.count(1, 2), 0.7)
    if dice.chance(0.45):
        boat.cover(0.22, 0.88, dice(0.5, 2.5))
    else:
        boat.coachroof(0.22, 0.9, dice(0.4, 1.4), 0.85)
    boat.clutter(0.05, 0.95, dice.count(2, 8), 2.2)
    if dice.chance(0.2):
        boat.derrick(dice(0.3, 0.8), dice(6, 14))
    return boat


def ship(dice: Dice, length: float) -> Hull:
    freeboard, beam = length * dice(0.03, 0.065) + 1, _beam(dice, length)
    boat = Hull(dice, length, beam, freeboard, entry=0.25, transom=dice(0.5, 0.95), sheer=0.45)
    aft = dice.pick((0.05, 0.08, 0.35, 0.6))
    roof = boat.tiers(aft, aft + dice(0.13, 0.25), dice.count(2, 4))
    boat.funnel(aft + 0.02, roof * dice(0.9, 1.2))
    boat.rails(0, 1)
    for hatch in range(dice.count(0, 6)):
        size = (length * 0.085, beam * 0.8, dice.pick((1, 1.5, 2.6, 5.2)))
        boat.block(boat.spot(0.3 + 0.095 * hatch), size, paint(dice))
    for _ in range(dice.count(1, 3)):
        boat.derrick(dice(0.3, 0.92), dice(6, 15))
    return boat


def one_off(dice: Dice, length: float) -> Hull:
    """Any hull with any fittings, for all that the families above leave out."""
    boat = Hull(
        dice,
        length,
        _beam(dice, length, dice.scale(0.6, 1.45)),
        dice(0.25, 0.7) + length * dice(0.01, 0.07),
        entry=dice(0.15, 0.55),
        stem=dice(0, 0.7) * dice.chance(0.4),
        transom=dice(0.1, 1) ** 0.5,
        sheer=dice(0, 1.1),
        poop=dice(0, 0.8) * dice.chance(0.3),
        well=dice(0, 0.8),
        hulls=1 + dice.chance(0.12),
    )
    return _fitted_anyhow(boat)


def _fitted_anyhow(boat: Hull) -> Hull:
    dice, length = boat.dice, boat.length
    for _ in range(dice.count(1, 5)):
        aft = dice(0.03, 0.6)
        fore, tall = min(aft + dice.scale(0.12, 0.8), 0.88), min(0.3 * length, dice(1, 2.6))
        match dice.count(0, 8):
            case 0 | 1 | 2:
                roof = boat.house(aft, fore, tall, width=dice(0.5, 1))
                boat.clutter(aft, fore, dice.count(0, 3), 0.7, roof)
            case 3:
                boat.awning(aft, fore)
            case 4:
                dice.pick((boat.cover, boat.coachroof))(aft, fore, tall * dice(0.3, 1))
            case 5:
                dice.pick((boat.derrick, boat.gantry))(aft, tall * dice(1, 2.5))
            case 6:
                boat.crew(aft, fore, dice.count(1, 5), dice.chance(0.5))
            case 7:
                boat.rails(aft / 2, dice(fore, 1))
            case _:
                boat.clutter(aft, fore, dice.count(2, 8), 0.4 + 0.07 * length)
    return boat


def boxy(dice: Dice, length: float) -> Hull:
    """Work floats, pedalos, party rafts and survey drones: little longer than they are wide."""
    beam, freeboard = length * dice(0.42, 0.85), dice(0.2, 0.5) + length * dice(0, 0.06)
    entry, stem, hulls = dice(0.1, 0.35), dice(0.3, 0.95), dice.count(1, 2)
    boat = Hull(dice, length, beam, freeboard, entry=entry, stem=stem, transom=1, hulls=hulls)
    if dice.chance(0.4):
        boat.rails(0.03, 0.95)
    return _fitted_anyhow(boat)


def shell(dice: Dice, length: float) -> Hull:
    """Rowing fours and eights."""
    boat = Hull(dice, length, dice(0.55, 0.8), dice(0.15, 0.25), transom=0, sheer=0.1)
    seats, sweep = int(length / 2.1), dice(-1.5, 1.5)
    for seat in range(seats):
        x, _, z = boat.spot(0.2 + 0.6 * seat / seats)
        boat.person((x, 0, z), paint(dice), seated=True)
        boat.rod((x, 0, z + 0.3), (x + sweep, (-1) ** seat * 3, 0.1), 0.05, boat.steel)
    return boat


def airboat(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, dice(2, 2.6), dice(0.35, 0.55), entry=0.2, stem=0.7, transom=1)
    for station in (0.04, 0.12, 0.2):
        boat.gantry(station, dice(2, 2.4))
    boat.block(boat.spot(0.15, up=0.8), (0.9, 0.7, 0.7), boat.steel)
    boat.crew(0.35, 0.6, dice.count(0, 3), seated=True)
    return boat


def paddle_steamer(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, _beam(dice, length), 0.5 + 0.03 * length, entry=0.4, transom=0.5)
    radius = 0.8 + 0.04 * length
    for side in (-0.85, 0.85):
        boat.block(boat.spot(0.45, side), (2 * radius, 1, radius), paint(dice), top=(0.4, 1))
    boat.funnel(0.55, boat.house(0.2, 0.7, 2.1, width=0.6) + dice(2, 4))
    boat.awning(0.03, 0.2)
    boat.rails(0, 1)
    return boat


def dredger(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, _beam(dice, length, 1.15), dice(0.6, 1.2), entry=0.1, stem=0.85)
    for side in (-0.6, 0.6):
        boat.post(boat.spot(0.04, side), dice(4, 10), 0.5, boat.steel)
    cab = boat.house(0.5, 0.7, dice(2, 2.6), width=0.5)
    elbow = boat.spot(0.85, up=cab + dice(1, 3))
    boat.rod(boat.spot(0.65, up=1), elbow, 0.5, boat.topsides)
    boat.rod(elbow, boat.spot(1), 0.4, boat.topsides)
    boat.clutter(0.1, 0.45, 5, 1.6)
    return boat


def sailing_barge(dice: Dice, length: float) -> Hull:
    beam, freeboard = _beam(dice, length), 0.5 + 0.03 * length
    boat = Hull(dice, length, beam, freeboard, entry=0.2, transom=0.4, sheer=0.9, poop=0.5)
    boat.coachroof(0.2, 0.62, dice(0.4, 0.8), 0.8)
    boat.rig(0.68, length * dice(0.7, 1))
    for side in (-1, 1):  # leeboards
        boat.block(boat.edge(0.5, side), (length * 0.2, 0.15, 0.4), paint(dice, 0.5))
    return boat


def water_taxi(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, _beam(dice, length, 0.8), dice(0.5, 0.8), transom=0.7, well=0.5)
    boat.house(0.15, 0.55, dice(1.1, 1.5), width=0.95)
    boat.cover(0.68, 0.98, 0.15)
    boat.crew(0.58, 0.64, dice.count(0, 1))
    return boat


def gondola(dice: Dice, length: float) -> Hull:
    boat = Hull(
        dice, length, dice(1.2, 1.7), dice(0.35, 0.5), transom=0, sheer=1.5, poop=1.8, well=0.7
    )
    boat.crew(0.1, 0.2, 1)
    boat.crew(0.4, 0.65, dice.count(0, 4), seated=True)
    boat.post(boat.edge(0.98, 0), 0.6, 0.12, boat.steel)
    return boat


def pilot_launch(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, _beam(dice, length), 0.4 + 0.06 * length, transom=0.95, sheer=0.5)
    boat.tubes(0.3)
    boat.aerials(0.42, boat.house(0.3, 0.6, 2.1, width=0.55))
    boat.rails(0.05, 0.9, 0.01, 0.55)
    boat.gantry(0.02, 1.2)
    return boat


def dhow(dice: Dice, length: float) -> Hull:
    beam, freeboard = _beam(dice, length), 0.5 + 0.06 * length
    boat = Hull(dice, length, beam, freeboard, entry=0.55, transom=0.5, sheer=0.9, poop=1, well=0.4)
    boat.awning(0.03, 0.3)
    boat.derrick(0.58, length * 0.55)
    boat.rod(boat.edge(0.97, 0), boat.spot(0.3, up=length * 0.7), 0.25, boat.topsides)
    boat.cover(0.35, 0.7, dice(0.2, 1))
    return boat


def narrowboat(dice: Dice, length: float) -> Hull:
    boat = Hull(dice, length, dice(2.05, 2.2), dice(0.45, 0.65), entry=2.5 / length, transom=0.5)
    boat.clutter(0.2, 0.8, 4, 0.5, boat.house(0.1, 0.85, dice(1.1, 1.3), width=0.9))
    boat.crew(0.03, 0.07, dice.count(0, 1))
    return boat


def landing_craft(dice: Dice, length: float) -> Hull:
    beam, freeboard = _beam(dice, length, 1.1), 0.7 + 0.04 * length
    boat = Hull(dice, length, beam, freeboard, entry=0.2, stem=0.75, transom=1, well=0.7)
    boat.tiers(0.04, 0.22, 1 + (length > 20), 0.6)
    boat.block(
        boat.spot(0.96), (0.25, beam * 0.7, freeboard * 2), boat.topsides, lean=0.03 * length
    )
    boat.clutter(0.3, 0.8, dice.count(0, 4), 2.2)
    return boat
