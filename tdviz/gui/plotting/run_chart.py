"""A chart of a panel's current run."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QPoint

from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.plotting.annotations import PointHit
from tdviz.gui.plotting.chart import Chart
from tdviz.gui.plotting.figure import Figure
from tdviz.gui.widgets.base import set_names
from tdviz.gui.widgets.buttons import Button

HIDDEN_FIGURE = Figure(message="Hidden. Click to reveal.")


class PanelChart(Chart):
    """A chart that can be hidden, and that can be zoomed while it is maximized."""

    def __init__(self, key: str, controller: PanelController) -> None:
        super().__init__(controller.model.theme)
        self.key = key
        self.controller = controller
        self.model = controller.model
        set_names(self, f"{self.model.name}.chart.{key}", f"Chart of {key}").setToolTip("")
        self._reset_button = Button(self.theme, "Reset zoom", self.reset_zoom, height=26, size=13)
        set_names(
            self._reset_button, f"{self.model.name}.chart.{key}.reset", "Show the whole chart"
        )
        self._reset_button.setParent(self)
        self._reset_button.hide()
        self.pressed.connect(self._reveal_chart)
        self.zoom_changed.connect(self._place_reset_button)

    @override
    def show_figure(self, figure: Figure) -> None:
        self.set_zoomable(bool(self.model.view.maximized_part) and self.controller.is_interactive)
        super().show_figure(figure)

    def _reveal_chart(self) -> None:
        if self.key in self.model.view.hidden_parts:
            self.controller.toggle_hidden(self.key)

    def _place_reset_button(self) -> None:
        self._reset_button.adjustSize()
        self._reset_button.move(self.plot_transform.box.topLeft().toPoint() + QPoint(8, 8))
        self._reset_button.setVisible(self.is_zoomed)


class RunChart(PanelChart):
    """A click on a point goes to its step."""

    def __init__(
        self, key: str, plot: Callable[[PanelModel], Figure], controller: PanelController
    ) -> None:
        super().__init__(key, controller)
        self._plot = plot
        self.point_clicked.connect(self.handle_point_click)

    def refresh_view(self) -> None:
        """Plot the model's current run."""
        self.show_figure(
            HIDDEN_FIGURE if self.model.is_hidden(self.key) else self._plot(self.model)
        )

    def handle_point_click(self, hit: PointHit) -> None:
        """Go to the step of `hit`."""
        assert hit.series.click_values is not None
        self.controller.jump_to_step(int(hit.series.click_values[hit.row]))
