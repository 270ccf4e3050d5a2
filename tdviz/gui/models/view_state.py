"""What a panel shows of its run."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal, SignalInstance

from tdviz.lessons.schema.view import Numbers, View


class ViewState(QObject):
    selection_changed = Signal()  # the learner or the arm
    layout_changed = Signal()  # which parts are shown
    chart_changed = Signal()  # an option of a many-runs chart
    card_changed = Signal()

    def __init__(self, view: View, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._view = view

    @property
    def view(self) -> View:
        return self._view

    def load_view(self, view: View) -> None:
        """Replace the whole view. Emits no signal, as the run changes with it."""
        self._view = view

    def select_learner(self, index: int, shows_all: bool) -> None:
        """Select the learner at `index`, and show it alone unless `shows_all`."""
        view = replace(self._view, learner_index=index, shows_all_learners=shows_all)
        self._set_view(view, self.selection_changed)

    def select_arm(self, arm: int | None) -> None:
        """Show `arm`, or with None all arms."""
        self._set_view(replace(self._view, arm=arm), self.selection_changed)

    def select_main(self, key: str) -> None:
        """Make the page `key` the main view."""
        self._set_view(replace(self._view, main=key), self.layout_changed)

    def select_episodes(self, episodes: tuple[int, ...]) -> None:
        """Show the values after `episodes` in the chart across states."""
        self._set_view(replace(self._view, episodes=episodes), self.chart_changed)

    def select_chart(self, key: str) -> None:
        """Show the page `key` beside the main view."""
        self._set_view(replace(self._view, chart=key), self.layout_changed)

    def select_chart_view(self, name: str) -> None:
        """Show the curve or view `name` in the many-runs chart."""
        self._set_view(replace(self._view, chart_view=name), self.chart_changed)

    def select_state(self, state: int) -> None:
        """Show `state` in the bias chart."""
        self._set_view(replace(self._view, state=state), self.chart_changed)

    def select_numbers(self, numbers: Numbers) -> None:
        """Print `numbers` in a grid's cells."""
        self._set_view(replace(self._view, numbers=numbers), self.layout_changed)

    def set_overlay(self, is_shown: bool) -> None:
        """Show or hide the current run over the many runs."""
        self._set_view(replace(self._view, overlays_run=is_shown), self.chart_changed)

    def set_unfolded(self, is_unfolded: bool) -> None:
        """Unfold or fold the card's rule."""
        self._set_view(replace(self._view, is_unfolded=is_unfolded), self.card_changed)

    def toggle_hidden(self, part: str) -> None:
        """Hide `part` if it is shown, and otherwise show it."""
        view = replace(self._view, hidden_parts=self._view.hidden_parts ^ {part})
        self._set_view(view, self.layout_changed)

    def set_extent(self, is_alone: bool, maximized_part: str = "") -> None:
        """Set whether the panel fills the window, and which part fills the panel."""
        view = replace(self._view, is_alone=is_alone, maximized_part=maximized_part)
        self._set_view(view, self.layout_changed)

    def _set_view(self, view: View, signal: SignalInstance) -> None:
        if view != self._view:
            self._view = view
            signal.emit()
