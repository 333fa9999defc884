from PySide6.QtCore import QTextBoundaryFinder

from app.gui.widgets import unbroken


def test_no_line_ends_between_a_number_and_its_sign_or_unit(qapp):
    text = unbroken("from +$8.01 to −CHF2 or +4.5 pts")
    finder = QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Line, text)
    ends = list(iter(finder.toNextBoundary, -1))
    assert len(ends) == 6 and all(text[end - 1] == " " for end in ends[:-1])
