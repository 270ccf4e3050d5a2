"""What the line, the heat map and the heat table have in common."""

from typing import Protocol

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.cells import compute_shades, get_shade_color
from tdviz.gui.diagrams.control.grid.key import draw_scale_entry
from tdviz.gui.diagrams.control.names import list_ordered_states
from tdviz.gui.painting.canvas import LEFT, Canvas
from tdviz.gui.plotting.figure import get_value_range
from tdviz.gui.theme.theme import Theme

TEXT_SIZE = 13
TITLE_SIZE = 15
_SCALE_WIDTH = 210


class Overview(Protocol):
    """A picture that is valid for one MDP, area and theme."""

    def draw_picture(self, canvas: Canvas, frame: ControlFrame) -> list[str]:
        """Draw `frame`, and return the parts of the footer."""

    def find_state(self, position: complex) -> int | None:
        """Return the state that is drawn at `position`."""


def measure_heading(theme: Theme) -> float:
    """Return the height of `draw_heading`."""
    return 2.3 * theme.get_line_height(TEXT_SIZE)


def draw_heading(canvas: Canvas, box: QRectF, frame: ControlFrame) -> list[str]:
    """Draw a title and the color key at the top of `box`, and return each state's color."""
    theme = canvas.theme
    values = frame.state_values
    value_range = get_value_range(values[list_ordered_states(frame.mdp)])
    height = 2 * theme.get_line_height(TEXT_SIZE)
    width = min(box.width(), theme.to_pixels(_SCALE_WIDTH) * (1.2 if theme.is_presenting else 1))
    key = QRectF(box.right() - width, box.top(), width, height)
    draw_scale_entry(canvas, key, "V, value of a state", value_range)
    title = "Values and greedy actions"
    if theme.measure_text(title, TITLE_SIZE, True) < box.width() - 1.1 * width:
        position = complex(box.left(), key.center().y())
        canvas.draw_text(position, title, TITLE_SIZE, canvas.colors.foreground, LEFT, True)
    shades = compute_shades(np.nan_to_num(values), value_range)
    return [get_shade_color(canvas.colors, shade) for shade in shades.tolist()]


def format_greedy_actions(
    frame: ControlFrame,
    state: int,
    labels: dict[str, str],
    theme: Theme,
    size: float,
    available_width: float,
) -> str:
    """Return the `labels` of the greedy actions of `state`, or else how many of them tie."""
    if frame.hides_action_values:
        return "?"
    names = frame.mdp.action_names[state]
    flags = frame.is_greedy[state].tolist()
    greedy = [labels[name] for name, flag in zip(names, flags, strict=False) if flag]
    if len(greedy) < 2:
        return "".join(greedy)
    if len(greedy) == len(names):
        texts = ["any", "="]
    else:
        separator = ", " if any(map(str.isalnum, greedy[0])) else ""
        texts = [separator.join(greedy), f"{len(greedy)} tie", "="]
    fitting = (each for each in texts if theme.measure_text(each, size) <= available_width)
    return next(fitting, "=")


def draw_update_outlines(canvas: Canvas, frame: ControlFrame, rects: dict[int, QRectF]) -> None:
    """Outline the updated state and those that its target read. `rects` is by state."""
    updated = frame.marked_state
    for state in rects.keys() & frame.list_read_states():
        inset = canvas.theme.get_stroke_width(2.5) * (state == updated)
        box = rects[state].adjusted(inset, inset, -inset, -inset)
        canvas.draw_box(box, 0, None, canvas.colors.target, 1.8)
    if updated is not None and updated in rects:
        canvas.draw_box(rects[updated], 0, None, canvas.colors.error, 2.5)


def list_outline_parts(frame: ControlFrame) -> list[str]:
    """Return the footer's key to `draw_update_outlines`."""
    is_updated = frame.marked_state is not None
    return ["magenta: updated"] * is_updated + ["green: read by its target"] * bool(
        frame.list_read_states()
    )


def find_rect_state(rects: dict[int, QRectF], position: complex) -> int | None:
    """Return the state whose entry of `rects` contains `position`."""
    hits = (state for state, rect in rects.items() if rect.contains(position.real, position.imag))
    return next(hits, None)
