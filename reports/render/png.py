"""A drawing as a PNG, painted by matplotlib. It uses no global state of matplotlib's, so any thread may paint."""

import io
import math
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from reports.render.canvas import DASHES, Canvas, Shape, advance
from reports.render.fonts import directed, families


def png(canvas: Canvas, scale: float) -> bytes:
    """The image has `scale` pixels to each logical one. At 72 dots an inch, a point is a logical pixel."""
    width, height = round(canvas.width * scale), round(canvas.height * scale)
    agg: Any = RendererAgg(width, height, 72 * scale)  # type: ignore[no-untyped-call]
    upright = Affine2D().scale(scale, -scale).translate(0, height)
    right, bottom = canvas.width + 1, canvas.height + 1
    ground = Shape([(-1, -1), (right, -1), (right, bottom), (-1, bottom)], canvas.theme.ground, 0, False, 1)
    for shape in (ground, *canvas.shapes):
        pen = agg.new_gc()
        pen.set_foreground(shape.colour)
        pen.set_linewidth(shape.width)
        pen.set_dashes(0, DASHES if shape.dashed else None)
        agg.draw_path(pen, Path(shape.points), upright, None if shape.width else to_rgba(shape.colour, shape.opacity))
    for label in canvas.labels:
        plain = all(map(advance, label.text))  # not every fallback has a bold face
        weight = "bold" if label.bold and plain else "normal"
        font = FontProperties(family=families(label.text), weight=weight, size=label.size)
        text = directed(label.text)
        back = label.anchor and label.anchor * agg.get_text_width_height_descent(text, font, False)[0] / scale
        sin, cos = math.sin(math.radians(label.turn)), math.cos(math.radians(label.turn))
        x, y = label.x - back * cos + label.drop * sin, label.y + back * sin + label.drop * cos
        pen = agg.new_gc()
        pen.set_foreground(label.colour)
        agg.draw_text(pen, round(x * scale), round(y * scale), text, font, label.turn)
    saved = io.BytesIO()
    Image.fromarray(np.asarray(agg.buffer_rgba())).convert("RGB").save(saved, "png", compress_level=1)
    return saved.getvalue()
