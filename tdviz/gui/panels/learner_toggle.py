"""The toggle between a panel's learners."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from tdviz.gui.models.controller import PanelController
from tdviz.gui.widgets.base import set_names
from tdviz.gui.widgets.buttons import MenuButton, add_menu_item
from tdviz.gui.widgets.layouts import create_row
from tdviz.gui.widgets.segmented import Option, SegmentedControl

_MAX_FULL_NAME_COUNT = 2
_NUMBER = re.compile(r"\d[\d.]*(?!\))")


def _abbreviate_names(names: Sequence[str]) -> Iterator[str]:
    """Adjacent variants of one algorithm name it once: "TD(0), α = 0.05", "0.1", "0.15"."""
    previous_pattern = None
    for name in names:
        method, *settings = name.split(", ")
        label = ", ".join([method, *settings[-1:]])
        pattern = _NUMBER.sub("#", label)
        yield (
            _NUMBER.findall(label)[-1] if pattern == previous_pattern and "#" in pattern else label
        )
        previous_pattern = pattern


class LearnerToggle(QWidget):
    """Where its buttons do not fit, it is one button with a menu that groups them by algorithm."""

    def __init__(self, controller: PanelController) -> None:
        super().__init__()
        self._controller = controller
        self._model = model = controller.model
        self._max_width = 0.0
        self._key: object = None
        self._segments = SegmentedControl(model.theme, f"{model.name}.learner")
        self._segments.selected.connect(self._select_key)
        self._menu = MenuButton(
            model.theme, "", self._populate_menu, kind="title", height=32, size=14
        )
        set_names(self._menu, f"{model.name}.learners", "Choose the method", "M")
        self.setLayout(create_row(model.theme, self._segments, self._menu, gap=0))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set_max_width(self, width: float) -> None:
        """Set the width, in pixels, within which the next refresh must fit."""
        self._max_width = width

    def refresh_view(self) -> None:
        """Show the learners' names, and which is selected."""
        model = self._model
        names = model.learner_names
        key = (
            model.simulation.learners,
            model.hues,
            model.shown_indices,
            self._max_width,
            model.theme.cache_key,
        )
        if key == self._key:
            return
        self._key = key
        labels = names if len(names) <= _MAX_FULL_NAME_COUNT else _abbreviate_names(names)
        options = [
            Option(str(index), label, names[index], model.hues[index])
            for index, label in enumerate(labels)
        ]
        if len(names) > 1:
            options.append(Option("all", "Both" if len(names) == 2 else "All"))
        shows_all = len(model.shown_indices) > 1
        self._segments.set_options(options, "all" if shows_all else str(model.selected_index))
        fits = self._segments.sizeHint().width() <= self._max_width
        self._segments.setVisible(fits)
        self._menu.setVisible(not fits)
        all_label = "Both learners" if len(names) == 2 else f"All {len(names)} learners"
        label = all_label if shows_all else names[model.selected_index]
        label = model.theme.elide_text(label, self._max_width - model.theme.to_pixels(50), 14, True)
        color = model.colors.get_learner_color(model.selected_index)
        self._menu.set_content(label, "" if shows_all else "dot", color)

    def _select_key(self, key: str) -> None:
        self._controller.select_learner(None if key == "all" else int(key))

    def _populate_menu(self, menu: QMenu) -> None:
        model = self._model
        learners = model.simulation.learners
        for hue in dict.fromkeys(learner.get_hue() for learner in learners):
            for index in (i for i, learner in enumerate(learners) if learner.get_hue() == hue):
                select = partial(self._select_key, str(index))
                add_menu_item(
                    menu, model.learner_names[index], select, model.shown_indices == [index]
                )
            menu.addSeparator()
        add_menu_item(menu, "All", partial(self._select_key, "all"), len(model.shown_indices) > 1)
