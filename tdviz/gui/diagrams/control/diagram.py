"""The diagram of an MDP or a grid. A click forces an action, or edits the problem."""

from functools import partial
from itertools import product
from typing import cast, override

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QMenu, QToolTip

from tdviz.environments.gridworld import GridWorld
from tdviz.gui.diagrams.control.frame import (
    ControlFrame,
    can_have_warning,
    create_frame,
    describe_warning,
)
from tdviz.gui.diagrams.control.graph_drawing import (
    GraphDrawing,
    draw_routes,
    list_graph_key_parts,
    select_truth_learners,
)
from tdviz.gui.diagrams.control.graph_geometry import GraphGeometry, compute_graph_geometry
from tdviz.gui.diagrams.control.grid.board import GridBoard
from tdviz.gui.diagrams.control.grid.key import describe_cell
from tdviz.gui.diagrams.control.grid.layout import GridRequest
from tdviz.gui.diagrams.control.grid.numbers import select_numbers
from tdviz.gui.diagrams.control.grid.picture import GridPicture
from tdviz.gui.diagrams.control.overview.base import Overview
from tdviz.gui.diagrams.control.overview.heat_map import HeatMap
from tdviz.gui.diagrams.control.overview.heat_table import HeatTable
from tdviz.gui.diagrams.control.overview.line import StateLine
from tdviz.gui.diagrams.control.overview.sweeps import EarlySweeps
from tdviz.gui.diagrams.steerable import SteerableDiagram
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import Canvas, to_complex
from tdviz.gui.painting.pixmap_cache import PixmapCache
from tdviz.gui.widgets.base import format_tooltip
from tdviz.gui.widgets.buttons import add_menu_item, open_menu
from tdviz.lessons.edits.chain import move_states
from tdviz.lessons.edits.grid import paint_cells
from tdviz.lessons.schema.control import ControlTable
from tdviz.simulation.config import Steering
from tdviz.simulation.control.simulation import ControlSimulation

_MAX_VALUE_ROW_COUNT = 2
_DRAG_THRESHOLD = 8
_WARNING_LINE_COUNT = 2


