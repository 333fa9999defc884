"""Faults of the machine: full and read-only disks, signals, and two writers of one file."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from numba.core import caching

from app.cli import arguments
from app.cli.main import main
from tests.campaigns import campaign, project_of
from uplift_engine import output
from uplift_engine.compiled import compiled
from uplift_engine.messages import Question, UpliftError
from uplift_engine.output import remove_leftovers, replacing, stamp
from uplift_engine.project.file import load, save

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, file size limits and /dev/full")

# The command line, with a command that stops in the middle of writing list.csv.
STALLED_WRITER = """
import sys
from app.cli import main
from uplift_engine.output import replacing

def stall(words):
    with replacing("list.csv") as draft:
        draft.write_text("half a list")
        print("writing", flush=True)
        sys.stdin.read()

main._run = stall
sys.argv = ["uplift", "score"]
main.main()
"""
UPLIFT = "import sys; from app.cli.main import main; sys.exit(main())"


def no_room(*_, **__):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def writer(tmp_path):
    """Another process, which is in the middle of replacing list.csv."""
    (tmp_path / "list.csv").write_text("old")
    command = [sys.executable, "-c", STALLED_WRITER]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"writing"
        yield process
        process.kill()


@pytest.fixture
def saved(tmp_path):
    project = project_of(campaign(1500), "interaction", sales="spend")
    project.build()
    save(project, tmp_path / "p.uplift")
    return tmp_path / "p.uplift"


@on_linux
def test_a_command_that_is_told_to_end_removes_its_draft(writer, tmp_path):
    writer.terminate()
    assert writer.wait(60) == 128 + signal.SIGTERM
    assert names(tmp_path) == ["list.csv"]
    assert (tmp_path / "list.csv").read_text() == "old"


def test_the_next_write_removes_what_a_killed_command_left(writer, tmp_path):
    writer.kill()
    writer.wait()
    assert any(".part" in name for name in names(tmp_path))
    (tmp_path / ".other.0123abcd.part.csv").touch()
    with replacing(tmp_path / "list.csv") as draft:
        draft.write_text("new")
    assert names(tmp_path) == [".other.0123abcd.part.csv", "list.csv"]


def test_a_living_writer_keeps_its_draft_and_its_turn(writer, tmp_path, monkeypatch):
    monkeypatch.setattr(output, "WAIT_SECONDS", 0)
    remove_leftovers(tmp_path / "list.csv")
    with pytest.raises(UpliftError, match="being written by another"), replacing(tmp_path / "list.csv"):
        pass
    writer.stdin.close()
    writer.wait(60)
    assert names(tmp_path) == ["list.csv"]
    assert (tmp_path / "list.csv").read_text() == "half a list"


def test_of_many_who_save_one_version_at_once_only_one_does(tmp_path):
    target = tmp_path / "p.uplift"
    target.write_text("")
    expected = stamp(target)
    together = threading.Barrier(8)
    written = []

    def write(text):
        together.wait()
        try:
            with replacing(target, expected=expected) as draft:
                draft.write_text(text)
            written.append(text)
        except Question as question:
            written.append(question.code)

    threads = [threading.Thread(target=write, args=(f"version {number}",)) for number in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(written) == ["changed-on-disk"] * 7 + [target.read_text()]
    assert names(tmp_path) == ["p.uplift"]


def test_a_command_does_not_save_over_a_change_made_while_it_ran(saved, monkeypatch, capsys):
    command = ["target", str(saved), "-o", str(saved), "--margin", "0.4", "--contact-cost"]
    opened = arguments.opened

    def overtaken(*given):
        project = opened(*given)
        monkeypatch.undo()
        assert main([*command, "1"]) == 0
        return project

    monkeypatch.setattr(arguments, "opened", overtaken)
    assert main([*command, "5"]) == 2
    assert "ERROR: p.uplift was saved by another window or person" in capsys.readouterr().err
    assert load(saved).plan.targeting.contact_cost == 1


@pytest.mark.parametrize("full", ["lists", "temporary"])
def test_the_folder_that_is_full_is_named(tmp_path, monkeypatch, full):
    for name in ("lists", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    real = tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: no_room() if dir.name == full else real(dir=dir))
    with pytest.raises(UpliftError) as refusal, replacing(tmp_path / "lists" / "list.xlsx"):
        no_room()
    assert f"folder {tmp_path / full}. Nothing was changed." in str(refusal.value)


@on_linux
@pytest.mark.parametrize("command", ["--version", "--help", "options"])
def test_a_full_standard_output_gives_one_message(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([sys.executable, "-c", UPLIFT, command], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines() == [
        "ERROR: The printed output could not be written to where it was sent: No space left on device."
    ]


@on_linux
def test_a_workbook_that_does_not_fit_gives_one_message(saved, tmp_path):
    campaign(1500).to_csv(tmp_path / "new.csv", index=False)
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)); {UPLIFT}"
    command = [sys.executable, "-B", "-c", limited, "score", "p.uplift", "new.csv", "-o", "list.xlsx"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert done.stderr.endswith("list.xlsx could not be written: File too large. Nothing was changed.\n")
    assert names(tmp_path) == ["new.csv", "p.uplift"]


def doubled(value):
    return 2 * value


def test_loops_are_compiled_where_no_folder_can_be_written(monkeypatch):
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", no_room)
    assert compiled(doubled)(4) == 8


def test_loops_are_compiled_where_the_cache_is_full(monkeypatch, tmp_path):
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(caching.IndexDataCacheFile, "save", no_room)
    assert compiled(doubled)(4) == 8


def test_compiled_loops_are_kept_for_the_next_process(monkeypatch, tmp_path):
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    compiled(doubled)(4)
    again = compiled(doubled)
    assert again(4) == 8
    assert again.stats.cache_hits
