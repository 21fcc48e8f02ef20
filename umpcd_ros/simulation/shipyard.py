"""A hull, and the fittings that boats are made of.

The bow points along +x and the waterline is z = 0. A station runs from 0 (stern) to 1 (bow).
"""

import math

import numpy as np

from umpcd_ros.simulation.dice import Dice
from umpcd_ros.simulation.materials import glass, matt, metal, paint, wet
from umpcd_ros.simulation.shapes import Parts, Point

_STATIONS = np.array([0, 0.03, 0.1, 0.22, 0.36, 0.5, 0.62, 0.72, 0.81, 0.89, 0.95, 0.985, 1])


class Hull(Parts):
    def __init__(
        self,
        dice: Dice,
        length: float,
        beam: float,
        freeboard: float,
        *,
        entry: float = 0.45,  # share of the length over which the bow narrows
        stem: float = 0.0,  # share of the beam left at the bow
        transom: float = 0.85,  # and at the stern
        sheer: float = 0.3,  # how much higher the bow stands, as a share of the freeboard
        poop: float = 0.0,  # and the stern
        well: float = 0.0,  # how far the deck lies below the gunwale, as a share of the freeboard
        hulls: int = 1,
    ) -> None:
        super().__init__(dice)
        self.length, self.beam, self.freeboard = length, beam, freeboard
        self.topsides, self.steel = paint(dice, dark=0.06), metal(dice)
        self._entry, self._stem, self._transom = entry * dice(0.75, 1.25), stem, transom
        self._sheer, self._poop, self._well = sheer * dice(0.4, 1.5), poop, well
        self._fullness, self._run = dice(1.6, 2.8), dice(0.1, 0.45) if transom > 0.3 else 0.45
        self._plate(hulls)

    def half_beam(self, station: float) -> float:
        fore = max(0.0, 1 - (1 - station) / self._entry) ** self._fullness * (1 - self._stem)
        aft = max(0.0, 1 - station / self._run) ** 2 * (1 - self._transom)
        return self.beam / 2 * max(1 - fore - aft, 0.01)

    def gunwale(self, station: float) -> float:
        rise = self._sheer * station**2 + self._poop * (1 - station) ** 3
        return self.freeboard * (1 + rise)

    def spot(self, station: float, across: float = 0.0, up: float = 0.0) -> Point:
        """A place on deck; `across` runs from -1 to 1."""
        deck = self.gunwale(station) - self._well * self.freeboard
        return (station - 0.5) * self.length, across * self.half_beam(station), deck + up

    def edge(self, station: float, side: float) -> Point:
        return self.spot(station, side, self._well * self.freeboard)

    def house(
        self, aft: float, fore: float, height: float, floor: float = 0.0, width: float = 0.8
    ) -> float:
        """A deckhouse with a band of windows. Returns its roof's height above the deck."""
        dice, middle = self.dice, (aft + fore) / 2
        x, _, z = self.spot(middle, up=floor)
        length, wide = (fore - aft) * self.length, 2 * width * self.half_beam(middle)
        rake, sill = min(dice(0, 1) ** 2 * 1.4 * height, 0.5 * length), height * dice(0.35, 0.6)
        band, narrow = height * 0.9 - sill, dice(0.8, 1)
        self.block((x, 0, z - 0.2), (length, wide, sill + 0.2), self.topsides)
        if dice.chance(0.65):
            windows = glass(dice) if dice.chance(0.7) else self.topsides
            top = (1 - rake / length, narrow)
            self.block((x, 0, z + sill), (length, wide, band), windows, top=top, lean=-rake / 2)
        for along in np.linspace(-0.5, 0.5, 2 + int(length / dice(1, 2.5))).tolist():
            for y in (-wide / 2, wide / 2):
                head = (x - rake / 2 + along * (length - rake), y * narrow, z + sill + band)
                self.rod((x + along * length, y, z + sill), head, 0.12, self.topsides)
        eave = min(dice(0, 1) ** 2 * 0.4 * length, aft * self.length, 3)
        roof = (length - rake + eave, wide * narrow, height * 0.1)
        self.block((x - rake / 2 - eave / 2, 0, z + sill + band), roof, self.topsides)
        return floor + height

    def tiers(self, aft: float, fore: float, count: int, width: float = 0.85) -> float:
        """Decks that shrink as they rise, with a mast on top."""
        roof = 0.0
        for _ in range(count):
            roof = self.house(aft, fore, self.dice(1.9, 2.6), roof, width)
            if self.dice.chance(0.4):
                self.rails(aft, fore, roof, width)
            span = fore - aft
            aft, fore = aft + span * self.dice(0, 0.3), fore - span * self.dice(0, 0.2)
            width *= self.dice(0.8, 1)
        self.aerials((aft + fore) / 2, roof)
        return roof

    def coachroof(self, aft: float, fore: float, height: float, width: float = 0.7) -> None:
        middle = (aft + fore) / 2
        size = ((fore - aft) * self.length, 2 * width * self.half_beam(middle), height + 0.1)
        top = (self.dice(0.5, 0.9), self.dice(0.6, 0.9))
        lean = -size[0] * (1 - top[0]) / 2
        self.block(self.spot(middle, up=-0.1), size, self.topsides, top=top, lean=lean)

    def awning(self, aft: float, fore: float, floor: float = 0.0) -> None:
        middle, dice = (aft + fore) / 2, self.dice
        size = ((fore - aft) * self.length, self.half_beam(middle) * dice(1.3, 1.9), dice(1.5, 2.2))
        self.canopy(self.spot(middle, up=floor), size, paint(dice, dark=0.2), self.steel)

    def cover(self, aft: float, fore: float, height: float) -> None:
        """A tarpaulin, or a heap of cargo."""
        rows = []
        for step, station in enumerate(np.linspace(aft, fore, 6).tolist()):
            x, y, z = self.edge(station, 0.97)
            ridge = z + (height * self.dice(0.6, 1) if 0 < step < 5 else 0)
            rows.append([(x, -y, z), (x, 0, ridge), (x, y, z)])
        self.sheet(np.array(rows), paint(self.dice))

    def rails(self, aft: float, fore: float, floor: float = 0.0, width: float = 0.96) -> None:
        count = min(3 + int((fore - aft) * self.length / 1.6), 14)
        stations = np.linspace(aft, fore, count).tolist()
        height = self.dice(0.3, 0.7) if self.length < 10 else self.dice(0.6, 1.1)
        for side in (-width, width):
            path = [self.spot(at, side, floor) if floor else self.edge(at, side) for at in stations]
            self.fence(path, height, self.steel)

    def aerials(self, station: float, floor: float) -> None:
        dice, (x, _, z) = self.dice, self.spot(station, up=floor)
        height = dice(0.3, 1.2) * math.sqrt(self.length) * 0.7
        self.post((x, 0, z), height, 0.05 + 0.006 * self.length, self.topsides)
        for _ in range(dice.count(0, 3)):
            size = (dice(0.1, 0.6), self.beam * dice(0.1, 0.4), dice(0.08, 0.35))
            self.block((x, 0, z + height * dice(0, 0.9)), size, self.topsides)

    def rig(self, station: float, height: float, sails: bool = False) -> None:
        dice, (x, _, z) = self.dice, self.spot(station)
        head, tack = (x, 0.0, z + height), (x, 0.0, z + min(dice(1.1, 1.9), height / 5))
        self.post((x, 0, z), height, 0.06 + 0.01 * height, paint(dice))
        boom, swing = self.length * min(station * dice(0.6, 0.85), 0.4), dice.about(0.3) * sails
        clew = (x - boom * math.cos(swing), boom * math.sin(swing), tack[2])
        self.rod(tack, clew, dice(0.1, 0.4), matt(dice))
        self.rod(self.edge(1, 0), head, dice.scale(0.015, 0.14), matt(dice))
        for foot in (self.edge(0, 0), self.edge(station, -1), self.edge(station, 1)):
            self.rod(foot, head, 0.015, self.steel)
        reach, up = self.beam * 0.3, z + height * dice(0.4, 0.65)
        self.rod((x, -reach, up), (x, reach, up), 0.06, self.steel)
        if sails:
            self.sheet(np.array([[tack, clew], [head, head]]), matt(dice))
            jib = [self.edge(1, 0), self.edge(station, math.copysign(1, swing))]
            self.sheet(np.array([jib, [head, head]]), matt(dice))

    def gantry(self, station: float, height: float, floor: float = 0.0) -> None:
        thickness, lean = self.dice(0.06, 0.12 + 0.012 * self.length), self.dice.about(0.4)
        feet = [self.spot(station, side, floor) for side in (-0.85, 0.85)]
        heads = [(x + lean, y * 0.75, z + height) for x, y, z in feet]
        for start, end in (*zip(feet, heads, strict=True), heads):
            self.rod(start, end, thickness, self.topsides)

    def derrick(self, station: float, height: float) -> None:
        dice, thickness = self.dice, 0.1 + 0.012 * self.length
        self.post(self.spot(station), height, thickness, self.topsides)
        tip = self.spot(
            min(max(station + dice(-0.3, 0.3), 0), 1), dice(-1, 1), height * dice(0.5, 1.3)
        )
        self.rod(self.spot(station, up=height * dice(0.2, 0.8)), tip, thickness, self.topsides)

    def funnel(self, station: float, height: float) -> None:
        size = (self.beam * self.dice(0.1, 0.35), self.beam * self.dice(0.1, 0.25), height)
        self.block(self.spot(station), size, paint(self.dice, dark=0.3), top=(0.7, 0.8))

    def outboards(self) -> None:
        count, size = self.dice.count(1, 1 + (self.length > 6)), min(0.1 * self.length, 0.75)
        cowl = paint(self.dice, dark=0.5)
        for index in range(count):
            y = (index - (count - 1) / 2) * 0.7
            foot = (-self.length / 2 + 0.05, y, self.freeboard * 0.6)
            self.block(foot, (size, size * 0.65, size * 1.2), cowl, top=(0.8, 0.8))

    def tubes(self, thickness: float) -> None:
        rubber, stations = paint(self.dice, dark=0.25), _STATIONS[::2].tolist()
        for side in (-1, 1):
            inset = side * (1 - thickness / self.beam)
            path = [self.spot(station, inset, 0.0) for station in stations]
            path = [(x, y, self.gunwale(at)) for (x, y, _), at in zip(path, stations, strict=True)]
            for index in range(1, len(path)):
                self.rod(path[index - 1], path[index], thickness, rubber)

    def fenders(self) -> None:
        dice = self.dice
        rubber, size = paint(dice, dark=0.5), min(0.15 + 0.02 * self.length, 0.9)
        for station in np.linspace(0.1, 0.75, dice.count(2, 7)).tolist():
            for side in (-1, 1):
                x, y, z = self.edge(station, side)
                self.block((x, y, max(z - 2.2 * size, 0)), (size, 0.25, 1.8 * size), rubber)

    def clutter(self, aft: float, fore: float, count: int, size: float, floor: float = 0.0) -> None:
        dice, size = self.dice, min(size, self.beam * 0.45)
        for _ in range(count):
            foot = self.spot(dice(aft, fore), dice(-0.55, 0.55), floor)
            shape = (size * dice(0.3, 1.3), size * dice(0.3, 1), size * dice(0.3, 1.2))
            self.block(foot, shape, paint(dice), dice.about(0.3), (dice(0.6, 1), dice(0.6, 1)))

    def crew(self, aft: float, fore: float, count: int, seated: bool = False) -> None:
        for _ in range(count):
            foot = self.spot(self.dice(aft, fore), self.dice(-0.4, 0.4), 0.2 * seated)
            self.person(foot, paint(self.dice), seated)

    def _plate(self, hulls: int) -> None:
        dice = self.dice
        x = (_STATIONS - 0.5) * self.length
        half = np.array([self.half_beam(station) for station in _STATIONS])
        top = np.array([self.gunwale(station) for station in _STATIONS])
        deck = top - self._well * self.freeboard
        overhang = min(dice(0.1, 1.2) * top[-1], 0.16 * self.length) * _STATIONS**4
        overhang -= min(dice(0, 0.6) * top[0], 0.06 * self.length) * (1 - _STATIONS) ** 6
        flare = 1 - dice(0, 0.2) * min(1, 12 / self.length) - dice(0, 0.45) * _STATIONS**3
        slim = dice(0.2, 0.36) if hulls > 1 else 1.0
        band, inner = dice(0.15, 0.8), 1 - min(0.3 / self.beam, 0.2)

        def outline(up: float, inset: float = 1.0) -> np.ndarray:
            y = half * slim * inset * (flare + (1 - flare) * math.sqrt(up))
            port = np.stack([x - overhang * (1 - up), y, (top + 0.3) * up - 0.3], axis=1)
            return np.concatenate([port, port[::-1] * (1, -1, 1), port[:1]])

        upper = paint(dice, dark=0.22)
        lower = dice.weighted({upper: 2, wet(dice): 1, paint(dice): 1})
        keel, stripe, gunwale, rim = outline(0), outline(band), outline(1), outline(1, inner)
        floor = rim.copy()
        floor[:, 2] = np.concatenate([deck, deck[::-1], deck[:1]])
        for y in np.linspace(-1, 1, hulls) * self.beam * (1 - slim) / 2:
            self.sheet(np.stack([keel, stripe]) + np.array([0, y, 0]), lower)
            self.sheet(np.stack([stripe, gunwale]) + np.array([0, y, 0]), upper)
            inside = np.stack([gunwale, rim, floor, floor * (1, 0, 1)])
            self.sheet(inside + np.array([0, y, 0]), self.topsides)
        if hulls > 1:
            span = (self.length * dice(0.5, 0.85), self.beam * (1 - slim), self.freeboard * 0.35)
            foot = (-0.45 * self.length + span[0] / 2, 0.0, self.freeboard * 0.7)
            self.block(foot, span, self.topsides)
