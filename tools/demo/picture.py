"""The animated bird's-eye picture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from tools.demo.replies import Box, Reply
from umpcd_ros.messages.markers import LEVEL_COLOURS, TRACK_COLOUR, VECTOR_SECONDS
from umpcd_ros.records import Floats

WIDTH, HEIGHT, LEGEND = 960, 560, 34  # pixels
_FINE = 2  # lines are drawn this much larger and shrunk, since Pillow does not smooth them
_WATER, _RING, _BAR = (10, 20, 32), (32, 50, 68), (18, 32, 48)
_IGNORED, _SOLID, _TEXT, _WHITE = (48, 88, 128), (176, 192, 206), (150, 168, 184), (255, 255, 255)
_LEVELS = {name: tuple(round(255 * c) for c in colour) for name, colour in LEVEL_COLOURS.items()}
_TRACK = tuple(round(255 * c) for c in TRACK_COLOUR)
_RING_METRES = 20
_FONT = ImageFont.load_default(13 * _FINE)


def save_animation(replies: Sequence[Reply], path: Path) -> None:
    view = _View(replies)
    palette = _palette()
    frames = [
        _frame(reply, view).quantize(palette=palette, dither=Image.Dither.NONE) for reply in replies
    ]
    steps = np.diff([reply.stamp for reply in replies]) / 1e6
    milliseconds = float(np.clip(np.median(steps), 50, 500)) if len(steps) else 100
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=milliseconds, loop=0)


class _View:
    """One window for the whole run: the own boat and nearly every box, with x to the right."""

    def __init__(self, replies: Sequence[Reply]) -> None:
        corners = [box.outline for reply in replies for box in reply.boxes]
        low, high = np.percentile(np.vstack([np.zeros((1, 2)), *corners]), [2, 98], axis=0)
        low, high = np.minimum(low, -12) - 6, np.maximum(high, 12) + 6
        self._middle = (low + high) / 2
        self.scale = float(min((WIDTH, HEIGHT - LEGEND) / (high - low)))  # pixels a metre

    def pixels(self, metres: Floats) -> Floats:
        return (metres - self._middle) * (self.scale, -self.scale) + (
            WIDTH / 2,
            (HEIGHT - LEGEND) / 2,
        )

    def fine(self, metres: Floats) -> list[float]:
        return (self.pixels(np.asarray(metres)) * _FINE).ravel().tolist()


def _frame(reply: Reply, view: _View) -> Image.Image:
    dots = np.full((HEIGHT, WIDTH, 3), _WATER, np.uint8)
    for points, colour in ((reply.cloud, _IGNORED), (reply.obstacles, _SOLID)):
        x, y = view.pixels(points).T
        inside = (x >= 0) & (x < WIDTH) & (y >= 0) & (y < HEIGHT)
        dots[y[inside].astype(int), x[inside].astype(int)] = colour
    image = Image.fromarray(dots).resize((WIDTH * _FINE, HEIGHT * _FINE), Image.Resampling.NEAREST)
    draw = ImageDraw.Draw(image, "RGBA")
    for radius in range(_RING_METRES, 201, _RING_METRES):
        draw.ellipse(view.fine([(-radius, radius), (radius, -radius)]), outline=_RING, width=_FINE)
        draw.text(view.fine([(radius + 0.5, 0)]), f"{radius} m", _IGNORED, _FONT, "lm")
    draw.polygon(view.fine(np.array([(11, 0), (-7, 6), (-3, 0), (-7, -6)]) / view.scale), _WHITE)
    for box in reply.boxes:
        _draw_box(draw, view, box)
    for position, velocity in reply.tracks:
        draw.line(view.fine([position, position + velocity * VECTOR_SECONDS]), _TRACK, 2 * _FINE)
    _draw_labels(draw, view, reply.boxes)
    _draw_legend(draw)
    return image.reduce(_FINE)


def _draw_box(draw: ImageDraw.ImageDraw, view: _View, box: Box) -> None:
    colour = _LEVELS[box.level]
    draw.polygon(view.fine(box.envelope), (*colour, 40))
    for corners, ink, width in ((box.envelope, colour, 4), (box.outline, _WHITE, 2)):
        draw.line(view.fine([*corners, *corners[:2]]), ink, width, "curve")


def _draw_labels(draw: ImageDraw.ImageDraw, view: _View, boxes: Sequence[Box]) -> None:
    """The best score first; a label that would cover another label or a hull is left out."""
    taken = [shapely.Polygon(view.pixels(box.outline) * _FINE) for box in boxes]
    for box in boxes:
        at = view.fine([(box.envelope[:, 0].mean(), box.envelope[:, 1].max() + 4 / view.scale)])
        text = f"{box.label.removesuffix('_boat')} {box.score:.0%}"
        place = shapely.box(*draw.textbbox(at, text, _FONT, "mb", stroke_width=3))
        if not shapely.intersects(place, taken).any():
            taken.append(place)
            ink = _LEVELS[box.level]
            draw.text(at, text, ink, _FONT, "mb", stroke_width=3, stroke_fill=_WATER)


def _draw_legend(draw: ImageDraw.ImageDraw) -> None:
    draw.rectangle([0, (HEIGHT - LEGEND) * _FINE, WIDTH * _FINE, HEIGHT * _FINE], _BAR)
    entries = [
        (_WHITE, "hull"),
        *((colour, f"{level} uncertainty") for level, colour in _LEVELS.items()),
        (_TRACK, f"next {VECTOR_SECONDS:.0f} s"),
        (_SOLID, "obstacle"),
        (_IGNORED, "water or own boat"),
    ]
    x, y = 16.0 * _FINE, (HEIGHT - LEGEND / 2) * _FINE
    for colour, text in entries:
        draw.rectangle([x, y - 5 * _FINE, x + 10 * _FINE, y + 5 * _FINE], colour)
        draw.text((x + 16 * _FINE, y), text, _TEXT, _FONT, "lm")
        x += draw.textlength(text, _FONT) + 42 * _FINE


def _palette() -> Image.Image:
    """Each ink fading into the water. One palette for all frames keeps them from flickering."""
    inks = np.array([_RING, _BAR, _IGNORED, _SOLID, _TEXT, _WHITE, _TRACK, *_LEVELS.values()])
    shares = np.array([0, 40 / 255, 0.3, 0.5, 0.75, 1])[:, None, None]
    colours = (inks * shares + np.array(_WATER) * (1 - shares)).round().astype(np.uint8)
    image = Image.new("P", (1, 1))
    image.putpalette(colours.tobytes())
    return image
