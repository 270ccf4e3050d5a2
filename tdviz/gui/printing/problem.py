"""A worksheet's problem, drawn as the window draws it but with no true values."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.formatting import PRINT_DIGITS, format_number
from tdviz.environments.gridworld import GridWorld
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.diagrams.chain.drawing import ChainDrawing, draw_edges
from tdviz.gui.diagrams.chain.frame import AnimatedEstimates, ChainFrame
from tdviz.gui.diagrams.chain.labels import NodeRows
from tdviz.gui.diagrams.chain.layout import compute_geometry
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.graph_drawing import GraphDrawing, draw_routes
from tdviz.gui.diagrams.control.graph_geometry import compute_graph_geometry
from tdviz.gui.diagrams.control.grid.board import BoardContent
from tdviz.gui.diagrams.control.grid.cells import CellPainter
from tdviz.gui.diagrams.control.grid.layout import arrange_boards
from tdviz.gui.diagrams.control.grid.terrain import Terrain
from tdviz.gui.diagrams.value_scale import ValueScale
from tdviz.gui.figures.topology import find_line
from tdviz.gui.painting.pixmap_cache import PixmapCache
from tdviz.gui.printing.pages import PdfPages
from tdviz.lessons.schema.view import Numbers
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.teaching.worksheets.worksheet import Worksheet

_ARMS_PER_ROW = 10
_SCALE = ValueScale(0, 1)  # unused: a worksheet's nodes show no levels


def draw_problem(pages: PdfPages, sheet: Worksheet) -> bool:
    """Draw `sheet`'s chain, MDP or arms. Return False if it is too large to draw."""
    start = sheet.first.initial_simulation
    values = start.get_estimates(0)
    unknown = np.full(len(values), np.nan)
    if isinstance(start, ControlSimulation):
        return _draw_mdp(
            pages, ControlFrame.from_simulation(start, 0, is_exercise=True), sheet.node_positions
        )
    if not isinstance(chain := sheet.environment, MarkovRewardProcess):
        _draw_arms(pages, chain.names, values.tolist())
        return True
    is_line = find_line(chain) is not None and len(chain.names) < 7 and not sheet.node_positions
    area = QRectF(
        0, 0, pages.body.width(), 190 if is_line else min(460, 250 + 20 * len(chain.names))
    )
    geometry = compute_geometry(chain, sheet.node_positions, area, pages.theme, NodeRows())
    if geometry.uses_bars:
        return False
    steps = start.create_empty_rollout().transitions
    assert steps is not None
    estimates = {0: AnimatedEstimates(values, np.zeros_like(values), None, 0)}
    frame = ChainFrame(chain, estimates, 0, _SCALE, unknown, steps)
    canvas = pages.canvas
    corner = pages.allocate_rect(area.height()).topLeft()
    with canvas.open_layer():
        canvas.painter.translate(corner)
        draw_edges(canvas, geometry)
        ChainDrawing(canvas, geometry, frame, PixmapCache()).draw_chain()
    return True


def _draw_mdp(pages: PdfPages, frame: ControlFrame, positions: Mapping[str, complex]) -> bool:
    mdp = frame.mdp
    canvas = pages.canvas
    height = min(400, 75 * mdp.row_count + 60) if isinstance(mdp, GridWorld) else 360
    area = QRectF(0, 0, pages.body.width(), height)
    geometry = (
        None
        if isinstance(mdp, GridWorld)
        else compute_graph_geometry(mdp, positions, area, pages.theme, len(frame.tables), False)
    )
    if geometry is None and not isinstance(mdp, GridWorld):
        return False
    pages.y += 8
    corner = pages.allocate_rect(height).topLeft()
    with canvas.open_layer():
        canvas.painter.translate(corner)
        if geometry is not None:
            draw_routes(canvas, geometry)
            GraphDrawing(canvas, geometry, frame, [frame]).draw_graph()
        elif isinstance(mdp, GridWorld):
            _draw_grid(pages, mdp, frame, area)
    return True


def _draw_grid(pages: PdfPages, grid: GridWorld, frame: ControlFrame, area: QRectF) -> None:
    """Print an agent's action values if they fit, and otherwise the state values."""
    for numbers in (Numbers.STATE,) if frame.is_planner else (Numbers.ACTION, Numbers.STATE):
        content = BoardContent(numbers, len(frame.tables), has_shades=False)
        (board,) = arrange_boards(grid, [content], area, pages.theme)
        if board.numbers is numbers:
            break
    terrain = Terrain(board, pages.theme)
    terrain.draw_terrain(pages.canvas)
    CellPainter(board).draw_changed_cells(pages.canvas, frame)
    terrain.draw_start_name(pages.canvas)


def _draw_arms(pages: PdfPages, names: tuple[str, ...], values: list[float]) -> None:
    canvas = pages.canvas
    colors = pages.canvas.colors
    for first in range(0, len(names), _ARMS_PER_ROW):
        box = pages.allocate_rect(124)
        row = names[first : first + _ARMS_PER_ROW]
        pitch = min(220, box.width() / len(row))
        for index, name in enumerate(row):
            position = complex(
                box.center().x() + pitch * (index - (len(row) - 1) / 2), box.center().y()
            )
            canvas.draw_circle(position, 26, colors.panel, colors.accent, 1.8)
            size = pages.theme.fit_font_size(name, pitch - 6, 17, 10, True)
            canvas.draw_text(
                position - 42j, name, size, colors.foreground, bold=True, available_width=pitch - 6
            )
            canvas.draw_text(
                position + 43j,
                format_number(values[first + index], PRINT_DIGITS),
                17,
                colors.accent,
                bold=True,
            )
