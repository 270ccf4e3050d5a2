"""Which page is in each of a panel's slots, and where the slots and the card go."""

from collections.abc import Collection

from PySide6.QtCore import QRect

from tdviz.gui.models.panel import PanelModel
from tdviz.gui.panels.specs import DIAGRAM, PANEL_SPECS
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.schema.view import EXPERIMENT_CHARTS

MAIN_SLOT = "picture"
CHART_SLOT = "tabs"
ERRORS_SLOT = "errors"
CARD = "card"
_MIN_WIDE_WIDTH = 1050  # a wider panel has its charts beside the main view
_GAP = 10
_MAX_LIST_FRACTION = 0.42


def assign_pages(model: PanelModel) -> dict[str, str]:
    """Return the key of the page in each slot that is shown. CARD is included if it is shown."""
    spec = PANEL_SPECS[model.name]
    pages = spec.pages
    view = model.view
    is_presenting = model.theme.is_presenting
    is_active = model.editor.is_active or model.practice.session is not None
    main = view.main if view.main in pages and not is_active else DIAGRAM
    candidates = [view.chart, *(key for key, page in pages.items() if page.applies_to(model))]
    conflicts = EXPERIMENT_CHARTS if main in EXPERIMENT_CHARTS else (main,)  # there is one worker
    chart = next(key for key in candidates if key in pages and key not in conflicts)
    slots = {MAIN_SLOT: main, CARD: CARD, CHART_SLOT: chart}
    if not is_presenting:
        if spec.shows_errors and "errors" not in (main, chart):
            slots[ERRORS_SLOT] = "errors"
    elif pages[main].is_standalone:
        slots = {MAIN_SLOT: main}
    elif pages[chart].is_standalone and not is_active:
        slots = {MAIN_SLOT: chart}
    elif is_active or (not view.chart and (view.is_unfolded or model.selected_learner.is_planner)):
        del slots[CHART_SLOT]
    elif chart == "table":
        del slots[CARD]
    elif chart != view.chart and spec.shows_errors and main != "errors":
        slots[CHART_SLOT] = "errors"
    if view.maximized_part in slots:
        return {view.maximized_part: slots[view.maximized_part]}
    if is_presenting or view.is_alone:  # a hidden part gives its space to the main view
        hidden = view.hidden_parts - ({CARD} if is_active else set())
        return {slot: key for slot, key in slots.items() if slot == MAIN_SLOT or key not in hidden}
    return slots


def arrange_parts(
    parts: Collection[str], box: QRect, card_height: int, theme: Theme
) -> dict[str, QRect]:
    """Return the rectangle within `box` of each of `parts`, which are slots or CARD."""
    if len(parts) == 1:
        return dict.fromkeys(parts, box)
    gap = theme.to_pixels(_GAP)
    rects = {}
    main = QRect(box)

    def take_bottom(rect: QRect, height: float) -> QRect:
        rect.setHeight(rect.height() - round(height) - gap)
        return QRect(rect.left(), rect.bottom() + 1 + gap, rect.width(), round(height))

    def take_right(rect: QRect, share: float) -> QRect:
        width = round(share * rect.width())
        rect.setWidth(rect.width() - width - 2 * gap)
        return QRect(rect.right() + 1 + 2 * gap, rect.top(), width, rect.height())

    charts = [slot for slot in (CHART_SLOT, ERRORS_SLOT) if slot in parts]
    if theme.is_presenting:
        row = take_bottom(main, card_height)
        rects[CHART_SLOT] = take_right(row, 0.27) if CARD in parts and charts else row
        rects[CARD] = row
    else:
        if charts and box.width() >= theme.to_pixels(_MIN_WIDE_WIDTH):
            column = take_right(main, 0.35)
            rects[ERRORS_SLOT] = (
                take_bottom(column, 0.36 * column.height()) if len(charts) > 1 else column
            )
            rects[CHART_SLOT] = column
        elif charts:
            row = take_bottom(main, 0.43 * (box.height() - card_height))
            rects[CHART_SLOT] = take_right(row, 0.58) if len(charts) > 1 else row
            rects[ERRORS_SLOT] = row
        if CARD in parts:
            rects[CARD] = take_bottom(main, card_height)
    return {part: rects.get(part, main) for part in parts}


def split_main_rect(box: QRect, list_width: int) -> tuple[QRect, QRect]:
    """Return the parts of `box` for a list of up to `list_width`, and for the diagram."""
    width = min(list_width, round(_MAX_LIST_FRACTION * box.width()))
    return box.adjusted(0, 0, width - box.width(), 0), box.adjusted(width, 0, 0, 0)
