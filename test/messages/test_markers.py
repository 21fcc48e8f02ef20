from dataclasses import replace

import numpy as np
import pytest

from umpcd_ros.geometry.boxes import turn
from umpcd_ros.messages.markers import envelope_sizes


def edges(marker):
    return np.array([(point.x, point.y, point.z) for point in marker.points]).reshape(-1, 2, 3)


def test_box_is_twelve_edges_around_the_hull(received, answer):
    box = next(each for each in received("markers", answer).markers if each.ns == "boxes")
    assert (box.type, box.color.r, box.color.g, box.color.b) == (box.LINE_LIST, 1, 1, 1)
    lengths = np.linalg.norm(np.diff(edges(box), axis=1), axis=2).ravel()
    np.testing.assert_allclose(np.sort(lengths), np.repeat([2, 4, 10], 4))
    along_across = turn(edges(box)[..., :2] - (20, -8), -np.radians(30))
    np.testing.assert_allclose(np.abs(along_across), np.broadcast_to([5, 2], (12, 2, 2)))


def test_each_array_clears_the_last_and_its_markers_are_unique_and_expire(received, answer, hull):
    three = tuple(replace(hull, level=level) for level in ("low", "high", "high"))
    first, *drawn = received("markers", replace(answer, detections=three)).markers
    assert first.action == first.DELETEALL
    assert len({(each.ns, each.id) for each in [first, *drawn]}) == len(drawn) + 1
    assert all(each.lifetime.sec > 0 for each in drawn)
    green, red = (each for each in drawn if each.ns == "uncertainty")
    assert (len(edges(green)), len(edges(red))) == (12, 24)
    assert green.color.g > 2 * green.color.r and red.color.r > 2 * red.color.g


def test_track_line_ends_where_the_boat_will_be(received, answer):
    markers = {each.ns: each for each in received("markers", answer).markers}
    assert markers["tracks"].header.frame_id == "odom"
    assert edges(markers["tracks"])[0].tolist() == [[108, 220, 0.5], [123, 200, 0.5]]
    assert len(edges(markers["tracks"])) == 13  # it coasts, so no detection draws its box
    assert markers["track_labels"].text == "#12\n5.0m/s\nCPA:14m/9s"


def test_envelope_holds_each_face_nineteen_times_in_twenty():
    rng = np.random.default_rng(0)
    bows = rng.normal(0, 0.3, 100_000) + rng.normal(10, 0.8, 100_000) / 2
    grown = envelope_sizes(np.array([[10.0, 4, 2]]), np.array([[0.3, 0, 0, 0.8, 0, 0, 0]]))[0]
    assert np.mean(bows < grown[0] / 2) == pytest.approx(0.95, abs=0.003)
    assert grown[1:].tolist() == [4, 2]
