"""Pages as a PDF, with a bookmark for each."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from reportlab import platypus as flow
from reportlab import rl_config
from reportlab.lib.pagesizes import A4

from reports.blocks import Chart, KeyFigures, Note, Page, Row, Table, Tree
from reports.formats import show, show_table
from reports.render.canvas import Canvas
from reports.render.figures import lay_out
from reports.render.fonts import missing_scripts
from reports.render.palette import BAND, LIGHT, NAVY, TINTS, TONES, heat_map, note_colour
from reports.render.pdf_parts import Charts, Grid, Line, Paragraph
from reports.render.pdf_text import ems, wrapped
from uplift_engine.messages import Notice

rl_config.useA85 = 0  # spelling a page's bytes out in letters is slow, and makes the file larger

MARGIN = 36
WIDTH, HEIGHT = A4[0] - 2 * MARGIN - 12, A4[1] - 2 * MARGIN - 40
PIXEL = 0.56  # points to a chart's pixel
SIZES = {"lead": 10, "heading": 10.5, "body": 8.5, "small": 7}


def _figures(block: KeyFigures, currency: str) -> Any:
    cards = [
        [
            Paragraph(figure.label, 7, ink=LIGHT.muted, align=0.5),
            Paragraph(show(figure.value, figure.format, currency), 12, True, TONES[figure.tone], align=0.5),
            Paragraph(figure.detail, 7, ink=LIGHT.muted, align=0.5),
        ]
        for figure in block.figures
    ]
    look = [("BACKGROUND", (0, 0), (-1, -1), BAND), ("LINEAFTER", (0, 0), (-2, -1), 4, "#FFFFFF")]
    look += [
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        *((f"{side}PADDING", (0, 1), (-1, 1), -2) for side in ("TOP", "BOTTOM")),
    ]
    return flow.Table(list(zip(*cards, strict=True)), WIDTH / len(cards), style=look, spaceBefore=4, spaceAfter=6)


def _table(table: Table, currency: str) -> Iterator[Any]:
    """Numbers keep their width, text wraps in what is left, and the type shrinks where even that is too wide."""
    lines, least, wanted = show_table(table, currency), [], []
    for at, column in enumerate(table.columns):
        word = max((ems(word, True) for word in column.title.split()), default=1)
        widest = ems(max((line[at] for line in lines), key=len, default=""), bool(table.total)) * 1.05
        least.append(max(min(word, 14), min(widest, 13 if column.format == "text" else 8)) + 1.4)
        wanted.append(max(least[-1], min(widest, 50) + 1.4))
    size = min(7, WIDTH / sum(least))
    slack = WIDTH / size - sum(least)
    share = min(1, slack / (sum(wanted) - sum(least) or 1))
    widths = [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]
    widths = [size * min(width + (WIDTH / size - sum(widths)) / len(widths), width + 8) for width in widths]
    grounds = {row: TINTS[tone] for row, tone in table.tones.items()} | {-1: NAVY, len(table.rows): BAND}
    heat, rows = heat_map(table), []
    for row, line in enumerate([[column.title for column in table.columns], *lines], -1):
        bold, longest = row in (-1, len(table.rows)), int(HEIGHT / size / 3)
        cells = [wrapped(text, width / size - 1.3, bold)[:longest] for text, width in zip(line, widths, strict=True)]
        tints = {at: tint for at in range(len(line)) if (tint := heat.get((row, at)) or grounds.get(row))}
        rows.append(Line(cells, bold, "#FFFFFF" if row < 0 else LIGHT.ink, tints))
    yield flow.CondPageBreak(min(52 + 12.4 * len(lines), 200))
    if table.title:
        yield Paragraph(table.title, 9, True, NAVY, before=6, after=3)
    yield Grid(rows, widths, [column.format != "text" for column in table.columns], size)


def _charts(charts: Sequence[Chart | Tree], page: Page) -> Any:
    width = WIDTH / len(charts)
    height = min(max(chart.height for chart in charts) * PIXEL * 0.9, HEIGHT - 20)
    canvases = [Canvas(width / PIXEL, height / PIXEL, LIGHT) for _ in charts]
    for canvas, chart in zip(canvases, charts, strict=True):
        lay_out(canvas, chart, page.currency)
    return Charts(canvases, PIXEL)


def _flowables(row: Row, page: Page) -> Iterator[Any]:
    if isinstance(row, Note):
        head = row.style == "heading"
        bold = head or row.style == "lead"
        yield Paragraph(row.text, SIZES[row.style], bold, note_colour(row), before=9 * head, after=4)
    elif isinstance(row, KeyFigures):
        yield from [_figures(row, page.currency)] if row.figures else []
    elif isinstance(row, Table):
        yield from _table(row, page.currency)
    else:
        yield _charts(row if isinstance(row, list) else [row], page)


def _chapter(page: Page) -> Iterator[Any]:
    """A part under a heading starts a new page unless it fits, or is too long for any."""
    yield Paragraph(page.title, 14, True, NAVY, after=8)
    for number, part in enumerate(page.parts()):
        made = [flowable for row in part for flowable in _flowables(row, page)]
        height = sum(one.height + 10 if isinstance(one, Grid | Charts) else 15 for one in made)
        if number:
            yield flow.CondPageBreak(height if height < HEIGHT - 40 else 260)
        yield from made


def _missing_fonts(pages: Sequence[Page]) -> list[Notice]:
    scripts = missing_scripts("".join(page.model_dump_json() for page in pages))
    if not scripts:
        return []
    text = (
        f"No installed font has these characters, so the PDF shows boxes for them: {', '.join(scripts)}. "
        "Install a font for them and export again, or use the workbook."
    )
    return [Notice(code="no-font", text=text, level="warning")]


def write_pdf(pages: Sequence[Page], path: Path) -> list[Notice]:
    """Returns a warning if a script has no font, which the first page repeats."""
    notices = _missing_fonts(pages)
    warnings = (Note(text=notice.text, tone="warning") for notice in notices)
    pages = [pages[0].model_copy(update={"blocks": (*warnings, *pages[0].blocks)}), *pages[1:]]
    margins = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
    document = flow.SimpleDocTemplate(
        str(path), pagesize=A4, title=pages[0].title, author="Uplift Workbench", **margins
    )
    begun: list[Page] = []

    def begin(_: Any) -> None:
        begun.append(page := pages[len(begun)])
        document.canv.showOutline()
        document.canv.bookmarkPage(str(len(begun)))
        document.canv.addOutlineEntry(page.title, str(len(begun)))

    def footer() -> None:
        text = f"{'For the analyst: ' * begun[-1].analyst}{begun[-1].title[:90]}  ·  page {document.page}"
        line = Paragraph(text, 7, ink=LIGHT.muted, align=1)
        line.wrap(WIDTH, 20)
        line.drawOn(document.canv, MARGIN + 6, MARGIN - 12)

    story = []
    for page in pages:
        chapter = list(_chapter(page))
        if page.one_page:
            chapter = [flow.KeepInFrame(WIDTH, HEIGHT, [c for c in chapter if not isinstance(c, flow.CondPageBreak)])]
        story += [flow.PageBreak(), flow.flowables.CallerMacro(begin), *chapter]
    document.afterPage = footer
    document.build(story[1:])
    return notices
