"""The what-if sheet, which is the only one with formulas. They mirror `WhatIf.ranks`."""

from typing import Any

from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import PatternFill
from openpyxl.utils import quote_sheetname
from openpyxl.worksheet.datavalidation import DataValidation

from reports.blocks import Figure, Note
from reports.render.excel_charts import native_chart
from reports.render.excel_sheet import Sheet
from reports.render.excel_styles import dress, number_format, put
from reports.render.palette import LIGHT, NAVY, TINTS, TONES
from reports.sections.what_if import WhatIfPage, inputs, results

INPUT, TYPED = "#FFF9DB", "#0000FF"  # the ground and ink that spreadsheet users know as "type here"
FORMULAS = {
    "E": "={audience}*B{row}",
    "F": "=E{row}*({contact}+{incentive}*D{row})",
    "G": "=E{row}*{worth}*C{row}-F{row}",
    "H": '=IF(F{row}=0,"",G{row}/F{row})',
    "I": "=SUM(B${first}:B{row})",
    "J": "=SUM(G${first}:G{row})",
    "K": '=IF(SUM(F${first}:F{row})=0,"",J{row}/SUM(F${first}:F{row}))',
}


def _line(sheet: Sheet, figure: Figure) -> Any:
    """A label, its value and a remark. Returns the value's cell."""
    label, cell, remark = sheet.span(1, 3), sheet.worksheet.cell(sheet.row, 4), sheet.span(5, len(sheet.widths))
    put(label, figure.label)
    for column in (1, 2, 3):
        dress(sheet.worksheet.cell(sheet.row, column), 11, border="rule")
    put(cell, figure.value, figure.format, sheet.currency)
    dress(cell, 11, True, align="right", border="rule")
    put(remark, f"{figure.detail} {figure.help}".strip())
    dress(remark, 9, bool(figure.detail), TONES[figure.tone] if figure.detail else LIGHT.muted, indent=True)
    sheet.advance(19)
    return cell


def _input(sheet: Sheet, figure: Figure) -> str:
    cell = _line(sheet, figure)
    if figure.format == "money":
        cell.number_format = number_format("money", 2, sheet.currency) + "##"
    dress(cell, 11, True, TYPED, INPUT, "right", border="box")
    most = 1 if figure.format == "percent" else 10**15
    error = "Enter a share from 0% to 100%." if most == 1 else "Enter a number of zero or more."
    check = DataValidation("decimal", "0", str(most), True, operator="between", error=error, sqref=cell.coordinate)
    sheet.worksheet.add_data_validation(check)
    return f"$D${cell.row}"


def write_what_if(worksheet: Any, page: WhatIfPage) -> None:
    found, notes = page.what_if, [block for block in page.blocks if isinstance(block, Note)]
    sheet = Sheet(worksheet, [6.5, 11, 11, 15, 12, 14, 14, 12, 11, 14, 12], page.currency, len(found.shares) <= 20)
    figures, chart, table = results(found)
    sheet.text(page.title, 16, True, NAVY)
    for note in notes[:-1]:
        sheet.note(note)
    sheet.note(Note(text="Type in the yellow cells", style="heading"))
    cells = {name: _input(sheet, figure) for name, figure in inputs(found).items()}
    sheet.note(Note(text="What follows", style="heading"))
    depth, contacts, profit, everyone, whole = (_line(sheet, figure) for figure in figures.figures)
    sheet.advance(8)
    sheet.reserve([chart])

    start = (0, 0.0, None, None, 0, 0.0, 0.0, None, 0.0, 0.0, None)  # contacting nobody, where the chart begins
    rois = [tuple(cell or 0.0 for cell in row) for row in table.rows]  # so that each has a format
    sheet.table(table.model_copy(update={"rows": (("None", *start[1:]), *rois)}))
    top = sheet.heads[-1][0] + 1
    first, last = top + 1, top + len(table.rows)
    for row in range(first, last + 1):
        for column, formula in FORMULAS.items():
            worksheet[f"{column}{row}"] = formula.format(row=row, first=first, **cells)
    depths, totals = (f"${column}${top}:${column}${last}" for column in "IJ")
    depth.value = f"=INDEX({depths},MATCH(MAX({totals}),{totals},0))"
    contacts.value, profit.value = f"={depth.coordinate}*{cells['audience']}", f"=MAX({totals})"
    everyone.value = f"=J{last}"
    whole.value = "={audience}*({worth}*{0!r}-{contact}-{incentive}*{1!r})".format(*found.whole, **cells)
    best = FormulaRule([f"$I{top}=$D${depth.row}"], fill=PatternFill("solid", bgColor=TINTS["good"][1:]))
    worksheet.conditional_formatting.add(f"A{top}:K{last}", best)
    own = quote_sheetname(worksheet.title)
    live = native_chart(
        chart, lambda name, *_: f"{own}!{depths if name == chart.x_label else totals}", page.currency, True
    )
    worksheet.add_chart(live, sheet.charts[0][1])
    sheet.note(notes[-1])

    sheet.note(Note(text="As saved, in plain numbers", style="heading"))
    sheet.note(Note(text="These do not follow the inputs. They are for previews that do not calculate.", style="small"))
    sheet.figures(figures.model_copy(update={"figures": tuple(map(_saved, figures.figures))}))
    sheet.table(table.model_copy(update={"title": ""}))
    sheet.heads.clear()
    sheet.finish()


def _saved(figure: Figure) -> Figure:
    return figure.model_copy(update={"label": f"{figure.label}, as saved"})
