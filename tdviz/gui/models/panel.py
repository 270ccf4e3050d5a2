"""A panel's models together, with the queries that need more than one of them."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject

from tdviz.algorithms.base import Algorithm, Hue
from tdviz.algorithms.families import LinearAlgorithm
from tdviz.algorithms.naming import assign_hues
from tdviz.core.arrays import FloatArray
from tdviz.core.records import Update
from tdviz.environments.base import Environment
from tdviz.gui.models.experiment import ExperimentModel
from tdviz.gui.models.modes import EditorState, PracticeModel
from tdviz.gui.models.simulation import SimulationModel, UpdateProgress
from tdviz.gui.models.view_state import ViewState
from tdviz.gui.theme.palette import Palette, select_hues
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.lesson import Lesson, PanelState
from tdviz.lessons.schema.panel import PanelTable
from tdviz.lessons.schema.view import View
from tdviz.simulation.base import Samples, Simulation
from tdviz.simulation.playback import Playback
from tdviz.simulation.timeline import Timeline
from tdviz.teaching.noise import denoise_update


@dataclass(eq=False)
class PanelModel:
    name: str
    table: PanelTable
    theme: Theme
    run: SimulationModel
    view_state: ViewState
    practice: PracticeModel
    editor: EditorState
    experiments: ExperimentModel

    @classmethod
    def from_state(
        cls, lesson: Lesson, name: str, state: PanelState, theme: Theme, parent: QObject
    ) -> PanelModel:
        """Return the models of `lesson`'s panel `name`. The run may still be replaying."""
        run = SimulationModel(state.config, parent)
        run.playback.timeline.seek_step(state.position, timeout=0)
        return cls(
            name=name,
            table=lesson.get_table(name),
            theme=theme,
            run=run,
            view_state=ViewState(state.view, parent),
            practice=PracticeModel(parent),
            editor=EditorState(lesson.data[name], parent),
            experiments=ExperimentModel(parent),
        )

    @property
    def playback(self) -> Playback:
        return self.run.playback

    @property
    def timeline(self) -> Timeline:
        return self.run.playback.timeline

    @property
    def simulation(self) -> Simulation:
        return self.run.playback.timeline.simulation

    @property
    def environment(self) -> Environment:
        return self.simulation.environment

    @property
    def samples(self) -> Samples:
        return self.timeline.samples

    @property
    def view(self) -> View:
        return self.view_state.view

    @property
    def state(self) -> PanelState:
        return PanelState(self.timeline.config, self.timeline.target_step, self.view)

    @property
    def hues(self) -> tuple[Hue | None, ...]:
        return assign_hues(self.simulation.learners, self.selected_index)

    @property
    def colors(self) -> Palette:
        return select_hues(self.theme.colors, self.hues)

    @property
    def learner_names(self) -> tuple[str, ...]:
        return self.simulation.learner_names

    @property
    def target_learners(self) -> tuple[Algorithm, ...]:
        """The learners at the target step, which a replay may not have reached yet."""
        if self.timeline.is_replaying:
            return self.timeline.config.get_learners_at(self.timeline.target_step)
        return self.simulation.learners

    @property
    def selected_index(self) -> int:
        return self.view.learner_index

    @property
    def selected_learner(self) -> Algorithm:
        return self.target_learners[self.selected_index]

    @property
    def shown_indices(self) -> list[int]:
        if self.view.shows_all_learners and self.practice.session is None:
            return list(range(len(self.simulation.learners)))
        return [self.selected_index]

    @property
    def true_values(self) -> FloatArray:
        """NaN while they are hidden."""
        values = self.simulation.true_values
        return np.full_like(values, np.nan) if self.is_hidden("truth") else values

    @property
    def is_awaiting_token(self) -> bool:
        """Whether the token is still moving. Its effects are shown once it has arrived."""
        recent = self.timeline.recent
        has_token = recent.transitions is not None or bool(recent.moves)
        return self.run.is_token_moving and has_token and not self.selected_learner.is_planner

    @property
    def uses_log_scale(self) -> bool:
        return isinstance(self.simulation.learners[0], LinearAlgorithm)

    def is_hidden(self, part: str) -> bool:
        """Return whether `part` is hidden. Practice hides the truth, which the bias reveals."""
        if part in self.view.hidden_parts:
            return True
        if part in ("backups", "episode") and self.practice.session is not None:
            return True  # they state the targets
        if part == "bias":
            return self.is_hidden("truth")
        return part == "truth" and self.practice.session is not None

    def get_update_progress(self, learner_index: int) -> UpdateProgress:
        """Return how far a learner's latest updates have been animated."""
        return self.run.get_update_progress(learner_index, learner_index == self.selected_index)

    def get_shown_update(self, learner_index: int) -> tuple[Update | None, float]:
        """Return a learner's highlighted update without noise, and its animation's progress."""
        updates, index, progress = self.get_update_progress(learner_index)
        if not len(updates):
            return None, progress
        return denoise_update(updates.get_row(index), self.environment), progress
