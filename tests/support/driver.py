"""Drive a window with real clicks and keys, and read what it shows."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QLineEdit, QMenu, QWidget

from tdviz.gui.export.rendering import extract_pixels, render_image
from tdviz.gui.panels.specs import PANEL_SPECS
from tdviz.lessons.document.document import Document
from tdviz.lessons.document.state import DocumentState

LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier


def process_events():
    for _ in range(3):
        QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def to_pixel(position):
    return QPoint(round(position.real), round(position.imag))


def get_channels(image):
    _, data = extract_pixels(image.convertToFormat(QImage.Format.Format_RGB32))
    return np.frombuffer(data, np.uint8).astype(int)


class WindowDriver:
    def __init__(self, window):
        self.window = window
        window.panels.clock.is_manual = True
        window.panels.clock.stop_ticking()
        process_events()

    def __getitem__(self, name):
        widget = self.window.findChild(QWidget, name)
        assert widget is not None, f"there is no {name}"
        return widget

    @property
    def model(self):
        return self.window.panels.model

    @property
    def controller(self):
        return self.window.panels.controller

    @property
    def documents(self):
        return self.window.documents

    @property
    def message(self):
        return self["message"].accessibleName() if self["message"].isVisible() else ""

    def read_description(self, name):
        return self[name].accessibleDescription()

    def click_widget(self, name, count=1, position=None):
        for _ in range(count):
            widget = self[name]
            if not widget.isVisible():
                self.reveal_controls(name.partition(".")[0])
            assert widget.isVisible() and widget.isEnabled(), f"{name} cannot be clicked"
            point = widget.rect().center() if position is None else to_pixel(position)
            QTest.mouseClick(self._get_surface(name), LEFT_BUTTON, NO_MODIFIER, point)
            process_events()

    def select_chart(self, panel, key):
        self.reveal_controls(panel)
        title = PANEL_SPECS[panel].pages[key].get_title(self[panel].model.selected_learner)
        self.select_menu_item(f"{panel}.chart", title)

    def select_main_view(self, panel, key):
        self.reveal_controls(panel)
        title = PANEL_SPECS[panel].pages[key].get_title(self[panel].model.selected_learner)
        self.select_menu_item(f"{panel}.main", title)

    def reveal_controls(self, panel):
        """Move the pointer over `panel`, which shows the controls that appear on demand."""
        for offset in (0, 9):
            point = self[panel].mapTo(self.window, QPoint(3 + offset, 60))
            QTest.mouseMove(self.window.windowHandle(), point)
        process_events()

    def present_at(self, width, height):
        """The offscreen screen has one size, so a window of this size stands in for a full one."""
        self.window.controllers.appearance.set_presenting(True)
        self.window.isFullScreen = lambda: True
        self.window.showNormal()
        self.window.resize(width, height)
        process_events()

    def open_settings(self, panel):
        self.reveal_controls(panel)
        if not self[f"{panel}.sheet"].isVisible():
            self.click_widget(f"{panel}.parameters")

    def drag_mouse(self, name, *points, release=True):
        surface = self._get_surface(name)
        QTest.mousePress(surface, LEFT_BUTTON, NO_MODIFIER, to_pixel(points[0]))
        for point in points[1:]:
            QTest.mouseMove(surface, to_pixel(point))
        if release:
            QTest.mouseRelease(surface, LEFT_BUTTON, NO_MODIFIER, to_pixel(points[-1]))
        process_events()

    def drag_slider(self, name, *values, release=True):
        slider = self[name]
        points = [complex(slider.map_value(value), slider.height() / 2) for value in values]
        self.drag_mouse(name, *points, release=release)

    def press_keys(self, *keys):
        if QApplication.activeWindow() is not self.window:
            self.window.activateWindow()
            process_events()
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            process_events()

    def type_text(self, name, text):
        self.type_into_widget(self[name], text)

    def type_into_widget(self, widget, text):
        widget.setFocus()
        widget.selectAll()
        if text.isascii() and text:
            QTest.keyClicks(widget, text)
        else:
            widget.insert(text)
        QTest.keyClick(widget, Qt.Key.Key_Return)
        process_events()

    def select_menu_item(self, button, *path):
        """Open `button`'s menu, and select the items whose texts start with those of `path`."""
        self.click_widget(button)
        menu = top_menu = self[button].findChild(QMenu)
        for text in path:
            matches = [each for each in menu.actions() if each.text().startswith(text)]
            assert matches, f"{text!r} is not in {[each.text() for each in menu.actions()]}"
            action = min(matches, key=lambda each: each.text() != text)
            menu = QMenu.menuInAction(action) or menu
        top_menu.close()
        action.trigger()
        process_events()

    def select_file(self, path):
        dialog = self.window.findChild(QFileDialog)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        process_events()

    def enter_problem(self, text, **fields):
        """Type `text` and the other `fields` into the open form, and wait for its preview."""
        box = self["problem.episodes"]
        box.selectAll()
        for number, line in enumerate(text.split("\n")):
            if number:
                QTest.keyClick(box, Qt.Key.Key_Return)
            if line.isascii():
                QTest.keyClicks(box, line)
            else:
                box.insertPlainText(line)
        for key, value in fields.items():
            self.type_text(f"problem.{key}", str(value))
        self.wait_for_jobs()

    def select_methods(self, *labels):
        self.wait_for_jobs()
        for box in self["problem"].findChildren(QCheckBox):
            if box.isVisible() and box.isChecked() != (box.text() in labels):
                QTest.mouseClick(box, LEFT_BUTTON, NO_MODIFIER, QPoint(8, box.height() // 2))

    def wait_for_jobs(self):
        self.window.background.wait_for_jobs()
        process_events()

    def accept_form(self):
        self["dialog.form"].accept()
        process_events()

    def open_lesson(self, source):
        """Open `source`: a built-in name, a path or a Lesson."""
        if hasattr(source, "panel_states"):
            self.documents.show_document(Document(DocumentState.from_lesson(source)))
        else:
            self.documents.open_lesson(source)
        self.window.background.wait_for_jobs()
        process_events()

    def advance_time(self, seconds, frame_count=None):
        frame_count = frame_count or round(60 * seconds)
        for _ in range(frame_count):
            self.window.panels.advance_time(seconds / frame_count)
        process_events()

    def finish_replay(self):
        while any(each.model.timeline.is_replaying for each in self.window.panels.panels.values()):
            self.advance_time(0.2, 1)

    def finish_animation(self):
        self.advance_time(4, 2)

    def wait_for_experiment(self):
        process_events()
        self.model.experiments.worker.wait_for_result()
        process_events()

    def wait_for_export(self):
        for worker in list(self.window.controllers.exports.jobs):
            worker.wait_for_result()
        self.wait_for_jobs()

    def get_series(self, chart, name):
        return next(each for each in self[chart].figure.series if each.name == name)

    def map_chart_point(self, chart, x, y):
        transform = self[chart].plot_transform
        return complex(transform.map_x(x), transform.map_y(y))

    def get_node_center(self, state):
        diagram = self["chain.view"]
        return diagram.chain_geometry.centers[diagram.model.environment.names.index(state)]

    def assert_cache_matches_fresh_drawing(self):
        """Blending a cached part rounds each color once more, by a few of its 255 levels."""
        diagram = self.window.panels.active_panel.diagram
        diagram.grab()  # a part is cached once it has been drawn twice
        cached = get_channels(diagram.grab().toImage())
        fresh = get_channels(render_image(diagram, diagram.theme))
        assert np.abs(cached - fresh).max() <= 12

    def close_window(self):
        for document in self.documents.documents:
            document.mark_saved(document.state, document.file)
        while not self.window.close():
            self.click_widget("dialog.unapplied.discard")
        self.window.deleteLater()
        process_events()

    def _get_surface(self, name):
        widget = self[name]
        return widget.viewport() if hasattr(widget, "viewport") else widget
