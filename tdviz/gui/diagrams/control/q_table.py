"""A learner's action values as a table, with a row for each state."""

from typing import override

from PySide6.QtCore import QRectF

from tdviz.core.formatting import format_subscript
from tdviz.gui.diagrams.control.frame import ControlFrame, create_frame
from tdviz.gui.diagrams.control.names import list_action_names, list_ordered_states
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import LEFT, Canvas, create_rect
from tdviz.gui.widgets.base import PanelCanvas, set_names

_FONT_SIZE = 15
_MIN_FONT_SIZE = 11


def select_page[T](items: list[T], current: object, capacity: int) -> list[T]:
    """Return the page of `capacity` of `items` that holds `current`. The last page is full too."""
    index = next((index for index, item in enumerate(items) if item == current), 0)
    start = max(0, min(index // capacity * capacity, len(items) - capacity))
    return items[start : start + capacity]


def _draw_q_table(canvas: Canvas, box: QRectF, frame: ControlFrame) -> None:
    """Draw as many states and actions as fit in `box`, among them those that are updated."""
    theme = canvas.theme
    colors = canvas.colors
    mdp = frame.mdp
    current_state, current_action = mdp.split_pair(frame.updated_pair or 0)
    if frame.updated_state is not None:
        current_state = frame.updated_state
        current_action = int(frame.is_greedy[current_state].argmax())
    row_height = 1.3 * theme.get_line_height(_FONT_SIZE)
    states = list_ordered_states(mdp)
    rows = [(state, table) for state in states for table in range(len(frame.tables))]
    capacity = max(1, int(box.height() / row_height) - 1)
    rows = select_page(rows, None if frame.marked_state is None else (current_state, 0), capacity)
    labels = [
        mdp.state_names[state] + f"  Q{format_subscript(table + 1)}" * (len(frame.tables) > 1)
        for state, table in rows
    ]
    label_width = min(
        0.35 * box.width(),
        max(theme.measure_text(each, _FONT_SIZE, True) for each in labels) + theme.to_pixels(14),
    )
    names = {*mdp.action_names[state] for state, _ in rows}
    actions = [name for name in list_action_names(mdp) if name in names]
    column_count = max(
        1, int((box.width() - label_width) / theme.measure_text("−00.000", _MIN_FONT_SIZE, True))
    )
    current_name = "".join(mdp.action_names[current_state][current_action : current_action + 1])
    actions = select_page(actions, current_name, column_count)
    width = min((box.width() - label_width) / len(actions), theme.to_pixels(150))

    def draw_cell(center: complex, text: str, color: str, is_bold: bool) -> None:
        size = theme.fit_font_size(text, width - 4, _FONT_SIZE, 9, is_bold)
        canvas.draw_text(center, text, size, color, bold=is_bold, available_width=width - 2)

    origin = complex(box.left() + label_width + width / 2, box.top() + row_height / 2)
    for column, name in enumerate(actions):
        draw_cell(origin + column * width, name, colors.muted, False)
    for row, ((state, table), label) in enumerate(zip(rows, labels, strict=True), 1):
        y = origin.imag + row * row_height
        canvas.fill_rect(
            QRectF(box.left(), round(y - row_height / 2), label_width + width * len(actions), 1),
            colors.grid,
        )
        label_color = colors.error if state == frame.updated_state else colors.foreground
        canvas.draw_text(
            complex(box.left(), y), label, _FONT_SIZE, label_color, LEFT, True, label_width - 4
        )
        for action, name in enumerate(mdp.action_names[state]):
            if name in actions:
                center = complex(origin.real + actions.index(name) * width, y)
                pair = mdp.get_pair(state, action)
                # A planner's target holds the sums from before its update, and not these.
                is_target = pair in frame.target_weights and not frame.is_planner
                fill = colors.get_tint(colors.target, 0.13) if is_target else None
                outline = colors.error if pair == frame.updated_pair else None
                canvas.draw_box(create_rect(center, width - 2, row_height - 3), 6, fill, outline, 2)
                color = colors.get_learner_color(frame.learner_index)
                draw_cell(
                    center,
                    frame.format_action_value(table, state, action),
                    color,
                    frame.is_marked(state, action),
                )


class QTableView(PanelCanvas):
    """A greedy action's value is bold."""

    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        set_names(self, f"{self.model.name}.q_table", "Q-table").setToolTip("")

    @override
    def draw_content(self, canvas: Canvas) -> None:
        if self.model.is_hidden("q-table"):
            canvas.draw_box(self.area, 10, canvas.colors.card)
            canvas.draw_paragraph(self.area, "Hidden. Press H to reveal.", 14, canvas.colors.muted)
        else:
            _draw_q_table(canvas, self.area, create_frame(self.model, self.model.selected_index))
