"""LiDAR boat detection with per-object uncertainty."""

import os
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# Lets a source tree find the `umpcd_ros.msg` that colcon generates elsewhere.
__path__ = extend_path(__path__, __name__)
__version__ = "0.2.0"
__all__ = ["Detector"]

# ONNX Runtime reads this on import, and the product makes no connection of its own.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from umpcd_ros.detector import Detector


def __getattr__(name: str) -> Any:
    # Importing torch takes a second, which `umpcd --help` and message users should not pay.
    if name == "Detector":
        from umpcd_ros.detector import Detector

        return Detector
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
