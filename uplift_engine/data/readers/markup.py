"""Tables in a web page or in Excel 2003's XML, which SAS ODS and many reporting tools save under the name .xls."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from uplift_engine.data.readers import limits
from uplift_engine.data.readers.options import ImportOptions
from uplift_engine.data.readers.raw import RawFile, pick_sheet, unreadable
from uplift_engine.data.readers.sheet import Merged, open_sheet, unread_sheets
from uplift_engine.data.readers.text import TextFile
from uplift_engine.messages import UpliftError

_ROW_TAGS = ("tr", "row")
_CELL_TAGS = ("td", "th", "cell")
_UNSEEN_TAGS = ("script", "style", "comment")


def open_markup(file: TextFile, options: ImportOptions) -> RawFile:
    """The largest table, unless `options` choose another."""
    name = file.path.name
    page = _Page()
    for block in file.blocks(1):
        page.feed(block.decode())
    if page.open_tables:
        raise unreadable(name, "a whole web page")
    tables = {title: table for title, table in page.tables.items() if table.width}
    if not tables:
        raise UpliftError(f"{name} is a web page or XML without a table. Save the data as CSV or as an Excel workbook.")
    largest = max(tables, key=lambda title: len(tables[title].rows) * tables[title].width)
    title = pick_sheet(name, tuple(tables), options.sheet) if options.sheet else largest
    table = tables[title]
    limits.check_size(name, len(table.rows), table.width)
    rows = [[row.get(place) for place in range(table.width)] for row in table.rows]
    raw = open_sheet(name, rows, table.merged, options)
    raw.notices += file.notices
    raw.encoding = file.encoding
    raw.sheets = tuple(tables)
    raw.sheet = title
    if not options.sheet:
        raw.notices += unread_sheets(raw, {title: table.width for title, table in tables.items()})
    return raw


@dataclass
class _Table:
    """A table, as far as it has been read."""

    rows: list[dict[int, str]] = field(default_factory=list)  # each row's filled cells, by position
    merged: list[Merged] = field(default_factory=list)
    width: int = 0
    taken_until: dict[int, int] = field(default_factory=dict)  # by position, the last row that a cell reaches down to
    place: int = -1  # of the latest cell
    pieces: list[str] | None = None  # the text of the cell that is open

    def start_row(self) -> None:
        self.end_cell()
        self.rows.append({})
        self.place = -1

    def start_cell(self, across: int, down: int, least_place: int) -> None:
        """A cell that spans `across` columns and `down` rows."""
        self.end_cell()
        if not self.rows:
            self.start_row()
        top = len(self.rows) - 1
        self.place = max(self.place + 1, least_place)
        while self.taken_until.get(self.place, -1) >= top:
            self.place += 1
        for place in range(self.place, self.place + across):
            self.taken_until[place] = top + down - 1
        if down > 1:
            self.merged.append(((top, self.place), (top + down - 1, self.place + across - 1)))
        self.pieces = []

    def end_cell(self) -> None:
        if text := " ".join("".join(self.pieces or ()).split()):
            self.rows[-1][self.place] = text
            self.width = max(self.width, self.place + 1)
        self.pieces = None


class _Page(HTMLParser):
    """Gathers the tables of a page, by title. HTML may leave out the end of a cell or a row, and may nest tables."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: dict[str, _Table] = {}
        self.open_tables: list[_Table] = []
        self.worksheet: str | None = None
        self.unseen = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.removeprefix("ss:")
        if tag in _UNSEEN_TAGS:
            self.unseen = True
        elif tag == "worksheet":
            self.worksheet = dict(attrs).get("ss:name")
        elif tag == "table":
            self.open_tables.append(_Table())
            self.tables[self.worksheet or f"Table {len(self.tables) + 1}"] = self.open_tables[-1]
        elif tag == "br":
            self.handle_data(" ")
        elif tag in _ROW_TAGS and self.open_tables:
            self.open_tables[-1].start_row()
        elif tag in _CELL_TAGS and self.open_tables:
            counts = {key: int(value) for key, value in attrs if value and value.isdecimal()}
            across = counts.get("colspan") or counts.get("ss:mergeacross", 0) + 1
            down = counts.get("rowspan") or counts.get("ss:mergedown", 0) + 1
            self.open_tables[-1].start_cell(min(across, limits.MAX_COLUMNS), down, counts.get("ss:index", 1) - 1)

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        if tag in _UNSEEN_TAGS:
            self.unseen = False
        elif tag in _CELL_TAGS and self.open_tables:
            self.open_tables[-1].end_cell()
        elif tag == "table" and self.open_tables:
            self.open_tables.pop().end_cell()

    def handle_data(self, data: str) -> None:
        if self.open_tables and not self.unseen and (pieces := self.open_tables[-1].pieces) is not None:
            pieces.append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))
