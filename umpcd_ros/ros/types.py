"""rclpy's message classes, for the code in `messages` to fill."""

from array import array
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umpcd_ros.messages.types import MessageTypes


def _find(name: str) -> Any:
    package, _, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


def _sequence(values: NDArray[Any]) -> Any:
    """rclpy takes an `array` as it is, and checks anything else element by element."""
    sequence = array(values.dtype.char)
    sequence.frombytes(values.view(np.uint8).data)
    return sequence


ROS_TYPES = MessageTypes(_find, _sequence)
