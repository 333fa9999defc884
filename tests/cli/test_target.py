import json

import pandas as pd
import pytest
from openpyxl import load_workbook

from app.cli.main import main
from tests.targeting.markets import market


@pytest.fixture
def uplift(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(line.split()) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in line else out

    return run


def test_a_campaign_goes_from_advice_to_a_list_and_its_read_out(uplift):
    market(8000).to_csv("past.csv", index=False)
    roles = "--group group --control control --response bought --sales spend --id id --model interaction"
    costs = "--set targeting.value=20 --set targeting.contact_cost=2"
    assert uplift(f"build past.csv {roles} {costs} -o p.uplift --excel p.xlsx --json")["advice"]["action"] == "list"
    assert load_workbook("p.xlsx").sheetnames[:3] == ["Summary", "Contents", "Target"]
    advice = uplift("target p.uplift --contact-cost postage --budget 500 -o p.uplift --json")
    assert advice["low"] < advice["profit"] < advice["high"]
    assert 490 < advice["cost"] <= 500
    assert "margin of 40%" in " ".join(uplift("target p.uplift --margin 0.4 -o advice.pdf").split())
    assert "no column 'stamp'" in uplift("target p.uplift --contact-cost stamp", 2)
    assert uplift("plan-test p.uplift --uplift 0.05 --json")["needed"]["power"] >= 0.8

    fresh = market(8000, seed=1)
    fresh.to_csv("new.csv", index=False)
    uplift("score p.uplift new.csv --control-share 0.2 -o list.csv")
    listed = pd.read_csv("list.csv")
    assert 490 < fresh.postage[listed.contact == 1].sum() <= 500
    listed.assign(bought=fresh.bought).to_csv("results.csv", index=False)
    total = uplift("readout p.uplift results.csv -o out.xlsx --json")["offers"][0]["total"]
    assert total["contacted"] == pytest.approx(listed.contact.sum(), abs=10)
    assert load_workbook("out.xlsx").sheetnames[0] == "Read-out"


def test_a_test_is_planned_without_a_project(uplift):
    assert "Hold out" in uplift("plan-test --rate 0.05 --uplift 0.01 --customers 50000 -o plan.pdf")
    assert "enter the control response rate" in uplift("plan-test --customers 50000", 2)
    assert "cannot be 'plan.txt'" in uplift("plan-test -o plan.txt", 2)


def test_a_project_of_buyers_only_says_why_it_has_no_model(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"{'mail' if row % 3 else 'none'},1,{20 + row % 50}\n" for row in range(300)]
    (tmp_path / "buyers.csv").write_text("group,bought,age\n" + "".join(rows))
    roles = "--group group --control none --response bought"
    sizes = "--set roles.group_sizes.mail=2000 --set roles.group_sizes.none=2000"
    assert not main(f"build buyers.csv {roles} {sizes} -o p.uplift".split())
    for command in ("target p.uplift --value 20 --contact-cost 1", "score p.uplift buyers.csv -o list.csv"):
        capsys.readouterr()
        assert main(command.split()) == 2
        assert "holds only buyers" in capsys.readouterr().err
