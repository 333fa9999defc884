import os
import shlex

import numpy as np
import openpyxl
import psutil
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QToolTip

from app.cli.main import main
from app.gui.manual import Manual
from app.gui.results.blocks import FittedTable
from app.gui.results.chart import ChartView
from tests import designs
from tests.gui.driver import write_campaign
from uplift_engine.project.file import load


def test_roles_are_guessed_and_edits_can_be_undone_and_redone(user):
    assert [user.control(name).currentText() for name in ("Group", "Control value")] == ["group", "control"]
    user.pick("Sales", "(none)")
    assert user.session.plan.roles.sales is None and user.window.isWindowModified()
    assert user.menu("Undo").control("Sales").currentText() == "sales"
    assert not user.window.isWindowModified()
    assert user.menu("Redo").session.plan.roles.sales is None


def test_a_refused_value_is_explained_in_place_and_changes_nothing(user):
    user.go("Validate").type("Validation share", "120")
    assert "at least 5% and at most 95%" in user.text()
    assert user.session.plan.validation.share == 0.3
    assert user.type("Validation share", "25").session.plan.validation.share == 0.25


def test_a_tick_leaves_a_predictor_out_and_puts_it_back(user):
    grid = user.go("Data").go("Predictors").control("Predictors").grid
    for present in (False, True):
        grid.setData(grid.index(grid.names.index("age"), 0), None, Qt.ItemDataRole.CheckStateRole)
        assert ("age" in user.wait().session.status.overview.predictors) == present


def test_the_log_quotes_the_stray_values_that_reports_only_count(newcomer, campaign, tmp_path):
    head, *lines = campaign.read_text().splitlines()
    rows = [f"{line},{n % 50 if n else 'ask Anna'}" for n, line in enumerate(lines)]
    (tmp_path / "stray.csv").write_text("\n".join([f"{head},calls", *rows]))
    newcomer.open(tmp_path / "stray.csv")
    assert "For example: 'ask Anna'." in newcomer.window.log.lines.toPlainText()


def test_a_search_unticks_a_family_and_tick_all_puts_no_leak_back(newcomer, campaign, tmp_path):
    head, *lines = campaign.read_text().splitlines()
    rows = [f"{line},{n % 7},{line.split(',')[-2]}" for n, line in enumerate(lines)]
    (tmp_path / "leaky.csv").write_text("\n".join([f"{head},web_visits,till", *rows]))
    user = newcomer.open(tmp_path / "leaky.csv")
    before = user.session.status.overview.predictors
    assert user.type("Search", "VISIT").click("Untick all").session.plan.roles.exclude == ("visits", "web_visits")
    assert user.type("Search", "").click("Tick all").session.status.overview.predictors == before
    assert "till" not in before and "web_visits" in before


def test_results_that_arrive_leave_a_selected_value_to_be_typed_over(user):
    user.go("Target").type("Budget", "500").type("Contact cost", "$2").type("Most contacts", "10,000")
    for line in (user.control("Budget"), user.control("Contact cost").lineEdit()):
        line.selectAll()
        user.session.refresh()
        assert user.wait() and line.selectedText() == line.text() != ""
    assert (user.session.plan.targeting.contacts, user.session.plan.targeting.contact_cost) == (10_000, 2)


def test_a_shaky_click_on_a_step_opens_its_first_page(user):
    steps, handle = user.window.workbench.steps, user.window.windowHandle()
    heading = steps.item(steps.entries.index(("validate", None)))
    place = steps.viewport().mapTo(user.window, steps.visualItemRect(heading).center())
    QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=place)
    QTest.mouseMove(handle, place + QPoint(2, 1))
    QTest.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=place, delay=1)
    assert [item.text() for item in steps.selectedItems()] == [user.results.view.title] == ["Summary"]


def test_a_campaign_without_sales_is_not_asked_for_a_margin(user):
    assert "Margin on sales" in user.go("Target").text()
    assert "Margin on sales" not in user.go("Data").pick("Sales", "(none)").go("Target").text()


