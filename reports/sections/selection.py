"""The steps by which a regression selected its variables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reports.blocks import Block, Column, Note, Table
from reports.sections import wording as say
from uplift_engine.messages import counted
from uplift_engine.methods.results import Steps
from uplift_engine.project.results import ModelResult

if TYPE_CHECKING:
    from uplift_engine.project.project import Project


def steps(project: "Project", model: ModelResult, found: Steps) -> Iterator[Block]:
    options, criterion = found.options, "SBC" if found.options.criterion == "sbc" else "AIC"
    text = f"{say.capital(options.method)} selection by {'significance' if options.tested else criterion} kept"
    text += f" {len(found.kept):,} of {counted(found.candidates, 'effect')}."
    if found.of:
        first = model.detail(Steps) == found
        yield Note(text=f"{found.of}. {text}", style="lead" if first else "heading")
    else:
        crossed = sum(name.endswith(" × offer") for name in found.kept)
        yield Note(text=f"{text} Interactions with the offer among them: {crossed or 'none'}.", style="lead")
    tests = options.method != "lasso"
    test = Column(title="Chi-Square", format="number", help="The score test of an entry, or Wald's of a removal.")
    yield Table(
        title="Summary of selection",
        columns=(
            *(Column(title=title) for title in ("Step", "Entered", "Removed")),
            Column(title="Estimates", format="count", help="In the model after this step (SAS: Number In)."),
            Column(title=criterion, format="number", help="Lower is better."),
            *[Column(title="DF", format="count"), test, Column(title="Pr > ChiSq", format="p")] * tests,
        ),
        rows=tuple(
            (
                at or "Start",
                ", ".join(step.entered),
                ", ".join(step.removed),
                step.estimates,
                step.criterion,
                *[step.freedom or None, step.chi_square, step.p] * tests,
            )
            for at, step in enumerate(found.steps)
        ),
    )
