"""What explains a grid's picture: titles, the entries of its key, its footer and its tooltips."""

import math

from PySide6.QtCore import QRectF

from tdviz.core.formatting import format_number
from tdviz.gui.diagrams.chain.labels import format_probability
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.board import GridBoard
from tdviz.gui.diagrams.control.grid.cells import SHADE_COUNT, get_shade_color
from tdviz.gui.diagrams.control.grid.layout import LABEL_SIZE, GridLayout
from tdviz.gui.diagrams.control.grid.routes import Route
from tdviz.gui.diagrams.control.grid.terrain import AXIS_TEXT_SIZE
from tdviz.gui.painting.canvas import LEFT, RIGHT, Canvas, to_complex
from tdviz.gui.plotting.figure import Interval
from tdviz.lessons.schema.view import Numbers

_SCALE_TEXT_SIZE = 13
_MAX_DESCRIBED_ACTION_COUNT = 8


def draw_title(canvas: Canvas, board: GridBoard, *titles: str) -> None:
    """Draw the first of `titles` that is no wider than `board` above it, or else the last."""
    theme = canvas.theme
    fitting = (
        each for each in titles if theme.measure_text(each, LABEL_SIZE, True) <= board.box.width()
    )
    height = 1.1 * theme.get_line_height(AXIS_TEXT_SIZE) + 0.6 * theme.get_line_height(LABEL_SIZE)
    position = to_complex(board.box.topLeft()) - 1j * height
    title = next(fitting, titles[-1])
    canvas.draw_text(position, title, LABEL_SIZE, canvas.colors.foreground, LEFT, True)


def draw_route_entry(canvas: Canvas, box: QRectF, route: Route, name: str) -> None:
    """Draw the learner's `name` in `box`, above the status of its `route`."""
    color = canvas.colors.get_learner_color(route.learner_index)
    position = to_complex(box.topLeft()) + 0.25j * box.height()
    canvas.draw_text(position, name, LABEL_SIZE, color, LEFT, True, box.width())
    canvas.draw_text(position + 0.5j * box.height(), route.status, LABEL_SIZE, color, LEFT)


def draw_scale_entry(canvas: Canvas, box: QRectF, title: str, value_range: Interval) -> None:
    """Draw `title` in `box`, above the shades between the two ends of `value_range`."""
    color = canvas.colors.muted
    size = _SCALE_TEXT_SIZE
    position = to_complex(box.topLeft()) + 0.25j * box.height()
    canvas.draw_text(position, title, size, color, LEFT, available_width=box.width())
    position += 0.5j * box.height()
    low, high = (format_number(float(f"{each:.12g}")) for each in value_range)
    left = box.left() + canvas.draw_text(position, low, size, color, LEFT) + 5
    right = box.right() - canvas.draw_text(position + box.width(), high, size, color, RIGHT) - 5
    bar = QRectF(left, position.imag - 0.15 * box.height(), right - left, 0.3 * box.height())
    for index in range(SHADE_COUNT):
        part = bar.adjusted(index * bar.width() / SHADE_COUNT, 0, 0, 0)
        canvas.fill_rect(part, get_shade_color(canvas.colors, index + 1))
    canvas.draw_box(bar, 0, None, canvas.colors.border)


def list_key_parts(
    layout: GridLayout, frame: ControlFrame, routes: list[Route], numbers: Numbers
) -> list[str]:
    """Return what the marks mean, the most important first. `numbers` is the user's choice."""
    board = layout.boards[0]
    content = layout.boards[-1].content
    grid = board.grid
    parts = []
    if board.numbers is not numbers:
        parts.append(f"no room for {'V' if numbers is Numbers.STATE else 'Q'}: point at a cell")
    if grid.slip:
        parts.append(f"a move slips sideways {format_probability(grid.slip)} of the time")
    if board.numbers is Numbers.ACTION and len(frame.tables) > 1:
        parts.append("Q₁ above Q₂")
    if any(route.cells for route in routes):
        parts.append("thick line: greedy route" + " with no slip" * bool(grid.slip))
    if any(route.trail for route in routes):
        parts.append("thin line: latest episode")
    if board.numbers is Numbers.ACTION:
        parts.append("bold: greedy action")
    elif board.content.has_arrows and not frame.hides_action_values:
        parts.append("arrow: greedy action")
    if frame.optimal is None:
        return parts
    if frame.policy_name and (truth := frame.quick_truth):
        value = truth.by_state[grid.start_state]
        if math.isfinite(value):
            parts.append(f"true V(S) of {frame.policy_name} = {format_number(value)}")
    if math.isfinite(value := frame.optimal.by_state[grid.start_state]):
        parts.append(f"optimal V(S) = {format_number(value)}")
    return parts + ["green tip: optimal action"] * content.marks_optimal


def describe_cell(frame: ControlFrame, cell: int) -> str:
    """Return the value of `cell`, and its action values with the true values that they estimate.

    Of many actions, only the greedy ones are listed.
    """
    mdp = frame.mdp
    actions = list(enumerate(mdp.action_names[cell]))
    heading = ""
    if (count := len(actions)) > _MAX_DESCRIBED_ACTION_COUNT:
        actions = [(action, name) for action, name in actions if frame.is_greedy[cell, action]]
        heading = f"{count} actions" + f", {len(actions)} greedy. " * bool(actions)
    parts = []
    for action, name in actions[:_MAX_DESCRIBED_ACTION_COUNT]:
        values = (
            frame.format_action_value(each, cell, action) for each in range(len(frame.tables))
        )
        text = f"{name}{':' * name[-1].isdigit()} {' and '.join(values)}"
        if frame.truth is not None:
            text += f" (true {format_number(frame.truth.by_pair[mdp.get_pair(cell, action)])})"
        parts.append(text)
    parts += ["…"] * (len(parts) < len(actions))
    remark = (
        f". The true values are those of {frame.policy_name}."
        if frame.truth and frame.policy_name
        else ""
    )
    value = format_number(frame.state_values[cell])
    return f"{mdp.state_names[cell]}: V {value}; {heading}{', '.join(parts)}{remark}"
