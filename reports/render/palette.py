"""The colours of every renderer. Series use Okabe and Ito's set, which colour-blind readers can tell apart."""

from dataclasses import dataclass
from itertools import cycle

from reports.blocks import Chart, Note, Table
from reports.formats import is_number

TEST, CONTROL, UPLIFT, REFERENCE = "#0072B2", "#E69F00", "#009E73", "#808892"
ROLES = {"test": TEST, "control": CONTROL, "uplift": UPLIFT, "reference": REFERENCE}
OTHERS = ("#7B61B8", "#56B4E9", "#D55E00", "#CC79A7", "#8C6D31", "#A6B727", "#44AA99", "#A23B52")
NAVY, BAND = "#1F3A56", "#F2F5F8"  # table heads, and the ground of key figures and totals
TONES = {"plain": "#1F2933", "good": "#0B6B4F", "warning": "#8A5A00", "bad": "#B3261E"}
TINTS = {"plain": "#FFFFFF", "good": "#E6F4EE", "warning": "#FFF6E0", "bad": "#FCEAE8"}


@dataclass(frozen=True)
class Theme:
    ground: str
    ink: str
    muted: str
    grid: str


LIGHT = Theme("#FFFFFF", TONES["plain"], "#5B6672", "#E1E5EA")
DARK = Theme("#23272E", "#E8EBEF", "#AEB6C0", "#3B414B")


def series_colours(chart: Chart) -> list[str]:
    """Only the first series in a role gets its colour, so that no two look alike. All references are grey."""
    free, others = dict(ROLES), cycle(OTHERS)
    return [REFERENCE if s.role == "reference" else free.pop(s.role, "") or next(others) for s in chart.series]


def note_colour(note: Note) -> str:
    plain = {"heading": NAVY, "small": LIGHT.muted}.get(note.style, LIGHT.ink)
    return plain if note.tone == "plain" else TONES[note.tone]


def heat_colour(value: float, reach: float, ground: str = LIGHT.ground) -> str:
    """Green above zero and vermilion below, strongest at ±`reach`, and always pale enough for text."""
    full, share = UPLIFT if value > 0 else "#D55E00", 0.6 * min(abs(value) / reach, 1) if reach else 0
    channels = zip(bytes.fromhex(ground[1:]), bytes.fromhex(full[1:]), strict=True)
    return "#" + bytes(round(start + share * (end - start)) for start, end in channels).hex().upper()


def heat_map(table: Table, ground: str = LIGHT.ground) -> dict[tuple[int, int], str]:
    """The colour of each (row, column) that has one."""
    cells = {
        (row, at): float(value)
        for row, line in enumerate(table.rows)
        for at, value in enumerate(line)
        if table.columns[at].heat and value is not None and is_number(value)
    }
    reach = max(map(abs, cells.values()), default=0)
    return {place: heat_colour(value, reach, ground) for place, value in cells.items()}
