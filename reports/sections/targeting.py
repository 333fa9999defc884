"""Whom to contact, and what it will earn."""

from collections.abc import Iterator

from reports.blocks import Block, Cell, Chart, Column, Figure, KeyFigures, Note, Series, Table
from reports.formats import show
from reports.sections.wording import SIGN_TONES, UNITS, capital, disclosures, judged_on, notice_notes, offer_name
from reports.views import Selection
from uplift_engine.messages import UpliftError, counted, listing
from uplift_engine.project.project import Project
from uplift_engine.targeting.advice import advise
from uplift_engine.targeting.economics import lacking, money_model
from uplift_engine.targeting.results import Advice, Choice, Estimate

PROFIT = "What the contacts add, less what they cost. Contacting nobody earns 0 (SAS: incremental profit)."


def money(value: float, currency: str) -> str:
    """A total that is known only roughly has no use for cents."""
    return show(value, "money", currency, 0 if abs(value) >= 100 else 2)


def _ends(found: Estimate, size: int, currency: str) -> str:
    places = 0 if (found.high - found.low) * size >= 100 else 2
    return "95% interval " + " to ".join(show(end * size, "money", currency, places) for end in (found.low, found.high))


def _earning(choice: Choice, size: int, currency: str) -> str:
    value = choice.profit.value * size
    return (
        f"{'profit' if value >= 0 else 'result'} is {money(value, currency)} ({_ends(choice.profit, size, currency)})"
    )


def _whom(choice: Choice, size: int) -> str:
    if not choice.shares:
        return "nobody"
    offers = " and ".join(
        f"{share * size:,.0f} with " * (len(choice.shares) > 1) + offer_name(offer)
        for offer, share in choice.shares.items()
    )
    if choice.depth > 1 - 1e-9:
        whom = f"all {size:,} customers" if size > 1 else "the one customer"
    else:
        whom = f"the top {choice.depth * 100:.3g}% ({choice.depth * size:,.0f} of {counted(size, 'customer')})"
    return f"{whom}{':' if len(choice.shares) > 1 else ' with'} {offers}"


def _simple(advice: Advice) -> str:
    simple = "a random pick within the same limits" if advice.limited else "contacting everyone"
    return simple + f" with {offer_name(next(iter(advice.best_simple.shares)))}" * (len(advice.simple) > 1)


def _unproven_order(advice: Advice) -> bool:
    """Whether the model fills limited places without having beaten a random pick."""
    return advice.action == "everyone" and advice.limited


def verdict(advice: Advice, currency: str) -> Iterator[str]:
    """The advice, and then why."""
    size, advised = advice.audience, advice.advised
    best = advice.best_simple
    simple = _simple(advice)
    retest = f"a test of about {float(f'{advice.retest:.2g}'):,.0f} customers" if advice.retest else ""
    if advice.retest and advice.retest > 100 * advice.judges:
        retest = "a test over a hundred times as large"
    whose = "In the model's unproven order, the held-out" if _unproven_order(advice) else "The expected"
    if advice.close:
        lean = f"contact {_whom(advised, size)}" if advised else "contact nobody"
        yield f"Too close to call; on balance, {lean}."
        yield f"For {simple}, the expected {_earning(best, size, currency)}."
        if advised and _unproven_order(advice):
            yield f"{whose} {_earning(advised, size, currency)}."
        yield f"Settling it would take {retest}." if retest else ""
    elif advised:
        yield f"Contact {_whom(advised, size)}. {whose} {_earning(advised, size, currency)}."
    else:
        yield "Contact nobody."
        loss = f"For {simple}, the expected {_earning(best, size, currency)}."
        yield loss if best.depth else "The budget or the number of contacts allows no more."
    if advice.action in ("list", "mix") and advised and advised.gain:
        gain = f"{money(advised.gain.value * size, currency)} ({_ends(advised.gain, size, currency)})"
        yield f"On held-out customers it beats {simple} by {gain}."
    elif best.depth:
        yield f"No list is shown to beat both {simple} and contacting nobody."
        if advised and advice.limited and not advice.close:
            yield f"For that random pick, on the whole campaign, the expected {_earning(best, size, currency)}."
        yield f"Proving the best one would take {retest}, held out." if retest and not advice.close else ""


