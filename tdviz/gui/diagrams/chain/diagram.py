"""The chain's diagram. Clicks and drags steer the run, or edit the chain."""

from functools import partial
from typing import cast, override

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QMenu, QToolTip

from tdviz.algorithms.families import TraceAlgorithm
from tdviz.core.formatting import format_number
from tdviz.gui.diagrams.chain.bars import BarDrawing
from tdviz.gui.diagrams.chain.drawing import MAX_VALUE_ROW_COUNT, ChainDrawing, draw_edges
from tdviz.gui.diagrams.chain.edit_gestures import EditGestures
from tdviz.gui.diagrams.chain.frame import create_frame
from tdviz.gui.diagrams.chain.geometry import ChainGeometry
from tdviz.gui.diagrams.chain.labels import NodeRows
from tdviz.gui.diagrams.chain.layout import compute_geometry
from tdviz.gui.diagrams.chain.scale_plan import plan_scale
from tdviz.gui.diagrams.steerable import SteerableDiagram
from tdviz.gui.diagrams.value_scale import ValueScale
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import LEFT, Canvas, to_complex
from tdviz.gui.painting.pixmap_cache import PixmapCache
from tdviz.gui.widgets.base import format_tooltip
from tdviz.gui.widgets.buttons import add_menu_item, open_menu
from tdviz.gui.widgets.inline_editor import prompt_for_number
from tdviz.simulation.config import Steering
from tdviz.simulation.prediction.simulation import PredictionSimulation

_DRAG_THRESHOLD = 5  # pixels before a press becomes a drag
_WIDE_SAMPLE_COUNT = 500  # a scale stays widened for this many of the run's samples


