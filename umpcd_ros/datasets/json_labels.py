"""Labels in JSON: SeePerSea's own, and those of the labelling tool SUSTechPOINTS."""

import json
from collections.abc import Sequence
from typing import Any

from umpcd_ros.datasets.labels import (
    SEEPERSEA_CLASSES,
    Label,
    LabelFormat,
    checked_label,
    numbers,
)
from umpcd_ros.errors import InputError

# The class, then the box. SeePerSea's `width` is the side that lies along the yaw.
_SEEPERSEA_KEYS = (
    "category",
    *(f"box3d.location.{axis}" for axis in "xyz"),
    *(f"box3d.dimension.{side}" for side in ("width", "length", "height")),
    "box3d.orientation.rotationYaw",
)
_SUSTECH_KEYS = (
    "obj_type",
    *(f"psr.{part}.{axis}" for part in ("position", "scale") for axis in "xyz"),
    "psr.rotation.z",
)
# Ours: SeePerSea has no way to say that a sweep was looked at and holds nothing.
_EMPTY_WATER = "empty_water"


def parse_seepersea(text: str, file: str) -> list[Label] | None:
    document = _document(text, file)
    if not document:
        return None
    if not isinstance(document, dict) or "labels" not in document:
        raise InputError(f'{file}: SeePerSea annotations are an object with a list "labels"')
    if not document["labels"] and not document.get(_EMPTY_WATER):
        return None
    return _labels(document["labels"], _SEEPERSEA_KEYS, file)


def parse_sustech(text: str, file: str) -> list[Label] | None:
    document = _document(text, file)
    return None if document is None else _labels(document, _SUSTECH_KEYS, file)


def seepersea_text(kinds: Sequence[str], boxes: Sequence[Sequence[float]]) -> str:
    labels = [
        {
            "category": kind,
            "box3d": {
                "location": {"x": x, "y": y, "z": z},
                "dimension": {"width": length, "length": width, "height": height},
                "orientation": {"rotationYaw": yaw, "rotationPitch": 0, "rotationRoll": 0},
            },
        }
        for kind, (x, y, z, length, width, height, yaw) in zip(kinds, boxes, strict=True)
    ]
    return json.dumps({"labels": labels} if labels else {"labels": [], _EMPTY_WATER: True})


def _document(text: str, file: str) -> Any:
    if not text.strip():
        return None
    try:
        return json.loads(text, object_hook=lambda keys: {k.lower(): v for k, v in keys.items()})
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: not JSON in UTF-8 ({error.msg})") from error


def _labels(objects: Any, keys: Sequence[str], file: str) -> list[Label]:
    if not isinstance(objects, list):
        raise InputError(f"{file}: the labels must be a list, not {objects!r:.40}")
    labels = []
    for number, found in enumerate(objects, start=1):
        where = f"{file}, label {number}"
        kind = str(_at(found, keys[0], where))
        if kind.lower() != "dontcare":
            box = numbers([_at(found, key, where) for key in keys[1:]], where)
            labels.append(checked_label(kind, box, where))
    return labels


def _at(value: Any, key: str, where: str) -> Any:
    for step in key.lower().split("."):
        if not isinstance(value, dict) or value.get(step) is None:
            raise InputError(f"{where}: {key} is missing")
        value = value[step]
    return value


SEEPERSEA = LabelFormat("SeePerSea JSON", parse_seepersea, SEEPERSEA_CLASSES)
SUSTECH = LabelFormat("SUSTechPOINTS", parse_sustech)
