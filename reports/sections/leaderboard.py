"""Which models beat a random choice and each other, once their number is allowed for."""

from collections.abc import Iterator

from reports.blocks import Block, Cell, Chart, Column, Note, Series, Table
from reports.sections import wording as say
from reports.sections.comparison import NOTHING
from reports.sections.picks import pick_offer, pick_outcome, unless_rowless
from reports.sections.wording import MOST_BARS, UNITS
from reports.views import Selection
from uplift_engine.messages import counted, listing
from uplift_engine.project.project import Project
from uplift_engine.project.results import ModelResult
from uplift_engine.records import Outcome
from uplift_engine.validation.results import Board, Contrast, Qini

PAIRED = "Qini minus that model's, on the same customers. The interval is for this pair alone."
ALLOWED = "Allowing for the number of comparisons (SAS: PROC MULTTEST, BONFERRONI)."
SIDE = f"Too close: the two cannot be told apart. {ALLOWED}"
RIVALS = {"champion": "champion", "baseline": "response model"}
SIDES = {1: "Better", 0: "Too close", -1: "Worse"}


def boards(project: Project, offer: str) -> dict[Outcome, Board]:
    with unless_rowless(project):
        return project.leaderboard(offer).boards
    return {}


def entrants(project: Project, offer: str, outcome: Outcome, board: Board) -> list[tuple[ModelResult, Qini]]:
    """The board's models as they are listed, each with its Qini."""
    names = {one.name for one in board.standings}
    models = [model for model in project.models() if model.offer == offer and model.name in names]
    return [(model, qini) for model in models if (qini := model.validation[outcome].qini)]


def finding(board: Board, outcome: Outcome) -> str:
    """What may be claimed. The highest Qini of many is no claim: on noise, too, one model has it."""
    count, leader, what = len(board.standings), board.standings[0].name, f"the uplift in {UNITS[outcome].plural}"
    if not board.usable:
        return f"Of {counted(count, 'model')}, none is shown to rank {what} better than a random choice."
    if board.winner:
        return f"Of {count} models, '{leader}' ranks {what} best: it beats a random choice and every other ranking."
    verb = "ranks" if len(board.usable) == 1 else "rank"
    text = f"Of {counted(count, 'model')}, {len(board.usable)} {verb} {what} better than a random choice."
    if level := board.level[1:]:
        others = listing(level) if len(level) <= 2 else f"{len(level)} others"
        text += f" There is no clear winner: {others} cannot be told apart from '{leader}', which has the highest Qini."
    return text


def _rivals(board: Board) -> Iterator[str]:
    for role, title in RIVALS.items():
        if tested := [one for one in board.standings if getattr(one, role)]:
            better = [one.name for one in tested if getattr(one, role).sign > 0]
            who = f"{len(better)} models beat" if len(better) > 1 else f"'{better[0]}' beats" if better else ""
            yield f"{who or 'No model is shown to beat'} the {title}, '{getattr(board, role)}'."


def _side(contrast: Contrast | None) -> str:
    return "" if contrast is None else "Same order" if contrast.same else SIDES[contrast.sign]


def _standings(board: Board, qinis: dict[str, Qini]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for one in board.standings:
        qini, role = qinis[one.name], {board.baseline: "Response model", board.champion: "Champion"}.get(one.name, "")
        sides = (_side(one.leader) or "Leader", _side(one.champion), _side(one.baseline))
        rows.append((one.name, role, say.standing(one.verdict, qini), qini.value, qini.low, qini.high, one.p, *sides))
    columns = (
        Column(title="Model"),
        Column(title="Role"),
        Column(title="Ranking", help=f"{ALLOWED} That goes for the champion too."),
        *say.QINI_COLUMNS,
        Column(title="Adjusted p", format="p", help=f"One-sided. {ALLOWED}"),
        *(Column(title=f"Against {who}", help=SIDE) for who in ("leader", *RIVALS.values())),
    )
    tones = {row: say.VERDICT_TONES[s.verdict] for row, s in enumerate(board.standings) if s.verdict != "unproven"}
    return Table(title="Leaderboard", columns=columns, rows=tuple(rows), tones=tones)


def _paired(board: Board) -> Iterator[Table]:
    roles = [(role, title) for role, title in RIVALS.items() if any(getattr(one, role) for one in board.standings)]
    columns, rows = [Column(title="Model")], []
    for _, title in roles:
        columns += [Column(title=t, format="number", help=PAIRED) for t in (f"Minus {title}", "95% low", "95% high")]
        columns.append(Column(title="Adjusted p", format="p", help=f"Two-sided. {ALLOWED}"))
    for one in board.standings:
        found = [getattr(one, role) for role, _ in roles]
        rows.append((one.name, *(cell for c in found for cell in ((c.gap, c.low, c.high, c.p) if c else (None,) * 4))))
    if roles:
        yield Table(title="Paired differences in Qini", columns=tuple(columns), rows=tuple(rows))


def _chart(board: Board, qinis: dict[str, Qini]) -> Chart:
    top = [one.name for one in board.standings[:MOST_BARS]]
    names = [one.name for one in board.standings if one.name in (*top, board.champion, board.baseline)]
    values, low, high = (tuple(getattr(qinis[name], part) for name in names) for part in ("value", "low", "high"))
    return Chart(
        title="Qini of each model" if len(names) == len(qinis) else "Qini of the top models, champion and baseline",
        shape="across",
        x=tuple(names),
        series=(Series(name="Qini, with its own 95% interval", values=values, low=low, high=high, role="uplift"),),
        x_label="Model",
        y_label="Qini",
    )


def leaderboard(project: Project, selection: Selection) -> Iterator[Block]:
    offer, outcome = pick_offer(project, selection), pick_outcome(project, selection)
    found = boards(project, offer)
    if not selection.outcome:
        outcome = next(iter(found), outcome)
    if not (board := found.get(outcome)):
        yield Note(text=f"No model of {UNITS[outcome].plural} has been judged." if found else NOTHING, style="lead")
        return
    entered = entrants(project, offer, outcome, board)
    qinis = {model.name: qini for model, qini in entered}
    yield Note(text=finding(board, outcome), style="lead")
    if board.champion and qinis[board.champion].verdict == "reliable" and board.champion not in board.usable:
        text = f"The champion '{board.champion}' is still reliable: it was fixed beforehand, so it is judged alone."
        yield Note(text=f"{text} Here it counts as one of many.")
    if sentences := " ".join(_rivals(board)):
        yield Note(text=sentences)
    if waiting := sum(own == offer and model.outcome == outcome for model, own in project.pending()):
        yield Note(text=f"{counted(waiting, 'more model')} must be built to take part.", tone="warning")
    yield from say.disclosures(project, [model for model, _ in entered])
    yield _chart(board, qinis)
    yield from say.explained(_standings(board, qinis), *_paired(board))
    text = f"Judged on {say.judged_on(project)}. Verdicts here allow for {counted(board.tests, 'ranking')}, "
    text += "over all offers and outcomes. The summary judges the champion alone, which needs no such allowance. "
    text += "The leader's Qini flatters it, since it was picked for being the highest."
    yield Note(text=text, style="small")
