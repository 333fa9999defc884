"""A problem with the campaign, shown in place. Where it is a question, its answers are buttons."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.gui.results.banner import banner
from app.gui.session import Session
from app.gui.widgets import column, frame
from app.jobs.events import Failure


def question(session: Session, problem: Failure) -> QWidget:
    def add(key: str, name: str) -> None:
        session.change({key: [*session.option(key), name]})

    if problem.code == "uneven":
        asked = [
            banner(
                f"Was '{name}' known before the campaign?",
                "warning",
                {
                    "Yes, known before": partial(add, "roles.known_before", name),
                    "No, the offer could change it": partial(add, "roles.exclude", name),
                },
            )
            for name in problem.columns[:4]
        ]
        return frame(column(banner(problem.text, "warning"), *asked, spacing=0), "banner", "warning")
    if problem.code == "one-sided":
        return banner(
            problem.text, "warning", {"Go on without them": partial(session.change, {"roles.accept_one_sided": True})}
        )
    if problem.code == "good-value":
        values = session.values(session.plan.roles.response)[:4]
        return banner(
            problem.text, "warning", {f"'{v[:24]}' is good": partial(session.change, {"roles.good": v}) for v in values}
        )
    if session.lacks_second:
        return banner(problem.text, "warning", {"Choose the file…": session.window.files.choose_second})
    return banner(problem.text, "bad", {"Try again": session.refresh} if problem.code == "died" else None)