class ChainDiagram(SteerableDiagram):
    _geometry: ChainGeometry

    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        self.gestures = EditGestures(controller, self)
        self._geometry_key: tuple[object, ...] = ()
        self._press: tuple[int, complex] | None = None
        self._drag_scale: ValueScale | None = None  # the scale holds still during a drag
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)

    @property
    def simulation(self) -> PredictionSimulation:
        return cast("PredictionSimulation", self.model.simulation)

    @property
    def chain_geometry(self) -> ChainGeometry:
        stated_positions = self.gestures.stated_positions
        shown_count = len(self.model.shown_indices)
        rows = NodeRows(
            value_count=shown_count if shown_count <= MAX_VALUE_ROW_COUNT else 1,
            has_trace=isinstance(self.model.selected_learner, TraceAlgorithm),
            has_scale=True,
        )
        key = (self.model.environment, stated_positions, self.size(), self.theme.layout_key, rows)
        if key != self._geometry_key:
            is_edit = self.model.editor.is_active and key[2:] == self._geometry_key[2:]
            field = self._geometry.field if is_edit and not self._geometry.uses_bars else None
            chain = self.simulation.environment
            self._geometry_key = key
            self._pixmap_cache = PixmapCache()
            self._geometry = compute_geometry(
                chain, stated_positions, self.area, self.theme, rows, field
            )
            self.model.editor.record_positions(self._geometry.get_unit_positions(chain.names))
        return self._geometry

    @property
    def scale(self) -> ValueScale:
        """The planned scale, widened to hold the shown estimates of now and of the recent past."""
        if self._drag_scale:
            return self._drag_scale
        simulation = self.simulation
        shown = self.model.shown_indices
        recent = self.model.samples["values"][-_WIDE_SAMPLE_COUNT:, shown]
        values = np.concatenate([recent.ravel(), *map(simulation.get_estimates, shown)])
        return plan_scale(simulation.environment, simulation.learners).widen_to(values)

    @override
    def draw_content(self, canvas: Canvas) -> None:
        model = self.model
        chain_geometry = self.chain_geometry
        frame = create_frame(model, self.scale)
        if chain_geometry.uses_bars:
            bars = BarDrawing(canvas, chain_geometry, frame)
            self._pixmap_cache.draw_part(canvas, "axes", frame.scale, self.area, bars.draw_axes)
            bars.draw_chain()
        else:
            paint = partial(draw_edges, geometry=chain_geometry)
            self._pixmap_cache.draw_part(canvas, "edges", None, self.area, paint)
            ChainDrawing(canvas, chain_geometry, frame, self._pixmap_cache).draw_chain()
        if warning := self._get_warning():
            corner = complex(0, self.height() - self.theme.to_pixels(8))
            canvas.draw_text(
                corner, warning, 13, canvas.colors.warning, LEFT, available_width=self.width()
            )
        if model.editor.is_active:
            self.gestures.draw_selection(canvas, chain_geometry)
        self.draw_focus_ring(canvas)

    def _get_warning(self) -> str:
        if self.simulation.has_diverged(self.model.selected_index):
            return "Diverged. Lower α or λ."
        if self.simulation.environment.has_model and np.isnan(self.simulation.true_values).any():
            return "No true values: with γ = 1, endless reward has no finite sum."
        return ""

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = to_complex(event.position())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self.model.editor.is_active:
            self.gestures.handle_press(self.chain_geometry, position, event.modifiers())
        elif (state := self.chain_geometry.find_state(position)) is not None:
            self._press = (state, position)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = to_complex(event.position())
        if self.model.editor.is_active:
            self.gestures.handle_drag(self.chain_geometry, position)
        elif self._press is None:
            cursors = Qt.CursorShape
            state = self.chain_geometry.find_state(position)
            cursor = cursors.ArrowCursor if state is None else cursors.SizeVerCursor
            self.setCursor(
                cursors.PointingHandCursor
                if state in self.simulation.sampler.get_forceable_edges()
                else cursor
            )
        elif self._drag_scale or abs(position - self._press[1]) > _DRAG_THRESHOLD:
            state = self._press[0]
            self._drag_scale = scale = self.scale
            if not self.simulation.environment.is_terminal[state]:
                geometry = self.chain_geometry
                if geometry.uses_bars:
                    share = (geometry.field.bottom() - position.imag) / geometry.field.height()
                    value = float(np.interp(share, (0, 1), scale.ends))
                else:
                    value = scale.unmap_y(position.imag, geometry.centers[state], geometry.radius)
                digits = 2 - int(np.floor(np.log10(scale.high - scale.low) + 0.5))
                self.controller.drag_value(Steering.ESTIMATE, state, round(value, digits) + 0.0)

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press = self._press
        drag_scale = self._drag_scale
        self._press = self._drag_scale = None
        self.controller.end_drag()
        if self.model.editor.is_active:
            position = to_complex(event.position())
            self.gestures.handle_release(self.chain_geometry, position)
        elif press and not drag_scale and press[0] in self.simulation.sampler.get_forceable_edges():
            self.controller.steer_run(Steering.MOVE, press[0])
        self.update()

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position = to_complex(event.position())
        state = self.chain_geometry.find_state(position)
        if self.model.editor.is_active or state is None:
            self.gestures.handle_double_click(self.chain_geometry, position)
        else:
            self.mousePressEvent(event)

    @override
    def _show_steering_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        names = self.simulation.environment.names
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for state in self.simulation.sampler.get_forceable_edges():
            add_menu_item(
                menu,
                f"Move to {names[state]}",
                partial(self.controller.steer_run, Steering.MOVE, state),
            )
        estimates = menu.addMenu("Set the estimate of")
        for state in self.simulation.environment.estimated_indices.tolist():
            value = self.simulation.get_estimates(self.model.selected_index)[state]
            set_estimate = partial(self.controller.steer_run, Steering.ESTIMATE, state)
            add_menu_item(
                estimates,
                names[state],
                partial(
                    prompt_for_number,
                    self,
                    self.controller,
                    self.chain_geometry.centers[state],
                    value,
                    set_estimate,
                ),
            )
        open_menu(menu, self.mapToGlobal(position))

    @override
    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QHelpEvent)
            and (state := self.chain_geometry.find_state(to_complex(event.pos().toPointF())))
            is not None
        ):
            model = self.model
            true_value = self.model.true_values[state]
            get_estimates = self.simulation.get_estimates
            parts = [
                f"{model.learner_names[each]} {format_number(get_estimates(each)[state])}"
                for each in model.shown_indices
            ]
            parts += [f"true {format_number(true_value)}"] if np.isfinite(true_value) else []
            QToolTip.showText(
                event.globalPos(),
                format_tooltip(f"{self.simulation.environment.names[state]}: {', '.join(parts)}"),
                self,
            )
            return True
        return super().event(event)
