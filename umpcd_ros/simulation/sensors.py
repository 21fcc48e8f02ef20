"""Beam patterns of spinning LiDARs, from the makers' fields of view and column counts."""

from dataclasses import dataclass

import numpy as np

from umpcd_ros.errors import InputError
from umpcd_ros.records import Floats


@dataclass(frozen=True)
class Sensor:
    beams: int
    lowest: float  # degrees
    highest: float
    columns: tuple[int, ...]  # the modes that it may run in; the first is the usual one
    reach: tuple[float, float]  # metres to a white wall, from a weak unit to a strong one
    staggered: bool = False  # Ouster's beams fire in four columns, about 2 degrees apart
    crowding: float = 1.0  # over 1, the beams crowd around the middle

    def directions(self, columns: int, zoom: float = 1.0, phase: float = 0.0) -> Floats:
        """Unit vectors (columns, beams, 3), in firing order."""
        spread = np.linspace(-1, 1, self.beams)
        spread = np.sign(spread) * np.abs(spread) ** self.crowding * zoom
        elevation = np.radians(
            (self.highest + self.lowest + spread * (self.highest - self.lowest)) / 2
        )
        stagger = np.radians(np.arange(self.beams) % 4 - 1.5) * 2.1 * self.staggered
        azimuth = (phase - np.linspace(0, 2 * np.pi, columns, endpoint=False))[:, None] + stagger
        azimuth, elevation = azimuth.astype(np.float32), elevation.astype(np.float32)
        flat, up = np.cos(elevation), np.broadcast_to(np.sin(elevation), azimuth.shape)
        return np.stack([np.cos(azimuth) * flat, np.sin(azimuth) * flat, up], axis=-1)


SENSORS = {
    "vlp16": Sensor(16, -15, 15, (1800, 1800, 900), (120, 300)),
    "hdl32": Sensor(32, -30.67, 10.67, (2170, 1085), (120, 280)),
    "vlp32": Sensor(32, -20, 18, (1800, 900), (200, 420), crowding=2.0),
    "os1-16": Sensor(16, -19, 19, (1024, 2048), (110, 320)),
    "os1-32": Sensor(32, -21.5, 21.5, (1024, 2048), (110, 380)),
    "os1-64": Sensor(64, -19.5, 19.5, (1024, 1024, 1024, 2048, 512), (110, 380), True),
    "os1-128": Sensor(128, -21.5, 21.5, (1024, 1024, 1024, 2048, 512), (130, 380), True),
    "os0-64": Sensor(64, -45, 45, (1024, 2048), (60, 150), True),
    "os2-64": Sensor(64, -11.25, 11.25, (1024,), (250, 500), True),
}
SENSOR_SHARES = {
    "vlp16": 30,
    "hdl32": 4,
    "vlp32": 4,
    "os1-16": 10,
    "os1-32": 7,
    "os1-64": 32,
    "os1-128": 8,
    "os0-64": 2,
    "os2-64": 3,
}


def sensor_named(name: str) -> Sensor:
    if name not in SENSORS:
        raise InputError(f"sensor {name}: not simulated; choose from {', '.join(SENSORS)}")
    return SENSORS[name]
