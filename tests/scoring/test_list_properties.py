"""Whatever the options, formats and spellings: nobody who opted out is contacted, nobody twice, and no cap is passed.

The oracle is the simulation itself. It knows which person each row is and whom it put on a list, and spells them
afterwards, so it shares no matching with the product.
"""

import random
from collections import Counter

import pandas as pd
import pytest

from tests.scoring.people import LIST_FORMATS, TYPED_FORMATS, customers, write_list
from uplift_engine.messages import UpliftError
from uplift_engine.scoring import inputs
from uplift_engine.scoring.score import score_file

ABSENT = 20  # people who may be on a list, and are not among today's customers
ID_STYLES = ("{}", "{:08}", "C{:06}", "ab-{}-x")
HEADINGS = {
    "customer_id": ["customer_id", "CUSTOMER_ID", "cust_no", "id"],
    "email": ["email", "EMAIL", "address"],
    "mobile": ["mobile", "phone"],
    "card": ["card", "loyalty_no"],
}


def respelled(draw, column, value):
    spellings = [value, value.upper(), value.lower(), f" {value} ", f"'{value}"]
    if column == "customer_id" and value.isdigit():
        spellings += [str(int(value)), f"00{value}", f"{int(value)}.0", f"'00{value}", f'="{value}"']
    if column == "mobile":
        area = value[3:7]
        number = value[7:]
        spellings += [value[1:], f"0{area} {number}", f"+44 (0){area}-{number}", f"0044{area}{number}", area + number]
    return draw.choice(spellings)


def suppression_table(draw, people):
    """A sheet that names these people by one column, by a mixture, or by several columns beside other facts."""
    layout = draw.choice(["one", "mixed", "several"])
    if layout == "mixed":
        columns = [draw.choice(list(HEADINGS)) for _ in people]
        return pd.DataFrame(
            {"opted_out": [respelled(draw, own, row[own]) for own, row in zip(columns, people, strict=True)]}
        )
    columns = draw.sample(list(HEADINGS), 1 if layout == "one" else 2)
    table = pd.DataFrame({own: [respelled(draw, own, row[own]) for row in people] for own in columns})
    if layout == "several":
        for row in table.index:
            if draw.random() < 0.3:
                table.loc[row, draw.choice(columns)] = ""
        table["reason"] = [draw.choice(["asked", "bounced"]) for _ in people]
        table["date"] = "2026-01-04"
    return table.rename(columns={own: draw.choice(HEADINGS[own]) for own in columns})


def suppression_lists(draw, everyone, folder):
    """The paths of up to three lists, and the people on them."""
    paths = []
    listed = set()
    for number in range(draw.randint(0, 3)):
        form = draw.choice(LIST_FORMATS)
        tables = []
        for _ in range(draw.randint(1, 3) if form in ("xlsx", "zip") else 1):
            people = draw.sample(range(len(everyone)), draw.randint(1, 15))
            listed.update(people)
            tables.append(suppression_table(draw, everyone.iloc[people].to_dict("records")))
        header = form in TYPED_FORMATS or draw.random() < 0.6
        paths.append(write_list(folder, f"never, {number}", form, tables, header))
    return paths, listed


def options(draw):
    possible = {
        "scoring.top_ranks": draw.randint(1, 10),
        "scoring.control_share": draw.choice([0.1, 0.5]),
        "targeting.value": draw.choice([8, 40]),
        "targeting.contacts": draw.randint(0, 60),
        "targeting.budget": draw.choice([0, 5, 22.2, 70]),
        "targeting.depth": draw.choice([0.1, 0.6]),
        "targeting.contact_costs.letter": 1.5,
    }
    chosen = {key: value for key, value in possible.items() if draw.random() < 0.45}
    if draw.random() < 0.85:
        chosen["targeting.contact_cost"] = draw.choice([0.1, 2, "postage"])
    return chosen


