"""From a file and its roles to the experiment's design. What is still open is gathered, to be asked together."""

from dataclasses import dataclass

import numpy as np

from uplift_engine.data.customers import Customers, combined, customers, identities, spelled
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.design import amounts, counts, outcomes, repeats, selection
from uplift_engine.data.design.assignment import even_out
from uplift_engine.data.design.chance import REDRAWN, switching
from uplift_engine.data.design.delivery import reach, return_the_missed
from uplift_engine.data.design.record import ExperimentDesign, Row
from uplift_engine.data.design.timing import Timing, timing_of
from uplift_engine.data.design.units import find_unit
from uplift_engine.data.design.waves import Waves, campaign_date, leave_out_earlier_periods, wave_columns
from uplift_engine.data.guess import role_questions
from uplift_engine.data.options import Roles
from uplift_engine.messages import Notice, UpliftError
from uplift_engine.questions import Ask, together
from uplift_engine.records import Ints


@dataclass(frozen=True, eq=False)
class Settled:
    """A file with its design. While `customers.asks` holds a question, both rest on a supposed answer."""

    customers: Customers
    design: ExperimentDesign
    timing: Timing
    date: str | None  # the campaign's, chosen or evident


def settle(data: Dataset, roles: Roles, source: str | None = None, first: Customers | None = None) -> Settled:
    """The design of the experiment in a file.

    `source` is the column that names the file of each row, where several were stacked. `first` is the main file, where
    this is the second. Roles that are missing are asked for at once, since nothing else can be checked without them.
    """
    asks: list[Ask] = role_questions(data, roles)
    if asks:
        raise together(asks)
    try:
        return _settled(data, spelled(data, roles), asks, source, first)
    except UpliftError:
        if asks:  # the error may only follow from a supposed answer
            raise together(asks) from None
        raise


def _settled(data: Dataset, roles: Roles, asks: list[Ask], source: str | None, first: Customers | None) -> Settled:
    # Who is in the file, and in which group.
    if ask := counts.count_question(data, roles):
        asks.append(ask)
        roles = roles.changed(ask.answers[0].changes)
    if roles.count:
        data = counts.expanded(data, roles, roles.count)
    found = customers(data, roles, asks, first)
    outcomes.ask_about_groups(found)
    counts.apply_sampling_weight(found)
    return_the_missed(found)
    amounts.clean_sales(found)

    # Which rows count, and what each is.
    waves = _waves(found, source)
    unapplied = selection.apply_filters(found, waves.columns, strict=first is None)
    selection.leave_out_blank_outcomes(found)
    row = _one_row_each(found, waves)
    if row == "buyer":
        waves = Waves.of(found.data, [], None)

    # What was drawn, and with what chance.
    unit_column = roles.unit or (None if row in ("count", "buyer") else find_unit(found, waves.code))
    if unit_column and not roles.unit and repeats.take_key_for_id(found, unit_column):
        row = repeats.merge_repeats(found, waves.code)
        unit_column = find_unit(found, waves.code)
    unit = identities(found.data.table[unit_column]) if unit_column else found.customer
    timing = timing_of(found, waves, unit_column)
    strata = even_out(found, timing, _draws(found, unit, waves.code))
    found.require_groups()

    reached_column, reached = reach(found, unapplied)
    design = ExperimentDesign(
        weight=found.weight,
        row=row,
        customer=found.customer,
        unit=unit,
        unit_column=unit_column,
        strata=strata,
        chances=found.chances,
        sampling_weight=roles.weight,
        good=found.good,
        reached=reached,
        reached_column=reached_column,
    )
    outcomes.ask_before_claiming_harm(found, design.shared_units(found.rows))
    if unit_column and unit is not None:
        _note_units(found, unit_column, unit)
    repeats.note_repeats(found)
    return Settled(found, design, timing, waves.date)


def _waves(found: Customers, source: str | None) -> Waves:
    """The file's waves. The customers' IDs are settled on the way, since each helps to tell the other."""
    data = found.data
    date = found.roles.date or campaign_date(data)
    waves = Waves.of(data, wave_columns(found, [name for name in (found.roles.campaign, date, source) if name]), date)
    leave_out_earlier_periods(found, waves.columns)
    repeats.take_repeating_id(found, waves.code)
    repeats.forget_placeholder_id(found)
    if waves.columns and repeats.waves_are_the_orders(found):
        return Waves.of(data, [], None if date in waves.columns else date)
    return waves


def _one_row_each(found: Customers, waves: Waves) -> Row:
    """Give each customer one row in each wave, check their outcomes, and say what a row of the file was."""
    found.require_groups()
    repeats.leave_out_both_groups(found, waves.code)
    found.require_groups()
    row = repeats.merge_repeats(found, waves.code)
    amounts.note_sales(found)
    if found.roles.group_sizes:
        counts.add_non_buyers(found)
        return "buyer"
    outcomes.ask_if_only_buyers(found)
    outcomes.ask_if_control_can_respond(found)
    return "count" if found.roles.count else row


def _draws(found: Customers, unit: Ints | None, wave: Ints) -> Ints | None:
    """For the rows that count, a code for each time that a group was drawn. None if each row was drawn by itself."""
    rows = found.rows
    if unit is None or np.bincount(unit[rows]).max() == 1:
        return None
    treated = found.group[rows] > 0
    if switching(unit[rows], treated, wave[rows]) > REDRAWN:
        return None
    in_both = (np.bincount(unit[rows], treated) > 0) & (np.bincount(unit[rows], ~treated) > 0)
    draws = combined(unit[rows], wave[rows]) if in_both.any() else unit[rows]
    return draws if np.bincount(draws).max() > 1 else None


def _note_units(found: Customers, column: str, unit: Ints) -> None:
    rows = found.rows
    in_control = len(np.unique(unit[rows][found.group[rows] == 0]))
    in_test = len(np.unique(unit[rows][found.group[rows] > 0]))
    text = (
        f"The groups were drawn by '{column}': {in_test:,} in test and {in_control:,} in control. Intervals and the "
        "partition go by these, not by customers."
    )
    found.notices.append(Notice(code="unit", text=text))
