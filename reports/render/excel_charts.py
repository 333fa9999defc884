"""A chart block as a native Excel chart, tied to cells."""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart import data_source as source
from openpyxl.chart import series as native
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RegularTextRun

from reports.blocks import Cell, Chart, Format, Series
from reports.formats import is_number, step_decimals
from reports.render.excel_styles import EPOCH, clean, heading, number_format
from reports.render.palette import LIGHT, series_colours

# Gives the range, such as 'Sheet'!$B$2:$B$11, that holds these values. The name is the x label or that of a series.
Locate = Callable[[str, Sequence[Cell], Format], str]
POINT = 12_700  # in Office's units


def native_chart(chart: Chart, locate: Locate, currency: str = "", live: bool = False) -> Any:
    """Ready for a worksheet's `add_chart`. A `live` one reads formulas, so Excel picks its scale."""
    bars = chart.shape in ("bars", "across")
    made = ScatterChart(scatterStyle="lineMarker") if chart.numeric else BarChart() if bars else LineChart()
    over = LineChart(varyColors=False)  # reference lines over bars
    x = _source(source.AxDataSource, locate, chart.x_label, chart.x, chart.x_format)

    def plotted(name: str, values: Sequence[Cell], look: Any, along: Any = x) -> Any:
        y = _source(source.NumDataSource, locate, name, values, chart.y_format)
        one = native.XYSeries(xVal=along, yVal=y) if chart.numeric else native.Series(cat=along, val=y)
        one.tx, one.spPr, one.smooth, one.marker = native.SeriesLabel(v=clean(name)), look, False, Marker("none")
        return one

    def error_bars(series: Series, low: Sequence[float | None], high: Sequence[float | None], look: Any) -> Any:
        sides = {}
        for side, word, ends in (("minus", "below", low), ("plus", "above", high)):
            sizes = [None if v is None or e is None else abs(e - v) for v, e in zip(series.values, ends, strict=True)]
            sides[side] = _source(source.NumDataSource, locate, f"{series.name}: bar {word}", sizes, chart.y_format)
        direction = None if bars else "y"
        return ErrorBars(direction, "both", "cust", noEndCap=chart.shape == "boxes", spPr=look, **sides)

    for series, colour in zip(chart.series, series_colours(chart), strict=True):
        if series.role == "reference":
            (over if bars else made).series.append(plotted(series.name, series.values, _line(colour, 1.25, "dash")))
            continue
        one = plotted(series.name, series.values, _line(colour, 2) if chart.shape == "lines" else _line(None))
        if chart.shape == "lines":
            for word, edge in (("low", series.low), ("high", series.high)) if series.low else ():
                made.legend.legendEntry = [*made.legend.legendEntry, LegendEntry(len(made.series), delete=True)]
                made.series.append(plotted(f"{series.name}: {word}", edge, _line(colour, 0.75, "sysDot")))
        elif bars:
            one.spPr, one.invertIfNegative = GraphicalProperties(solidFill=colour[1:]), False
            one.errBars = error_bars(series, series.low, series.high, _line(LIGHT.ink)) if series.low else None
        else:
            fill = GraphicalProperties(solidFill=LIGHT.ink[1:], ln=LineProperties(noFill=True))
            one.marker = Marker("diamond", 10, fill)
            if series.least:
                made.series.append(plotted(f"{series.name}: range", series.values, _line(None)))
                made.series[-1].errBars = error_bars(series, series.least, series.most, _line(LIGHT.ink))
            if series.low:
                one.errBars = error_bars(series, series.low, series.high, _line(colour, 4))
        made.series.append(one)
    known = [
        v
        for s in chart.series
        for v in (*s.values, *s.low, *s.high, *s.least, *s.most)
        if v is not None and is_number(v)
    ]
    if chart.marker is not None and chart.numeric and known:
        at = _source(source.AxDataSource, locate, "Marker position", [chart.marker] * 2, chart.x_format)
        made.series.append(plotted("Cut-off", [min(known), max(known)], _line(LIGHT.ink, 1.25), at))
    if bars:
        made.type, made.gapWidth = "bar" if chart.shape == "across" else "col", 45 if len(chart.x) > 2 else 150
    _finish(made, chart, known, currency)
    if not live and chart.shape != "lines":
        marker = [chart.marker] if chart.marker is not None and chart.shape == "across" else []
        _fix_scale(made.y_axis, known + marker + [0.0] * bars, chart.y_format, currency)
    if over.series and chart.shape == "bars":  # Excel cannot lay a line over horizontal bars
        made += over
    return made


