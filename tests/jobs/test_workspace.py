import json
import subprocess
import sys

import pyarrow as pa
import pytest

from app.jobs import tasks
from app.jobs.events import line
from app.jobs.state import Snapshot
from app.jobs.worker import _serve
from app.jobs.workspace import SharedProject, TooSlow, Workspace, store
from uplift_engine.data.dataset import Dataset
from uplift_engine.data.example import example
from uplift_engine.project.options import Plan
from uplift_engine.project.results import Overlaps


def test_results_pass_between_processes_as_they_are_added_replaced_and_dropped(tmp_path):
    snapshot = Snapshot(plan=Plan(), data=store(tmp_path, Dataset(pa.table({"x": [1, 2]}))))
    writer, reader = Workspace(tmp_path), Workspace(tmp_path)
    for results in ({"a/b": "1"}, {"a/b": "2", "c": "3"}, {"c": "3"}):
        project = writer.project(snapshot)
        project.results = {slot: Overlaps(pairs=(), fingerprint=key) for slot, key in results.items()}
        writer.keep(project)
        assert reader.project(snapshot).results == project.results
    assert reader.project(snapshot).data.table["x"].to_pylist() == [1, 2]


def test_only_a_large_campaigns_screening_is_left_to_the_worker_that_can_be_cancelled(monkeypatch):
    made = example(2000)
    project = SharedProject(made.data, made.plan)
    project.hurried, offer = True, project.overview().offers[0]
    kept = project.screening(offer, "response")
    monkeypatch.setattr("app.jobs.workspace.LARGE", 2000)
    assert project.screening(offer, "response") is kept
    with pytest.raises(TooSlow):
        project.screening(offer, "sales")


def test_running_out_of_memory_is_reported_in_plain_words(monkeypatch, tmp_path):
    monkeypatch.setitem(tasks._TASKS, "build", lambda job: bytearray(2**60))
    with (tmp_path / "events").open("wb") as sink:
        _serve({"task": "build", "arguments": {}}, sink)
    event = json.loads((tmp_path / "events").read_text())
    assert event["kind"] == "failed" and "not enough memory" in event["value"]["text"]


def test_a_worker_ignores_modules_in_the_users_folder_and_ends_with_its_input(tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit")
    command = [sys.executable, "-P", "-m", "app.jobs.worker", "query"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdin.write(line(task="preview", arguments={"paths": ["absent.csv"], "source": {}}))
        worker.stdin.flush()
        assert "absent.csv" in json.loads(worker.stdout.readline())["value"]["text"]
        worker.stdin.close()
        assert worker.wait(30) == 0