class ControlDiagram(SteerableDiagram):
    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        self._layout_key: object = None
        self._grid_picture: GridPicture | None = None
        self._geometry: GraphGeometry | None = None
        self._overview: Overview | None = None
        self._pixmap_cache = PixmapCache()
        self._painted_cells: set[int] = set()  # by the drag in progress
        self._press_position = 0j
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    @property
    def simulation(self) -> ControlSimulation:
        return cast("ControlSimulation", self.model.simulation)

    @property
    def boards(self) -> list[GridBoard]:
        """A grid's map, or a planner's two. It is empty unless the problem is a grid."""
        self._update_layout()
        return self._grid_picture.boards if self._grid_picture else []

    @property
    def graph_geometry(self) -> GraphGeometry | None:
        """None for a grid, or for an MDP that is too large to draw."""
        self._update_layout()
        return self._geometry

    @override
    def draw_content(self, canvas: Canvas) -> None:
        model = self.model
        frame = create_frame(model, model.selected_index)
        parts = []
        self._update_layout()
        if self._grid_picture:
            frames = self._create_frames(self._list_routed_learners(), frame)
            parts = self._grid_picture.draw_picture(
                canvas, frame, frames, model.playback.is_playing
            )
            for board, cell in product(self.boards, self._painted_cells):
                canvas.draw_box(board.get_rect(cell), 3, None, canvas.colors.step_size, 3)
        elif geometry := self._geometry:
            self._pixmap_cache.draw_part(
                canvas, "routes", None, self.area, partial(draw_routes, geometry=geometry)
            )
            frames = self._create_frames(self._list_printed_learners(), frame)
            GraphDrawing(canvas, geometry, frame, frames).draw_graph()
            self._draw_selection(canvas, geometry)
            parts = list_graph_key_parts(frame, frames)
        elif self._overview:
            parts = self._overview.draw_picture(canvas, frame)
        self._draw_footer(canvas, parts, describe_warning(frame))
        self.draw_focus_ring(canvas)

    def _draw_footer(self, canvas: Canvas, parts: list[str], warning: str) -> None:
        while len(parts) > 1 and self.theme.measure_text(" · ".join(parts), 12) > self.width():
            parts.pop()
        position = complex(self.width() / 2, self.height() - self.theme.get_line_height(14) / 2)
        canvas.draw_text(
            position, " · ".join(parts), 12, canvas.colors.muted, available_width=self.width()
        )
        if warning:
            box = QRectF(0, self._picture_area.bottom(), self.width(), self._warning_height)
            canvas.draw_paragraph(box, warning, 13, canvas.colors.warning)

    @property
    def _warning_height(self) -> float:
        """It is reserved for the whole run, so that a warning does not move the picture."""
        line_count = _WARNING_LINE_COUNT * can_have_warning(self.simulation)
        return line_count * self.theme.get_line_height(13)

    @property
    def _picture_area(self) -> QRectF:
        return self.area.adjusted(0, 0, 0, -self.theme.get_line_height(14) - self._warning_height)

    def _list_printed_learners(self) -> list[int]:
        shown = self.model.shown_indices
        count = sum(len(self.simulation.get_tables(each)) for each in shown)
        return shown if count <= _MAX_VALUE_ROW_COUNT else [self.model.selected_index]

    def _list_routed_learners(self) -> list[int]:
        """Return the shown learners that have a hue. Gray routes could not be told apart."""
        hues = self.model.hues
        return [each for each in self.model.shown_indices if hues[each] is not None]

    def _create_frames(self, learners: list[int], selected: ControlFrame) -> list[ControlFrame]:
        return [
            selected if each == selected.learner_index else create_frame(self.model, each)
            for each in learners
        ]

    def _create_grid_request(self, grid: GridWorld) -> GridRequest:
        model = self.model
        return GridRequest(
            grid,
            select_numbers(model, grid),
            len(self.simulation.get_tables(model.selected_index)),
            model.selected_learner.is_planner,
            tuple(model.learner_names[each] for each in self._list_routed_learners()),
        )

    def _update_layout(self) -> None:
        model = self.model
        mdp = self.simulation.environment
        request = self._create_grid_request(mdp) if isinstance(mdp, GridWorld) else None
        printed = self._list_printed_learners()
        truth_count = len(select_truth_learners(self.simulation, printed))
        key = (
            mdp,
            request,
            printed,
            truth_count,
            self._picture_area,
            self.theme.cache_key,
            model.colors,
            self.devicePixelRatioF(),
            self.simulation.learner_names,
        )
        if key == self._layout_key:
            return
        self._layout_key = key
        self._pixmap_cache = PixmapCache()
        self._grid_picture = None
        self._geometry = None
        self._overview = None
        if request:
            self._grid_picture = GridPicture(request, self._picture_area, self.theme)
            return
        positions = cast("ControlTable", model.table).node_positions
        # The geometry has a row for one true value. Each further one takes an estimate's row.
        value_count = sum(len(self.simulation.get_tables(each)) for each in printed)
        value_count += truth_count - 1
        self._geometry = geometry = compute_graph_geometry(
            mdp, positions, self._picture_area, self.theme, value_count, mdp.has_model
        )
        if geometry is None:
            self._overview = (
                StateLine.from_mdp(mdp, EarlySweeps(model), self._picture_area, self.theme)
                or HeatMap.from_mdp(mdp, self._picture_area, self.theme)
                or HeatTable(mdp, self._picture_area, self.theme)
            )
        points = (
            map(geometry.get_unit_position, geometry.centers.tolist()) if geometry else iter(())
        )
        model.editor.record_positions(
            dict(zip((*mdp.state_names, *mdp.names), points, strict=False))
        )

    def _draw_selection(self, canvas: Canvas, geometry: GraphGeometry) -> None:
        editor = self.model.editor
        names = self.simulation.environment.state_names
        if editor.is_active and editor.selection in names:
            box = geometry.get_rect(names.index(str(editor.selection))).adjusted(-5, -5, 5, 5)
            canvas.draw_box(box, box.height(), None, canvas.colors.step_size, 3)

    def _find_cell(self, position: complex) -> tuple[GridBoard, int] | None:
        """Return the board at `position`, and the cell."""
        for board in self.boards:
            if (cell := board.find_cell(position)) is not None:
                return board, cell
        return None

    def _find_state(self, position: complex) -> int | None:
        """Return the state at `position` of a grid or an overview."""
        if hit := self._find_cell(position):
            return hit[1]
        return self._overview.find_state(position) if self._overview else None

    def _list_forceable_pairs(self) -> list[int]:
        simulation = self.simulation
        mdp = simulation.environment
        state = simulation.get_current_state(self.model.selected_index)
        if state is None or simulation.step < mdp.given_step_count or not mdp.has_model:
            return []
        return [mdp.get_pair(state, action) for action in range(len(mdp.action_names[state]))]

    def _find_clicked_pair(self, position: complex) -> int | None:
        """A grid's action is the quarter of the agent's cell, or the neighbor on that side."""
        pairs = self._list_forceable_pairs()
        if geometry := self.graph_geometry:
            node = geometry.find_node(position)
            pair = None if node is None else node - len(self.simulation.environment.state_names)
            return pair if pair in pairs else None
        if not (pairs and (hit := self._find_cell(position))):
            return None
        board = hit[0]
        offset = position - board.get_center(int(board.grid.pair_states[pairs[0]]))
        x, y = (offset.real / board.width, offset.imag / board.height)
        if max(abs(x), abs(y)) > 1.5 or min(abs(x), abs(y)) > 0.5:
            return None
        return pairs[(1 if x > 0 else 3) if abs(x) > abs(y) else (2 if y > 0 else 0)]

    @override
    def _show_steering_menu(self, position: QPoint) -> None:
        if pairs := self._list_forceable_pairs():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            mdp = self.simulation.environment
            for pair, name in zip(pairs, mdp.action_names[mdp.pair_states[pairs[0]]], strict=True):
                add_menu_item(
                    menu, f"Take {name}", partial(self.controller.steer_run, Steering.ACTION, pair)
                )
            open_menu(menu, self.mapToGlobal(position))

    def _edit_node(self, geometry: GraphGeometry, node: int, position: complex) -> None:
        """Move `node` to `position`, or select it if the pointer has not moved."""
        mdp = self.simulation.environment
        editor = self.model.editor
        name = (*mdp.state_names, *mdp.names)[node]
        if abs(position - self._press_position) > _DRAG_THRESHOLD:
            positions = {**editor.node_positions, name: geometry.get_unit_position(position)}
            self.controller.edit_requested.emit(partial(move_states, positions))
        elif node < len(mdp.state_names):
            editor.select_item(name)
        else:
            rows = editor.table.get("transitions", ())
            editor.select_item(
                next(
                    (i for i, row in enumerate(rows) if f"{row['from']} {row['action']}" == name),
                    None,
                )
            )

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press_position = to_complex(event.position())
        self.controller.activated.emit()
        self.mouseMoveEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_painting = self.model.editor.is_active and event.buttons() & Qt.MouseButton.LeftButton
        if is_painting and (hit := self._find_cell(to_complex(event.position()))):
            self._painted_cells.add(hit[1])
            self.update()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        position = to_complex(event.position())
        editor = self.model.editor
        cells = sorted(self._painted_cells)
        self._painted_cells = set()
        self.update()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if not editor.is_active:
            if (pair := self._find_clicked_pair(position)) is not None:
                self.controller.steer_run(Steering.ACTION, pair)
        elif cells:
            self.controller.edit_requested.emit(partial(paint_cells, cells, editor.brush))
        elif (geometry := self.graph_geometry) and (
            node := geometry.find_node(self._press_position)
        ) is not None:
            self._edit_node(geometry, node, position)

    @override
    def event(self, event: QEvent) -> bool:
        if (
            not isinstance(event, QHelpEvent)
            or (state := self._find_state(to_complex(event.pos().toPointF()))) is None
        ):
            return super().event(event)
        text = describe_cell(create_frame(self.model, self.model.selected_index), state)
        QToolTip.showText(event.globalPos(), format_tooltip(text), self)
        return True