def test_rows_are_filtered_by_point_and_click(user):
    user.click("+ Keep only some rows…").pick("Column", "age").pick("Condition", "below").type("Value", "40")
    ages = user.click("Add").session.data.table["age"].to_pylist()
    assert sum(group.customers for group in user.session.status.overview.groups) == sum(age < 40 for age in ages)
    assert not user.click("Remove").session.plan.roles.filters


def test_the_grid_sorts_and_copies_text_as_text(user):
    table = user.go("Rows").control("Rows")
    table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    user.wait()
    assert [table.grid.value(row, 2) for row in (0, 2999)] == [80, 18]
    table.copy(whole=True)
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert len(lines) == 3001 and {line[4] for line in lines[1:]} == {"'=1+1", "<i>north</i>", "south"}


def test_a_pair_that_does_not_apply_is_greyed_with_its_reason(user):
    learners = user.go("Models").click("Add…").pick("Outcome", "Sales").control("Learner")
    item = learners.model().item(learners.findText("Logistic regression"))
    assert not item.isEnabled() and "cannot model sales" in item.toolTip()
    user.pick("Learner", "Random forest").type("Trees", "7").type("Name", "Mine").click("Add")
    added = user.click("Make it the champion").session.plan.listed()[-1]
    assert (added.name, added.spec, added.overrides) == ("Mine", "two-model:forest@sales", {"forest.trees": 7})
    assert added.champion
    assert "Mine" not in [model.name for model in user.click("Remove").session.plan.listed()]


