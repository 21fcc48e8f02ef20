"""The node's message types for rosbags, which needs no ROS."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from umpcd_ros.messages.types import MessageTypes
from umpcd_ros.shipped import SHIPPED

_DEFINITIONS = {"umpcd_ros": "msg", "vision_msgs": "msg/standins/vision_msgs/msg"}
_ZEROS = {"string": "", "bool": False, "float32": 0.0, "float64": 0.0}


@cache
def bag_types() -> tuple[Typestore, MessageTypes]:
    store = get_typestore(Stores.ROS2_JAZZY)
    definitions = {}
    for package, folder in _DEFINITIONS.items():
        for path in (SHIPPED / folder).glob("*.msg"):
            text = path.read_text(encoding="utf-8")
            definitions.update(get_types_from_msg(text, f"{package}/msg/{path.stem}"))
    store.register(definitions)
    return store, MessageTypes(partial(_with_defaults, store), np.ascontiguousarray)


def _with_defaults(store: Typestore, name: str) -> Callable[..., Any]:
    """rosbags' classes want every field."""
    _, fields = store.fielddefs[name]
    return partial(store.types[name], **{field: _zero(store, *kind) for field, kind in fields})


def _zero(store: Typestore, node: Nodetype, detail: Any) -> Any:
    if node == Nodetype.NAME:
        return _with_defaults(store, detail)()
    if node == Nodetype.BASE:
        return _ZEROS.get(detail[0], 0)
    (inner_node, inner), length = detail
    length = length if node == Nodetype.ARRAY else 0
    if inner_node == Nodetype.BASE and inner[0] != "string":
        return np.zeros(length, inner[0])
    return [_zero(store, inner_node, inner)] * length
