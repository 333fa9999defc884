"""One contact for each person, limits that hold, and columns that are copied as written."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from reports.views import VIEWS, Selection
from tests.scoring.people import customers
from uplift_engine.messages import UpliftError
from uplift_engine.scoring import inputs
from uplift_engine.scoring.identity import SeenIds
from uplift_engine.scoring.score import score_file, score_table
from uplift_engine.targeting.readout import read_out

PEOPLE = customers(400)
MONEY = {"targeting.value": 20, "targeting.contact_cost": 2}


def as_text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_repeats_are_found_across_any_number_of_parts():
    hashes = np.random.default_rng(0).integers(0, 3000, 5000).astype(np.uint64)
    seen = SeenIds()
    found = np.concatenate([seen.add(part) for part in np.array_split(hashes, 37)])
    assert found.tolist() == pd.Series(hashes).duplicated().tolist()


@pytest.mark.parametrize("limits", [{}, {"targeting.contacts": 40}, MONEY | {"targeting.contacts": 40}])
def test_repeated_rows_change_nobodys_contact(one_offer, monkeypatch, limits):
    project = one_offer(limits | {"scoring.control_share": 0.2})
    once = score_table(project, PEOPLE)
    monkeypatch.setattr(inputs, "BATCH", 150)
    again = PEOPLE[:200].assign(customer_id="'00" + PEOPLE.customer_id[:200] + ".0")
    twice = score_table(project, pd.concat([PEOPLE, again], ignore_index=True))
    pd.testing.assert_frame_equal(twice[:400], once)
    assert not twice[400:][["contact", "control"]].to_numpy().any()
    assert VIEWS["list"].page(project, Selection()).blocks[0].text.startswith("400 customers")
    assert project.results["scored"].notices[-1].text.startswith("200 rows repeat the ID of an earlier row.")


def test_an_id_with_a_prefix_is_one_person_in_every_spelling(one_offer):
    people = PEOPLE[:4].assign(customer_id=["C-00123", "c123", "C 0123", "D123"])
    assert score_table(one_offer({"scoring.top_ranks": 10}), people).contact.tolist() == [1, 0, 0, 1]


def test_customers_without_an_id_are_not_one_person(one_offer):
    people = PEOPLE[:4].assign(customer_id=["", None, "NULL", "NULL"])
    assert score_table(one_offer({"scoring.top_ranks": 10}), people).contact.sum() == 4


@pytest.mark.parametrize(
    ("changes", "contacts"),
    [
        ({"targeting.contacts": 20}, 20),
        ({"targeting.contacts": 0}, 0),
        ({"targeting.contacts": 20, "scoring.control_share": 0.3}, 20),
        ({"targeting.depth": 0.1}, 40),
        ({"targeting.budget": 0.3, "targeting.contact_cost": 0.1}, 3),
        (MONEY | {"targeting.budget": 21, "scoring.top_ranks": 3}, 10),
        (MONEY | {"targeting.budget": 21, "targeting.contacts": 4, "scoring.top_ranks": 3}, 4),
    ],
)
def test_a_limit_goes_to_the_highest_scores(one_offer, changes, contacts):
    found = score_table(one_offer(changes), PEOPLE)
    chosen = (found.contact + found.get("control", 0)) == 1
    assert found.contact.sum() == contacts
    assert (found.uplift[chosen] >= found.uplift[~chosen].max()).all()


def test_a_limit_holds_for_a_model_that_the_advice_is_not_about(two_offers):
    project = two_offers(MONEY | {"targeting.contact_costs.letter": 5, "targeting.budget": 50})
    assert score_table(project, PEOPLE, project.model("response", "letter")).contact.sum() == 10


def test_a_budget_counts_a_cost_column_and_the_expected_incentives(one_offer):
    changes = {"targeting.contact_cost": "postage", "targeting.budget": 30, "scoring.top_ranks": 5}
    found = score_table(one_offer(changes), PEOPLE)
    assert 30 - 1.3 < (found.contact * PEOPLE.postage).sum() <= 30
    found = score_table(one_offer(changes | MONEY | {"targeting.incentive_cost": 10}), PEOPLE)
    assert found.contact.sum() in (3, 4)  # about two in three of the best respond


@pytest.mark.parametrize("costs", [{}, {"targeting.incentive_cost": 5}])
def test_a_budget_without_known_costs_is_refused(one_offer, costs):
    with pytest.raises(UpliftError, match="The budget cannot be kept"):
        score_table(one_offer(costs | {"targeting.budget": 100}), PEOPLE)


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_carried_columns_are_copied_as_written(one_offer, tmp_path, suffix):
    people = PEOPLE[:3].assign(age=["07", "43", "50.0"], city=["köln ", "Köln", "Gdańsk"], postage=["0.70", "1", "NA"])
    people.to_csv(tmp_path / "new.csv", index=False)
    carried = ["age", "city", "postage", "zip", "mobile"]
    score_file(one_offer({"scoring.carry": carried}), tmp_path / "new.csv", output := tmp_path / f"list{suffix}")
    if suffix == ".xlsx":
        found = pd.read_excel(output, engine="openpyxl", dtype=object, keep_default_na=False)
    else:
        found = as_text(output) if suffix == ".csv" else pd.read_parquet(output)
    assert found[carried].to_numpy().tolist() == people[carried].to_numpy().tolist()


def test_a_phone_that_is_stored_as_a_number_keeps_its_digits(one_offer, tmp_path):
    PEOPLE[:2].assign(mobile=[447700972251.0, None]).to_parquet(tmp_path / "new.parquet")
    for name in ("list.csv", "list.xlsx"):
        score_file(one_offer({"scoring.carry": ["mobile"]}), tmp_path / "new.parquet", tmp_path / name)
    assert as_text(tmp_path / "list.csv").mobile.tolist() == ["447700972251", ""]
    cell = openpyxl.load_workbook(tmp_path / "list.xlsx").active["D2"]
    assert (cell.value, cell.number_format) == (447700972251, "0")


def test_a_csv_list_opens_in_excel_with_its_accents_and_runs_nothing(one_offer, tmp_path):
    formulas = ["=1+1", "@x", "+SUM(A1)", "-2+3", "+1+1", "\t=1", "-cmd|' /C calc'!A0", "=\n1"]
    harmless = ["+447700972251", "+44 7700 972251", "+1 (212) 555-0100", "-5", "-1.234,50", "-", "a=b", "Łódź"]
    values = formulas + harmless
    PEOPLE[:16].assign(customer_id=values, **{"=note": values}).to_csv(tmp_path / "new.csv", index=False)
    score_file(one_offer({"scoring.carry": ["=note"]}), tmp_path / "new.csv", tmp_path / "list.csv")
    found = as_text(tmp_path / "list.csv")
    expected = [f"'{value}" for value in formulas] + harmless
    assert found.customer_id.tolist() == found["'=note"].tolist() == expected
    assert (tmp_path / "list.csv").read_bytes().startswith(b'\xef\xbb\xbf"customer_id"')


def test_a_csv_list_with_an_escaped_offer_and_repeated_ids_is_read_out(two_offers, tmp_path):
    people = customers(3000, seed=2)
    pd.concat([people, people[:500]]).to_csv(tmp_path / "new.csv", index=False)
    project = two_offers(MONEY | {"scoring.control_share": 0.3, "readout.file": str(tmp_path / "results.csv")})
    scored = score_file(project, tmp_path / "new.csv", tmp_path / "list.csv")
    results = as_text(tmp_path / "list.csv")
    assert "'-10% voucher" in set(results.offer)
    results.assign(bought=np.arange(len(results)) % 2).to_csv(tmp_path / "results.csv", index=False)
    contacted = {own.offer: sum(rank.contacted for rank in own.ranks) for own in read_out(project).offers}
    assert contacted == scored.offers


def test_a_list_is_refused_where_most_of_an_important_category_is_unknown(one_offer):
    people = PEOPLE.assign(city=PEOPLE.city.replace({"Köln": "Cologne", "Gdańsk": "Danzig"}))
    with pytest.raises(UpliftError, match=r"'city'.*'Cologne'.*allow_unseen"):
        score_table(one_offer({"scoring.top_ranks": 3}), people)
    for changes in ({}, {"scoring.top_ranks": 3, "scoring.allow_unseen": True}):
        score_table(project := one_offer(changes), people)
        assert [notice.code for notice in project.results["scored"].notices] == ["mostly-unseen"]


def test_a_category_that_hardly_counts_may_be_unknown(project, new):
    project.plan = project.plan.changed({"scoring.top_ranks": 3})
    assert score_table(project, new.assign(gender="unstated")).contact.any()


def test_an_unseen_value_is_quoted_only_to_the_analyst(one_offer):
    score_table(project := one_offer({}), PEOPLE.assign(city=["Little Snoring", *PEOPLE.city[1:]]))
    (notice,) = project.results["scored"].notices
    assert notice.examples == ("Little Snoring",)
    pages = [VIEWS[view].page(project, Selection()).model_dump_json() for view in ("list", "drift")]
    assert "Snoring" not in "".join(pages)
