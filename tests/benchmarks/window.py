"""How the window answers on a campaign. Each figure is printed as a share of its limit.

Run: python -m tests.benchmarks.window CSV, or through tests.benchmarks.features. The campaign must have sales.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import psutil
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from tests.gui.driver import running, turn

START = """
import pathlib, sys
from PySide6.QtWidgets import QApplication
from app.gui.window import Window
application = QApplication([])
window = Window(pathlib.Path(sys.argv[1]))
window.show()
window.repaint()
print(flush=True)
"""


class Stopwatch:
    """A stall is a gap between two ticks of a timer in the window's event loop."""

    def __init__(self):
        self.doing, self.stalls, self.last = "", defaultdict(float), time.perf_counter()
        self.busy, self.used = defaultdict(float), time.thread_time()  # the same in processor time, for a busy machine
        self.timer = QTimer(interval=5, timeout=self.tick)
        self.timer.start()

    def tick(self):
        now = time.perf_counter()
        self.stalls[self.doing], self.last = max(self.stalls[self.doing], now - self.last), now
        now = time.thread_time()
        self.busy[self.doing], self.used = max(self.busy[self.doing], now - self.used), now

    @contextmanager
    def timing(self, doing, limit=None):
        self.doing, self.last, self.used = doing, time.perf_counter(), time.thread_time()
        start = self.last
        yield
        self.tick()
        assert not QApplication.activeModalWidget(), f"{doing}: {QApplication.activeModalWidget().text()}"
        stall = f"longest stall {self.stalls[doing] * 1000:4.0f} ms ({self.busy[doing] * 1000:.0f} ms of processor)"
        report(doing, time.perf_counter() - start, limit, stall)
        self.doing = ""


def report(what, seconds, limit, more=""):
    share = f"{seconds / limit:5.2f} of {limit:g} s" if limit else ""
    print(f"{what:44}{seconds:7.3f} s  {share:16}{more}", flush=True)


def main(source, folder):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", START, folder], stdout=subprocess.PIPE) as window:
        window.stdout.readline()
        report("start page, in a new process", time.perf_counter() - start, 1)
    with running(folder) as user:
        files, watch, user.patience = user.window.files, Stopwatch(), 3600
        with watch.timing("warming up, while a file is picked"):
            turn(4000)
        with watch.timing("open the CSV"):
            files.open([source])
            user.wait()
        with watch.timing("scroll the grid to 100 places"):
            bar = user.go("Rows").control("Rows").verticalScrollBar()
            for place in range(100):
                bar.setValue(bar.maximum() * place // 99)
                turn(6)
        user.click("Build", wait=False).until(lambda: "Fitting" in user.text())
        worker = psutil.Process(user.window.builder.process.processId())
        with watch.timing("cancel a build", 1):
            user.click("Cancel", wait=False).until(lambda: not worker.is_running())
        with watch.timing("build"):
            user.click("Build")
        with watch.timing("advice in money"):
            user.go("Target").type("Margin on sales", "40").type("Contact cost", "2")
        user.go("Score").click("Score a file…").choose(source)
        with watch.timing("score the same file"):
            user.choose(folder / "list.csv")
        for limit, turn_name in ((None, "first"), (0.3, "again")):
            for view in user.views():
                with watch.timing(f"{view.step}: {view.title}, {turn_name}", limit):
                    user.show(view)
        user.click("Export to Excel")
        with watch.timing("export the workbook"):
            user.choose(folder / "report.xlsx")
        user.menu("Export to PDF…")
        with watch.timing("export the PDF"):
            user.choose(folder / "report.pdf")
        user.menu("Save")
        with watch.timing("save", 3):
            user.choose(folder / "campaign.uplift")
        with watch.timing("reopen", 3):
            files.open([folder / "campaign.uplift"])
            user.wait()
        watch.stalls.pop("", None)
        report("longest stall of all", max(watch.stalls.values()), 0.1, max(watch.stalls, key=watch.stalls.get))
        assert not user.window.log.faults, user.window.log.faults[0]


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), Path(scratch))
