"""Which rows of a cloud are returns: finite, not at the origin, and not a repeat of another."""

import numpy as np

from umpcd_ros.records import Floats, Integers

# Odd, and with well-mixed bits, so that the top bits of a product depend on all of a coordinate.
_MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)


def real_returns(x: Floats, y: Floats, z: Floats) -> Integers:
    """Rows that are finite and not (0, 0, 0)."""
    finite = np.isfinite(x) & np.isfinite(y) & np.isfinite(z)
    return np.flatnonzero(finite & ((x != 0) | (y != 0) | (z != 0)))


def repeated_rows(xyz: Floats) -> Integers:
    """Columns of float32 (3, N) that equal an earlier one, as a dual-return LiDAR's echoes do.

    A hash table, filled in rounds: sorting the rows would cost as much as the detector does.
    """
    bits = (xyz + np.float32(0)).view(np.uint32)  # the sum makes -0.0 and 0.0 alike
    rows = np.arange(bits.shape[1], dtype=np.int32)
    repeats = [rows[:0]]
    mixers = _MIXERS
    while len(rows):
        width = len(rows).bit_length() + 2
        mixed = bits[0] * mixers[0] + bits[1] * mixers[1] + bits[2] * mixers[2]
        slots = (mixed >> np.uint32(32 - width)).astype(np.intp)
        order = np.arange(len(rows), dtype=np.int32)
        table = np.empty(1 << width, np.int32)
        table[slots[::-1].copy()] = order[::-1].copy()  # the earliest row is written last
        first = table.take(slots)
        later = np.flatnonzero(first != order)
        rivals, bits, rows = bits.take(first[later], axis=1), bits.take(later, axis=1), rows[later]
        same = (bits == rivals).all(axis=0)
        repeats.append(rows[same])
        bits, rows, mixers = bits.compress(~same, axis=1), rows[~same], mixers * _MIXERS
    return np.concatenate(repeats)
