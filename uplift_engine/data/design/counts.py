"""Files in which a row stands for several customers: a table of counts, a weighted sample, or buyers alone."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from uplift_engine.data.columns import codes_of, numbers
from uplift_engine.data.customers import ROLES, Customers
from uplift_engine.data.dataset import Dataset, value_key
from uplift_engine.data.design.chance import falls_unevenly
from uplift_engine.data.names import means, mentions
from uplift_engine.data.options import Roles
from uplift_engine.data.readers.limits import check_size
from uplift_engine.messages import Notice, UpliftError, listing
from uplift_engine.questions import Answer, Ask
from uplift_engine.records import Floats

COUNT = r"count|counts|cnt|n|customers|nobs"
WEIGHT = r"weights?|wt|wgt|expansion|sampl\w*"
SAMPLED_SHARE = r"rate|prob\w*|fraction"  # of a column that holds one over the weight
WIDEST_TABLE = 20  # columns. A table that crosses more than this would have a row for each customer anyway
EXPECTED_TWINS = 15  # pairs of identical rows that chance would give, from which a lack of them shows a table of counts
FEW_WEIGHTS = 20  # distinct values. A body weight has more, and a sampling weight has one per stratum
EACH_ROW_A_CUSTOMER = Answer(label="No, each row is one customer", changes={"row": "customer"})


def _is_count(data: Dataset, name: str) -> bool:
    if data.kind(name) != "number" or data.table[name].null_count:
        return False
    values = numbers(data.table[name])
    return bool(values.min() >= 0 and values.mean() > 1 and not (values % 1).any())


def _counts_responders(data: Dataset, roles: Roles, count: str) -> bool:
    """Whether the response says how many of a row's customers responded, rather than yes or no."""
    if not roles.response or data.kind(roles.response) != "number":
        return False
    responders = np.nan_to_num(numbers(data.table[roles.response]))
    possible = (responders >= 0) & (responders <= numbers(data.table[count])) & (responders % 1 == 0)
    return bool(responders.max() > 2 and possible.all())


def _crosses_the_others(data: Dataset, roles: Roles, name: str) -> bool:
    """Whether every row has a combination of the other columns to itself, where customers would often share one."""
    keys = [other for other in data.names if other not in (name, roles.sales)]
    twins = data.rows**2 / 2
    for key in keys:
        shares = np.bincount(codes_of(data.table[key]) + 1) / data.rows
        twins *= np.square(shares).sum()
        if twins < EXPECTED_TWINS:
            return False
    return bool(data.table.group_by(keys).aggregate([]).num_rows == data.rows)


def count_question(data: Dataset, roles: Roles) -> Ask | None:
    """The question for a file that looks like a table of counts."""
    if roles.id or roles.count or roles.weight or roles.row or len(data.names) > WIDEST_TABLE:
        return None
    taken = {getattr(roles, role) for role in ROLES}
    for name in data.names:
        if name in taken or not _is_count(data, name):
            continue
        named = means(name, COUNT) or name.upper() == "_FREQ_"
        if named or _counts_responders(data, roles, name) or _crosses_the_others(data, roles, name):
            total = numbers(data.table[name]).sum()
            text = f"Is this a table of counts, in which '{name}' says how many customers a row stands for?"
            text += f" It would then hold {total:,.0f} customers, not {data.rows:,}."
            changes: dict[str, str | tuple[str, ...]] = {"count": name}
            if roles.sales and roles.response:
                text += f" '{roles.sales}' could not be used, since totals do not show how customers differ."
                changes["sales"] = ""
            elif roles.sales:
                text += " It would need a response, since totals of sales do not show how customers differ."
            yes = Answer(label=f"Yes, '{name}' counts customers", changes=changes)
            return Ask(code="counts", text=text, columns=(name,), answers=(yes, EACH_ROW_A_CUSTOMER))
    return None


