"""The list of scored customers."""

import json
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from app.cli.main import main
from reports.views import VIEWS, Selection
from uplift_engine import build, load, read, save
from uplift_engine.data.example import example
from uplift_engine.messages import UpliftError
from uplift_engine.project.project import Project
from uplift_engine.scoring import inputs, writers
from uplift_engine.scoring.evaluate import evaluate
from uplift_engine.scoring.score import score_file, score_table


def choose(project, **options):
    project.plan = project.plan.changed({f"scoring.{name}": value for name, value in options.items()})
    return project


def written(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return path


def lines(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    reader = pd.read_csv if path.suffix == ".csv" else partial(pd.read_excel, engine="openpyxl")
    return reader(path, dtype={"customer_id": str, "note": str}, keep_default_na=False)


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_the_list_has_each_customers_score_and_rank_in_order(project, new, tmp_path, suffix):
    score_file(project, written(new, tmp_path / "new.csv"), output := tmp_path / f"list{suffix}")
    found, model = lines(output), project.model()
    assert list(found) == ["customer_id", "uplift", "rank"]
    assert found.customer_id.tolist() == new.customer_id.tolist()
    expected = evaluate([model.model], read(new))[0]
    np.testing.assert_allclose(found.uplift, expected, atol=1e-12)
    assert found["rank"].tolist() == [1 + sum(score < cutoff for cutoff in model.cutoffs) for score in expected]


def test_validation_customers_get_the_ranks_that_they_were_judged_in(project):
    rows, _ = project.campaign().held_out()
    found = score_table(project, project.data.table.take(rows))
    judged = project.model().validation["response"].ranks
    sizes = [line.observed.treated + line.observed.control for line in judged]
    assert found["rank"].value_counts().sort_index().tolist() == sizes
    assert found.customer_id.dtype == np.int64


def test_a_method_that_only_ranks_writes_a_score(project, new):
    assert list(score_table(project, new, project.model("response")))[:3] == ["customer_id", "score", "rank"]


def test_columns_match_by_name_and_the_layout_is_the_new_files_own(project, new, tmp_path):
    other = new[new.columns[::-1]].rename(columns=str.upper).assign(REGION=new.region.str.upper() + " ")
    path = written(other, tmp_path / "new.csv", sep=";", decimal=",")
    pd.testing.assert_frame_equal(score_table(project, path), score_table(project, new))


@pytest.mark.parametrize("column", ["recency_days", "customer_id"])
def test_a_missing_column_is_refused_by_name_and_leaves_nothing(project, new, tmp_path, column):
    path = written(new.drop(columns=column), tmp_path / "new.csv")
    with pytest.raises(UpliftError, match=f"no column '{column}'"):
        score_file(project, path, tmp_path / "list.csv")
    with pytest.raises(UpliftError, match=f"no column '{column}'"):
        score_table(project, new.drop(columns=column))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_stopping_halfway_leaves_the_earlier_list(project, new, tmp_path, monkeypatch, suffix):
    def stop(rows):
        if rows > 1000:
            raise KeyboardInterrupt

    monkeypatch.setattr(inputs, "BATCH", 500)
    (output := tmp_path / f"list{suffix}").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        score_file(project, written(new, tmp_path / "new.csv"), output, progress=stop)
    assert output.read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_unusable_outputs_are_refused(project, new, tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "SHEET_ROWS", 1999)
    path = written(new, tmp_path / "new.csv")
    for name, reason in {"list.xlsx": r"Write \.csv", "list.txt": r"\.parquet or", "new.csv": "is an input"}.items():
        with pytest.raises(UpliftError, match=reason):
            score_file(project, path, tmp_path / name)
    with pytest.raises(UpliftError, match=r"no (rows|customers)"):
        score_file(project, written(new[:0], path), tmp_path / "list.csv")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_ids_and_carried_text_stay_as_they_were(project, new, tmp_path, suffix):
    ids, notes = ["00123", "9007199254740993123", "", "1e5"], ["=1+1", "#N/A", 'say "hi",\nthen go', "+44 20"]
    path = written(new[:4].assign(customer_id=ids, note=notes, rank="A"), tmp_path / "new.csv")
    score_file(choose(project, carry=("note", "rank", "AGE")), path, output := tmp_path / f"list{suffix}")
    found = lines(output).fillna("")
    if suffix == ".csv":
        notes[0] = "'=1+1"
    assert (found.customer_id.tolist(), found.note.tolist()) == (ids, notes)
    assert (found.rank_input.tolist(), found.age.tolist()) == (["A"] * 4, new.age[:4].tolist())
    if suffix == ".xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(output).active["D"]} == {"s"}


def test_control_characters_survive_a_workbook(project, new, tmp_path):
    notes = ["a\x0bb", "_x0041_"]
    score_file(
        choose(project, carry=("note",)), written(new[:2].assign(note=notes), tmp_path / "a.csv"), tmp_path / "b.xlsx"
    )
    assert read(tmp_path / "b.xlsx", like={"note": "text"}).table["note"].to_pylist() == notes


def test_control_is_a_random_share_of_those_who_would_be_contacted(project, new):
    found = score_table(choose(project, top_ranks=5, control_share=0.2), new)
    chosen = found["rank"] <= 5
    assert ((found.contact + found.control) == chosen).all()
    assert found.control[chosen].mean() == pytest.approx(0.2, abs=0.04)
    assert project.results["scored"].total("contact") == found.contact.sum()


def test_the_control_group_depends_on_neither_order_nor_batches(project, new, monkeypatch):
    whole = score_table(choose(project, control_share=0.3), new)
    monkeypatch.setattr(inputs, "BATCH", 333)
    pd.testing.assert_frame_equal(score_table(project, new.sample(frac=1, random_state=0)).sort_index(), whole)


def test_each_draw_is_independent_of_the_others_and_of_the_partition(project):
    def control(draw):
        return score_table(choose(project, control_share=0.3, draw=draw), project.data.table).control

    campaign = project.campaign()
    together = np.corrcoef([control(1), control(2), campaign.group, campaign.partition.fold, np.arange(4000)])
    assert np.abs(together[:2] - np.eye(5)[:2]).max() < 0.06


@pytest.mark.parametrize(
    "content",
    [
        "7\n00012\n 30 \n",
        "ID\n7.0\n12\n30\n",
        "why,CUSTOMER_ID\na,7\nb,12\nc,30\n",
        "7\n12\n\n30\n9001\n9002\n9003\n",
    ],
)
def test_suppressed_customers_are_neither_contacted_nor_control(project, new, tmp_path, content):
    (tmp_path / "never.csv").write_text(content)
    found = score_table(choose(project, suppress=str(tmp_path / "never.csv"), control_share=0.5), new)
    assert found.customer_id[found.suppressed == 1].tolist() == ["00007", "00012", "00030"]
    assert (found.contact + found.control + found.suppressed == 1).all()


def test_ids_that_a_spreadsheet_cut_short_are_not_checked_against_a_suppression_list(project, new, tmp_path):
    (path := tmp_path / "never.csv").write_text("7\n1.23457E+11\n")
    with pytest.raises(UpliftError, match=r"never\.csv .* cut short"):
        score_table(choose(project, suppress=str(path)), new)
    path.write_text("7\n123456789012\n")
    with pytest.raises(UpliftError, match="cut short"):
        score_table(project, new.assign(customer_id="1.23457E+11"))


@pytest.mark.parametrize("validation", ["cv", "none"])
def test_cut_offs_from_training_rows_give_new_customers_ranks_of_about_equal_size(project, new, validation):
    settings = {"validation.method": validation, "validation.folds": 2, "fitting.forest.trees": 30}
    forest = build(project.data.table, plan=project.plan, models=["single:forest@sales"], settings=settings)
    assert score_table(forest, new)["rank"].value_counts(normalize=True).between(0.075, 0.125).all()


def test_a_refit_is_the_model_of_every_row(project, new):
    everyone = Project(project.data, project.plan.changed({"validation.method": "none"}))
    everyone.build()
    before = score_table(project, new)
    pd.testing.assert_frame_equal(after := score_table(choose(project, refit=True), new), score_table(everyone, new))
    assert not np.allclose(before.uplift, after.uplift)


@pytest.mark.long
def test_a_refitted_forest_still_gives_each_rank_about_a_tenth():
    campaign = example(rows=6000)
    project = Project(campaign.data, campaign.plan.changed({"models": [{"method": "single"}]}))
    project.build()
    found = score_table(choose(project, refit=True), example(rows=6000, seed=1).data.table)
    assert found["rank"].value_counts(normalize=True).between(0.07, 0.13).all()


def test_a_project_without_rows_scores_and_reports_the_same(project, new, tmp_path):
    save(choose(project, control_share=0.1), tmp_path / "bare.uplift", rows=False)
    bare = load(tmp_path / "bare.uplift")
    pd.testing.assert_frame_equal(score_table(bare, new), score_table(project, new))
    assert bare.results["scored"] == project.results["scored"]


def test_codes_in_one_file_match_labels_in_the_other(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(2, size=2000) for name in ("offer", "tier")})
    frame["bought"] = (random.random(2000) < 0.2 + 0.5 * frame.offer * frame.tier).astype(int)
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"tier": {0: "Plain", 1: "Gold"}})
    project = build(tmp_path / "a.sav", group="offer", control="0", response="bought", models=["interaction"])
    labelled = score_table(project, tmp_path / "a.sav")
    assert labelled.row.tolist() == list(range(1, 2001))
    assert labelled.uplift.nunique() == 2
    pd.testing.assert_frame_equal(score_table(project, written(frame, tmp_path / "a.csv")), labelled)


