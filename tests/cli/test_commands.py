import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

from app.cli.main import main
from app.cli.reference import reference
from app.cli.repeat import build_command
from tests.campaigns import campaign, project_of, uneven_campaign
from uplift_engine.project.file import load

ROLES = "--group group --control control --response bought"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    campaign().to_csv("data.csv", index=False)

    def command(line, status=0):
        assert main(shlex.split(line)) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in line else printed.out

    return command


def test_inspect_describes_each_column(run):
    found = run("inspect data.csv --json")
    assert found["rows"] == 4000
    assert [column["kind"] for column in found["columns"][1:3]] == ["number", "category"]
    assert found["columns"][4]["mean"] == pytest.approx(campaign().bought.mean())
    assert "region" in run("inspect data.csv")


def test_build_report_and_score_agree_with_the_source_file_gone(run):
    built = run(f"build data.csv {ROLES} --sales spend --model interaction -o p.uplift --excel a.xlsx --json")
    Path("data.csv").rename("new.csv")
    assert run("report p.uplift -o b.xlsx --json") == built
    assert load_workbook("a.xlsx").sheetnames == load_workbook("b.xlsx").sheetnames
    (model,) = built["models"]
    assert (model["spec"], model["champion"], model["verdict"]) == ("interaction:logistic", True, "reliable")
    assert all(rank["observed"] == rank["treated_mean"] - rank["control_mean"] for rank in model["ranks"])
    run("score p.uplift new.csv -o scores.csv")
    held = pd.read_csv("scores.csv").iloc[load("p.uplift").campaign().held_out()[0]].groupby("rank").uplift
    assert list(held.mean()) == pytest.approx([rank["predicted"] for rank in model["ranks"]])


def test_without_validation_there_is_no_verdict(run):
    (model,) = run(f"build data.csv {ROLES} --model two-model --validation none --excel a.xlsx --json")["models"]
    assert (model["qini"], model["verdict"], model["ranks"]) == (None, None, [])


def test_evaluate_validates_a_column(run):
    (model,) = run(f"evaluate data.csv {ROLES} --score x -o a.xlsx --json")["models"]
    assert (model["verdict"], sum(r["treated"] + r["control"] for r in model["ranks"])) == ("reliable", 4000)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"build nothing.csv {ROLES}", "nothing.csv"),
        (f"build data.csv {ROLES} --model single:logistic", "only tracks response"),
        (f"build data.csv {ROLES} --model sub-area@sales", "needs a sales column"),
        (f"build data.csv {ROLES} --set share=0.2", "'validation.share'"),
        (f"build data.csv {ROLES} --set validation.share=30", "cannot be '30'"),
        (f"build data.csv {ROLES} --validation time", "needs the campaign date"),
        (f"build data.csv {ROLES} -o data.csv", "names the project"),
        (f"build uneven.csv {ROLES} -o p.uplift", "'segment'"),
        (f"build data.csv {ROLES} --set breakdown.columns=regoin -o p.uplift", "no column 'regoin'"),
        (f"build data.csv {ROLES} --model auto --set models=[]", "both by its own option and by --set"),
        (f"evaluate data.csv {ROLES}", "ERROR: Missing option '--score'. See --help."),
        ("report data.csv", "not an Uplift Workbench project"),
    ],
)
def test_what_the_user_can_mend_ends_with_status_2_and_writes_nothing(run, line, message):
    uneven_campaign().to_csv("uneven.csv", index=False)
    assert message in run(line, 2)
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "uneven.csv"]


def test_the_logged_command_and_like_both_repeat_a_build(run):
    changes = {"validation.ranks": 5, "seed": 4, "models": [{"method": "single", "name": "It's mine"}]}
    filters = [{"column": "z", "test": "above", "values": ["-1"]}]
    plan = project_of("data.csv", settings=changes, filters=filters, exclude=["reg*"]).plan
    first = run(build_command(plan, ["data.csv"], "p.uplift").removeprefix("uplift") + " --json")
    assert load("p.uplift").plan == plan
    assert run("build data.csv --like p.uplift --json") == first


def test_the_manual_lists_todays_options():
    assert reference() in (Path(__file__).parents[2] / "docs" / "options.md").read_text(encoding="utf-8")


