"""The campaign before any model: its groups, each offer's effect, and the same within one column's values."""

from collections.abc import Iterator, Sequence

from reports.blocks import Block, Chart, Column, Figure, KeyFigures, Note, Table
from reports.sections import wording as say
from reports.sections.findings import Finding, finding_of
from reports.sections.picks import pick_variable
from reports.sections.wording import UNITS
from reports.views import Selection
from uplift_engine.data.results import Effect
from uplift_engine.explore.results import Segment
from uplift_engine.project.project import Project
from uplift_engine.records import Outcome
from uplift_engine.validation.claims import best_of
from uplift_engine.validation.results import Difference

OFFERS = ("First offer:", "Second offer:")


def effect_sentence(offer: str, found: Sequence[Finding]) -> str:
    plurals: dict[str, list[str]] = {}
    for finding in found:
        plurals.setdefault(finding.did, []).append(UNITS[finding.outcome].plural)
    joint = ", but " if len({finding.sign for finding in found}) > 1 else ", and "
    done = joint.join(f"{did} {' and '.join(names)}" for did, names in plurals.items())
    return f"{say.capital(say.offer_name(offer))} {done}."


def effect_figure(finding: Finding) -> Figure:
    outcome = finding.outcome
    return Figure(
        label=f"Uplift in {UNITS[outcome].mean}",
        value=say.uplift_cells(finding.effect)[0],
        format=UNITS[outcome].uplift,
        detail=say.interval(finding.effect, outcome, finding.currency),
        tone=say.SIGN_TONES[finding.sign],
        help=say.uplift_columns(outcome)[0].help,
    )


def _per_reached(effects: Sequence[Effect]) -> Iterator[Table]:
    """The effects of one outcome on those whom each offer reached, where it missed some."""
    rows = tuple((one.offer, one.reached, *say.uplift_cells(one.per_reached)) for one in effects if one.per_reached)
    if rows:
        outcome = effects[0].outcome
        help = "The uplift among all, over the share reached. It takes the offer to do nothing for those it missed."
        columns = (Column(title="Offer"), Column(title="Reached", format="percent"))
        yield Table(
            title=f"Uplift in {UNITS[outcome].mean}, among those reached",
            columns=(*columns, *say.uplift_columns(outcome, help=help)),
            rows=rows,
        )


def effect_chart(project: Project, outcome: Outcome) -> Chart:
    effects, unit = [effect for effect in project.overview().effects if effect.outcome == outcome], UNITS[outcome]
    if len(effects) == 1:
        return say.means_chart(
            f"{say.capital(unit.mean)}, test and control",
            outcome,
            "",
            {say.capital(say.offer_name(effects[0].offer)): effects[0].difference},
        )
    return Chart(
        title=f"Uplift in {unit.mean}, with 95% intervals",
        shape="bars",
        x=tuple(effect.offer for effect in effects),
        series=(say.uplift_series([effect.difference for effect in effects]),),
        x_label="Offer",
        y_label="Uplift",
        y_format=unit.uplift,
    )


def best_offer(project: Project, outcome: Outcome) -> str:
    overview, plural = project.overview(), UNITS[outcome].plural
    if best := best_of({(p.offer, p.against): p.difference for p in overview.contrasts if p.outcome == outcome}):
        return (
            f"For {plural}, {say.offer_name(best)} did better than the other offer{'s' * (len(overview.offers) > 2)}."
        )
    return f"For {plural}, no offer is clearly the best."


def _comparisons(title: str, lines: Sequence[Effect | Segment], names: dict[str, str], sides: tuple[str, str]) -> Table:
    """`names` gives the title of each leading column by the field that it shows."""
    columns = (*(Column(title=name) for name in names.values()), *say.difference_columns(lines[0].outcome, sides))
    rows = (
        (
            *(getattr(line, field) for field in names),
            *say.difference_cells(line.difference),
            say.caution(line.difference),
        )
        for line in lines
    )
    return Table(title=title, columns=(*columns, Column(title="Note")), rows=tuple(rows)).trimmed("Note")


