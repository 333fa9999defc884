import shutil
import subprocess

import pytest
from openpyxl import load_workbook

from reports.blocks import Chart, Note
from reports.document import money_pages
from reports.export import export, write_pages
from reports.views import VIEWS, Selection
from tests.targeting.markets import built, market, priced
from uplift_engine.targeting.advice import advise
from uplift_engine.targeting.what_if import what_if


@pytest.fixture(scope="module")
def project():
    return built(market(12_000), settings={"report.currency": "€"})


def said(project, view):
    return " ".join(block.text for block in VIEWS[view].page(project, Selection()).blocks if isinstance(block, Note))


def beside(sheet, label):
    return next(row[3] for row in sheet.iter_rows() if row[0].value == label)


def test_no_claim_about_money_is_made_before_the_economics_are_entered(project, tmp_path):
    assert "enter the margin on sales" in said(priced(project), "targeting")
    assert "profit" not in said(project, "summary")
    export(project, tmp_path / "report.xlsx")
    book = load_workbook(tmp_path / "report.xlsx")
    assert "Target" not in book.sheetnames
    assert "PLACEHOLDER" in beside(book["What-if"], "Contact cost").offset(column=1).value
    assert {sheet.title for sheet in book for row in sheet for cell in row if cell.data_type == "f"} == {"What-if"}


def test_the_summary_states_the_advice_in_money(project):
    advice = advise(priced(project, value=20, contact_cost=2))
    text = said(project, "summary")
    assert f"expected profit is €{advice.advised.profit.value * 12_000:,.0f} (95% interval" in text
    assert "€20.00 per response; €2.00 per contact and no incentive" in text


def test_a_dragged_cut_off_moves_the_marker_and_is_disclosed(project):
    page = VIEWS["targeting"].page(priced(project, value=20, contact_cost=2, depth=0.2), Selection())
    assert next(block for block in page.blocks if isinstance(block, Chart)).marker == pytest.approx(0.2)
    assert "(2,400 of 12,000 customers)" in said(project, "summary")
    assert "your choice, not the advice" in said(project, "summary")


@pytest.mark.parametrize(
    ("economics", "words"),
    [
        ({"contact_cost": 0}, "Contact all 12,000 customers"),
        ({"contact_cost": 9}, "Contact nobody"),
        ({"contact_cost": 2, "budget": 0}, "allows no more"),
        ({"contact_cost": 2, "contacts": 0, "depth": 0.5}, "contact nobody"),
        ({"contact_cost": "postage", "contacts": 2000}, "a random pick within the same limits"),
    ],
)
def test_each_kind_of_advice_is_put_into_words(project, economics, words):
    assert words in said(priced(project, value=20, **economics), "targeting")


def test_the_profit_of_an_unproven_order_is_not_called_expected(project):
    project = priced(project, value=20, contact_cost=0, contacts=11_900)
    assert "In the model's unproven order, the held-out profit" in said(project, "targeting")
    cards = next(block for block in VIEWS["targeting"].page(project, Selection()).blocks if hasattr(block, "figures"))
    assert [card.label for card in cards.figures] == ["Contacts", "Cost", "Held-out profit", "ROI"]


def test_the_what_if_is_as_worked_by_hand(project):
    found = what_if(priced(project, margin=0.4, contact_cost=1, incentive_cost=3, audience=50_000), "letter")
    top = {outcome: table.ranks[0].observed for outcome, table in project.model().validation.items()}
    cost = 1 + 3 * top["response"].treated_mean
    assert found.ranks()[0].profit == pytest.approx(5000 * (0.4 * top["sales"].uplift - cost))
    assert found.ranks()[0].roi == pytest.approx(0.4 * top["sales"].uplift / cost - 1)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_what_if_sheet_recalculated_after_its_inputs_change_equals_the_engine(project, tmp_path):
    write_pages(list(money_pages(priced(project))), tmp_path / "saved.xlsx")
    labels = {"margin": "Margin on sales", "contact_cost": "Contact cost", "incentive_cost": "Incentive cost"}
    labels["audience"] = "Audience"
    cases = [
        dict(zip(labels, case, strict=True)) for case in [(0.45, 1.7, 3, 250_000), (0.2, 0, 0, 10), (0.1, 50, 1, 999)]
    ]
    for number, case in enumerate(cases):
        book = load_workbook(tmp_path / "saved.xlsx")
        for name, value in case.items():
            beside(book["What-if"], labels[name]).value = value
        book.save(tmp_path / f"{number}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    names = [f"{number}.xlsx" for number in range(len(cases))]
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *names]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    for name, case in zip(names, cases, strict=True):
        sheet = load_workbook(tmp_path / "done" / name, data_only=True)["What-if"]
        found, first = what_if(priced(project, **case), "letter"), beside(sheet, "None").row + 1
        for row, rank in zip(sheet.iter_rows(first, first + 9, 5, 11, values_only=True), found.ranks(), strict=True):
            assert [None if cell == "" else cell for cell in row] == pytest.approx(list(dict(rank).values()))
        best = found.best()
        answers = [
            beside(sheet, label).value for label in ("Best depth", "Profit at that depth", "Profit from everyone")
        ]
        assert answers == pytest.approx([*((best.depth, best.total) if best else (0, 0)), found.ranks()[-1].total])
        assert beside(sheet, "The same, by the whole campaign").value == pytest.approx(found.everyone())
    assert best is None
