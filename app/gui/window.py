"""The main window. It shows the start page with nothing but Qt loaded, and the rest loads behind it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget

from app.gui import theme
from app.gui.actions import Menus
from app.gui.autosave import Folder
from app.gui.files import Files
from app.gui.link import Link
from app.gui.log import Log
from app.gui.pages.start import StartPage
from app.gui.preload import preload
from app.gui.widgets import column, finish_typing, frame
from app.gui.work import Work

if TYPE_CHECKING:
    from app.gui.pages.workbench import Workbench
    from app.gui.session import Session


class Window(QMainWindow):
    """`home` is the folder for settings and workspaces."""

    def __init__(self, home: Path) -> None:
        super().__init__()
        self.home = home
        self.settings = QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat)
        self.session: Session | None = None
        self.workbench: Workbench | None = None
        self._leaving = False
        theme.apply(self, self.appearance)
        self.builder: Link = Link("build", self)
        self.queries: Link = Link("query", self)
        self.files: Files = Files(self)
        self.work: Work = Work(self)
        self.log: Log = Log(self)
        self.menus, self.start = Menus(self), StartPage(self)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.start)
        body = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        body.addWidget(self.pages)
        body.addWidget(self.log.lines)
        body.setStretchFactor(0, 1)
        body.setSizes([600, 150])
        self.setCentralWidget(frame(column(self.menus, body, self.log, spacing=0), "page"))
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.icon("uplift"))
        self.setMinimumSize(1000, 560)
        self.resize(self.screen().availableSize().boundedTo(self.minimumSize() * 1.6))
        if geometry := self.settings.value("geometry"):
            self.restoreGeometry(geometry)
        for link in (self.builder, self.queries):
            link.changed.connect(self.refresh)
            link.faulted.connect(self.log.failure)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        QTimer.singleShot(30, self, self._warm_up)
        self.refresh()

    @property
    def appearance(self) -> str:
        return str(self.settings.value("appearance", "system"))

    def set_appearance(self, appearance: str) -> None:
        self.settings.setValue("appearance", appearance)
        self._restyle()

    def adopt(self, folder: Folder, note: dict[str, Any]) -> "Session":
        """Show the project in a workspace, in place of the open one."""
        from app.gui.pages.workbench import Workbench
        from app.gui.session import Session

        session = Session(self, folder, note)
        self.drop_project()
        self.session, self.workbench = session, Workbench(session)
        self.pages.addWidget(self.workbench)
        self.pages.setCurrentWidget(self.workbench)
        self.workbench.steps.setFocus()
        session.refresh()
        return session

    def drop_project(self) -> None:
        session, workbench, self.session, self.workbench = self.session, self.workbench, None, None
        if session and workbench:
            self.builder.cancel()
            self.queries.cancel(kill=False)
            self.pages.removeWidget(workbench)
            workbench.deleteLater()
            session.deleteLater()
            session.folder.remove()
            self.start.refresh()
        self.refresh()

    def refresh(self) -> None:
        """Bring the title, the commands and the status line up to date."""
        session = self.session
        self.setWindowTitle(f"{session.name}[*] – Uplift Workbench" if session else "Uplift Workbench[*]")
        self.setWindowModified(bool(session and session.unsaved))
        self.menus.refresh()
        self.log.refresh()

    def go(self, step: str) -> None:
        if self.workbench:
            self.workbench.steps.go(step)

    def help(self) -> None:
        from app.gui.manual import Manual

        (self.findChild(Manual) or Manual(self)).present(self.workbench.view if self.workbench else None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.files.leaving(lambda: self.files.open(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if ((self.session and self.session.unsaved) or self.files.writing) and not self._leaving:
            event.ignore()
            self.files.leaving(self.quit)
            return
        self._leaving = True
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.sync()
        self.hide()
        for link in (self.builder, self.queries):
            link.close()
        self.drop_project()
        self.start.release()

    def quit(self) -> None:
        """Close without asking."""
        self._leaving = True
        QTimer.singleShot(0, self, self.close)

    def _restyle(self) -> None:
        theme.apply(self, self.appearance)
        if self.workbench:
            self.workbench.results.reload()

    def _warm_up(self) -> None:
        if not self._leaving:
            self.builder.start()
            self.queries.start()
            preload(self)