def advice_notes(project: Project, advice: Advice) -> Iterator[Note]:
    currency, size = project.plan.report.currency, advice.audience
    first, *why = filter(None, verdict(advice, currency))
    if advice.own:
        text = f"Your own cut-off: contact {_whom(advice.own, size)}."
        yield Note(text=f"{text} The expected {_earning(advice.own, size, currency)}.", style="lead")
        text = (
            "This cut-off is your choice, not the advice. One picked by looking at the curve earns less than it shows."
        )
        yield Note(text=f"{text} The advice was: {first}", tone="warning")
        if gain := advice.own.gain:
            against = f"{money(gain.value * size, currency)} ({_ends(gain, size, currency)})"
            yield Note(text=f"On the same held-out customers, its gain over {_simple(advice)} is {against}.")
    else:
        yield Note(text=first, style="lead")
        yield Note(text=" ".join(why))


def assumptions(project: Project, advice: Advice) -> str:
    currency, options = project.plan.report.currency, project.plan.targeting

    def priced(cost: float | str | None) -> str:
        if isinstance(cost, str):
            return f"the amount in '{cost}'"
        return show(cost or 0, "money", currency, max(2, len(f"{cost or 0:.6f}".rstrip("0").partition(".")[2])))

    costs = {}
    for terms in advice.terms:
        contact, incentive = options.costs(terms.offer)
        paid = f"{priced(incentive)} per contacted responder" if incentive else "no incentive"
        costs[terms.offer] = f"{priced(contact)} per contact and {paid}"
    each = [f"{said} for {offer_name(offer)}" for offer, said in costs.items()]
    parts = [
        f"a margin of {advice.worth * 100:.4g}%"
        if advice.outcome == "sales"
        else f"{priced(advice.worth)} per response",
        *(each if len(set(costs.values())) > 1 else set(costs.values())),
        f"a budget of {money(options.budget, currency)}" if options.budget is not None else "",
        f"at most {counted(options.contacts, 'contact')}" if options.contacts is not None else "",
    ]
    return f"This assumes {'; '.join(filter(None, parts))}; and customers like those of this campaign."


def recommendation(project: Project) -> Iterator[Block]:
    """For the summary. It makes no claim about money until the economics are entered."""
    if lacking(project.plan):
        yield Note(text="The advice below does not count the cost of contacting customers.", style="small")
        return
    try:
        advice = advise(project)
    except UpliftError as error:
        yield Note(text=f"There is no advice in money. {error}", tone="warning")
        return
    yield from advice_notes(project, advice)
    yield Note(text=f"{assumptions(project, advice)} The answers below do not count costs.", style="small")


def _figures(advice: Advice, currency: str) -> KeyFigures:
    chosen, size = advice.chosen, advice.audience
    depth, cost, profit = (chosen.depth, chosen.cost, chosen.profit.value) if chosen else (0.0, 0.0, 0.0)
    return KeyFigures(
        figures=(
            Figure(label="Contacts", value=round(depth * size), format="count", detail=f"{depth:.1%} of {size:,}"),
            Figure(label="Cost", value=cost * size, format="money", detail="contacts and expected incentives"),
            Figure(
                label="Held-out profit" if _unproven_order(advice) and not advice.own else "Expected profit",
                value=profit * size,
                format="money",
                detail=_ends(chosen.profit, size, currency) if chosen else "",
                tone=SIGN_TONES[chosen.profit.sign if chosen else 0],
                help=PROFIT,
            ),
            Figure(label="ROI", value=profit / cost if cost else "n/a", format="percent", detail="profit over cost"),
        )
    )


