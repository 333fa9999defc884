"""Pages as a workbook."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.hyperlink import Hyperlink

from reports.blocks import Cell, Chart, Column, Format, Note, Page, Table, Tree
from reports.formats import decimals
from reports.render.excel_charts import native_chart
from reports.render.excel_sheet import Sheet, column_range, column_widths
from reports.render.excel_styles import clean, dress, heading, put, sheet_name
from reports.render.excel_what_if import write_what_if
from reports.render.palette import BAND, NAVY, REFERENCE, TEST
from reports.sections.what_if import WhatIfPage

FEW = 4  # sheets, which need no table of contents


def workbook(pages: Sequence[Page]) -> Any:
    """A sheet for each page. A chart reads the table beside it where that holds its values, else a last sheet."""
    book = Workbook()
    book.properties.title, book.properties.creator = clean(pages[0].title), "Uplift Workbench"
    spare = book.active
    spare.title, spare.freeze_panes, spare.sheet_properties.tabColor = "Chart data", "A3", REFERENCE[1:]
    spare.row_dimensions[1].height, spare.row_dimensions[2].height = 56, 42
    spare.page_setup.orientation, spare.print_area = "landscape", "A1:H24"
    spare.sheet_properties.pageSetUpPr.fitToPage = True
    columns: list[str] = []

    def locate(sheet: Sheet, chart: Chart, name: str, values: Sequence[Cell], format: Format) -> str:
        if tuple(values) not in sheet.ranges:
            columns.append(name)
            at, places = len(columns), decimals(values, format)
            spare.column_dimensions[get_column_letter(at)].width = 22
            put(spare.cell(1, at), f"{sheet.worksheet.title}: {chart.title}")
            dress(spare.cell(1, at), 8, ground=BAND, vertical="top")
            put(spare.cell(2, at), heading(name, format))
            dress(spare.cell(2, at), 10, True, "#FFFFFF", NAVY, "right")
            for row, value in enumerate(values, 3):
                put(spare.cell(row, at), value, format, sheet.currency, places)
            sheet.ranges[tuple(values)] = column_range(spare, at, 3, len(values))
        return sheet.ranges[tuple(values)]

    for page in pages:
        worksheet = book.create_sheet(sheet_name(page.tab or page.title, book.sheetnames), -1)
        worksheet.sheet_properties.tabColor = (REFERENCE if page.analyst else NAVY)[1:]
        if isinstance(page, WhatIfPage):
            write_what_if(worksheet, page)
            continue
        tables = [b.table() if isinstance(b, Tree) else b for b in page.blocks if isinstance(b, Table | Tree)]
        sheet = Sheet(worksheet, column_widths(tables, page.currency, page.one_page), page.currency, page.one_page)
        sheet.write(page)
        for chart, anchor in sheet.charts:
            worksheet.add_chart(native_chart(chart, partial(locate, sheet, chart), page.currency), anchor)
    if len(pages) > FEW:
        _contents(book, pages)
    if not columns:
        book.remove(spare)
    book.active = 0
    return book


def _contents(book: Any, pages: Sequence[Page]) -> None:
    """The second sheet, with a link to each of the others."""
    named = list(zip(book.sheetnames, pages, strict=False))
    tables = [
        Table(title=title, columns=(Column(title="Sheet"), Column(title="What it shows")), rows=rows)
        for analyst, title in ((False, "For the campaign manager (blue tabs)"), (True, "For the analyst (grey tabs)"))
        if (rows := tuple((name, page.about) for name, page in named if page.analyst == analyst))
    ]
    worksheet = book.create_sheet(sheet_name("Contents", book.sheetnames), 1)
    worksheet.sheet_properties.tabColor = NAVY[1:]
    sheet = Sheet(worksheet, [30, 84], one_page=len(pages) < 60)
    sheet.write(Page(title="Contents", blocks=(Note(text="Click a name to go to its sheet."), *tables)))
    link = Font("Calibri", 10, color=TEST[1:], underline="single")
    for head, _, table in sheet.heads:
        for row, (name, _) in enumerate(table.rows, head + 1):
            cell = worksheet.cell(row, 1)
            cell.hyperlink, cell.font = Hyperlink(cell.coordinate, location=f"{quote_sheetname(name)}!A1"), link
