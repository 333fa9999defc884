"""A regression as SAS prints it: its estimates, and the steps by which it selected its variables."""

from collections.abc import Iterator

from reports.blocks import Block, Cell, Column, Note, Table
from reports.sections import wording as say
from reports.sections.wording import UNITS
from uplift_engine.messages import counted, listing
from uplift_engine.methods.results import Estimates, Steps
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult

PARTS = {
    "interaction": "Interactions with the offer: what changes the uplift",
    "offer": "The offer itself",
    "main": "Main effects: what predicts the outcome without the offer",
}


def estimates(project: Project, model: ModelResult, found: Estimates) -> Iterator[Block]:
    products = [term for term in found.terms if term.part == "interaction"]
    clear = [term.name for term in sorted(products, key=lambda term: term.p) if term.p < 0.05 / len(products)]
    text = f"The regression of {UNITS[model.outcome].plural} has {counted(len(found.terms), 'term')}."
    if clear:
        text = (
            f"The offer's effect clearly differs with {listing([name.removesuffix(' × offer') for name in clear], 4)}."
        )
    elif products:
        text = "No single variable clearly changes the offer's effect."
    if found.selected:
        clear, text = [], "These terms were selected on the same rows, so their p-values and intervals are optimistic."
    yield Note(text=text, tone="warning") if found.selected else Note(text=text, style="lead")
    odds = any(term.odds_ratio for term in found.terms)
    columns = (
        Column(title="Parameter"),
        Column(title="Estimate", format="precise", help="Per unit of the variable (SAS: Parameter Estimates)."),
        Column(title="Standard Error", format="precise"),
        Column(title="Wald Chi-Square", format="number", help="With one degree of freedom."),
        Column(title="Pr > ChiSq", format="p", help="For this term alone, not allowing for the number of terms."),
        *(Column(title=f"95% {end}", format="precise", help="SAS: CLPARM=WALD.") for end in ("low", "high")),
        *(
            Column(title=f"Odds ratio{end}", format="precise", help="exp(estimate) (SAS: EXPB).")
            for end in ("", " low", " high") * odds
        ),
    )
    for part, title in PARTS.items():
        terms = [term for term in found.terms if term.part == part]
        rows: list[tuple[Cell, ...]] = [
            (t.name, t.estimate, t.error, t.wald, t.p, t.low, t.high, *(t.odds_ratio or (None,) * 3 * odds))
            for t in terms
        ]
        if rows:
            marked = [row for row, term in enumerate(terms) if part == "interaction" and term.name in clear]
            title = title if products else "Parameter estimates"
            yield Table(title=title, columns=columns, rows=tuple(rows), tones=dict.fromkeys(marked, "good"))
    if found.tests:
        yield Table(
            title="Wald tests",
            columns=(Column(title="Test"), Column(title="DF", format="count"), *columns[3:5]),
            rows=tuple((test.name, test.freedom, test.chi_square, test.p) for test in found.tests),
        )
    yield Table(
        title="Model fit statistics",
        columns=(Column(title="Criterion"), Column(title="Value", format="precise", help="SAS: Fit Statistics.")),
        rows=tuple(found.statistics.items()),
    )
    text = "Estimated on training rows."
    text += " Marked interactions stay significant after allowing for their number." * bool(clear)
    yield Note(text=text + " Terms act on the odds, not on points of uplift." * odds, style="small")


def steps(project: Project, model: ModelResult, found: Steps) -> Iterator[Block]:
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