def overview(project: Project, selection: Selection) -> Iterator[Block]:
    found = project.overview()
    outcomes = project.plan.roles.outcomes
    findings = {offer: [finding_of(project, e) for e in found.effects if e.offer == offer] for offer in found.offers}
    yield Note(text=" ".join(effect_sentence(offer, own) for offer, own in findings.items()), style="lead")
    yield from say.disclosures(project)
    total = sum(group.customers for group in found.groups)
    if len(found.offers) == 1:
        size = Figure(
            label="Customers", value=total, format="count", detail=f"{found.groups[0].customers:,} in control"
        )
        yield KeyFigures(figures=(size, *map(effect_figure, findings[found.offers[0]])))
    fields = {"response": "response_rate", "sales": "mean_sales"}
    yield Table(
        title="Groups",
        columns=(
            Column(title="Group", help="SAS: level of the treatment variable."),
            Column(title="Customers", format="count", help="SAS: N."),
            Column(title="Share", format="percent"),
            *(Column(title=say.capital(UNITS[outcome].mean), format=UNITS[outcome].level) for outcome in outcomes),
        ),
        rows=tuple(
            (
                g.name + " (control)" * (not at and g.name.lower() != "control"),
                g.customers,
                g.customers / total,
                *(getattr(g, fields[o]) for o in outcomes),
            )
            for at, g in enumerate(found.groups)
        ),
        total=("All", total, 1.0, *(None for _ in outcomes)),
    )
    yield from (effect_chart(project, outcome) for outcome in outcomes)
    for outcome in outcomes:
        title = f"{say.capital(say.outcome_name(project, outcome))}: each offer against control"
        effects = [effect for effect in found.effects if effect.outcome == outcome]
        yield _comparisons(title, effects, {"offer": "Offer"}, ("Test", "Control"))
        yield from _per_reached(effects)
    for outcome in outcomes:
        if pairs := [pair for pair in found.contrasts if pair.outcome == outcome]:
            names = {"offer": "First offer", "against": "Second offer"}
            yield _comparisons(best_offer(project, outcome), pairs, names, OFFERS)
    notes = [say.good_value(project)]
    if len(found.offers) > 1:
        notes.append(f"Each interval is that of one offer. The sentences allow for there being {len(found.offers)}.")
    if any(notes):
        yield Note(text=" ".join(notes).strip(), style="small")


def breakdown(project: Project, selection: Selection) -> Iterator[Block]:
    yield from uplift_by(project, pick_variable(project, selection))


def uplift_by(project: Project, column: str) -> Iterator[Block]:
    found, segments = project.overview(), project.breakdown(column).segments
    label, outcomes, several = found.label(column), project.plan.roles.outcomes, len(found.offers) > 1
    tested = [segment for segment in segments if segment.against == found.control]
    known = [s for s in tested if s.outcome == outcomes[0] and s.difference.low is not None]
    text = f"There are too few customers to compare the uplift by '{label}'."
    if known:
        known = sorted((s for s in known if s.offer == known[0].offer), key=lambda s: s.difference.uplift or 0)
        ends = [f"{say.amount(s.difference, s.outcome, project.plan.report.currency)} for '{s.name}'" for s in known]
        text = f"By '{label}', the uplift in {UNITS[outcomes[0]].mean} from {say.offer_name(known[0].offer)} "
        text += f"runs from {ends[0]} to {ends[-1]}." if len(ends) > 1 else f"is {ends[0]}."
    yield Note(text=text, style="lead")
    yield from say.disclosures(project)
    names = tuple(dict.fromkeys(segment.name for segment in tested))
    for outcome in outcomes:
        lines = {(s.offer, s.name): s.difference for s in tested if s.outcome == outcome}
        empty = Difference(
            treated=0, control=0, treated_buyers=0, control_buyers=0, treated_mean=None, control_mean=None
        )
        yield Chart(
            title=f"Uplift in {UNITS[outcome].mean}, with 95% intervals",
            shape="bars",
            x=names,
            series=tuple(say.uplift_series([lines.get((o, n), empty) for n in names], o) for o in found.offers),
            x_label=label,
            y_label="Uplift",
            y_format=UNITS[outcome].uplift,
        )
    for against_control in (True, False):
        for outcome in outcomes:
            title = say.capital(say.outcome_name(project, outcome))
            if own := [s for s in segments if s.outcome == outcome and (s.against == found.control) == against_control]:
                if against_control:
                    leading = {"name": label} | ({"offer": "Offer"} if several else {})
                    yield _comparisons(title, own, leading, ("Test", "Control"))
                else:
                    leading = {"name": label, "offer": "First offer", "against": "Second offer"}
                    yield _comparisons(f"{title}: offers against each other", own, leading, OFFERS)
    text = "Among many segments some differ by chance, and a column that the offer can change misleads."
    yield Note(text=f"{text} Trust a difference once a model confirms it on validation customers.", style="small")