def test_an_ambiguous_date_is_asked_about_and_a_missing_code_proposed(newcomer, campaign, tmp_path):
    head, *lines = campaign.read_text().splitlines()
    rows = [f"{line},0{n % 9 + 1}/04/2026,{-999 if n % 7 == 0 else n % 50}" for n, line in enumerate(lines)]
    (tmp_path / "odd.csv").write_text("\n".join([f"{head},joined,income", *rows]))
    user = newcomer.open(tmp_path / "odd.csv")
    assert not user.front.ok.isEnabled()
    table = user.click("Day, month, year").click("Read -999 as missing").click("Import").session.data.table
    assert str(table["joined"][0]) == "2026-04-01" and table["income"].null_count == 429


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # the only form that PySide6 6.8 has is deprecated later
def test_dropped_files_are_stacked(newcomer, campaign, tmp_path):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path) for path in (campaign, write_campaign(tmp_path / "autumn.csv", 500))])
    how = (Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for event in (QDragEnterEvent(QPoint(300, 300), *how), QDropEvent(QPointF(300, 300), *how)):
        QApplication.sendEvent(newcomer.window, event)
    assert newcomer.wait().session.data.rows == 3500


def test_a_damaged_file_gets_a_message_and_the_open_project_stays(user, tmp_path):
    (tmp_path / "broken.uplift").write_bytes(b"PK\x03\x04 not a project")
    session = user.session
    assert "broken.uplift" in user.open(tmp_path / "broken.uplift").front.text()
    assert user.click("Close").session is session and session.folder.path.exists()


def test_a_save_by_someone_else_is_never_overwritten_unasked(user, tmp_path):
    path = tmp_path / "shared.uplift"
    user.menu("Save").choose(path).pick("Sales", "(none)")
    os.utime(path, (1, 1))
    assert "another window" in user.menu("Save").front.text()
    assert load(path).plan.roles.sales == "sales"
    user.click("Replace their version").menu("Save", wait=False).menu("Save")
    assert user.front is user.window and load(path).plan.roles.sales is None


def test_unsaved_changes_are_asked_about(user):
    user.pick("Sales", "(none)").window.close()
    assert isinstance(user.front, QMessageBox) and user.click("Cancel").window.isVisible()
    assert user.menu("New").click("Don't save").session is None


def test_f1_opens_the_manual_at_the_present_page(user):
    for view in user.views():
        user.window.workbench.steps.go(view)
        pages = user.menu("Manual", wait=False).window.findChild(Manual).pages
        assert pages.textCursor().selectedText() == view.title and pages.textCursor().charFormat().font().bold()
        assert pages.viewport().rect().contains(pages.cursorRect())
    user.window.findChild(Manual).close()


def test_a_file_becomes_a_workbook_in_six_clicks_at_most(newcomer, campaign, tmp_path):
    before = newcomer.clicks
    newcomer.click("Open data").choose(campaign).click("Build").click("Export to Excel").choose(tmp_path / "a.xlsx")
    assert newcomer.clicks - before <= 6 and "Summary" in openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames
    model = newcomer.go("Models").visible(FittedTable)[0]
    model.doubleClicked.emit(model.grid.index(2, 1))
    assert newcomer.wait().results.selectors.selection.model == model.grid.value(2, 0)
    assert newcomer.control("Models").currentRow() == 2


@pytest.mark.parametrize(
    ("answer", "option"),
    [("Yes, known before", "known_before"), ("No, it describes the offer or may follow from it", "known_after")],
)
def test_uneven_assignment_is_asked_about_and_a_button_answers(newcomer, campaign, tmp_path, answer, option):
    head, *lines = campaign.read_text().splitlines()
    rows = [f"{line},{'gold' if n % 10 < (7 if ',test,' in line else 3) else 'basic'}" for n, line in enumerate(lines)]
    (tmp_path / "uneven.csv").write_text("\n".join([f"{head},tier", *rows]))
    assert "Was 'tier' known before" in newcomer.open(tmp_path / "uneven.csv").text() and "--" not in newcomer.text()
    session = newcomer.click(answer).session
    assert session.option(f"roles.{option}") == ("tier",) and not session.problem
    assert session.status.overview.weighted_by == ("tier",) * (option == "known_before")


def test_a_second_file_validates_and_cut_points_split_a_column(user, tmp_path):
    user.go("Validate").pick("Validate on", "A second file")
    assert user.session.problem
    user.click("Choose the file…").choose(write_campaign(tmp_path / "later.csv", 900, 3))
    assert "later.csv: 900 rows" in user.text() and not user.session.problem
    user.go("Explore").go("Uplift by a column").pick("Variable", "age").type("Cut points", "40")
    assert len(user.visible(ChartView)[0].chart.x) == 2


@pytest.mark.long
def test_a_built_project_shows_every_view_and_never_exports_outdated_results(user, tmp_path):
    assert "No models yet" in user.go("Validate").text()
    user.click("Build the models")
    assert "COMMAND: uplift build" in user.log
    chart = user.visible(ChartView)[0]
    user.results.area.ensureWidgetVisible(chart)
    x, y, text = chart.picture["spots"][0]
    QTest.mouseMove(user.window.windowHandle(), chart.mapTo(user.window, QPoint(round(x), round(y))))
    assert text.splitlines()[-1] in QToolTip.text()
    for view in user.views():
        assert all(label.textFormat() == Qt.TextFormat.PlainText for label in user.show(view).visible(QLabel))
        assert all(not chart.image.isNull() for chart in user.visible(ChartView))

    assert "Out of date" in user.go("Validate").go("Ranks").type("Ranks", "4").text()
    assert "Out of date" not in user.menu("Undo").text()
    user.menu("Redo").click("Export to Excel").choose(tmp_path / "report.xlsx")
    assert not user.session.status.pending and openpyxl.load_workbook(tmp_path / "report.xlsx").sheetnames

    user.go("Target").go("Whom to contact").type("Margin on sales", "40").type("Contact cost", "1")
    curve = next(chart for chart in user.visible(ChartView) if chart.moved)
    left, right, low, high = curve.picture["x_axis"]
    x = left + (right - left) * (0.25 - low) / (high - low)
    QTest.mouseClick(curve, Qt.MouseButton.LeftButton, pos=QPoint(round(x), 100))
    assert user.wait().session.plan.targeting.depth == 0.25 and "COMMAND: uplift target" in user.log
    user.go("Score").go("The list").pick("Language", "Python").click("Save the score code…").choose(
        tmp_path / "model.py"
    )
    assert compile((tmp_path / "model.py").read_text(), "model.py", "exec")

    user.menu("Save a copy without customers' rows…").choose(tmp_path / "shared.uplift")
    plan = user.session.plan
    user.menu("Rerun on another file…").click("Don't save").choose(write_campaign(tmp_path / "june.csv", 2000, 2))
    assert (user.session.plan, user.session.data.rows, user.session.status.pending) == (plan, 2000, 0)
    user.menu("Open data or a project…").click("Don't save").choose(tmp_path / "shared.uplift")
    assert user.session.data.rows == 0 and user.results.page


@pytest.mark.long
def test_the_logged_commands_write_the_same_list_and_code_as_the_window(user, tmp_path):
    new, listed, code = write_campaign(tmp_path / "new.csv", 800, 5), tmp_path / "list.csv", tmp_path / "model.sas"
    user.menu("Save").choose(tmp_path / "spring.uplift").window.log.lines.clear()
    user.click("Build").go("Models").control("Models").setCurrentRow(2)
    user.click("Make it the champion").go("Target").type("Margin on sales", "40").type("Contact cost", "2")
    user.type("Budget", "900").go("Plan a test").type("Power", "90").go("Score").type("New control group", "10")
    user.click("Score a file…").choose(new).choose(listed).click("Save the score code…").choose(code)
    user.go("Read-out").click("Choose the file…").choose(new).click("Export to Excel").choose(tmp_path / "a.xlsx")
    written = {path: path.read_text() for path in (listed, code)}
    for path in written:
        path.unlink()
    commands = [shlex.split(line)[2:] for line in user.log.splitlines() if line.startswith("COMMAND")]
    assert {words[0] for words in commands} == {"build", "target", "plan-test", "score", "code", "readout", "report"}
    assert not any(main(words) for words in commands)
    assert written == {path: path.read_text() for path in written} and '"control"' in written[listed]


def test_a_file_that_cannot_be_replaced_is_named_and_left_whole(user, tmp_path):
    locked = tmp_path / "locked.uplift"
    locked.write_text("old")
    locked.chmod(0o444)
    assert "locked.uplift cannot be written" in user.menu("Save").choose(locked).front.text()
    user.click("Save under another name…").choose(tmp_path / "free.uplift")
    assert locked.read_text() == "old" and load(tmp_path / "free.uplift").data.rows == 3000


def test_a_cancelled_or_killed_worker_is_replaced_and_the_project_stays_open(user):
    builder = user.window.builder
    worker = psutil.Process(builder.start().processId())
    user.click("Build", wait=False).click("Cancel", wait=False).until(lambda: not worker.is_running(), 10)
    assert "cancelled" in user.log and not builder.running
    user.click("Build", wait=False).until(lambda: builder.process.processId())
    psutil.Process(builder.process.processId()).kill()
    assert "memory" in user.wait().front.text()
    user.click("Close").window.queries.process.kill()
    user.until(lambda: user.window.queries.process is None)
    assert user.pick("Sales", "(none)").session.status.overview.groups[0].mean_sales is None


def test_a_slow_check_of_abandoned_roles_does_not_hold_up_the_next(user):
    stuck = psutil.Process(user.window.queries.start().processId())
    stuck.suspend()
    user.session.change({"roles.sales": None})
    user.menu("Undo")
    assert user.session.settled and user.session.status.overview.groups[0].mean_sales
    assert user.window.queries.process.processId() != stuck.pid


def test_several_questions_share_one_page_and_are_one_step_to_undo(newcomer, tmp_path):
    frame = designs.vips_never_held_out(np.random.default_rng(0), 6000).frame
    frame.assign(churned=1 - frame.pop("bought")).to_csv(tmp_path / "vips.csv", index=False)
    assert "2 questions" in newcomer.open(tmp_path / "vips.csv").text()
    session = newcomer.click("'0' is good").click("Yes, known before").click("Continue").session
    assert (session.status.overview.good, session.status.overview.weighted_by) == ("0", ("gold_card",))
    assert "2 questions" in newcomer.menu("Undo").text()


def test_a_file_of_buyers_takes_the_groups_sizes(newcomer, tmp_path):
    designs.only_buyers(np.random.default_rng(0), 6000).frame.to_csv(tmp_path / "buyers.csv", index=False)
    newcomer.open(tmp_path / "buyers.csv").click("Yes, only buyers")
    assert "Enter a whole number" in newcomer.click("Continue").text()
    newcomer.type("Customers in 'control'", "1,800").type("Customers in 'mail'", "4200").click("Continue")
    assert [group.customers for group in newcomer.session.status.overview.groups] == [1800, 4200]
