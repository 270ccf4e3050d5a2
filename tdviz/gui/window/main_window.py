"""The window. It creates the parts and connects them; nothing else refers to it."""

import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QFocusEvent,
    QIcon,
    QKeyEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from tdviz.gui.painting.canvas import Canvas, read_icon_svg
from tdviz.gui.practice.question_card import QuestionCard
from tdviz.gui.theme.scaling import REFERENCE_SIZE
from tdviz.gui.theme.stylesheet import create_stylesheet
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.banner import Banner
from tdviz.gui.widgets.base import CanvasWidget
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.gui.window.actions import Controllers, create_actions, list_shortcuts, update_actions
from tdviz.gui.window.appearance import AppearanceController
from tdviz.gui.window.dialogs import show_exception, show_key_list
from tdviz.gui.window.document_binding import DocumentBinding
from tdviz.gui.window.document_manager import DocumentManager, Transition
from tdviz.gui.window.export_controller import ExportController
from tdviz.gui.window.file_controller import FileController
from tdviz.gui.window.menus import MenuBuilder
from tdviz.gui.window.panel_container import PanelContainer
from tdviz.gui.window.physical_keys import find_action_name
from tdviz.gui.window.practice_controller import PracticeController
from tdviz.gui.window.preferences import Preferences
from tdviz.gui.window.presenter import PresenterController
from tdviz.gui.window.problem_controller import ProblemController
from tdviz.gui.window.top_bar import TopBar
from tdviz.gui.window.tour_controller import TourController
from tdviz.gui.workers.background import BackgroundQueue
from tdviz.lessons.lesson import Lesson
lazy from tdviz.gui.window.tour_editor import TourEditor

_FRAME_SIZE = QSize(4, 40)  # what the system adds around the window
_TOUR_OFFER = "tour offer"


