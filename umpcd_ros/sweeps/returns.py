"""Which rows of a cloud are returns: finite, not at the origin, and not a second report of one."""

import numpy as np

from umpcd_ros.records import Floats, Integers

# Odd, and with well-mixed bits, so that the top bits of a product depend on all of a coordinate.
_MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)
_SAMPLE = 2048
_COINCIDENCE = 0.02  # share of rows that can coincide by rounding alone


def real_returns(x: Floats, y: Floats, z: Floats) -> Integers:
    """Rows that are finite and not (0, 0, 0)."""
    finite = np.isfinite(x) & np.isfinite(y) & np.isfinite(z)
    return np.flatnonzero(finite & ((x != 0) | (y != 0) | (z != 0)))


def repeated_echoes(xyz: Floats) -> Integers:
    """Columns of float32 (3, N) that a dual-return LiDAR reported again; none for other clouds."""
    # Sampled by value, so that an echo and its repeat are in or out together.
    mixed = xyz[0].view(np.uint32) * _MIXERS[0]
    sample = np.flatnonzero(mixed <= np.uint32(0xFFFFFFFF // (len(mixed) // _SAMPLE + 1)))
    few = _COINCIDENCE * len(sample)
    if len(sample) > _SAMPLE // 4 and len(_repeats(xyz.take(sample, axis=1))) < few / 2:
        return sample[:0]
    repeats = _repeats(xyz)
    return repeats if len(repeats) > _COINCIDENCE * len(mixed) else repeats[:0]


def _repeats(xyz: Floats) -> Integers:
    """By a hash table, filled in rounds: sorting would cost as much as the detector does."""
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
