"""A place in a panel that shows one of its pages, under a title that is also their menu."""

from functools import partial

from PySide6.QtWidgets import QMenu, QStackedLayout, QWidget

from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.panels.arrangement import CHART_SLOT, MAIN_SLOT, assign_pages
from tdviz.gui.panels.specs import DIAGRAM, PANEL_SPECS, Page
from tdviz.gui.widgets.base import refresh_visible, set_names
from tdviz.gui.widgets.buttons import Button, MenuButton, add_menu_item
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.lessons.schema.view import EXPERIMENT_CHARTS


def populate_page_menu(model: PanelModel, slot: str, menu: QMenu) -> None:
    """Fill `menu` with the pages that `slot` can show, under the heading of each group."""
    shown = assign_pages(model)
    select_page = (
        model.view_state.select_main if slot == MAIN_SLOT else model.view_state.select_chart
    )
    previous_group = ""
    for key, page in sorted(PANEL_SPECS[model.name].pages.items(), key=lambda item: item[1].group):
        is_elsewhere = key != shown.get(slot) and key in shown.values()
        needs_worker = key in EXPERIMENT_CHARTS and shown.get(MAIN_SLOT) in EXPERIMENT_CHARTS
        if page.applies_to(model) and (slot == MAIN_SLOT or not (is_elsewhere or needs_worker)):
            if page.group.heading != previous_group:
                previous_group = page.group.heading
                menu.addSeparator()
                menu.addAction(previous_group).setEnabled(False)
            title = page.get_title(model.selected_learner)
            add_menu_item(menu, title, partial(select_page, key), key == shown.get(slot))


class PageSlot(QWidget):
    def __init__(self, controller: PanelController, name: str) -> None:
        super().__init__()
        self.name = name
        self.key = ""
        self.page: Page | None = None
        self._controller = controller
        self._model = model = controller.model
        theme = model.theme
        self._title = Label(theme, size=14, color="foreground", bold=True, is_elastic=True)
        self._menu = MenuButton(theme, "", self._populate_menu, kind="title", height=24, size=14)
        maximize = partial(controller.toggle_maximized, name)
        self._maximize = Button(theme, "", maximize, kind="flat", height=24)
        set_names(self._menu, f"{model.name}.chart" * (name == CHART_SLOT), "Choose the chart")
        set_names(self._maximize, f"{model.name}.zoom.{name}", "Let this take the whole window")
        self._top = QWidget()
        self._top.setLayout(create_row(theme, self._menu, (self._title, 1), self._maximize, gap=0))
        self._top.setVisible(name != MAIN_SLOT)
        self._stack = QStackedLayout()
        self.setLayout(create_column(theme, self._top, (self._stack, 1), gap=3))
        controller.reveal_changed.connect(self._refresh_title)

    def set_page(self, key: str, page: Page) -> None:
        """Show `page`, whose key is `key`. Another slot may have held it."""
        if self._stack.indexOf(page) < 0:
            self._stack.addWidget(page)
        self._stack.setCurrentWidget(page)
        page.show()
        is_new = page is not self.page
        self.key = key
        self.page = page
        if is_new:
            refresh_visible(page)
        self._refresh_title()

    def refresh_view(self) -> None:
        """Refresh the title and the page. A chart waits for the token."""
        if self.page is not None and (self.key == DIAGRAM or not self._model.is_awaiting_token):
            self._refresh_title()
            self.page.refresh_view()

    def _refresh_title(self) -> None:
        if self.name == MAIN_SLOT or not self.key:
            return
        model = self._model
        controller = self._controller
        title = PANEL_SPECS[model.name].pages[self.key].get_title(model.selected_learner)
        has_menu = self.name == CHART_SLOT and controller.offers_controls
        self._top.setFixedHeight(model.theme.to_pixels(24))
        self._title.set_text("" if has_menu else title)
        self._menu.set_content(title)
        self._menu.setVisible(has_menu)
        self._maximize.set_content("", "shrink" if model.view.maximized_part else "expand")
        self._maximize.setVisible(controller.is_revealed)

    def _populate_menu(self, menu: QMenu) -> None:
        self._controller.activated.emit()
        self._model.experiments.start_worker()  # so that it is ready for a choice
        populate_page_menu(self._model, self.name, menu)
