"""The subject of an export: offscreen widgets that show panels' models without controls."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self, override

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtWidgets import QWidget

from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.panels.arrangement import CARD
from tdviz.gui.panels.card import UpdateCard
from tdviz.gui.panels.content_panel import ContentPanel
from tdviz.gui.panels.experience_list import ExperienceList
from tdviz.gui.panels.experiment_pages import ExperimentPage
from tdviz.gui.panels.header import StaticHeader
from tdviz.gui.panels.specs import PANEL_SPECS, Page
from tdviz.gui.theme.palette import Palette
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.banner import Banner
from tdviz.gui.widgets.base import CanvasWidget, refresh_visible
from tdviz.gui.widgets.caption import Caption
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.gui.widgets.rule import RuleLabel

WINDOW = "window"
PANEL = "panel"
EXPERIENCE = "experience"
_OTHER_VIEWS: dict[str, Callable[[PanelController], Page]] = {
    CARD: UpdateCard,
    EXPERIENCE: ExperienceList,
}


class _WindowContent(CanvasWidget):
    def __init__(
        self, theme: Theme, panels: Sequence[ContentPanel], caption: tuple[str, str]
    ) -> None:
        super().__init__(theme)
        row = create_row(theme, *((panel, 1) for panel in panels), gap=14)
        headings: list[QWidget] = [Caption(theme, *caption)] if theme.is_presenting else []
        if not theme.is_presenting:
            rule = RuleLabel(theme)
            rule.setFixedHeight(theme.to_pixels(36))
            headings = [rule, banner := Banner(theme, "caption")]
        self.setLayout(create_column(theme, *headings, (row, 1), gap=10, margins=(14, 12)))
        if not theme.is_presenting:
            banner.show_message(caption[1], title=caption[0])

    @override
    def draw_content(self, canvas: Canvas) -> None:
        canvas.fill_rect(self.area, canvas.theme.background)


class Picture:
    """A context manager. It shares the models, and never changes them."""

    def __init__(
        self,
        models: Sequence[PanelModel],
        part: str,
        size: QSize,
        theme: Theme,
        caption: tuple[str, str] = ("", ""),
    ) -> None:
        """Lay out `part` at `size`.

        Args:
            models: The panels. Every part but WINDOW is of the first.
            part: WINDOW, PANEL, CARD, EXPERIENCE, DIAGRAM, or the key of a chart.
            size: In pixels.
            theme: The picture's own theme.
            caption: For WINDOW, a title and a text above the panels.
        """
        self.theme = theme
        self._controllers = [
            PanelController(replace(model, theme=theme), is_interactive=False) for model in models
        ]
        spec = PANEL_SPECS[models[0].name]
        self._refreshers: list[Callable[[], None]]
        self.root: QWidget
        if part in (WINDOW, PANEL):
            panels = [ContentPanel(each, StaticHeader(each)) for each in self._controllers]
            self.root = panels[0] if part == PANEL else _WindowContent(theme, panels, caption)
            self._refreshers = [panel.refresh_all for panel in panels]
        else:
            create_view = _OTHER_VIEWS.get(part) or spec.pages[part].create_page
            self.root = view = create_view(self._controllers[0])
            self._refreshers = [partial(refresh_visible, view)]
        self.root.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.root.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.root.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.root.setFixedSize(size)
        self.root.show()
        self.refresh_views()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.root.hide()
        self.root.deleteLater()

    @property
    def widget(self) -> QWidget:
        """What to draw: a many-runs page without its bar, or else the whole part."""
        return self.root.chart if isinstance(self.root, ExperimentPage) else self.root

    def refresh_views(self) -> None:
        """Follow the models."""
        for refresh in self._refreshers:
            refresh()
        for _ in range(3):  # each round of layout may request another
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def copy_theme(theme: Theme, colors: Palette | None = None) -> Theme:
    """Return an independent copy of `theme`, with `colors` if they are given."""
    copy = Theme()
    copy.set_appearance(colors or theme.colors, theme.scale, theme.is_presenting, theme.text_scale)
    copy.reduced_motion = theme.reduced_motion
    return copy
