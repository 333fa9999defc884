"""The last list of scored customers, and how they differ from those that the model knew."""

from collections.abc import Iterator

from reports.blocks import Block, Cell, Chart, Column, Figure, KeyFigures, Note, Series, Table, Tone
from reports.formats import show
from reports.sections import wording as say
from reports.views import Selection
from uplift_engine.messages import counted, listing
from uplift_engine.project.project import Project
from uplift_engine.scoring.results import Drift, Scored, Shift

TONES: dict[Shift, Tone] = {"stable": "plain", "moved": "warning", "changed": "bad"}
STABILITY = "Population stability index (SAS: PSI). Below 0.1, or within chance, is stable; above 0.25 has changed."
NOTHING = Note(text="Score a file of new customers. Their ranks, and how they differ, will appear here.", style="lead")


def contact_list(project: Project, selection: Selection) -> Iterator[Block]:
    scored = project.results.get("scored")
    yield from listed(scored, project) if isinstance(scored, Scored) else [NOTHING]


def drift(project: Project, selection: Selection) -> Iterator[Block]:
    scored = project.results.get("scored")
    yield from differences(scored) if isinstance(scored, Scored) else [NOTHING]


def listed(scored: Scored, project: Project) -> Iterator[Block]:
    customers = scored.total("customers")
    contact = scored.total("contact")
    text = f"{counted(customers - scored.repeats, 'customer')} of {scored.source} scored"
    if scored.repeats:
        text += f", in {customers:,} rows"
    yield Note(text=f"{text}; contact {contact:,} of them." if scored.rule else f"{text}.", style="lead")
    if scored.fingerprint != project.scoring_fingerprint:
        yield Note(text="Out of date: the models or options have changed since. Score the file again.", tone="warning")
    counts = {
        "contact": ("To contact", scored.rule or ""),
        "control": ("New control group", "Drawn at random from the chosen"),
        "suppressed": ("Rows suppressed" if scored.repeats else "Suppressed", "Never contacted"),
    }
    counts = {name: words for name, words in counts.items() if name in scored.columns}
    lines = "Rows" if scored.repeats else "Customers"
    figures = [Figure(label=lines, value=customers, format="count", detail=scored.output or "")]
    for name, (label, detail) in counts.items():
        figures.append(Figure(label=label, value=scored.total(name), format="count", detail=detail))
    yield KeyFigures(figures=tuple(figures))
    yield from say.notice_notes(scored.notices)
    if scored.shift != "stable" or any(column.shift != "stable" for column in scored.drift):
        yield Note(text="These customers differ from those that the model knew, so trust it less.", tone="warning")
    if len(scored.offers) > 1:
        columns = (Column(title="Offer"), Column(title="To contact", format="count"))
        yield Table(title="Offers", columns=columns, rows=tuple(scored.offers.items()))
    shares = tuple(rank.customers / customers for rank in scored.ranks)
    known = tuple(rank.known_share for rank in scored.ranks)
    yield Chart(
        title="Customers by rank",
        shape="bars",
        x=tuple(str(rank.rank) for rank in scored.ranks),
        series=(
            Series(name="New customers", values=shares, role="uplift"),
            *[Series(name="Known customers", values=known, role="reference")] * (scored.stability is not None),
        ),
        x_label="Rank",
        y_label="Share of customers",
        y_format="percent",
    )
    mean = Column(title="Predicted uplift", format=say.UNITS[scored.outcome].uplift)
    yield Table(
        title="Ranks",
        columns=(
            Column(title="Rank", format="count", help="By the model's saved cut-offs, so ranks can differ in size."),
            Column(title=lines, format="count"),
            Column(title="Share", format="percent"),
            Column(title="Known share", format="percent", help="Of the customers that the model knew."),
            Column(title="Mean score", format="precise") if scored.ranks_only else mean,
            *(Column(title=label, format="count") for label, _ in counts.values()),
        ),
        rows=tuple(
            (rank.rank, rank.customers, share, rank.known_share, rank.mean_score, *(getattr(rank, n) for n in counts))
            for rank, share in zip(scored.ranks, shares, strict=True)
        ),
        total=("All", customers, 1.0, None, None, *map(scored.total, counts)),
    )
    refitted = ", refitted on all customers" * scored.refitted
    yield Note(text=f"Scored by '{scored.model}'{refitted}. Predictions are not measured results.", style="small")


def differences(scored: Scored, notable: bool = False) -> Iterator[Block]:
    """With `notable`, only the columns that have moved or hold unseen values."""
    if moved := [column.column for column in scored.drift if column.shift != "stable"]:
        text = f"The new customers differ from those that the model knew in {listing(moved, 5)}."
    else:
        text = "The new customers resemble those that the model knew, as far as their number can show."
    if scored.shift != "stable":
        text += f" Their scores have {scored.shift} (stability index {show(scored.stability, 'number')})."
    yield Note(text=text, style="lead")
    unseen = [column.column for column in scored.drift if column.unseen]
    if unseen and not notable:  # the list's own notes say so
        yield Note(text=f"The model never saw some values of {listing(unseen)}. They were scored as 'other'.")
    customers = scored.total("customers")
    if shown := [column for column in scored.drift if not notable or column.shift != "stable" or column.unseen]:
        yield Table(
            title="Predictors, by how much they differ",
            columns=(
                Column(title="Column"),
                Column(title="Stability index", format="number", help=STABILITY),
                Column(title="Verdict", help=STABILITY),
                Column(title="Known mean", format="precise"),
                Column(title="New mean", format="precise"),
                Column(title="Known missing", format="percent"),
                Column(title="New missing", format="percent"),
                Column(title="Missing", format="count", help="SAS: NMISS."),
                Column(title="Unseen", format="count", help="Customers with a value that the model never saw."),
            ),
            rows=tuple(_line(column, customers) for column in shown),
            tones={place: TONES[column.shift] for place, column in enumerate(shown) if column.shift != "stable"},
        )


def _line(column: Drift, customers: int) -> tuple[Cell, ...]:
    means = [show(mean, "date") if column.kind == "date" else mean for mean in (column.known_mean, column.mean)]
    missing = (column.known_missing, column.missing / customers, column.missing)
    return (column.column, column.stability, column.shift, *means, *missing, column.unseen)