def _chart(advice: Advice) -> Chart:
    size, steps = advice.audience, len(advice.curve)
    value, low, high = (tuple(getattr(at, end) * size for at in advice.curve) for end in ("value", "low", "high"))
    ranked = advice.advised if advice.advised and advice.action in ("list", "mix") else advice.best_simple
    ours, theirs = (
        f": {' or '.join(map(offer_name, choice.shares))}" * (len(advice.simple) > 1)
        for choice in (ranked, advice.best_simple)
    )
    return Chart(
        title="Profit by depth, on held-out customers",
        shape="lines",
        x=tuple(step / (steps - 1) for step in range(steps)),
        series=(
            Series(name=f"Ranked by predicted profit{ours}", values=value, low=low, high=high, role="uplift"),
            Series(name="Ranked by the response model", values=tuple(at * size for at in advice.response_curve)),
            Series(name=f"Everyone{theirs}", values=(advice.response_curve[-1] * size,) * steps, role="reference"),
            Series(name="Nobody", values=(0.0,) * steps, role="control"),
        ),
        x_label="Share of customers contacted",
        y_label=f"Profit on {counted(size, 'customer')}",
        x_format="percent",
        y_format="money",
        marker=advice.chosen.depth if advice.chosen else 0.0,
    )


def _choices(advice: Advice) -> Table:
    def line(choice: Choice, end: str = "") -> tuple[Cell, ...]:
        offers = " and ".join(map(offer_name, choice.shares)) or "no offer"
        name = {
            "everyone": f"{capital(offers)} to {'everyone' if choice.depth == 1 else 'a random pick'}",
            "list": f"The list for {offers}" if choice.shares else "The list (empty)",
            "mix": "The best offer for each customer",
            "response": "As many, by the response model",
            "own": "Your own cut-off",
        }[choice.kind]
        found = [choice.depth, choice.cost]
        for part in (choice.profit, choice.gain):
            found += [part.value, part.low, part.high] if part else []
        return (name + end, *(cell * advice.audience for cell in found), *[None] * (8 - len(found)))

    rows = [line(choice) for choice in (*advice.choices, *filter(None, [advice.own]))]
    rows += [line(choice, " (whole campaign)") for choice in advice.simple if choice not in advice.choices]
    ends = (Column(title="95% low", format="money"), Column(title="95% high", format="money"))
    simple = "a random pick" if advice.limited else "everyone"
    return Table(
        title=f"The choices, measured on {advice.judges:,} held-out customers and scaled to {advice.audience:,}",
        columns=(
            Column(title="Choice"),
            Column(title="Contacts", format="count"),
            Column(title="Cost", format="money"),
            Column(title="Profit", format="money", help=PROFIT),
            *ends,
            Column(title=f"Gain over {simple}", format="money", help="With the best offer, on the same customers."),
            *ends,
        ),
        rows=(*rows, ("Nobody", 0, 0.0, 0.0, *[None] * 5)),
    )


def targeting(project: Project, selection: Selection) -> Iterator[Block]:
    if wanted := lacking(project.plan):
        yield Note(text=f"To see whom to contact and what it will earn, enter {wanted}.", style="lead")
        yield Note(text="An incentive, a budget and a number of contacts are optional. No figure is assumed for you.")
        return
    advice, currency = advise(project), project.plan.report.currency
    models = [money_model(project, terms.offer) for terms in advice.terms]
    yield from advice_notes(project, advice)
    yield from disclosures(project, models)
    if project.plan.targeting.model and not all(model.champion for model in models):
        text = f"'{models[0].name}' is not the champion. A model picked for its results earns less than they show."
        yield Note(text=text, tone="warning")
    yield from notice_notes(advice.notices)
    yield _figures(advice, currency)
    yield _chart(advice)
    if advice.action not in ("list", "mix") and advice.simple[0] not in advice.choices:
        text = "An offer to everyone needs no model, so the advice measures it on the whole campaign."
        yield Note(text=f"{text} The curve has only the held-out customers, and so ends elsewhere.", style="small")
    yield _choices(advice)
    yield Note(text=assumptions(project, advice), style="small")
    lines = [terms.line for terms in advice.terms]
    slopes = " and ".join(f"{show(line.slope, 'number')} ± {show(1.96 * line.error, 'number')}" for line in lines)
    held = project.plan.validation.method not in ("none", "all")
    text = (
        f"The scores of {listing(list(dict.fromkeys(model.name for model in models)))} were calibrated to extra "
        f"{UNITS[advice.outcome].plural} out of fold (slope {slopes}), and training rows fixed the lists. They were "
        f"judged on {judged_on(project) if held else 'three folds of the customers, each in turn'}. A list that only "
        "just proves itself is promised less than it earned there."
    )
    yield Note(text=text, style="small")