def _finish(made: Any, chart: Chart, known: list[float], currency: str) -> None:
    made.title, made.roundedCorners, made.varyColors = _title(chart.title, 11, LIGHT.ink), False, False
    made.display_blanks = "span" if chart.shape == "lines" else "gap"
    made.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=_line(LIGHT.grid, 0.75).ln)
    made.legend.position, made.legend.overlay, made.legend.txPr = "b", False, _lettering()
    if len(chart.series) < 2:
        made.legend = None
    numbers = [x for x in chart.x if not isinstance(x, str)]
    for axis, label, format, values in (
        (made.x_axis, chart.x_label, chart.x_format, numbers),
        (made.y_axis, chart.y_label, chart.y_format, known),
    ):
        span = max(values, default=0) - min(values, default=0) or max(map(abs, values), default=0)
        axis.numFmt = number_format(format, step_decimals(span / 10 or 1, format), currency)
        axis.delete, axis.tickLblPos, axis.majorTickMark, axis.txPr = False, "low", "none", _lettering()
        axis.title = _title(heading(label, format), 9, LIGHT.muted) if label else None
        axis.numFmt.sourceLinked = False
    made.x_axis.majorGridlines, made.x_axis.spPr, made.x_axis.axPos = None, _line(LIGHT.muted, 0.75), "b"
    made.y_axis.majorGridlines.spPr, made.y_axis.spPr = _line(LIGHT.grid, 0.5), _line(None)
    made.x_axis.crosses = made.y_axis.crosses = "autoZero"
    made.y_axis.crossBetween = "midCat" if chart.numeric else "between"
    if chart.shape == "across":
        made.x_axis.scaling.orientation, made.x_axis.tickLblSkip, made.y_axis.crosses = "maxMin", 1, "max"
        made.x_axis.title, made.x_axis.axPos, made.y_axis.axPos, made.y_axis.tickLblPos = None, "l", "b", "nextTo"
    elif chart.shape == "lines" and (chart.x_format == "date" or (numbers[:1] == [0] and numbers[-1:] == [1])):
        ends = (min(numbers, default=0), max(numbers, default=0))
        made.x_axis.scaling.min, made.x_axis.scaling.max = (end + EPOCH * (chart.x_format == "date") for end in ends)


def _fix_scale(axis: Any, values: list[float], format: Format, currency: str) -> None:
    """Round limits. An automatic scale may cut off error bars, or start bars above zero."""
    if least := (max(values, default=0) - min(values, default=0)) / 6:
        step = next(size for lead in (1, 2, 5, 10) if (size := lead * 10 ** math.floor(math.log10(least))) >= least)
        ends = math.floor(min(values) / step), math.ceil(max(values) / step)
        axis.scaling.min, axis.scaling.max = (round(end * step, 12) for end in ends)
        axis.majorUnit, axis.numFmt.formatCode = step, number_format(format, step_decimals(step, format), currency)


def _source(kind: Any, locate: Locate, name: str, values: Sequence[Cell], format: Format) -> Any:
    """A reference with a copy of its values, which previews show without calculating."""
    cells = locate(name, values, format)
    if any(isinstance(value, str) for value in values):
        words = [source.StrVal(at, clean(str(value))) for at, value in enumerate(values)]
        return kind(strRef=source.StrRef(cells, strCache=source.StrData(len(values), words)))
    shift = EPOCH * (format == "date")
    points = [source.NumVal(at, v=float(v) + shift) for at, v in enumerate(values) if v is not None and is_number(v)]
    return kind(numRef=source.NumRef(cells, source.NumData(ptCount=len(values), pt=points)))


@cache
def _line(colour: str | None, width: float = 1, dash: str = "solid") -> Any:
    if colour is None:
        return GraphicalProperties(ln=LineProperties(noFill=True))
    return GraphicalProperties(ln=LineProperties(int(width * POINT), "flat", solidFill=colour[1:], prstDash=dash))


@lru_cache(256)
def _lettering(size: int = 9, colour: str = LIGHT.muted, text: str | None = None) -> Any:
    look = CharacterProperties(sz=size * 100, b=size > 9, solidFill=colour[1:])
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=look), endParaRPr=look)
    paragraph.r = [] if text is None else [RegularTextRun(look, clean(text))]
    return RichText(p=[paragraph])


def _title(text: str, size: int, colour: str) -> Any:
    return Title(tx=Text(rich=_lettering(size, colour, text)), overlay=False)
