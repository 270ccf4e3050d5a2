"""What moves over a board: the latest update, its target and the agents."""

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.board import GridBoard
from tdviz.gui.diagrams.control.grid.routes import find_free_rect, list_entered_cells
from tdviz.gui.diagrams.token import draw_token
from tdviz.gui.painting.canvas import Canvas, create_rect, measure_pill, to_complex
from tdviz.lessons.schema.view import Numbers

_PILL_SIZE = 14


def draw_update(canvas: Canvas, board: GridBoard, frame: ControlFrame) -> None:
    """Outline what was updated, and what its target read: actions if their values are printed."""
    colors = canvas.colors
    if board.numbers is Numbers.ACTION and frame.updated_pair is not None:
        canvas.draw_polyline(board.get_wedge(frame.updated_pair), colors.error, 2.5)
        for pair, weight in frame.target_weights.items():
            canvas.draw_polyline(board.get_wedge(pair), colors.target, 1 + 2.5 * weight)
    elif (updated := frame.marked_state) is not None:
        for cell in frame.list_read_states():
            inset = canvas.theme.get_stroke_width(3) * (cell == updated)
            box = board.get_rect(cell).adjusted(inset, inset, -inset, -inset)
            canvas.draw_box(box, 0, None, colors.target, 2.2)
        canvas.draw_box(board.get_rect(updated), 0, None, colors.error, 3)


def draw_update_values(
    canvas: Canvas, board: GridBoard, frame: ControlFrame, occupied: list[QRectF]
) -> None:
    """Label the update's cells with its values, clear of `occupied`, to which they are added."""
    if (updated := frame.marked_state) is None:
        return
    colors = canvas.colors
    labels = [(updated, frame.updated_text, colors.error)]
    labels += [(cell, frame.target_text, colors.target) for cell in frame.list_read_states()[:1]]
    exits = np.flatnonzero(board.grid.is_terminal).tolist()
    sizes = [measure_pill(canvas.theme, text, _PILL_SIZE) for _, text, _ in labels]
    is_inside = all(
        width + 8 < board.width and 3.6 * height < board.height for width, height in sizes
    )
    for cell in exits + [cell for cell, _, _ in labels if not is_inside]:
        occupied.append(board.get_rect(cell).adjusted(3, 3, -3, -3))
    for (cell, text, color), (width, height) in zip(labels, sizes, strict=True):
        x, y = (board.width + width) / 2, 0.5j * (board.height + height)
        shift = abs(width - board.width) / 2 + 2
        offsets = [-0.33j * board.height] * is_inside
        offsets += [y, -y, y - shift, y + shift, -y - shift, -y + shift, x, -x]
        centers = (board.get_center(cell) + offset for offset in offsets)
        if text and (rect := find_free_rect(centers, (width, height), board.box, occupied)):
            canvas.draw_pill(to_complex(rect.center()), text, _PILL_SIZE, colors.panel, color)
            occupied.append(rect)


def draw_agent(
    canvas: Canvas, board: GridBoard, frame: ControlFrame, offset: complex, color: str
) -> list[QRectF]:
    """Draw `frame`'s agent at `offset` from its cells' anchors, and return where it stops."""
    cells = [] if frame.token_state is None else [frame.token_state]
    if frame.move is not None:
        cells = [int(frame.move.state[0]), *list_entered_cells(board.grid, frame.move)]
    points = [board.get_anchor(cell) + offset for cell in cells]
    radius = min(0.15 * board.side, canvas.theme.to_pixels(11))
    draw_token(canvas, points, frame.move_progress, radius, color)
    return [create_rect(point, 2 * radius, 2 * radius) for point in points[-1:]]


def list_update_rects(board: GridBoard, frame: ControlFrame) -> list[QRectF]:
    """Return the cells that `draw_update` outlines."""
    updated = frame.marked_state
    cells = [] if updated is None else [updated, *frame.list_read_states()]
    return [board.get_rect(cell) for cell in cells]
