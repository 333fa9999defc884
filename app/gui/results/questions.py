"""The questions about how a campaign was run, on one page, and other problems shown in place."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QLineEdit, QRadioButton, QWidget

from app.gui.results.banner import banner
from app.gui.session import Session
from app.gui.widgets import button, caption, column, frame, label, named, row, worded
from app.jobs.events import Failure
from uplift_engine.messages import UpliftError, counted
from uplift_engine.questions import Answer, Ask, answered

LONGEST_ANSWER = 80  # characters. A button cannot wrap
NUMBER_WIDTH = 120  # pixels


def problem_banner(session: Session, problem: Failure) -> QWidget:
    if session.lacks_second:
        return banner(problem.text, "warning", {"Choose the file…": session.window.files.choose_second})
    return banner(problem.text, "bad", {"Try again": session.refresh} if problem.code == "died" else None)


def opening(count: int) -> str:
    return f"{counted(count, 'question')} about how the campaign was run must be answered first."


class Questions(QFrame):
    """Every open question. A lone question is settled by one click, and several are answered and then applied."""

    def __init__(self, session: Session, asks: Sequence[Ask]) -> None:
        super().__init__()
        self.session = session
        self.asks = asks
        self.chosen: dict[int, Answer] = {}  # by the question's place
        self.numbers: dict[str, QLineEdit] = {}
        self.at_once = len(asks) == 1 and not any(answer.numbers for answer in asks[0].answers)
        self.error = label(tone="bad")
        self.error.hide()
        self.go_on = button("Continue", self._apply, "primary")
        self.go_on.setEnabled(False)
        self.go_on.setHidden(self.at_once or not any(ask.answers for ask in asks))
        cards = [self._card(place, ask) for place, ask in enumerate(asks)]
        self.setLayout(column(label(opening(len(asks)), "lead"), *cards, self.error, row(self.go_on, None), spacing=12))

    def _card(self, place: int, ask: Ask) -> QWidget:
        """Radio buttons with one parent exclude each other."""
        lines = []
        for answer in ask.answers:
            title = answer.label if len(answer.label) <= LONGEST_ANSWER else f"{answer.label[:LONGEST_ANSWER]}…"
            choose = partial(self._choose, place, answer)
            if self.at_once:
                lines.append(row(button(title, choose), None))
                continue
            choice = QRadioButton(caption(title))
            choice.clicked.connect(choose)
            lines.append(row(choice, None))
            for key, text in answer.numbers.items():
                self.numbers[key] = named(QLineEdit(), text)
                self.numbers[key].setFixedWidth(NUMBER_WIDTH)
                self.numbers[key].textEdited.connect(choice.click)
                lines.append(row(self.numbers[key], label(text, "muted", wrap=False), None))
                lines[-1].setContentsMargins(24, 0, 0, 0)
        return frame(column(label(worded(ask.text)), *lines, spacing=8, margin=14), "banner", "warning")

    def _choose(self, place: int, answer: Answer) -> None:
        self.chosen[place] = answer
        self.go_on.setEnabled(True)
        if self.at_once:
            self._apply()

    def _apply(self) -> None:
        chosen = [(self.asks[place], answer) for place, answer in self.chosen.items()]
        typed = {key: "".join(filter(str.isdigit, line.text())) for key, line in self.numbers.items()}
        try:
            if not all(typed[key] for _, answer in chosen for key in answer.numbers):
                raise UpliftError("Enter a whole number for each group.")
            self.session.change(answered(self.session.plan, chosen, typed))
        except UpliftError as error:
            self.error.setText(str(error))
            self.error.show()
