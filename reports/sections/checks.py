"""Whether the experiment can be trusted, and what was done to the data."""

from collections.abc import Iterator

from reports.blocks import Block, Chart, Column, Note, Series, Table
from reports.sections import wording as say
from reports.sections.how_run import design_table
from reports.sections.wording import MOST_BARS
from reports.views import Selection
from uplift_engine.data.results import Overview
from uplift_engine.messages import counted, listing
from uplift_engine.project.project import Project

BALANCED = 0.1
BALANCE = "How far test and control are apart, in standard deviations (SAS: PROC PSMATCH, ASSESS)."


def _balance(found: Overview, offer: str) -> Iterator[Chart]:
    lines = sorted((line for line in found.balance if line.offer == offer), key=lambda line: -abs(line.difference))
    shown = lines[:MOST_BARS]
    series = [Series(name="As assigned", values=tuple(abs(line.difference) for line in shown))]
    if found.weighted_by:
        series.append(
            Series(name="After weighting", values=tuple(line.weighted and abs(line.weighted) for line in shown))
        )
    if shown:
        yield Chart(
            title=f"Balance of {say.offer_name(offer)} and control" + f": worst {MOST_BARS}" * (lines != shown),
            shape="across",
            x=tuple(found.label(line.column) for line in shown),
            series=tuple(series),
            x_label="Variable",
            y_label=f"Standardised difference (under {BALANCED} is good)",
            marker=BALANCED,
        )


def checks(project: Project, selection: Selection) -> Iterator[Block]:
    yield from experiment(project)
    yield from data_notes(project)


def experiment(project: Project) -> Iterator[Block]:
    found = project.overview()
    if failed := [check.name for check in found.checks if check.status == "warning"]:
        text = f"The data did not pass {counted(len(failed), 'check')}: {listing(failed)}."
        yield Note(text=text, style="lead", tone="warning")
    else:
        yield Note(text="No check of the data raised a warning.", style="lead", tone="good")
    yield from say.disclosures(project)
    yield from design_table(project)
    yield Table(
        columns=(Column(title="Check"), Column(title="Finding"), Column(title="Result")),
        rows=tuple((check.name, check.text, say.capital(check.status)) for check in found.checks),
        tones={row: "warning" for row, check in enumerate(found.checks) if check.status == "warning"},
    )
    for offer in found.offers:
        yield from _balance(found, offer)
    if found.balance:
        yield Note(text=f"{BALANCE} A category shows its worst value.", style="small")


def data_notes(project: Project) -> Iterator[Block]:
    found = project.overview()
    if found.left_out:
        yield Table(
            title="Columns that are not predictors",
            columns=(Column(title="Column", help="SAS: rejected variable."), Column(title="Why it is left out")),
            rows=tuple((name, say.capital(why)) for name, why in found.left_out.items()),
        )
    if found.notices:
        yield Table(
            title="Notes on the data",
            columns=(Column(title="Note", help="SAS: log."), Column(title="Rows left out", format="count")),
            rows=tuple((notice.text, notice.rows or None) for notice in found.notices),
            tones={row: "warning" for row, notice in enumerate(found.notices) if notice.level == "warning"},
        ).trimmed("Rows left out")