def test_the_views_say_when_the_list_is_out_of_date(project, new):
    def text():
        pages = [VIEWS[view].page(project, Selection()) for view in ("list", "drift")]
        return " ".join(getattr(block, "text", "") for page in pages for block in page.blocks)

    assert "will appear here" in text()
    score_table(project, new.assign(recency_days=new.recency_days + 100))
    assert "differ from those that the model knew in 'recency_days'" in text()
    assert "Out of date" not in text()
    choose(project, top_ranks=2)
    assert "Out of date" in text()


def test_the_commands_score_and_write_code(project, new, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save(project, "p.uplift")
    written(new, "new.csv")
    assert main(["score", "p.uplift", "new.csv", "-o", "list.csv", "--top-ranks", "3", "--json"]) == 0
    printed, found = json.loads(capsys.readouterr().out), lines(tmp_path / "list.csv")
    assert (printed["rows"], sum(rank["contact"] for rank in printed["ranks"])) == (2000, found.contact.sum())
    assert main(["code", "p.uplift", "--language", "duckdb", "--table", "crm.people", "-o", "score.sql"]) == 0
    assert '"crm"."people"' in (tmp_path / "score.sql").read_text()
    assert main(["code", "p.uplift", "--language", "cobol", "-o", "score.txt"]) == 2
    assert main(["score", "p.uplift", "new.csv", "-o", "p.uplift"]) == 2
    assert main(["score", "p.uplift", "new.csv", "-o", "x.csv", "--model", "single"]) == 2
    assert "No model matches" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_only_customers_to_contact_have_an_offer(project, new, tmp_path, suffix):
    never = written(new[["customer_id"]][:100], tmp_path / "never.csv")
    choose(project, top_ranks=5, control_share=0.2, suppress=str(never))
    score_file(project, written(new[:400], tmp_path / "new.csv"), output := tmp_path / f"list{suffix}")
    found = lines(output)
    assert 0 < found.contact.sum() < 300
    assert (found.offer.fillna("") == np.where(found.contact, project.model().offer, "")).all()


def test_every_missing_column_is_named(project, new, tmp_path):
    short = new.drop(columns=["age", "recency_days", "customer_id"])
    for source in (short, written(short, tmp_path / "new.csv")):
        with pytest.raises(UpliftError, match="has no columns") as error:
            score_table(project, source)
        assert all(name in str(error.value).split("Its columns")[0] for name in set(new) - set(short))