def check(seed, makers, folder, monkeypatch):
    """Score one simulated case, assert the three properties, and return what was counted."""
    draw = random.Random(seed)
    size = draw.randint(30, 200)
    everyone = customers(size + ABSENT, seed, first_id=draw.choice([1, 100_001]))
    everyone["customer_id"] = everyone.customer_id.astype(int).map(draw.choice(ID_STYLES).format)
    person = [*range(size), *draw.choices(range(size), k=draw.choice([0, 5, size]))]
    draw.shuffle(person)
    rows = everyone.iloc[person].reset_index(drop=True)
    for column in HEADINGS:
        if draw.random() < 0.5:
            rows[column] = [respelled(draw, column, value) for value in rows[column]]
    earlier = pd.Series(person).duplicated(keep="last")  # of a person with several rows, only the last has addresses
    rows.loc[earlier, ["email", "mobile"]] = ""
    rows.loc[earlier, "age"] = 79
    source = write_list(folder, "customers", draw.choice(["csv", "parquet", "xlsx"]), [rows])
    paths, listed = suppression_lists(draw, everyone, folder)

    chosen = options(draw)
    project = draw.choice(makers)(chosen | {"scoring.suppress": paths})
    offers = project.overview().offers
    has_advice = "targeting.value" in chosen and "targeting.contact_cost" in chosen
    model = None
    if draw.random() < 0.3 or (len(offers) > 1 and ("scoring.top_ranks" in chosen or not has_advice)):
        model = project.model(draw.choice([None, "response"]), draw.choice(offers))
    monkeypatch.setattr(inputs, "BATCH", draw.choice([37, 200_000]))
    output = folder / f"list{draw.choice(['.csv', '.parquet'])}"
    try:
        score_file(project, source, output, model)
    except UpliftError as error:
        reasons = ("The budget cannot be kept", "Enter the cost of a contact for", "Say whom to contact")
        assert any(reason in str(error) for reason in reasons), f"seed {seed}: {error}"
        assert not output.exists()
        return Counter(refused=1)

    found = pd.read_csv(output) if output.suffix == ".csv" else pd.read_parquet(output)
    found["person"] = person
    limited = "targeting.contacts" in chosen or "targeting.budget" in chosen
    if "contact" not in found:
        assert not paths and not limited, seed
        return Counter(scores_only=1)
    contacted = found[found.contact == 1]
    used = found[found.contact + found.get("control", 0) > 0]
    assert not listed & set(used.person), seed
    assert used.person.is_unique and not (found.contact * found.get("control", 0)).any(), seed
    if paths:  # and nobody else is suppressed
        assert found.suppressed.astype(bool).tolist() == found.person.isin(listed).tolist(), seed
    assert len(contacted) <= chosen.get("targeting.contacts", size), seed
    if "targeting.budget" in chosen:
        spent = 0.0
        for row, offer in contacted.offer.items():
            cost = chosen.get(f"targeting.contact_costs.{offer}", chosen.get("targeting.contact_cost"))
            spent += rows.postage[row] if cost == "postage" else cost
        assert spent <= chosen["targeting.budget"] + 1e-9, seed
    return Counter(
        lists=1,
        limited=limited,
        rows=len(found),
        contacts=len(contacted),
        suppression_files=len(paths),
        opted_out=len(listed & set(person)),
        repeated_rows=len(person) - size,
    )


@pytest.mark.parametrize(
    "seeds", [range(25), pytest.param(range(25, 325), marks=pytest.mark.long)], ids=["quick", "many"]
)
def test_no_list_contacts_someone_who_opted_out_or_anyone_twice_or_passes_a_cap(
    one_offer, two_offers, tmp_path, monkeypatch, seeds
):
    counts = Counter()
    for seed in seeds:
        (folder := tmp_path / str(seed)).mkdir()
        counts += check(seed, [one_offer, two_offers], folder, monkeypatch)
    print(dict(counts))
    assert counts["lists"] > 0.7 * len(seeds)
