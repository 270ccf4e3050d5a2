"""A seeded monkey at the controls. For a long run: python -m tests.support.monkey ACTIONS [SEED]"""

import random
import sys
from collections import deque

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QWidget,
)

from tdviz.lessons.document.serialization import serialize_state
from tdviz.lessons.form.methods import list_presets
from tdviz.lessons.loader import list_built_in_names
from tdviz.simulation.config import RunLength
from tdviz.simulation.runner import SimulationRunner
from tdviz.teaching.descriptions import describe_estimates
from tests.support.driver import LEFT_BUTTON, NO_MODIFIER, WindowDriver, process_events, to_pixel

KEYS = (  # noqa: SIM905 (a list would take thirty lines)
    "Space Right Right Left PgDown PgUp E E R N M [ ] + - "
    "1 2 P F Z T C H I Q F5 Esc D Home Backspace Ctrl+T Ctrl+E Ctrl+Z Ctrl+Y X A Shift+H Ctrl+B"
).split()
PROBLEMS = {
    "chain": [
        "A 1 B -2\nB 3",
        "P+3 → Q−1 → P+2 → end",
        "from to p r\nA A 1/2 1\nA B 1/2 0",
        "A 1 Z",
    ],
    "bandit": ["A 1, B 0, A 2", "A1 = 1, R1 = -1, A2 = 2, R2 = 1"],
    "control": ["A, go, 1, B, stay, -1, A", "s a to p r\nA go A 0.5 1\nA go B 0.5 2\nA x B 1 0"],
    "grid": ["S.G", "..G\n.#H\nS..", "S#G"],
}
TEXTS = ["0", "1", "0.3", "1/3", "-2", "1e12", "1e-12", "", "a<b", "7"]
EXCLUDED_ITEMS = ("Quit", "Copy", "Display")  # these reach outside the window


