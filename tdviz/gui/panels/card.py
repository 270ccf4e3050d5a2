"""The update card: the rule, this step's numbers, and the number line."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import override

from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QResizeEvent

from tdviz.algorithms.families import BanditAlgorithm
from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.simulation import UpdateProgress
from tdviz.gui.painting.canvas import RIGHT, Canvas, ease_progress, fit_formula_size, measure_terms
from tdviz.gui.panels.number_line import draw_number_line
from tdviz.gui.widgets.base import PanelCanvas, set_names
from tdviz.gui.widgets.buttons import Button
from tdviz.teaching.card_text import CardText, create_card_text
from tdviz.teaching.explanations.registry import create_explainer
from tdviz.teaching.formula import Formula, format_formula

_FONT_SIZE = 20
_NOTE_FONT_SIZE = 13
_READABLE_RATE = 1  # steps a second, at which each line is read afresh
_MIN_COLUMN_WIDTH = 440  # for each learner


def _draw_note(canvas: Canvas, right: complex, width: float, texts: list[str], color: str) -> bool:
    """Draw the first of `texts` that fits in `width` before `right`. Return whether one did."""
    for text in filter(None, texts):
        size = canvas.theme.fit_font_size(text, width, _NOTE_FONT_SIZE, 10)
        if canvas.theme.measure_text(text, size) <= width:
            canvas.draw_text(right, text, size, color, RIGHT)
            return True
    return False


class UpdateCard(PanelCanvas):
    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        self._texts: dict[int, CardText] = {}
        self._progress: dict[int, UpdateProgress] = {}
        self._widths: dict[tuple[int, int, float], list[float]] = {}
        self._drawn_progress: object = None
        theme = self.theme
        name = self.model.name
        set_names(self, f"{name}.card", "Update card").setToolTip("")
        self._unfold = Button(
            theme, "Unfold", controller.toggle_unfolded, height=25, size=_NOTE_FONT_SIZE
        )
        self._earlier = Button(
            theme, "", partial(controller.cycle_update, -1), icon="back", height=25
        )
        self._later = Button(theme, "", partial(controller.cycle_update, 1), icon="step", height=25)
        set_names(self._unfold, f"{name}.unfold", "Write the estimate as a sum of its rewards")
        set_names(self._earlier, f"{name}.earlier", "Show this step's previous update")
        set_names(self._later, f"{name}.later", "Show this step's next update")
        for button in (self._unfold, self._earlier, self._later):
            button.setParent(self)

    @override
    def refresh_view(self) -> None:
        model = self.model
        has_buttons = self.controller.offers_controls and not model.is_hidden("card")
        update_count = len(model.timeline.get_latest_updates(model.selected_index))
        self._earlier.setVisible(has_buttons and update_count > 1)
        self._later.setVisible(has_buttons and update_count > 1)
        can_unfold = isinstance(model.selected_learner, BanditAlgorithm) and update_count > 0
        self._unfold.setVisible(has_buttons and can_unfold)
        self._unfold.set_content("Fold" if model.view.is_unfolded else "Unfold")
        self._drawn_progress = None
        self.refresh_animation()

    @override
    def refresh_animation(self) -> None:
        model = self.model
        learners = self.list_fitting_learners(self.width())
        progress = [
            (index, round(ease_progress(share, 0.4), 2))
            for _, index, share in map(model.get_update_progress, learners)
        ]
        key = (progress, model.is_awaiting_token)
        if key == self._drawn_progress:
            return
        self._drawn_progress = key
        is_fast = model.playback.is_playing and model.playback.rate > _READABLE_RATE
        if not is_fast or model.simulation.step <= 2:
            self._widths.clear()
        texts = {index: self._create_text(index, len(learners)) for index in learners}
        text = texts[model.selected_index]
        description = ". ".join(filter(None, [*map(format_formula, text.lines), text.note]))
        self.setAccessibleDescription("hidden" if model.is_hidden("card") else description)
        if not model.is_awaiting_token or texts.keys() != self._texts.keys():
            self._texts = texts
            self._progress = {index: model.get_update_progress(index) for index in learners}
            self._place_buttons()
            self.update()

    def list_fitting_learners(self, width: int) -> list[int]:
        """Return the shown learners if `width` has a column for each, or else the selected one."""
        learners = self.model.shown_indices
        fits = len(learners) * self.theme.to_pixels(_MIN_COLUMN_WIDTH) <= width
        return learners if fits else [self.model.selected_index]

    def _create_text(self, learner_index: int, column_count: int) -> CardText:
        model = self.model
        update, _ = model.get_shown_update(learner_index)
        text = create_card_text(model.timeline, learner_index, update, model.view)
        width = self.width() / column_count - self.theme.to_pixels(100)
        if model.view.is_unfolded or sum(measure_terms(self.theme, text.lines[0], 14)) <= width:
            return text
        # The rule without the states' names is shorter, and still whole.
        learners = model.timeline.config.get_learners_at(max(0, model.simulation.step - 1))
        rule = create_explainer(model.environment).get_update_rule(learners[learner_index], update)
        return replace(text, lines=(rule, *text.lines[1:]))

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh_view()

    def _get_column(self, learner: int) -> QRectF:
        gap = self.theme.to_pixels(8)
        width = (self.width() + gap) / len(self._texts)
        return QRectF(list(self._texts).index(learner) * width, 0, width - gap, self.height())

    def _place_buttons(self) -> None:
        to_pixels = self.theme.to_pixels
        right = round(self._get_column(self.model.selected_index).right()) - to_pixels(8)
        for button, shift in ((self._unfold, 0), (self._later, 0), (self._earlier, to_pixels(28))):
            size = button.sizeHint()
            button.setGeometry(
                right - shift - size.width(), to_pixels(8), size.width(), size.height()
            )

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.model.is_hidden("card"):
            self.controller.toggle_hidden("card")

    @override
    def draw_content(self, canvas: Canvas) -> None:
        if self.model.is_hidden("card"):
            canvas.draw_box(self.area, 10, canvas.colors.card)
            canvas.draw_paragraph(
                self.area, "The update is hidden. Click or press C.", 14, canvas.colors.muted
            )
            return
        for learner, text in self._texts.items():
            self._draw_column(canvas, self._get_column(learner), learner, text)

    def _draw_column(self, canvas: Canvas, box: QRectF, learner: int, text: CardText) -> None:
        theme = self.theme
        model = self.model
        canvas.draw_box(box, 10, canvas.colors.card)
        inner = box.adjusted(theme.to_pixels(20), 0, -theme.to_pixels(16), 0)
        buttons = [each for each in (self._unfold, self._earlier) if each.isVisibleTo(self)]
        corner = (
            buttons[0].x() - theme.to_pixels(8)
            if buttons and learner == model.selected_index
            else inner.right()
        )
        rights = [corner, *[inner.right()] * (len(text.lines) - 1)]
        line_bounds = zip(text.lines, rights, strict=True)
        sizes = [
            fit_formula_size(theme, line, right - inner.left(), _FONT_SIZE)
            for line, right in line_bounds
        ]
        size = min(sizes[1:])  # a long rule does not shrink the numbers
        sizes = [min(sizes[0], size - 3 * theme.is_presenting), *[size] * len(sizes[1:])]
        updates, index, progress = self._progress[learner]
        heights = (0.2, 0.45) if len(text.lines) == 2 else (0.2, 0.5, 0.8)
        free_spans = []  # of each row: the right end, and the free width before it
        for row, (line, right, height) in enumerate(zip(text.lines, rights, heights, strict=True)):
            start = complex(inner.left(), height * box.height())
            width = right - inner.left()
            widths = self._stabilize_widths((learner, row, sizes[row]), line, width)
            width -= canvas.draw_formula(start, line, sizes[row], learner, width, widths)
            free_spans.append((complex(right, start.imag), width - theme.to_pixels(8)))
        learner_name = model.learner_names[learner] if len(model.shown_indices) > 1 else ""
        update_number = f"{index + 1} of {len(updates)}" if len(updates) > 1 else ""
        headings = [" · ".join(filter(None, (learner_name, update_number))), learner_name]
        if text.number_line_update is None and len(text.lines) == 2:
            below = QRectF(inner.left(), 0.6 * box.height(), inner.width(), 0.36 * box.height())
            canvas.draw_paragraph(below, text.note, 15, canvas.colors.muted, centered=False)
        elif not _draw_note(canvas, *free_spans[1], [text.note], canvas.colors.muted):
            headings.insert(0, text.note)  # the rule's row may have space for it
        _draw_note(canvas, *free_spans[0], headings, canvas.colors.get_learner_color(learner))
        if text.number_line_update is not None:
            draw_number_line(
                canvas, inner, text.number_line_update, learner, ease_progress(progress, 0.4)
            )

    def _stabilize_widths(
        self, key: tuple[int, int, float], line: Formula, available_width: float
    ) -> Sequence[float]:
        """In quick play each term keeps the largest width that it has had, so it stays still."""
        widths = measure_terms(self.theme, line, key[2])
        previous_widths = self._widths.get(key, [])
        if (
            len(previous_widths) == len(widths)
            and sum(stable_widths := list(map(max, previous_widths, widths, strict=True)))
            <= available_width
        ):
            widths = stable_widths
        self._widths[key] = widths
        return widths
