"""The manual, in a window of its own."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextBlock, QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from app.gui.actions import STEPS
from app.gui.theme import RESOURCES, colour
from app.gui.widgets import Choice, button, column, row

if TYPE_CHECKING:
    from reports.views import View

# A wheel carries the pages as a resource. In a checkout they are where they are written.
PAGES = RESOURCES / "help" if (RESOURCES / "help").is_dir() else RESOURCES.parent / "docs"
WIDTH = 820
MATCH = QTextDocument.FindFlag.FindCaseSensitively


class Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        scale = self.devicePixelRatioF()
        image = QImage(str(PAGES / "images" / QUrl(name).fileName()))
        image = image.scaledToWidth(int((WIDTH - 90) * scale), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(scale)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Uplift Workbench manual")
        self.pages = Pages(openExternalLinks=True)
        self.pages.sourceChanged.connect(self._dress)
        self.contents = Choice(lambda name: self.pages.setSource(QUrl.fromLocalFile(PAGES / str(name))), "Page")
        self.contents.setMinimumWidth(240)
        self.setLayout(column(row(button("Back", self.pages.backward), self.contents, None), self.pages, margin=10))
        self.resize(WIDTH, min(900, self.screen().availableSize().height() - 60))

    def present(self, view: "View | None") -> None:
        """Open the tutorial at a view's step, and mark where it is first named."""
        self.pages.setSource(QUrl.fromLocalFile(PAGES / "tutorial.md"))
        self.show()
        self.raise_()
        document, bar = self.pages.document(), self.pages.verticalScrollBar()
        layout = document.documentLayout()
        layout.documentSize()  # lays out the whole page, so that the bar can reach the heading
        if view is None:
            bar.setValue(0)
            return
        heading = next(block for block in self._blocks() if block.text().split()[1:] == [STEPS[view.step]])
        found = document.find(view.title, heading.position() + heading.length(), MATCH)
        self.pages.setTextCursor(found)
        top = bar.value() + self.pages.cursorRect(found).top()
        bar.setValue(int(max(layout.blockBoundingRect(heading).top(), top - self.pages.height() / 2)))

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.pages.document().findBlockByNumber, range(self.pages.document().blockCount()))

    def _dress(self, source: QUrl) -> None:
        titles = {page.name: page.stem.replace("-", " ").capitalize() for page in sorted(PAGES.glob("*.md"))}
        self.contents.offer(titles.items(), source.fileName())
        self.pages.document().setDocumentMargin(20)
        for block in self._blocks():
            cursor, spaced = QTextCursor(block), block.blockFormat()
            if not (cursor.currentTable() or cursor.currentList() or spaced.nonBreakableLines()):
                spaced.setTopMargin(24 if spaced.headingLevel() else 10)
                spaced.setBottomMargin(10)
                cursor.setBlockFormat(spaced)
        for table in self.pages.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                ruled = table.format()
                ruled.setBorderBrush(colour("edge"))
                ruled.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                ruled.setCellPadding(6)
                ruled.setTopMargin(12)
                table.setFormat(ruled)
