"""The report as a file."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from reports.blocks import Page
from reports.document import document
from reports.sections.what_if import WhatIfPage
from uplift_engine.messages import Notice, UpliftError
from uplift_engine.output import replacing
from uplift_engine.project.project import Project


def export(project: Project, path: str | Path, inputs: Iterable[str | Path] = ()) -> list[Notice]:
    """Write a workbook (.xlsx) or a PDF (.pdf), and return any warnings about it.

    Neither the project's data files nor `inputs` are overwritten.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".xlsx", ".pdf"):
        raise UpliftError(f"A report cannot be saved as '{Path(path).name}'. End its name with .xlsx or .pdf.")
    project.require_built()
    return write_pages(document(project), path, [*project.inputs, *inputs])


def write_pages(pages: Sequence[Page], path: str | Path, inputs: Iterable[str | Path] = ()) -> list[Notice]:
    """Returns any warnings. On paper nobody can replace a what-if's placeholders, so a PDF leaves such a page out."""
    with replacing(path, inputs) as draft:
        if Path(path).suffix.lower() == ".pdf":
            from reports.render.pdf import write_pdf

            printed = [page for page in pages if not (isinstance(page, WhatIfPage) and page.what_if.placeholders)]
            return write_pdf(printed, draft)
        from reports.render.excel import workbook

        workbook(pages).save(draft)
        return []
