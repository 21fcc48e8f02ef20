"""SeePerSea's measures of how complex a sweep or an image is."""

from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.stats import entropy

from umpcd_ros.records import Floats

_OBJECT_RADIUS, _TEXTURE_RADIUS = 10, 5  # pixels


def sweep_entropies(points: Floats, cell: float, ring: float) -> dict[str, float]:
    """In nats: of the share of points in each pillar, each voxel and each ring of distance."""
    cells = np.floor(points[:, :3] / cell)
    rings = np.floor(np.hypot(points[:, 0], points[:, 1]) / ring)
    return {
        "beve_p": _entropy_of_rows(cells[:, :2]),
        "beve_v": _entropy_of_rows(cells),
        "dve": _entropy_of_rows(rings[:, None]),
    }


def image_entropies(path: Path) -> dict[str, float]:
    """In bits: of the pairs of Sobel gradients, and the mean of the grey levels' within discs."""
    from PIL import Image
    from skimage.filters import rank
    from skimage.morphology import disk

    with Image.open(path) as image:
        grey = np.array(image.convert("L"))
    # Sobel's weights sum to 4 on each side, so this is in grey levels.
    slopes = [np.round(ndimage.sobel(grey.astype(float), axis) / 4).ravel() for axis in (0, 1)]
    return {
        "delentropy": _entropy_of_rows(np.column_stack(slopes)) / np.log(2),
        "object_entropy": float(rank.entropy(grey, disk(_OBJECT_RADIUS)).mean()),
        "texture_entropy": float(rank.entropy(grey, disk(_TEXTURE_RADIUS)).mean()),
    }


def _entropy_of_rows(rows: Floats) -> float:
    """Of whole numbers. Packed into one each: `unique` on rows is twenty times slower."""
    if not len(rows):
        return 0.0
    shifted = (np.clip(rows, -(2**20), 2**20 - 1) + 2**20).astype(np.int64)
    keys = (shifted << 21 * np.arange(rows.shape[1])).sum(axis=1)
    return float(entropy(np.unique(keys, return_counts=True)[1]))
