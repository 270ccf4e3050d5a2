"""The base class of diagrams that have a steering menu."""

from typing import override

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QKeyEvent

from tdviz.gui.widgets.base import PanelCanvas
from tdviz.gui.widgets.buttons import ENTER_KEYS


class SteerableDiagram(PanelCanvas):
    """Enter or a right click opens the menu."""

    def _show_steering_menu(self, position: QPoint) -> None:
        raise NotImplementedError

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._show_steering_menu(self.rect().center())
        else:
            event.ignore()

    @override
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._show_steering_menu(event.pos())