def test_the_file_that_was_trained_on_scores_as_it_was_read(run):
    frame = campaign(1500).astype({"z": object})
    frame.loc[5, "z"], frame.loc[::9, "x"] = "refused", -999
    frame.assign(joined=[f"{1 + n % 12:02}/{1 + n % 11:02}/2025" for n in frame.index]).to_csv("odd.csv", index=False)
    options = "--set source.date_order=dmy --set source.missing_codes=-999"
    run(f"build odd.csv {ROLES} --model interaction {options} -o p.uplift")
    run("score p.uplift odd.csv -o scores.csv")
    project = load("p.uplift")
    held = pd.read_csv("scores.csv").uplift[project.campaign().held_out()[0]]
    assert held.to_numpy() == pytest.approx(project.model().held_out_scores)
    Path("odd.csv").rename("next.csv")
    assert "refused" in str(run("score p.uplift next.csv --set source.date_order=dmy -o scores.csv --json")["notices"])


def test_the_remedy_for_a_word_in_the_validation_file_works(run):
    campaign(500, seed=1).astype({"z": object}).assign(z=lambda f: f.z.mask(f.index == 3, "refused")).to_csv("v.csv")
    line = f"build data.csv {ROLES} --model interaction --validation-data v.csv"
    assert run(f"{line} {run(line, 2).split(' with ')[-1]} --json")["models"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("build data.csv --like p.uplift -o p.uplift", "is an input"),
        ("report p.uplift --set source.missing_codes=-999", "not read again"),
        ("target p.uplift --set source.decimal=comma", "not read again"),
        ("target p.uplift --set scoring.draw=2", "no use for 'scoring.draw'"),
        ("inspect data.csv --set seed=2", "no use for 'seed'"),
        ("code p.uplift --language sas -o a.sas --set scoring.top_ranks=2", "no use for 'scoring.top_ranks'"),
        (f"evaluate data.csv {ROLES} --score x --set validation.share=0.5", "no use for 'validation.share'"),
        ("build data.csv --group group", "It holds 'control' and 'offer'"),
        (f"build data.csv {ROLES} --set validation.share=30", "Write 30% as 0.3"),
        (f"build data.csv {ROLES} --validation all", "none to learn from"),
        ("evaluate data.csv --group group --control control --response BOUGHT --score bought", "cannot be the score"),
    ],
)
def test_a_slip_is_refused_with_its_cause(run, line, said):
    Path("p.uplift").touch()
    assert said in run(line, 2)


def test_an_option_or_pattern_that_does_nothing_is_reported(run, capsys):
    main(shlex.split(f"build data.csv {ROLES} --model interaction --exclude 'psot_*' --set validation.column=region"))
    main(shlex.split(f"build data.csv {ROLES} --model interaction --set fitting.forest.trees=9"))
    said = capsys.readouterr().err
    assert "No column matches 'psot_*'" in said
    assert "no use for 'validation.column'" in said and "no use for 'fitting.forest.trees'" in said


def test_without_a_predictor_the_overall_effect_is_still_told(run, capsys):
    campaign()[["group", "bought"]].to_csv("bare.csv", index=False)
    assert main(shlex.split(f"build bare.csv {ROLES} -o p.uplift")) == 2
    printed = capsys.readouterr()
    assert "raised responses" in printed.out and printed.err.count("No predictor varies") == 1
    assert not Path("p.uplift").exists()


def test_help_loads_nothing_of_the_engine():
    script = "import sys; from app.cli.main import main; main(['build', '--help']); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "--known-before" in printed and not {"uplift_engine", "numpy", "pyarrow"} & set(printed.split())


def test_an_offer_too_small_to_model_says_so_when_it_is_asked_for(run):
    frame = campaign(1000)
    frame.assign(group=frame.group.mask(frame.index < 6, "rare")).to_csv("data.csv", index=False)
    run(f"build data.csv {ROLES} --model interaction -o p.uplift")
    assert "too few to learn from" in run("score p.uplift data.csv --offer rare -o list.csv", 2)
    assert "The advice leaves out 'rare'" in " ".join(run("target p.uplift --value 10 --contact-cost 1").split())
