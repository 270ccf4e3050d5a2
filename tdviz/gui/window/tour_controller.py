"""Give a tour: move between its stops, and show each one's caption."""

from functools import partial

from PySide6.QtCore import QObject

from tdviz.core.formatting import format_count
from tdviz.gui.widgets.banner import Banner, Choice
from tdviz.gui.window.dialogs import show_form
from tdviz.gui.window.document_manager import DocumentManager
from tdviz.gui.window.panel_container import PanelContainer
from tdviz.lessons.document.commands import add_stop, leave_tour, visit_stop

_TOPIC = "stop"


class TourController(QObject):
    def __init__(
        self, documents: DocumentManager, panels: PanelContainer, captions: Banner, messages: Banner
    ) -> None:
        super().__init__(panels)
        self._documents = documents
        self._panels = panels
        self._captions = captions
        self._messages = messages
        captions.close_clicked.connect(self.leave_tour)
        documents.state_changed.connect(self._refresh_caption)

    def visit_stop(self, index: int) -> None:
        """Go to the stop at `index`, or to the nearest one."""
        if not self._documents.state.stops:
            return
        self._documents.navigate_tour(partial(visit_stop, index=index))
        stop = self._documents.state.current_stop
        if stop and stop.error:
            text = f"This stop cannot be shown. {stop.error}"
            self._messages.show_message(text, is_error=True, topic=_TOPIC)
        else:
            self._messages.clear_message(_TOPIC)

    def restore_stop(self) -> None:
        """Return to the current stop as it was prepared."""
        if tour := self._documents.state.tour:
            self.visit_stop(tour.stop_index)

    def leave_tour(self) -> None:
        """Return to the lesson's own run."""
        if self._documents.state.tour:
            self._documents.navigate_tour(leave_tour)

    def advance_clicker(self, offset: int) -> None:
        """Go `offset` stops in a tour, and otherwise one step in that direction."""
        tour = self._documents.state.tour
        if tour is not None and self._panels.model.practice.session is None:
            self.visit_stop(tour.stop_index + offset)
        elif offset > 0:
            self._panels.controller.step_forward()
        else:
            self._panels.controller.step_backward()

    def toggle_notes(self) -> None:
        """Show or hide the lesson's notes. During a tour, hide or show the stop's caption."""
        if not (self._captions.isHidden() or self._messages.isVisible()):
            self._captions.clear_message()
            return
        self._messages.clear_message()  # it would cover the notes
        if self._documents.state.tour:
            self._refresh_caption()
        else:
            self._captions.show_status(self._documents.state.notes or "This lesson has no notes.")

    def report_broken_stops(self) -> None:
        """Say which stops cannot be shown, before the tour is given."""
        stops = enumerate(self._documents.state.stops, 1)
        errors = [
            f"Stop {number}, “{each.name}”: {each.error}." for number, each in stops if each.error
        ]
        if errors:
            summary = f"{format_count(len(errors), 'stop')} of this tour cannot be shown."
            text = " ".join([summary, *errors])
            self._messages.show_message(text, is_error=True, topic=_TOPIC)

    def get_default_stop_name(self) -> str:
        """Return a name such as "Step 12"."""
        model = self._panels.model
        return f"{model.table.step_unit.capitalize()} {model.timeline.target_step:,}"

    def prompt_for_stop(self) -> None:
        """Ask for a name and a caption, and add a stop of what is displayed."""
        self._panels.pause_all()

        def accept_form(name: str, caption: str) -> None:
            name = name.strip() or self.get_default_stop_name()
            self._documents.apply_command(partial(add_stop, name=name, caption=caption))

        form_fields = {"Name": self.get_default_stop_name(), "Caption": ""}
        show_form(self._panels.window(), "Add a bookmark", dict(form_fields), accept_form)

    def _refresh_caption(self) -> None:
        state = self._documents.state
        if state.tour is None:
            self._captions.clear_message(_TOPIC)
            if self._captions.text and self._captions.text != " ".join(state.notes.split()):
                self._captions.show_status(state.notes)
            return
        stop = state.stops[state.tour.stop_index]
        title = f"{state.tour.stop_index + 1} of {len(state.stops)} · {stop.name}"
        choices: list[Choice] = [
            ("Previous", partial(self.advance_clicker, -1)),
            ("Next", partial(self.advance_clicker, 1)),
        ]
        if state.has_temporary_changes:
            title += "  ✱ changed"
            choices.insert(0, ("Restore", self.restore_stop))
        self._captions.show_message(stop.caption, title=title, choices=choices, topic=_TOPIC)