class MainWindow(CanvasWidget):
    closed = Signal()

    def __init__(self, lesson: Lesson, palette_name: str | None = None) -> None:
        super().__init__(theme := Theme())
        theme.setParent(self)
        self.panels = panels = PanelContainer(theme)
        self.background = BackgroundQueue(self)
        self.documents = documents = DocumentManager(
            lesson, panels.capture_scene, self.background, self
        )
        self.captions = captions = Banner(theme, "notes")
        self.messages = messages = Banner(theme, "message")
        self._activity = Banner(theme, "activity")
        self._activity.setParent(self)
        self._lesson_page = QWidget()
        self._notes_area = QWidget()
        self._notes_area.setLayout(create_column(theme, captions))
        lesson_column = create_column(theme, self._notes_area, (panels, 1), gap=10)
        self._lesson_row = create_row(theme, (lesson_column, 1), gap=10)
        self._lesson_page.setLayout(self._lesson_row)
        pages = QStackedLayout()
        preferences = Preferences()
        files = FileController(documents, self.background, preferences, messages, self)
        self.controllers = Controllers(
            documents=documents,
            panels=panels,
            files=files,
            tour=TourController(documents, panels, captions, messages),
            exports=ExportController(documents, panels, files, self.background, captions, messages),
            practice=PracticeController(
                documents, panels, pages, captions, messages, self.background, self._lesson_row
            ),
            problems=ProblemController(documents, panels, self.background, preferences),
            appearance=AppearanceController(self, theme, preferences, palette_name),
            preferences=preferences,
        )
        self.named_actions = create_actions(self, self.controllers)
        self._menus = MenuBuilder(self.controllers, self.named_actions, self.background)
        self._top_bar = TopBar(theme, self._menus, self.named_actions)
        self._tour_editor: TourEditor | None = None
        self._closes_when_idle = False
        self.presenter = PresenterController(self, documents, panels, captions, self.named_actions)
        self.panels.panel_activated.connect(self.presenter.refresh_caption)
        column = create_column(
            theme,
            self._top_bar,
            messages,
            self.presenter.caption,
            (pages, 1),
            gap=10,
            margins=(14, 12),
        )
        column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(column)
        pages.addWidget(self._lesson_page)
        binding = DocumentBinding(self, self.controllers, captions, messages)
        self._connect_signals()

        icon = QPixmap()
        icon.loadFromData(read_icon_svg("tdviz", ""))
        self.setWindowIcon(QIcon(icon))
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(720, 460)
        self.resize(REFERENCE_SIZE.boundedTo(self.screen().availableSize() - _FRAME_SIZE))
        self.apply_theme()
        self._update_top_bar()
        binding.show_scene(Transition.OPEN)
        documents.state_changed.emit()
        documents.document_opened.emit(True)

    def start_presenting(self) -> None:
        """Enter presenter mode, at the first stop if the lesson has any."""
        self.controllers.appearance.set_presenting(True)
        if self.documents.state.tour is None:
            self.controllers.tour.visit_stop(0)
            self.controllers.tour.report_broken_stops()

    def offer_tour(self) -> None:
        """Offer the built-in tour, once for each user."""
        preferences = self.controllers.preferences
        if not preferences.get_value("tour_offered") and self.messages.isHidden():
            preferences.set_value("tour_offered", "yes")
            choices = [("Take the tour", partial(self.documents.open_lesson, "tour"))]
            text = (
                "New here? Press → to step and Space to play, or see the whole idea in ten minutes."
            )
            self.messages.show_message(text, choices=choices, topic=_TOUR_OFFER)

    def report_exception(self, error: BaseException) -> None:
        """Pause and show an unexpected `error`, so that it does not end a lecture."""
        traceback.print_exception(error)
        self.panels.clock.stop_ticking()
        for panel in self.panels.panels.values():
            panel.model.playback.is_playing = False
        show_exception(self, error)

    def _connect_signals(self) -> None:
        self.documents.state_changed.connect(self._show_document_state)
        self.panels.status_requested.connect(self.messages.show_status)
        self.panels.choice_requested.connect(self.messages.show_question)
        self.background.activity_changed.connect(self._show_activity)
        for banner in (self.captions, self.messages):
            banner.content_changed.connect(self._update_top_bar)
        self.controllers.appearance.presenting_changed.connect(self._handle_presenting)
        self.controllers.practice.deck_toggled.connect(self._show_document_state)
        self.controllers.problems.problem_opened.connect(self.controllers.practice.offer_practice)
        self.controllers.files.close_approved.connect(self.close)
        self.controllers.problems.close_approved.connect(self.close)
        self.controllers.exports.jobs_finished.connect(self._finish_closing)
        window_actions: dict[str, Callable[[], object]] = {
            "lessons": self._top_bar.lesson_button.click,
            "menu": self._top_bar.menu_button.click,
            "edit_tour": self._toggle_tour_editor,
            "leave": self._leave_innermost,
            "keys": lambda: show_key_list(self, list_shortcuts(self.named_actions)),
            "quit": self.close,
        }
        for name, run in window_actions.items():
            self.named_actions[name].triggered.connect(lambda _=False, run=run: run())

    def _show_document_state(self) -> None:
        document = self.documents.document
        self.setWindowTitle(f"{document.title}{' •' * document.is_modified} – tdviz")
        self._top_bar.set_title(document.title)
        update_actions(self.named_actions, self.controllers)

    def _show_activity(self, description: str) -> None:
        """The banner floats, so that it causes no layout while the thread holds the lock."""
        self._activity.show_message(description, choices=[("Cancel", self.background.cancel_jobs)])
        width = self.theme.to_pixels(420)
        self._activity.setGeometry((self.width() - width) // 2, self.theme.to_pixels(8), width, 0)
        self._activity.raise_()
        if self._closes_when_idle and not description:
            QTimer.singleShot(0, self, self._finish_closing)

    def _toggle_tour_editor(self) -> None:
        if self._tour_editor is None:
            populate = self._menus.populate_stop_lessons
            self._tour_editor = TourEditor(
                self.theme, self.documents, self.controllers.tour, populate
            )
            self._tour_editor.hide()
            self._lesson_row.insertWidget(0, self._tour_editor)
        self._tour_editor.setVisible(self._tour_editor.isHidden())

    def _handle_presenting(self, is_presenting: bool) -> None:
        self.messages.clear_message(_TOUR_OFFER)
        self.controllers.practice.withdraw_offer()
        if is_presenting and self._tour_editor is not None:
            self._tour_editor.hide()
        if is_presenting and self.documents.state.tour is None:
            self.captions.clear_message()
        self.presenter.set_active(is_presenting)
        self._update_top_bar()
        self.panels.active_panel.refresh_all()

    def _update_top_bar(self) -> None:
        """In presenter mode, the presenter's caption replaces the top bar and the notes.

        Banners never stack, so the notes also give way to a message until that is closed.
        """
        self._top_bar.setVisible(not self.theme.is_presenting)
        is_free = self.messages.isHidden() and not self.theme.is_presenting
        self._notes_area.setVisible(is_free and not self.captions.isHidden())

    def _leave_innermost(self) -> None:
        panel = self.panels.active_panel
        model = panel.model
        self._closes_when_idle = False
        if any([each.controller.cancel_replay() for each in self.panels.panels.values()]):  # noqa: C419 (each one)
            return
        if panel.step_size_row.sheet_button.isChecked():
            panel.step_size_row.sheet_button.toggle()
        elif model.editor.is_active or model.view.maximized_part:
            model.view_state.set_extent(model.view.is_alone)
            model.editor.set_active(False)
        elif model.practice.session is not None:
            panel.controller.set_practicing(False)
        elif self.theme.is_presenting:
            self.controllers.appearance.set_presenting(False)
        else:
            self.controllers.practice.hide_answers()
            self.controllers.practice.hide_deck()
            self.messages.clear_message()
        if not self.controllers.practice.shows_deck:
            self.setFocus()

    def _finish_closing(self) -> None:
        if self._closes_when_idle:
            self._closes_when_idle = False
            self.close()

    @override
    def apply_theme(self) -> None:
        self.setStyleSheet(create_stylesheet(self.theme))
        self.update()

    @override
    def draw_content(self, canvas: Canvas) -> None:
        canvas.fill_rect(self.area, self.theme.background)

    @override
    def focusNextPrevChild(self, is_forward: bool) -> bool:
        self.presenter.reveal_controls()
        return super().focusNextPrevChild(is_forward)

    @override
    def focusInEvent(self, event: QFocusEvent) -> None:
        """A click on a button or a picture leaves the focus here, but an open question needs it."""
        if event.reason() == Qt.FocusReason.MouseFocusReason and self.panels.panels:
            card = self.panels.active_panel.get_current_card()
            if isinstance(card, QuestionCard):
                card.take_focus()

    @override
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self.controllers.appearance.sync_window_state()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Only a key that no shortcut and no field has taken arrives here."""
        if name := find_action_name(event):
            self.named_actions[name].trigger()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.controllers.appearance.update_scale()

    @override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    @override
    def dropEvent(self, event: QDropEvent) -> None:
        urls = [url for url in event.mimeData().urls() if url.isLocalFile()]
        self.documents.open_lesson(Path(urls[0].toLocalFile()))

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        exports = self.controllers.exports
        if exports.jobs or self.background.activity:
            event.ignore()
            self._closes_when_idle = True
            choices = [("Cancel and quit", exports.cancel_jobs)] if exports.jobs else []
            if choices:
                names = ", ".join(path.name for path in exports.jobs.values())
                self.messages.show_message(f"tdviz quits when {names} is written.", choices=choices)
            return
        controllers = self.controllers
        event.setAccepted(
            controllers.problems.confirm_close() and controllers.files.confirm_close()
        )
        if event.isAccepted():
            self.panels.shut_down()
            self.background.shut_down()
            self.closed.emit()
