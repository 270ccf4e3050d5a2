"""Draw a grid world: a board for each learner, with its agent and its latest update."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRectF

from tdviz.core.formatting import format_number
from tdviz.environments.gridworld import GridWorld
from tdviz.gui.diagrams.chain.labels import format_probability
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid_board import AXIS_TEXT_SIZE, GridBoard
from tdviz.gui.diagrams.token import draw_token
from tdviz.gui.painting.canvas import LEFT, Canvas, to_complex
from tdviz.gui.theme.theme import Theme

_MAX_SOLVED_STATE_COUNT = 200  # with more, solving for each new policy would drop frames


def arrange_boards(
    grid: GridWorld, table_counts: Mapping[int, int], area: QRectF, theme: Theme
) -> dict[int, GridBoard]:
    """Return a board for each learner in `table_counts`, arranged to have the largest cells."""
    line_height = theme.get_line_height(14)
    left = theme.measure_text(f"r{grid.row_count}", AXIS_TEXT_SIZE) + 6
    above = 1.2 * line_height * (len(table_counts) > 1)
    below = (1 + any(grid.wind)) * theme.get_line_height(AXIS_TEXT_SIZE) + 4

    def arrange_columns(column_count: int) -> dict[int, GridBoard]:
        width = area.width() / column_count
        height = area.height() / math.ceil(len(table_counts) / column_count)
        box = QRectF(
            area.left() + left, area.top() + above, width - left - 8, height - above - below
        )
        return {
            learner: GridBoard(
                grid,
                box.translated(i % column_count * width, i // column_count * height),
                theme,
                count,
            )
            for i, (learner, count) in enumerate(table_counts.items())
        }

    return max(
        map(arrange_columns, range(1, len(table_counts) + 1)),
        key=lambda each: next(iter(each.values())).side,
    )


def list_key_parts(board: GridBoard, frame: ControlFrame) -> Sequence[str]:
    """Return what the picture's marks mean, the most important first."""
    grid = board.grid
    parts = [f"a move slips sideways {format_probability(grid.slip)} of the time"] * bool(grid.slip)
    parts += ["↑ wind"] * any(grid.wind)
    number = "V" if not board.prints_actions else "Q₁ above Q₂" if len(frame.tables) > 1 else "Q"
    parts += [f"numbers: {number}"] * board.prints_value
    parts += ["arrow: greedy action"] * (not frame.hides_action_values)
    if frame.optimal is None:
        return parts
    if frame.policy_name and grid.sweep_length <= _MAX_SOLVED_STATE_COUNT and frame.truth:
        value = frame.truth.by_state[grid.start_state]
        if math.isfinite(value):
            parts.append(f"true V(S) of {frame.policy_name} = {format_number(value)}")
    if math.isfinite(value := frame.optimal.by_state[grid.start_state]):
        parts.append(f"optimal V(S) = {format_number(value)}")
    return parts + ["green tip: optimal action"] * board.marks_optimal


def describe_cell(frame: ControlFrame, cell: int) -> str:
    """Return the action values of `cell`, each with the true value that it estimates."""
    mdp = frame.mdp
    parts = []
    for action, name in enumerate(mdp.action_names[cell]):
        values = (
            frame.format_action_value(each, cell, action) for each in range(len(frame.tables))
        )
        text = f"{name} {' and '.join(values)}"
        if frame.truth is not None:
            text += f" (true {format_number(frame.truth.by_pair[mdp.get_pair(cell, action)])})"
        parts.append(text)
    remark = (
        f". The true values are those of {frame.policy_name}."
        if frame.truth and frame.policy_name
        else ""
    )
    return f"{mdp.state_names[cell]}: {', '.join(parts)}{remark}"


def draw_overlay(canvas: Canvas, board: GridBoard, frame: ControlFrame, title: str) -> None:
    """Draw what moves over the cells: the greedy path, the update, its target and the agent."""
    colors = canvas.colors
    theme = canvas.theme
    grid = board.grid
    color = colors.get_learner_color(frame.learner_index)
    above = to_complex(board.box.topLeft()) - 0.65j * theme.get_line_height(14)
    canvas.draw_text(above, title, 15, color, LEFT, True)
    is_full = board.prints_value if frame.is_planner else board.prints_actions
    is_path_shown = not (is_full or frame.hides_action_values)
    if is_path_shown and len(path := grid.find_greedy_path(frame.tables.mean(axis=0))) > 1:
        with canvas.open_layer(0.45 if board.prints_value else 0.8):
            canvas.draw_polyline(
                [board.get_center(cell) for cell in path], color, 0.11 * board.side / theme.scale
            )
    if frame.updated_state is not None:
        for cell in set(frame.target_states):
            canvas.draw_box(board.get_rect(cell).adjusted(3, 3, -3, -3), 3, None, colors.target, 2)
        canvas.draw_box(board.get_rect(frame.updated_state), 3, None, colors.error, 3.5)
        return
    if frame.updated_pair is not None:
        canvas.draw_polyline(board.get_wedge(frame.updated_pair), colors.error, 2.5)
    for pair, weight in frame.target_weights.items():
        canvas.draw_polyline(board.get_wedge(pair), colors.target, 1 + 2.5 * weight)
    centers = [board.get_center(cell) for cell in _list_token_cells(grid, frame)]
    draw_token(canvas, centers, frame.move_progress, min(0.15 * board.side, theme.to_pixels(11)))


def _list_token_cells(grid: GridWorld, frame: ControlFrame) -> list[int]:
    """A fall ends in the cliff's cell, although the next state is the start."""
    if (move := frame.move) is None:
        return [] if frame.token_state is None else [frame.token_state]
    entered = int(grid.entered_cells[move.pair[0]])
    next_state = int(move.next_state[0])
    is_cliff = not (grid.is_active[entered] or grid.is_terminal[entered])
    falls = is_cliff and next_state == grid.start_state
    return [int(move.state[0]), entered if falls else next_state]
