"""Labels with a line an object: Thames, SeePerSea's KITTI copies, and the unified text."""

import math
from collections.abc import Iterator, Sequence

from umpcd_ros.datasets.labels import (
    SEEPERSEA_CLASSES,
    THAMES_CLASSES,
    Label,
    LabelFormat,
    checked_label,
    class_name,
    numbers,
)
from umpcd_ros.errors import InputError

KITTI_NAMES = dict(zip(("car", "pedestrian", "cyclist"), SEEPERSEA_CLASSES, strict=True))
DONT_CARE_LINE = "DontCare -1 -1 -10 0 0 0 0 -1 -1 -1 -1000 -1000 -1000 -10"
_KITTI_COLUMNS = "class, 7 image figures, h w l x y z ry"


def rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells, without blank lines and comments."""
    for number, line in enumerate(text.splitlines(), start=1):
        if cells := line.partition("#")[0].split():
            yield number, cells


def parse_thames(text: str, file: str) -> list[Label]:
    return [
        checked_label(kind, (x, y, z + height / 2, length, width, height, math.pi / 2 - ry), where)
        for where, kind, (height, width, length, x, y, z, ry) in _kitti_rows(text, file)
    ]


def parse_kitti(text: str, file: str) -> list[Label] | None:
    """x, y and z stay the middle of the box's floor in the camera's frame, for `Camera` to move."""
    if not any(rows(text)):
        return None
    return [
        checked_label(
            KITTI_NAMES.get(kind, kind), (x, y, z, length, width, height, -ry - math.pi / 2), where
        )
        for where, kind, (height, width, length, x, y, z, ry) in _kitti_rows(text, file)
    ]


def parse_unified(text: str, file: str) -> list[Label]:
    return [
        checked_label(cells[7], numbers(cells[:7], where), where)
        for where, cells in _object_rows(text, file, 8, "x y z dx dy dz yaw class")
    ]


def thames_line(kind: str, box: Sequence[float]) -> str:
    x, y, z, length, width, height, yaw = box
    ry = math.remainder(math.pi / 2 - yaw, math.tau)
    return f"{kind} 0 0 0 0 0 0 0 {decimals((height, width, length, x, y, z - height / 2, ry))}"


def kitti_line(
    kind: str, box: Sequence[float], floor: Sequence[float], outline: Sequence[float]
) -> str:
    """`floor` is the middle of the box's floor in the camera's frame; `outline` is in pixels."""
    length, width, height, yaw = box[3:]
    name = {ours: theirs.title() for theirs, ours in KITTI_NAMES.items()}.get(kind, kind)
    ry = math.remainder(-yaw - math.pi / 2, math.tau)
    alpha = math.remainder(ry - math.atan2(floor[0], floor[2]), math.tau)
    return f"{name} 0 0 {decimals((alpha, *outline, height, width, length, *floor, ry))}"


def unified_line(kind: str, box: Sequence[float]) -> str:
    return f"{decimals(box)} {kind}"


def decimals(values: Sequence[float]) -> str:
    return " ".join(f"{value:.6f}" for value in values)


def _kitti_rows(text: str, file: str) -> Iterator[tuple[str, str, list[float]]]:
    for where, cells in _object_rows(text, file, 15, _KITTI_COLUMNS):
        # A class of two words would shift every column, and pass for a line with a score.
        numbers(cells[1:2], where)
        yield where, class_name(cells[0]), numbers(cells[8:15], where)


def _object_rows(text: str, file: str, count: int, columns: str) -> Iterator[tuple[str, list[str]]]:
    for number, cells in rows(text):
        if any(cell.lower() == "dontcare" for cell in cells):
            continue
        where = f"{file}, line {number}"
        if len(cells) not in (count, count + 1):
            raise InputError(
                f"{where}: {len(cells)} columns, but a label has {count} with spaces between "
                f"({columns}) and perhaps a score, in UTF-8"
            )
        yield where, cells


THAMES = LabelFormat("Thames", parse_thames, THAMES_CLASSES)
KITTI = LabelFormat("SeePerSea KITTI", parse_kitti, SEEPERSEA_CLASSES, in_camera_frame=True)
UNIFIED = LabelFormat("unified text", parse_unified)
