"""A chart or a tree laid out on a canvas, and as a picture for the window."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from reports.blocks import Chart, Format, Series, Tree
from reports.formats import is_number, show, step_decimals
from reports.render.canvas import Canvas, Point, Spot, XAxis, fitted, measure
from reports.render.palette import DARK, LIGHT, series_colours
from reports.render.png import png
from reports.render.tree_figure import draw_tree

Ticks = list[tuple[float, str]]
Scale = tuple[tuple[float, float], Ticks, str]  # the limits, the ticks and the label of an axis
Place = Callable[[float, float], Point]  # from a position among the x and a value, to pixels


@dataclass(frozen=True)
class Picture:
    png: bytes
    spots: tuple[Spot, ...]
    x_axis: XAxis | None


def draw(
    chart: Chart | Tree, width: float, height: float, scale: float = 1.0, dark: bool = False, currency: str = ""
) -> Picture:
    """`width` and `height` are logical pixels, and the image has `scale` times as many."""
    canvas = Canvas(max(width, 200), max(height, 160), DARK if dark else LIGHT)
    lay_out(canvas, chart, currency)
    return Picture(png(canvas, scale), tuple(canvas.spots), canvas.x_axis)


def lay_out(canvas: Canvas, chart: Chart | Tree, currency: str) -> None:
    if isinstance(chart, Tree):
        draw_tree(canvas, chart, currency)
        return
    colours, across = series_colours(chart), chart.shape == "across"
    top = _legend(canvas, chart, colours, canvas.title(chart.title)) + 8
    names = [show(x, chart.x_format, currency) for x in chart.x]
    x = [float(value if chart.numeric else at) for at, value in enumerate(chart.x)]
    marker = [] if chart.marker is None else [chart.marker]

    values = [v for s in chart.series for part in (s.values, s.low, s.high, s.least, s.most) for v in part]
    from_zero = chart.shape in ("bars", "across") or chart.y_format in ("points", "change")
    y_range = _range(values + [0.0] * from_zero + marker * across)
    y_room = canvas.width / 100 if across else (canvas.height - top) / 34
    y_ticks = _ticks(y_range, chart.y_format, currency, y_room)
    if chart.numeric:
        x_range = _range([*x, *marker], 0.01)
        x_ticks = _ticks(x_range, chart.x_format, currency, canvas.width / (110 if chart.x_format == "date" else 80))
    else:
        x_range, x_ticks = (-0.6, len(names) - 0.4), list(zip(x, names, strict=True))
    if across:
        x_ticks = [(at, fitted(name, canvas.width * 0.4)) for at, name in x_ticks]
        x_ticks = x_ticks[:: math.ceil(12 * max(len(x), 1) / max(canvas.height - top - 44, 12))]
        place = _frame(canvas, top, (y_range, y_ticks, chart.y_label), (x_range[::-1], x_ticks, ""), chart)
    else:
        place = _frame(canvas, top, (x_range, x_ticks, chart.x_label), (y_range, y_ticks, chart.y_label), chart)

    solid = [series for series in chart.series if series.role != "reference"]
    slot = 0 if chart.numeric else (0.76 if len(x) > 2 else 0.5) / max(len(solid), 1)
    for series, colour in sorted(zip(chart.series, colours, strict=True), key=lambda one: one[0].role == "reference"):
        shift = 0 if series.role == "reference" else slot * (solid.index(series) - (len(solid) - 1) / 2)
        points = {at: (x[at] + shift, y) for at, y in enumerate(series.values) if y is not None and is_number(y)}
        if series.role == "reference" or chart.shape == "lines":
            _curve(canvas, place, chart, series, points, colour)
        else:
            _marks(canvas, place, chart, series, points, colour, slot)
        for at, point in points.items():
            text = f"{chart.x_label}: {names[at]}".lstrip(": ") + "\n" + _hover(chart, series, at, currency)
            canvas.spots.append(Spot(*place(*point), text))
    for position in marker:
        if not (chart.numeric or across) and position in chart.x:
            position = chart.x.index(position)
        ends = [place(end, position) for end in x_range] if across else [place(position, end) for end in y_range]
        canvas.line(ends, canvas.theme.ink, 1.4)


def _hover(chart: Chart, series: Series, index: int, currency: str) -> str:
    parts = (series.values, series.low, series.high)
    value, low, high = (show(part[index], chart.y_format, currency) if part else "" for part in parts)
    return f"{series.name}: {value}" + (f" ({low} to {high})" if low and high else "")


def _range(values: Sequence[float | None], margin: float = 0.06) -> tuple[float, float]:
    known = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
    low, high = min(known), max(known)
    pad = margin * (high - low) or abs(high) / 10 or 1
    return low - pad * (low != 0), high + pad


def _ticks(limits: tuple[float, float], format: Format, currency: str, room: float) -> Ticks:
    locator = MaxNLocator(max(2, round(room)), steps=[1, 2, 5, 10], integer=format in ("count", "date"))
    ticks = locator.tick_values(*limits)
    places = step_decimals(ticks[1] - ticks[0], format)
    format = "number" if format in ("text", "p") else format
    return [(at, show(float(at), format, currency, places)) for at in ticks if limits[0] <= at <= limits[1]]


def _legend(canvas: Canvas, chart: Chart, colours: list[str], top: float) -> float:
    """Names in rows under the title. Returns where the room beneath them starts."""
    if len(chart.series) < 2:
        return top
    x, y = 10.0, top + 6
    for index, (series, colour) in enumerate(zip(chart.series, colours, strict=True)):
        name = fitted(series.name, canvas.width - 50)
        if x + 22 + measure(name) > canvas.width - 6:
            x, y = 10, y + 16
        if y > canvas.height * 0.4:
            canvas.text(x, y, f"and {len(colours) - index} more", align="left")
            break
        dashed = series.role == "reference"
        canvas.line([(x, y), (x + 16, y)], colour, 1.4 if dashed else 6, dashed)
        canvas.text(x + 21, y, name, align="left")
        x += 36 + measure(name)
    return y + 10


def _frame(canvas: Canvas, top: float, below: Scale, beside: Scale, chart: Chart) -> Place:
    """The grid and the labels of both axes."""
    (x_range, x_ticks, x_label), (y_range, y_ticks, y_label) = below, beside
    left = min(max((measure(name) for _, name in y_ticks), default=0), canvas.width / 2) + (32 if y_label else 16)
    x_numbers = chart.numeric or chart.shape == "across"
    right = canvas.width - (max(14, measure(x_ticks[-1][1]) / 2) if x_numbers and x_ticks else 14)
    slot = (right - left) / max(len(x_ticks), 1) - 5
    slanted, depth = False, 14.0
    if not x_numbers and x_ticks:
        names = [name for _, name in x_ticks]
        widest_word = max((measure(word) for name in names for word in name.split()), default=0)
        if max(map(len, names)) <= 3:
            x_ticks = x_ticks[:: math.ceil((max(map(measure, names)) + 6) / (slot + 5))]
        elif widest_word <= slot + 3:  # a date may take some of the gap, since slanted it would be cut short
            x_ticks = [(at, fitted(name, max(slot, widest_word), 3)) for at, name in x_ticks]
            depth += 13 * max(name.count("\n") for _, name in x_ticks)
        else:
            slanted, shown = True, x_ticks[:: math.ceil(17 / (slot + 5))]
            x_ticks = [(at, fitted(name, min(canvas.height * 0.4, 1.3 * (left + at * slot)))) for at, name in shown]
            depth = 10 + 0.65 * max(measure(name) for _, name in x_ticks)
    bottom = max(canvas.height - depth - (32 if x_label else 14), top + 20)

    def place(x: float, y: float) -> Point:
        across, up = ((value - low) / (high - low) for value, (low, high) in ((x, x_range), (y, y_range)))
        return left + across * (right - left), bottom - up * (bottom - top)

    for at, name in x_ticks:
        x = place(at, 0)[0]
        canvas.text(x, bottom + 6, name, align="right" if slanted else "centre", hang=True, turn=40 * slanted)
        if x_numbers:
            zero = at == 0 and not chart.numeric
            canvas.line([(x, top), (x, bottom)], canvas.theme.muted if zero else canvas.theme.grid, 0.8)
    for at, name in y_ticks:
        y = place(0, at)[1]
        canvas.text(left - 6, y, name, align="right")
        if chart.shape != "across":
            canvas.line([(left, y), (right, y)], canvas.theme.muted if at == 0 else canvas.theme.grid, 0.8)
    middle, down = (top + bottom) / 2, canvas.height
    canvas.text((left + right) / 2, down - 13, fitted(x_label, min(canvas.width - 20, right - left + 20)))
    canvas.text(13, middle, fitted(y_label, 2 * min(down - middle, down / 2) - 8), turn=90)
    if chart.marker is not None:
        canvas.x_axis = XAxis(left, right, *x_range)
    return (lambda x, y: place(y, x)) if chart.shape == "across" else place


def _ends(low: Sequence[float | None], high: Sequence[float | None]) -> dict[int, Point]:
    """The intervals that are known, by their place in a series."""
    pairs = enumerate(zip(low, high, strict=True))
    return {at: (a, b) for at, (a, b) in pairs if a is not None and b is not None and math.isfinite(a + b)}


def _curve(canvas: Canvas, place: Place, chart: Chart, series: Series, points: dict[int, Point], colour: str) -> None:
    along, dashed = sorted(points.values(), key=lambda point: point[0]), series.role == "reference"
    if not chart.numeric and len({y for _, y in along}) == 1:
        along = [(-0.6, along[0][1]), (len(chart.x) - 0.4, along[0][1])]
    band = sorted((points[at][0], *ends) for at, ends in _ends(series.low, series.high).items() if at in points)
    canvas.area([*(place(x, low) for x, low, _ in band), *(place(x, high) for x, _, high in band[::-1])], colour, 0.18)
    canvas.line([place(*point) for point in along], colour, 1.4 if dashed else 2, dashed)


def _marks(
    canvas: Canvas, place: Place, chart: Chart, series: Series, points: dict[int, Point], colour: str, slot: float
) -> None:
    """A bar or a box for each value, with its whiskers."""
    ink, cap, half = canvas.theme.ink, min(slot / 6, len(chart.x) / 120), slot * 0.47
    boxes, intervals = chart.shape == "boxes", _ends(series.low, series.high)
    whiskers = _ends(series.least, series.most) if boxes else intervals

    def block(x: float, low: float, high: float) -> None:
        canvas.area(map(place, (x - half, x - half, x + half, x + half), (low, high, high, low)), colour)

    for at, (x, y) in points.items():
        if not boxes:
            block(x, 0, y)
        if at in whiskers:
            low, high = whiskers[at]
            corners = map(place, (x - cap, x + cap, x, x, x - cap, x + cap), (low, low, low, high, high, high))
            canvas.line(corners, ink)
        if boxes:
            block(x, *intervals.get(at, (y, y)))
            canvas.line([place(x - half, y), place(x + half, y)], ink, 2)
