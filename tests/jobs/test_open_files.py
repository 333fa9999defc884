"""Windows neither renames nor removes a file that is open or mapped. These tests hold every system to that rule."""

import os
from pathlib import Path

import psutil
import pytest

from app.jobs import tasks
from tests.campaigns import campaign


def in_use():
    """The files that this process has open or mapped. A lock follows its own system's rules, and is left out."""
    process = psutil.Process()
    held = process.open_files()
    if hasattr(process, "memory_maps"):  # macOS has none
        held += process.memory_maps()
    return {Path(file.path) for file in held if not file.path.endswith(".lock")}


@pytest.fixture
def offences(monkeypatch):
    """The files that were renamed, replaced or removed while in use. They are listed, as an error could be ignored."""
    found = []

    def watch(name):
        real = getattr(os, name)

        def watched(*paths, **options):
            found.extend(in_use() & {Path(path).resolve() for path in paths})
            return real(*paths, **options)

        monkeypatch.setattr(os, name, watched)

    for name in ("rename", "replace", "remove", "unlink"):
        watch(name)
    return found


def test_the_rule_notices_an_open_file(offences, tmp_path):
    with (tmp_path / "a").open("wb"):
        try:
            (tmp_path / "a").replace(tmp_path / "b")
        except PermissionError:
            pytest.skip("this system holds the rule itself")
    assert offences == [tmp_path.resolve() / "a"]


def test_no_task_of_a_worker_renames_or_removes_a_file_that_is_in_use(offences, tmp_path):
    folder = tmp_path / "workspace"
    folder.mkdir()
    data = tmp_path / "data.csv"
    campaign(1000).to_csv(data, index=False)
    snapshot = None

    def run(task, **arguments):
        return tasks.run(task, {"folder": folder, "snapshot": snapshot, **arguments}, lambda _: None)

    snapshot = run("open_data", paths=[data], source={})["snapshot"]
    plan = snapshot.plan.changed({"models": [{"method": "interaction"}]})
    snapshot = snapshot.model_copy(update={"plan": plan})
    run("sort", column="x", descending=False)
    run("build")
    run("report", target=tmp_path / "report.xlsx")
    run("report", target=tmp_path / "report.pdf")
    for suffix in ("csv", "parquet", "xlsx"):
        run("score", path=data, target=tmp_path / f"list.{suffix}")
    run("code", language="sas", target=tmp_path / "score.sas")
    run("save", target=tmp_path / "p.uplift")
    snapshot = run("open_project", path=tmp_path / "p.uplift")["snapshot"]
    run("save", target=tmp_path / "p.uplift")
    assert offences == []