class Monkey:
    def __init__(self, driver, seed, directory):
        self.driver = driver
        self.window = driver.window
        self.directory = directory
        self.random = random.Random(seed)
        random.seed(seed)  # the window's own "new seed"

    def perform_action(self):
        moves = {
            self.press_key: 30,
            self.click_button: 25,
            self.drag_slider: 10,
            self.drag_picture: 10,
            self.advance_time: 15,
        }
        moves |= {
            self.type_text: 6,
            self.change_combo_box: 3,
            self.open_lesson: 0.6,
            self.enter_problem: 0.5,
            self.resize_window: 0.3,
            self.export_picture: 0.05,
        }
        moves |= {self.compare_drawing: 4, self.add_learner: 1, self.assert_saves_and_reopens: 2}
        move = self.random.choices(list(moves), list(moves.values()))[0]
        document = self.driver.documents.document
        state = self.driver.documents.state
        move()
        self.close_popups()
        if document is self.driver.documents.document:
            self.assert_tour_is_intact(state, self.driver.documents.state)
        self.assert_matches_replay()

    def find_random_widget(self, kind):
        found = [
            each for each in self.window.findChildren(kind) if each.isVisible() and each.isEnabled()
        ]
        return self.random.choice(found) if found else None

    def pick_point(self, widget):
        return complex(
            self.random.random() * widget.width(), self.random.random() * widget.height()
        )

    def press_key(self):
        self.driver.press_keys(self.random.choice(KEYS))

    def click_button(self):
        QTest.mouseClick(self.find_random_widget(QAbstractButton), LEFT_BUTTON)
        if menu := self.find_random_widget(QMenu):
            actions = [
                each
                for each in menu.actions()
                if each.isEnabled() and each.text() and not each.text().startswith(EXCLUDED_ITEMS)
            ]
            while actions and (inner := QMenu.menuInAction(chosen := self.random.choice(actions))):
                actions = [
                    each
                    for each in inner.actions()
                    if each.text() and not each.text().startswith(EXCLUDED_ITEMS)
                ]
            menu.close()
            if actions:
                chosen.trigger()

    def drag_slider(self):
        if slider := self.find_random_widget(QSlider):
            self.driver.drag_mouse(
                slider.objectName(), self.pick_point(slider), self.pick_point(slider)
            )

    def drag_picture(self):
        views = [
            each
            for each in self.window.findChildren(QWidget)
            if each.isVisible()
            and each.objectName().partition(".")[2].startswith(("view", "chart", "table", "card"))
        ]
        if views:
            view = self.random.choice(views)
            shapes = getattr(view, "chain_geometry", None)
            points_of_interest = [self.pick_point(view), *(shapes.centers if shapes else ())]
            points = self.random.choices(points_of_interest, k=self.random.choice([1, 1, 2]))
            if self.random.random() < 0.1:
                QTest.mouseDClick(view, LEFT_BUTTON, NO_MODIFIER, to_pixel(points[0]))
            self.driver.drag_mouse(view.objectName(), *points)

    def type_text(self):
        if box := self.find_random_widget(QLineEdit):
            is_number = "spinbox" in box.objectName()
            text = self.random.choice(TEXTS[:7] if is_number else TEXTS) or " "
            self.driver.type_into_widget(box.parent() if is_number else box, text)

    def change_combo_box(self):
        if picker := self.find_random_widget(QComboBox):
            picker.setFocus()
            self.driver.press_keys(
                *[self.random.choice(["Up", "Down"])] * self.random.choice([1, 2, 5])
            )

    def advance_time(self):
        self.driver.advance_time(self.random.choice([0.016, 0.1, 1]), 2)

    def open_lesson(self):
        self.driver.open_lesson(self.random.choice(list_built_in_names()))

    def enter_problem(self):
        if not self.window.named_actions["new"].isEnabled():  # the flashcards are open
            return
        kind = self.random.choice(list(PROBLEMS))
        self.window.named_actions["new"].trigger()
        self.driver.click_widget(f"problem.kind.{kind}")
        self.driver.enter_problem(self.random.choice(PROBLEMS[kind]))
        labels = [box.text() for box in self.driver["problem"].findChildren(QCheckBox)]
        self.driver.select_methods(*self.random.choices(labels, k=3))
        self.driver.click_widget("problem.apply")
        self.driver.wait_for_jobs()

    def add_learner(self):
        model = self.driver.model
        preset = self.random.choice(list_presets(model.table.learner_parser))
        has_space = len(model.learner_names) < 5
        if has_space and (model.environment.has_model or not preset.learner.is_planner):
            self.driver.controller.add_learner(preset.row)

    def assert_saves_and_reopens(self):
        state = self.driver.documents.capture_state()
        reopened = state.lesson.replace_data(serialize_state(state, state.lesson.path))
        for name, panel in state.scene.panels.items():
            config = reopened.get_config(name)
            assert (config.learners, config.events) == (panel.config.learners, panel.config.events)

    def assert_tour_is_intact(self, old, new):
        """Only an edit of the problem or of the tour changes a stop."""
        if old.structure_revision == new.structure_revision:
            assert [(each.name, each.scene) for each in old.stops] == [
                (each.name, each.scene) for each in new.stops
            ]

    def resize_window(self):
        self.window.resize(*self.random.choice([(1024, 768), (1280, 720), (1600, 900)]))

    def export_picture(self):
        self.window.controllers.exports._save_picture(
            "window", self.directory / self.random.choice(["a.png", "a.svg", "a.pdf"])
        )

    def compare_drawing(self):
        """An export shows neither the focus nor a text box's cursor, so those are left out."""
        picture = self.window.panels.active_panel.diagram
        kind = self.driver.model.name
        typing = picture.hasFocus() or (kind == "chain" and picture.findChild(QLineEdit))
        if kind in ("chain", "triad") and picture.isVisible() and not typing:
            self.driver.assert_cache_matches_fresh_drawing()

    def close_popups(self):
        for each in [*self.window.findChildren(QDialog), *self.window.findChildren(QMenu)]:
            each.close()
        process_events()

    def assert_matches_replay(self):
        """What is shown equals a fresh replay of the timeline."""
        for panel in self.window.panels.visible_panels:
            model = panel.model
            if model.timeline.target_step > 1500:  # keep the replays short
                panel.controller.jump_to_step(self.random.randrange(1100))
            runner = SimulationRunner(model.timeline.config)
            played = deque(runner.iterate_rollouts(RunLength(steps=model.simulation.step)), 1)
            fresh = played[0][0] if played else runner.apply_events(runner.create_simulation())
            for learner in range(len(fresh.learners)):
                actual = model.simulation.get_estimates(learner)
                np.testing.assert_array_equal(actual, fresh.get_estimates(learner))
            expected = describe_estimates(fresh, model.shown_indices)
            if not model.playback.is_playing:  # in play it lags by a few frames, as the card does
                assert self.driver.read_description(f"{model.name}.view") == expected


def main(actions, seed=0):
    import os
    import tempfile
    from pathlib import Path

    from PySide6.QtCore import qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    import tdviz

    failures = []
    with tempfile.TemporaryDirectory() as directory:
        os.environ.update(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=directory)
        sys.excepthook = lambda *error: (failures.append(error[1]), sys.__excepthook__(*error))
        qInstallMessageHandler(
            lambda _, __, text: "plugin does not support" in text or failures.append(text)
        )
        monkey = Monkey(WindowDriver(tdviz.open_window()), seed, Path(directory))
        for done in range(1, actions + 1):
            try:
                monkey.perform_action()
            except Exception:
                sys.excepthook(*sys.exc_info())
                monkey.close_popups()
            assert len(failures) < 20, (done, failures)
            if done % 2000 == 0:
                print(done, "actions,", len(QApplication.allWidgets()), "widgets,", failures)
                sys.stdout.flush()
        monkey.driver.close_window()
        assert not failures, failures


if __name__ == "__main__":
    import warnings

    warnings.simplefilter("error")
    main(*map(int, sys.argv[1:]))
