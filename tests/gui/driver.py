"""A user of the real window: it clicks what is on the screen, and waits for the workers."""

import csv
import random
import time
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QLineEdit, QWidget

from app.gui.window import Window


def turn(milliseconds=10):
    """Run the event loop as the application does, with the interpreter free for other threads."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class User:
    patience = 120  # seconds

    def __init__(self, window):
        self.window, self.clicks = window, 0

    @property
    def session(self):
        return self.window.session

    @property
    def results(self):
        return self.window.workbench.results

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    @property
    def log(self):
        return self.window.log.lines.toPlainText()

    def until(self, condition, seconds=None):
        end = time.monotonic() + (seconds or self.patience)
        while not condition():
            assert time.monotonic() < end, f"The window hangs on {self.window.builder.jobs + self.window.queries.jobs}"
            turn(2)

    def idle(self):
        timers = (timer for timer in self.window.findChildren(QTimer) if timer.parent().inherits("QWidget"))
        drawing = any(timer.isActive() and hasattr(timer.parent(), "chart") for timer in timers)
        return not (self.window.builder.running or self.window.queries.running or drawing)

    def wait(self):
        while True:
            self.until(self.idle)
            turn()
            if self.idle():
                return self

    def visible(self, kind):
        return [widget for widget in self.front.findChildren(kind) if widget.isVisible()]

    def text(self):
        return "\n".join(label.text() for label in self.visible(QLabel))

    def control(self, name):
        return next(widget for widget in self.visible(QWidget) if widget.accessibleName() == name)

    def click(self, text, wait=True):
        buttons = [b for b in self.visible(QAbstractButton) if text in (b.text(), b.accessibleName()) and b.isEnabled()]
        assert buttons, f"No button '{text}' among {[b.text() for b in self.visible(QAbstractButton)]}\n{self.text()}"
        self.clicks += 1
        QTest.mouseClick(buttons[0], Qt.MouseButton.LeftButton)
        return self.wait() if wait else self

    def menu(self, text, wait=True):
        action = next(a for a in self.window.menus.commands.values() if a.text().replace("&", "") == text)
        assert action.isEnabled(), f"'{text}' is greyed"
        action.trigger()
        return self.wait() if wait else self

    def choose(self, *paths, wait=True):
        """Answer the file dialog."""
        dialog = self.front
        assert isinstance(dialog, QFileDialog), self.text()
        self.clicks += 1
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.setDirectory(str(paths[0].parent))
        dialog.findChild(QLineEdit, "fileNameEdit").setText(" ".join(f'"{path.name}"' for path in paths))
        dialog.accept()
        return self.wait() if wait else self

    def pick(self, name, text):
        choice = self.control(name)
        assert choice.findText(text) >= 0, [choice.itemText(n) for n in range(choice.count())]
        choice.setCurrentText(text)
        choice.activated.emit(choice.findText(text))
        return self.wait()

    def type(self, name, text):
        line = self.control(name)
        line = line if isinstance(line, QLineEdit) else line.lineEdit()
        line.selectAll()
        line.insert(text)
        line.editingFinished.emit()
        return self.wait()

    def go(self, title, wait=True):
        """Click a step, or a view of the present step."""
        steps = self.window.workbench.steps
        item = next(i for i in steps.findItems(title, Qt.MatchFlag.MatchExactly) if not i.isHidden())
        steps.scrollToItem(item)
        QTest.mouseClick(steps.viewport(), Qt.MouseButton.LeftButton, pos=steps.visualItemRect(item).center())
        return self.wait() if wait else self

    def open(self, *paths):
        return self.menu("Open data or a project…").choose(*paths)

    def views(self):
        return [view for _, view in self.window.workbench.steps.entries if view]

    def show(self, view):
        self.window.workbench.steps.go(view)
        return self.wait()


@contextmanager
def running(home):
    """A window at 1366x768, which is closed without a question."""
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    window = Window(home)
    window.resize(1366, 768)
    window.show()
    try:
        yield User(window)
    finally:
        while dialog := QApplication.activeModalWidget():
            dialog.reject()
        window.quit()
        turn()
        window.deleteLater()
        turn()


def write_campaign(path, rows=3000, seed=1):
    """A simulated campaign whose offer works on the young. One column's name and values look like markup."""
    draw = random.Random(seed)
    with path.open("w", newline="") as file:
        out = csv.writer(file)
        out.writerow(["customer_id", "group", "age", "visits", "<b>region</b> & co", "response", "sales"])
        for number in range(rows):
            treated, age = draw.random() < 0.5, draw.randint(18, 80)
            bought = draw.random() < 0.15 + 0.3 * treated * (age < 40)
            traits = [age, draw.randint(0, 9), draw.choice(["=1+1", "<i>north</i>", "south"])]
            sales = round(bought * draw.uniform(10, 90), 2)
            out.writerow([f"C{number:05}", "test" if treated else "control", *traits, int(bought), sales])
    return path
