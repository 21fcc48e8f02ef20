"""One answer as the page draws it: seen from above, in the tracks' frame, around the own boat."""

import struct
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from pydantic_core import to_json

from umpcd_ros.events import SECOND, Answer, Track
from umpcd_ros.messages.markers import envelope_sizes
from umpcd_ros.records import Integers
from umpcd_ros.sweeps.rigid import heading, move_boxes, move_points

_SIDE = 8192  # cells of the grid that points are drawn on
_HEIGHTS = (-2.5, 1.0)  # metres about the sensor: the lowest shade, and their step
_LENGTH = struct.Struct("<I")


def pack_frame(answer: Answer, cell: float) -> bytes:
    """Deflated: the length of a JSON text, the text, and then five planes of one byte a cell.

    Four are the bytes of the steps from one cell's number to the next; the last is its shade.
    """
    text = to_json(_describe(answer, cell), inf_nan_mode="null")
    cells, shades = _cells(answer, cell)
    steps = np.diff(cells, prepend=np.uint32(0)).astype("<u4").view(np.uint8).reshape(-1, 4)
    planes = steps.T.tobytes() + shades.astype(np.uint8).tobytes()
    return zlib.compress(_LENGTH.pack(len(text)) + text + planes, 3)


def _cells(answer: Answer, cell: float) -> tuple[Integers, Integers]:
    """Shade 0 is water or the own boat; 1 to 7 tell the height of the highest obstacle."""
    pose = answer.pose.copy()
    pose[:2, 3] -= answer.boat_pose[:2, 3]
    pose[2, 3] = 0
    keys = []
    for points, solid in ((answer.cloud, False), (answer.obstacles, True)):
        x, y, z = move_points(points, pose).T
        column, row = (np.floor(axis / cell + _SIDE / 2) for axis in (x, y))
        inside = (column >= 0) & (column < _SIDE) & (row >= 0) & (row < _SIDE)
        key = (row[inside].astype(np.uint32) * _SIDE + column[inside].astype(np.uint32)) << 3
        if solid:
            key |= np.clip((z[inside] - _HEIGHTS[0]) / _HEIGHTS[1] + 1, 1, 7).astype(np.uint32)
        keys.append(key)
    ordered = np.sort(np.concatenate(keys))
    highest = ordered[np.diff(ordered >> 3, append=np.uint32(_SIDE**2)) != 0]
    return highest >> 3, highest & 7


def _describe(answer: Answer, cell: float) -> dict[str, Any]:
    detections = move_boxes(answer.detections, answer.pose)
    tracks = {track.detection_id: track for track in answer.tracks or ()}
    sizes = np.array([each.size for each in detections]).reshape(-1, 3)
    envelopes = envelope_sizes(sizes, np.array([each.sigma for each in detections]).reshape(-1, 7))
    objects = [
        {
            "label": each.label,
            "box": _rounded([*each.center[:2], *each.size, each.yaw]),
            "score": round(each.score, 2),
            "level": each.level,
            "envelope": _rounded(envelope[:2], 1),
            "sigma": _rounded(each.sigma),
            "measures": _rounded([each.se, each.ae, each.mi, each.etv, each.atv], 3),
            "classes": {name: round(share, 2) for name, share in each.probabilities.items()},
            "track": _motion(tracks[each.id]) if each.id in tracks else None,
        }
        for each, envelope in zip(detections, envelopes, strict=True)
    ]
    objects += [
        {
            "label": track.label,
            "box": _rounded([*track.center[:2], *track.size, track.yaw]),
            "track": _motion(track),
        }
        for track in answer.tracks or ()
        if track.detection_id is None
    ]
    return {
        "source": answer.source,
        "stamp": None if answer.stamp is None else answer.stamp / SECOND,
        "frame": answer.track_frame_id or answer.frame_id,
        "overGround": answer.over_ground,
        "status": answer.status,
        "points": len(answer.cloud),
        "heading": round(heading(answer.boat_pose), 3),
        "cell": cell,
        "objects": objects,
    }


def _motion(track: Track) -> dict[str, Any]:
    return {
        "id": track.id,
        "velocity": _rounded(track.velocity),
        "cpa": _rounded([track.cpa, track.cpa_sigma, track.tcpa, track.tcpa_sigma], 1),
        "unseen": round(track.unseen, 1),
    }


def _rounded(values: Iterable[float], digits: int = 2) -> list[float]:
    return [round(float(value), digits) for value in values]