def expanded(data: Dataset, roles: Roles, column: str) -> Dataset:
    """A table of counts with a row for each customer."""
    if not _is_count(data, column):
        raise UpliftError(f"'{column}' cannot count customers: it must hold a whole number, 0 or more, in every row.")
    if roles.sales:
        raise UpliftError(
            f"'{roles.sales}' cannot be the sales of a table of counts, since totals do not show how customers differ. "
            "Use a response, or a file with a row for each customer."
        )
    counts = numbers(data.table[column])
    if "_TYPE_" in data.names and data.kind("_TYPE_") == "number":  # SAS's lower types are subtotals
        kinds = numbers(data.table["_TYPE_"])
        counts = counts * (kinds == kinds.max())
    check_size(f"Counted by '{column}', {data.source.name or 'the data'}", int(counts.sum()), len(data.names))
    rows = np.repeat(np.arange(data.rows), counts.astype(np.intp))
    table = data.table.take(rows)
    if roles.response and _counts_responders(data, roles, column):
        place_in_row = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
        responded = place_in_row < numbers(data.table[roles.response])[rows]
        table = table.set_column(data.names.index(roles.response), roles.response, pa.array(responded.astype(np.int64)))
    text = f"Each row counts as often as '{column}' says, which makes {len(rows):,} customers of {data.rows:,} rows."
    notices = (*data.source.notices, Notice(code="counts", text=text))
    return Dataset(table, data.source.model_copy(update={"notices": notices, "digest": ""}))


def _weights(data: Dataset, name: str) -> Floats | None:
    if data.kind(name) != "number":
        return None
    values = numbers(data.table[name])
    if not (values > 0).all():
        return None
    return 1 / values if mentions(name, SAMPLED_SHARE) else values


def _could_be_a_sampling_weight(found: Customers, name: str, weights: Floats) -> bool:
    """Whether the weights vary within a group, and either are named for a sample or follow the outcome."""
    weights = weights[found.rows]
    group = found.group[found.rows]
    if all(np.ptp(weights[group == number]) == 0 for number in np.unique(group)):
        return False
    if mentions(name, r"sampl\w*"):
        return True
    heavier = weights > weights.min()
    return len(np.unique(weights)) <= FEW_WEIGHTS and falls_unevenly(heavier, found.events()[0].astype(np.intp))


def apply_sampling_weight(found: Customers) -> None:
    """Weight the rows by the sampling weight, or ask about a column that looks like one."""
    data = found.data
    if name := found.roles.weight:
        if (weights := _weights(data, name)) is None:
            raise UpliftError(f"'{name}' cannot be a sampling weight: it must hold a number above zero in every row.")
        found.weight = weights / weights.mean()
        return
    if found.roles.row or found.roles.count:
        return
    for name in data.names:
        if name in found.role_columns or not mentions(name, WEIGHT) or (weights := _weights(data, name)) is None:
            continue
        if _could_be_a_sampling_weight(found, name, weights):
            text = f"Is this a sample, in which '{name}' shows how many customers a row stands for?"
            text += " Without its weights, a sample that favours responders overstates the uplift."
            yes = Answer(label=f"Yes, '{name}' is a sampling weight", changes={"weight": name})
            found.asks.append(Ask(code="weight", text=text, columns=(name,), answers=(yes, EACH_ROW_A_CUSTOMER)))
            found.weight = weights / weights.mean()
            found.afterwards[name] = "it may be a sampling weight"
            return


def add_non_buyers(found: Customers) -> None:
    """Fill each group of a file of buyers up to its stated size, with customers of whom nothing else is known."""
    stated = {value_key(name): size for name, size in found.roles.group_sizes.items()}
    if absent := [name for name in found.names if value_key(name) not in stated]:
        raise UpliftError(f"A file of buyers needs the full size of every group, but {listing(absent)} has none.")
    if found.roles.filters:
        raise UpliftError("A file of buyers cannot be filtered, since the groups' sizes would no longer hold.")
    missing = np.array([stated[value_key(name)] for name in found.names]) - found.sizes
    if missing.min() < 0:
        short = int(missing.argmin())
        raise UpliftError(
            f"The file has {found.sizes[short]:,} customers of '{found.names[short]}', more than its size."
        )
    data = found.data
    added = int(missing.sum())
    check_size("The campaign", data.rows + added, len(data.names))
    places = np.arange(data.rows + added)
    table = data.table.take(pa.array(places, mask=places >= data.rows))
    found.data = replace(data, table=table, source=data.source.model_copy(update={"digest": ""}))
    found.group = np.append(found.group, np.repeat(np.arange(len(missing)), missing))
    found.outcomes = {outcome: np.append(values, np.zeros(added)) for outcome, values in found.outcomes.items()}
    found.weight = np.append(found.weight, np.ones(added))
    found.customer = None
    others = (name for name in data.names if name not in found.role_columns)
    found.afterwards |= dict.fromkeys(others, "it is known for buyers only")
    text = f"The file holds only buyers. The other {added:,} customers count as having bought nothing."
    found.notices.append(Notice(code="buyers-only", text=text))
