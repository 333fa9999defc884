"""A page in the terminal. Charts are left to the window and the workbook."""

from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from reports.blocks import KeyFigures, Note, Page, Table, Tree
from reports.formats import show, show_table

TONES = {"plain": "", "good": "green", "warning": "yellow", "bad": "red"}
STYLES = {"lead": "bold", "heading": "bold underline", "body": "", "small": "dim"}


def print_page(page: Page, console: Console | None = None) -> None:
    console = console or Console()

    def text(words: str, style: str = "") -> Text:
        """Never markup or an escape sequence, and only what the console can encode."""
        words = "".join(letter if letter.isprintable() else " " for letter in words.replace("−", "-"))
        return Text(words.encode(console.encoding, "replace").decode(console.encoding), style.strip())

    console.rule(text(page.title, "bold"), align="left")
    for block in page.blocks:
        if isinstance(block, Note):
            if block.style in ("heading", "small"):
                console.print()
            console.print(text(block.text, f"{STYLES[block.style]} {TONES[block.tone]}"))
            if block.style == "lead":
                console.print()
        elif isinstance(block, KeyFigures):
            grid = Grid.grid(padding=(0, 2))
            for figure in block.figures:
                value = text(show(figure.value, figure.format, page.currency), f"bold {TONES[figure.tone]}")
                grid.add_row(text(figure.label), value, text(figure.detail, "dim"))
            console.print(grid, "")
        elif isinstance(block, Table | Tree):
            table = block.table() if isinstance(block, Tree) else block
            lines = show_table(table, page.currency)
            if table.title:
                console.print(text(table.title, "bold"))
            for part in _parts(table, lines, console.width):
                grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
                for at in part:
                    column = table.columns[at]
                    if column.format == "text":
                        grid.add_column(text(column.title), overflow="fold")
                    else:
                        grid.add_column(text(column.title), justify="right", width=_needs(table, lines, at))
                for row, line in enumerate(lines):
                    style = "bold" if row == len(table.rows) else TONES[table.tones.get(row, "plain")]
                    grid.add_row(*(text(line[at]) for at in part), style=style)
                console.print(grid, "")
    console.print()


def _needs(table: Table, lines: list[list[str]], at: int) -> int:
    """The width at which no number and no word of the heading is broken."""
    widest = max((cell_len(line[at]) for line in lines), default=0)
    return max(min(widest, 24), *map(cell_len, table.columns[at].title.split()), 1)


def _parts(table: Table, lines: list[list[str]], room: int) -> Iterator[list[int]]:
    """A table too wide for the terminal continues below, repeating the one or two columns that name its rows."""
    names = [0] if len({line[0] for line in lines}) == len(lines) else [0, 1][: len(table.columns)]
    part = list(names)
    for at in range(len(names), len(table.columns)):
        if part != names and sum(_needs(table, lines, column) + 2 for column in [*part, at]) > room + 2:
            yield part
            part = list(names)
        part.append(at)
    yield part
