"""A panel's content: its main view, card and charts. An export draws this, with a static header."""

from typing import override

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from tdviz.gui.editor.grid_inspector import GridInspector
from tdviz.gui.editor.inspector import Inspector
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.panels.arrangement import (
    CARD,
    CHART_SLOT,
    ERRORS_SLOT,
    MAIN_SLOT,
    arrange_parts,
    assign_pages,
    split_main_rect,
)
from tdviz.gui.panels.card import UpdateCard
from tdviz.gui.panels.experience_list import ExperienceList
from tdviz.gui.panels.header import Header, StaticHeader
from tdviz.gui.panels.page_slot import PageSlot
from tdviz.gui.panels.specs import DIAGRAM, PANEL_SPECS, Page
from tdviz.gui.practice.question_card import QuestionCard
from tdviz.gui.widgets.base import (
    CanvasWidget,
    PanelCanvas,
    ignore_size_hint,
    refresh_visible,
    release_focus,
    set_names,
)

BAR_HEIGHT = 48  # of the presenter's bottom bar
HEADER_HEIGHT = 32
_CARD_HEIGHT = 130
_QUESTION_CARD_HEIGHT = 150
_PRESENTING_CARD_HEIGHT = 156


class ContentPanel(CanvasWidget):
    def __init__(self, controller: PanelController, header: Header | StaticHeader) -> None:
        self.controller = controller
        self.model = model = controller.model
        super().__init__(model.theme)
        self.spec = spec = PANEL_SPECS[model.name]
        self.header = header
        self.diagram = spec.create_diagram(controller)
        set_names(self.diagram, f"{model.name}.view", f"{spec.title} picture").setToolTip("")
        self.card = UpdateCard(controller)
        self.experience_list = ExperienceList(controller)
        self.slots = {
            name: PageSlot(controller, name) for name in (MAIN_SLOT, CHART_SLOT, ERRORS_SLOT)
        }
        self.page_keys: dict[str, str] = {}  # by slot
        self._pages: dict[str, Page] = {DIAGRAM: self.diagram}  # each is created on first use
        self._cards: dict[type[PanelCanvas], PanelCanvas] = {UpdateCard: self.card}
        self._card_area = QWidget()
        self._card_stack = QStackedLayout(self._card_area)
        self._card_stack.addWidget(self.card)
        for widget in (
            header,
            self.diagram,
            self.experience_list,
            self._card_area,
            *self.slots.values(),
        ):
            widget.setParent(self)
        self.diagram.hide()
        self.experience_list.hide()
        ignore_size_hint(self)

    @property
    def inner_rect(self) -> QRect:
        x, y = map(self.theme.to_pixels, (6, 0) if self.theme.is_presenting else (22, 13))
        return self.rect().adjusted(x, y, -x, -y)

    def get_current_card(self) -> PanelCanvas:
        """Return the update card, or what replaces it while editing or practising."""
        session = self.model.practice.session
        card_type: type[PanelCanvas] = UpdateCard
        if self.model.editor.is_active and self.controller.is_interactive:
            card_type = GridInspector if "map" in self.model.editor.table else Inspector
        elif session and session.has_content:
            card_type = QuestionCard
        if card_type not in self._cards:
            self._cards[card_type] = card_type(self.controller)
            self._card_stack.addWidget(self._cards[card_type])
        return self._cards[card_type]

    def refresh_all(self) -> None:
        """Lay out the parts that the view shows, and refresh each."""
        if self.isVisible():
            self._update_layout()
        self.refresh_run()

    def refresh_run(self) -> None:
        """Refresh every part that shows the run."""
        refresh_visible(
            self.header, self.experience_list, self.get_current_card(), *self.slots.values()
        )

    def place_bars(self, box: QRect) -> QRect:
        """Place the rows at the top and bottom of `box`, and return the rectangle between them."""
        to_pixels = self.theme.to_pixels
        if self.theme.is_presenting:
            height = to_pixels(BAR_HEIGHT)
            self.header.setGeometry(box.adjusted(0, box.height() - height + to_pixels(10), 0, 0))
            return box.adjusted(0, 0, 0, -height - to_pixels(8))
        self.header.setGeometry(box.left(), box.top(), box.width(), to_pixels(HEADER_HEIGHT))
        return box.adjusted(0, to_pixels(HEADER_HEIGHT + 9), 0, 0)

    @override
    def draw_content(self, canvas: Canvas) -> None:
        if self.theme.is_presenting:
            top = self.height() - self.theme.to_pixels(BAR_HEIGHT)
            canvas.fill_rect(QRectF(0, top, self.width(), 1), canvas.colors.border)
        else:
            canvas.draw_box(self.area, 13, canvas.colors.panel, canvas.colors.border)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():
            self._update_layout()

    def _update_layout(self) -> None:
        self.page_keys = keys = assign_pages(self.model)
        height = _QUESTION_CARD_HEIGHT if self.model.practice.session else _CARD_HEIGHT
        height = self.theme.to_pixels(
            _PRESENTING_CARD_HEIGHT if self.theme.is_presenting else height
        )
        box = self.place_bars(self.inner_rect)
        rects = arrange_parts(keys, box, height, self.theme)
        model = self.model
        if self.theme.is_presenting and CARD in rects and not model.view.chart:
            fit_learners = self.card.list_fitting_learners
            if fit_learners(rects[CARD].width()) != fit_learners(box.width()):
                del keys[CHART_SLOT]  # a default chart yields to the other learner's card
                rects = arrange_parts(keys, box, height, self.theme)
        is_beside_diagram = keys.get(MAIN_SLOT) == DIAGRAM and not model.view.maximized_part
        has_list = (
            is_beside_diagram
            and model.environment.given_step_count > 0
            and not model.is_hidden("experience")
        )
        if has_list:
            list_rect, rects[MAIN_SLOT] = split_main_rect(
                rects[MAIN_SLOT], self.experience_list.natural_width
            )
            self.experience_list.setGeometry(list_rect)
        self.experience_list.setVisible(has_list)
        for name, widget in {**self.slots, CARD: self._card_area}.items():
            if name in rects:
                widget.setGeometry(rects[name])
            else:
                release_focus(widget)
            widget.setVisible(name in rects)
        for name in self.slots.keys() & keys:
            if (key := keys[name]) not in self._pages:
                self._pages[key] = self.spec.pages[key].create_page(self.controller)
            self.slots[name].set_page(key, self._pages[key])
        card = self.get_current_card()
        previous_card = self._card_stack.currentWidget()
        if previous_card is not None and previous_card is not card:
            release_focus(previous_card)
            self._card_stack.setCurrentWidget(card)
