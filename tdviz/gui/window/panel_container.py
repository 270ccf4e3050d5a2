"""The panels of the displayed lesson, and the clock that moves them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import override

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from tdviz.gui.models.clock import AnimationClock
from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.panels.panel import Panel
from tdviz.gui.theme.scaling import MIN_PANEL_WIDTH
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import delete_widget, ignore_size_hint, release_focus
from tdviz.gui.widgets.layouts import create_row
from tdviz.lessons.document.state import Scene
from tdviz.lessons.keys import PANEL_NAMES
from tdviz.lessons.lesson import Lesson


class PanelContainer(QWidget):
    command_applied = Signal(str, object, object)  # a panel, its previous state, and a merge key
    edit_requested = Signal(str, object)
    status_requested = Signal(str)
    choice_requested = Signal(str, object)
    editing_changed = Signal()
    form_requested = Signal()
    panel_activated = Signal()
    activity_detected = Signal()  # a step or a view has changed

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.panels: dict[str, Panel] = {}
        self.clock = AnimationClock(self.advance_time, self)
        self._all_panels: dict[str, Panel] = {}  # includes those kept ready for a tour's stops
        self._active_name = ""
        self._row = create_row(theme, gap=14)
        self.setLayout(self._row)
        ignore_size_hint(self)
        theme.changed.connect(self._arrange_panels)

    @property
    def active_panel(self) -> Panel:
        return self.panels[self._active_name]

    @property
    def controller(self) -> PanelController:
        return self.active_panel.controller

    @property
    def model(self) -> PanelModel:
        return self.active_panel.model

    @property
    def visible_panels(self) -> list[Panel]:
        return [panel for panel in self.panels.values() if not panel.isHidden()]

    def capture_scene(self) -> Scene:
        """Return what is displayed."""
        states = {name: panel.model.state for name, panel in self.panels.items()}
        return Scene(states, self._active_name)

    def retain_panels(self, lessons: Iterable[Lesson]) -> None:
        """Create a hidden panel for each kind in `lessons`, and delete those of other kinds."""
        needed = {name: lesson for lesson in lessons for name in lesson.panels}
        for name in self._all_panels.keys() - needed.keys():
            panel = self._all_panels.pop(name)
            self.panels.pop(name, None)
            self._row.removeWidget(panel)
            delete_widget(panel)
            panel.model.experiments.worker.kill_process()
        for name, lesson in needed.items():
            if name not in self._all_panels:
                self._all_panels[name] = self._create_panel(lesson, name)

    def show_scene(self, lesson: Lesson, scene: Scene, is_new_lesson: bool, animates: bool) -> None:
        """Display `scene` of `lesson`, whose panels `retain_panels` has created."""
        self.panels = {name: self._all_panels[name] for name in lesson.panels}
        self._active_name = scene.active_panel
        for name, panel in self.panels.items():
            is_animated = animates and name == scene.active_panel
            panel.controller.load_state(lesson, scene.panels[name], is_new_lesson, is_animated)
            panel.header.can_be_alone = len(self.panels) > 1
        previously_visible = [panel for panel in self.panels.values() if panel.isVisible()]
        self._arrange_panels()
        for panel in self.panels.values():
            if is_new_lesson:
                panel.step_size_row.sheet_button.setChecked(False)
            if panel in previously_visible or not panel.isVisible():
                panel.refresh_all()

    def activate_panel(self, name: str) -> None:
        """Make the keys act on the panel `name`. It fills the window if the last one did."""
        if name not in self.panels or name == self._active_name:
            return
        previous = self.model
        self._active_name = name
        was_alone = previous.view.is_alone
        previous.view_state.set_extent(False)
        if was_alone:
            self.model.view_state.set_extent(True, self.model.view.maximized_part)
        self._arrange_panels()
        self.panel_activated.emit()

    def activate_index(self, index: int) -> None:
        """Activate the panel at `index`, if there is one."""
        for name in list(self.panels)[index : index + 1]:
            self.activate_panel(name)

    def toggle_playing(self) -> None:
        """Pause the visible panels if any is playing, and otherwise play them."""
        is_playing = any(panel.model.playback.is_playing for panel in self.visible_panels)
        for panel in self.visible_panels:
            panel.controller.set_playing(not is_playing)

    def pause_all(self) -> None:
        """Pause every panel."""
        for panel in self.panels.values():
            panel.controller.set_playing(False)

    def advance_time(self, seconds: float) -> bool:
        """Let `seconds` pass. Return whether any panel needs more time."""
        for panel in self.panels.values():
            panel.controller.advance_time(seconds)
        return any(panel.model.playback.needs_clock for panel in self.panels.values())

    def shut_down(self) -> None:
        """Stop the clock and the workers."""
        self.pause_all()
        self.clock.stop_ticking()
        for panel in self._all_panels.values():
            panel.model.experiments.worker.kill_process()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_panels()

    def _create_panel(self, lesson: Lesson, name: str) -> Panel:
        owner = QObject()
        state = replace(lesson.panel_states[name], position=0)
        model = PanelModel.from_state(lesson, name, state, self.theme, owner)
        controller = PanelController(model, owner)
        panel = Panel(controller)
        owner.setParent(panel)
        panel.hide()
        order = PANEL_NAMES.index
        self._row.insertWidget(
            sum(order(each) < order(name) for each in self._all_panels), panel, 1
        )
        controller.activated.connect(partial(self.activate_panel, name))
        controller.command_applied.connect(partial(self.command_applied.emit, name))
        controller.edit_requested.connect(partial(self.edit_requested.emit, name))
        controller.form_requested.connect(self.form_requested)
        controller.status_requested.connect(self.status_requested)
        controller.choice_requested.connect(self.choice_requested)
        model.editor.activity_changed.connect(self.editing_changed)
        model.view_state.layout_changed.connect(partial(self._handle_layout_change, name))
        model.run.run_changed.connect(self._handle_activity)
        model.practice.session_changed.connect(self._handle_activity)
        model.view_state.selection_changed.connect(self._handle_activity)
        model.run.frame_played.connect(self.activity_detected)
        return panel

    def _handle_layout_change(self, name: str) -> None:
        if self.panels[name].model.view.fills_window:
            self.activate_panel(name)
        self._arrange_panels()

    def _handle_activity(self) -> None:
        if any(panel.model.playback.needs_clock for panel in self.panels.values()):
            self.clock.start_ticking()
        self.activity_detected.emit()

    def _arrange_panels(self) -> None:
        if self._active_name not in self.panels:
            return
        required_width = self.theme.to_pixels(MIN_PANEL_WIDTH) * len(self.panels)
        is_crowded = self.isVisible() and self.width() + self.theme.to_pixels(28) < required_width
        shows_all = not (self.model.view.fills_window or is_crowded or self.theme.is_presenting)
        shown_names = list(self.panels) if shows_all else [self._active_name]
        for name, panel in self._all_panels.items():
            if name not in shown_names:
                release_focus(panel)
                panel.hide()
                panel.model.playback.is_playing = False
        for name in shown_names:
            self.panels[name].set_outlined(name == self._active_name and len(shown_names) > 1)
            self.panels[name].show()
        self._handle_activity()
