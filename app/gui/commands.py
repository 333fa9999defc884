"""The `uplift` commands that repeat what was done in the window, written to the log."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from app.cli.reads import READS, among
from app.cli.repeat import build_command, setting
from reports.views import Selection, View
from uplift_engine.data.example import NAME
from uplift_engine.project.options import Plan

if TYPE_CHECKING:
    from app.gui.session import Session


class Commands:
    """A step's command works on the project file, whether the window saved that or the logged build wrote it."""

    def __init__(self, session: "Session") -> None:
        self.session, self._last = session, ""
        self.built = session.plan
        self.saved = session.plan if session.path else None

    @property
    def project(self) -> Path:
        return self.session.path or self.session.window.files.suggested(".uplift")

    def build(self, plan: Plan) -> None:
        source, second, self.built = self.session.data.source, self.session.second, plan
        paths = source.paths or ["DATA"]
        if source.name == NAME and not source.paths:
            self._log("uplift demo")
            paths = ["uplift-demo/example.csv"]
        self._log(build_command(plan, paths, self.project, next(iter(second.source.paths), None) if second else None))

    def step(self, plan: Plan, command: str, *words: object) -> None:
        """With every option that it reads and that the file may hold otherwise."""
        held = [{key: value for key, _, value in one.settings()} for one in (self.built, self.saved) if one]
        changed = {key: value for key, _, value in plan.settings() if any(value != old[key] for old in held)}
        settings = [word for key in changed if among(key, READS[command]) for word in setting(key, changed[key])]
        self._log(shlex.join(map(str, ["uplift", command, self.project, *words, *settings])))

    def view(self, view: View, selection: Selection) -> None:
        """Some views have a command of their own."""
        plan = self.session.plan
        words: dict[str, list[object]] = {
            "targeting": ["target"],
            "test_plan": ["plan-test", "--offer", selection.offer],
            "readout": ["readout", plan.readout.file],
        }
        if view.options in words:
            self.step(plan, *map(str, words[view.options]))

    def _log(self, command: str) -> None:
        if command != self._last:
            self._last = command
            self.session.window.log.write(command, "command")
