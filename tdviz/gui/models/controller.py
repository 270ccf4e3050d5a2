"""Everything that a panel's controls do. A change of the run's config is an undoable command."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QSignalBlocker, Signal

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.parameters import ALPHA, EPSILON, GAMMA, Parameter, ParameterValue
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.models.transport import TransportController
from tdviz.lessons.edits.base import Edit
from tdviz.lessons.edits.chain import edit_in_place
from tdviz.lessons.keys import RawTable
from tdviz.lessons.lesson import Lesson, PanelState
from tdviz.lessons.typed_numbers import list_number_readings
from tdviz.simulation.config import (
    MAX_STEP_COUNT,
    ParameterEvent,
    RunConfig,
    Steering,
    SteeringEvent,
)

_ALPHA_STOPS = (*(each / 100 for each in range(5)), *(each / 20 for each in range(1, 21)))


class PanelController(TransportController):
    command_applied = Signal(object, object)  # the PanelState before it, and its merge key
    edit_requested = Signal(object)  # an Edit of the panel's table
    choice_requested = Signal(str, object)  # a question, and a (label, callback) for each answer
    form_requested = Signal()
    scope_changed = Signal()
    reveal_changed = Signal()

    def __init__(
        self, model: PanelModel, parent: QObject | None = None, is_interactive: bool = True
    ) -> None:
        """Views of a controller that is not `is_interactive`, as in an export, have no controls."""
        super().__init__(model, parent)
        self.is_interactive = is_interactive
        self.changes_whole_run = False
        self.is_revealed = False  # whether the controls that appear on demand are shown
        self._drag_key: object | None = None  # the commands of one drag share it

    @property
    def offers_controls(self) -> bool:
        """Whether the controls within the content are shown. Presenting shows them on demand."""
        return self.is_interactive and (self.is_revealed or not self.model.theme.is_presenting)

    def load_state(
        self, lesson: Lesson, state: PanelState, is_new_lesson: bool, animates: bool = False
    ) -> None:
        """Show `state` of `lesson`. With `animates`, a later step of the same run is animated."""
        model = self.model
        previous = model.state
        if state.config.environment is not previous.config.environment:
            model.experiments.clear_outcomes()
        model.table = lesson.get_table(model.name)
        model.run.load_config(state.config, is_new_lesson)
        if is_new_lesson:
            model.playback.rate = model.table.speed * model.playback.default_rate
        model.view_state.load_view(state.view)
        if animates and state.config == previous.config and state.position > previous.position:
            model.playback.animate_to_step(state.position, self.find_slowest_learner())
        else:
            model.playback.jump_to_step(state.position)
        self._has_pending_question = False
        with QSignalBlocker(model.editor), QSignalBlocker(model.practice):
            model.practice.withdraw_question()
            model.editor.set_table(lesson.data[model.name], is_valid=True)
            if is_new_lesson:
                self.changes_whole_run = False
                model.practice.set_active(False)
                model.editor.set_active(False)
                model.editor.select_item(None)

    # The view

    def select_learner(self, index: int | None, shows_all: bool = False) -> None:
        """Select the learner at `index`, or with None keep the selection and show all."""
        model = self.model
        is_other = index not in (None, model.selected_index)
        had_question = is_other and model.practice.withdraw_question()
        self.activated.emit()
        model.run.selected_update = None
        new_index = model.selected_index if index is None else index
        model.view_state.select_learner(new_index, shows_all or index is None)
        if had_question:
            model.practice.session_changed.emit()

    def select_next_learner(self) -> None:
        """Cycle through the learners, and then all of them together."""
        view = self.model.view
        is_last = view.learner_index == len(self.model.learner_names) - 1
        if is_last and view.learner_index and not view.shows_all_learners:
            self.select_learner(None)
        else:
            self.select_learner(0 if view.shows_all_learners or is_last else view.learner_index + 1)

    def toggle_hidden(self, part: str) -> None:
        """Hide or reveal `part`."""
        self.model.view_state.toggle_hidden(part)

    def toggle_unfolded(self) -> None:
        """Unfold or fold the card."""
        self.model.view_state.set_unfolded(not self.model.view.is_unfolded)

    def toggle_alone(self) -> None:
        """Toggle `is_alone`, which hides the other panels."""
        self.model.view_state.set_extent(not self.model.view.fills_window)

    def toggle_maximized(self, part: str) -> None:
        """Toggle whether `part` is the `maximized_part`, which fills the window."""
        view = self.model.view
        self.model.view_state.set_extent(view.is_alone, "" if view.maximized_part else part)

    def set_editing(self, is_editing: bool) -> None:
        """Enter or leave the editor. A problem with nothing to draw is edited in the form."""
        if is_editing and not self.model.editor.table.keys() & {"transitions", "arms", "map"}:
            self.form_requested.emit()
            return
        self.set_playing(False)
        self.model.view_state.set_extent(self.model.view.is_alone)
        self.model.editor.set_active(is_editing)

    def restructure_problem(self, edit: Edit) -> None:
        """Request `edit`, which adds or removes part of a graph. The nodes stay where they are."""
        self.edit_requested.emit(partial(edit_in_place, self.model.editor.node_positions, edit))

    def set_revealed(self, is_revealed: bool) -> None:
        """Show or hide the controls that appear on demand."""
        if is_revealed != self.is_revealed:
            self.is_revealed = is_revealed
            self.reveal_changed.emit()

    def set_scope(self, changes_whole_run: bool) -> None:
        """Set whether a parameter changes for the whole run, or from the current step."""
        self.changes_whole_run = changes_whole_run
        self.scope_changed.emit()

    def resolve_number(self, text: str, accept: Callable[[str], object]) -> None:
        """Pass `text` to `accept`. If it has two readings, as "2,500" does, ask which is meant."""
        spellings = [f"{value:.15g}" for value in list_number_readings(text)]
        if len(spellings) < 2:
            accept(text)
            return
        question = f"Does {text.strip()} mean {' or '.join(spellings)}? Nothing has changed yet."
        self.choice_requested.emit(question, [(each, partial(accept, each)) for each in spellings])

    # Commands

    def begin_drag(self) -> None:
        """Merge the coming commands into one, until `end_drag`."""
        self._drag_key = self._drag_key or object()

    def end_drag(self) -> None:
        """End the merging that `begin_drag` started."""
        self._drag_key = None

    def set_parameter(
        self, parameter: Parameter, value: ParameterValue, continues_drag: bool = False
    ) -> None:
        """Set `parameter` of the selected learner, or of all if they share it.

        With `continues_drag`, the faded curves from the start of the drag are kept.
        """
        model = self.model
        step = model.timeline.target_step
        is_shared = parameter in self._list_shared_parameters()
        affected = model.target_learners if is_shared else [model.selected_learner]
        needs_restart = any(parameter in learner.restart_parameters for learner in affected)
        is_whole_run = self.changes_whole_run or needs_restart
        shows_previous = is_whole_run and step > 0 and model.practice.session is None
        if not (shows_previous and continues_drag and model.run.previous_samples):
            model.run.retain_samples(shows_previous)
        index = None if is_shared else model.selected_index
        self._add_event(ParameterEvent(0 if is_whole_run else step, parameter, value, index))

    def step_alpha(self, direction: int, current_alpha: float) -> None:
        """Move α from `current_alpha` by a twentieth, or by a hundredth near 0."""
        if ALPHA in self.model.selected_learner.parameters:
            stops = _ALPHA_STOPS[::direction]
            further = (stop for stop in stops if direction * (stop - current_alpha) > 1e-9)
            self.set_parameter(ALPHA, next(further, current_alpha))

    def share_alpha(self) -> None:
        """Give the other learners the selected one's step size, for the whole run."""
        model = self.model
        alpha = model.selected_learner.alpha
        self.begin_drag()
        for index, learner in enumerate(model.target_learners):
            if ALPHA in learner.parameters and (
                alpha is not None or learner.supports_sample_average
            ):
                self._add_event(ParameterEvent(0, ALPHA, alpha, index))
        self.end_drag()

    def steer_run(self, kind: Steering, subject: int, value: float | None = None) -> None:
        """Set the estimate or mean of `subject` to `value`, or with None force and take a step."""
        model = self.model
        is_individual = kind is Steering.ESTIMATE and not model.view.shows_all_learners
        index = model.selected_index if is_individual else None
        self._add_event(SteeringEvent(model.timeline.target_step, kind, subject, value, index))
        if value is None:
            self.step_forward()

    def drag_value(self, kind: Steering, subject: int, value: float) -> None:
        """Steer as part of a drag, which `end_drag` ends."""
        self.begin_drag()
        self.steer_run(kind, subject, value)

    def reset_run(self, seed: int | None = None) -> None:
        """Start again with the current settings and no events, on `seed` if it is given."""
        state = self.model.state
        config = state.config.restart_from(state.position)
        config = config if seed is None else replace(config, seed=seed)
        self.model.run.retain_samples(False)
        self.model.timeline.set_config(config)
        self.model.timeline.furthest_step = 0
        self.jump_to_step(0)
        self.command_applied.emit(state, None)

    def draw_new_seed(self) -> None:
        """Start again on another seed."""
        self.reset_run((self.model.timeline.config.seed + random.randrange(1, 1000)) % 1000)

    def add_learner(self, table: RawTable) -> None:
        """Add and select the learner that the raw `table` describes."""
        model = self.model
        config = model.timeline.config
        settings = model.table.get_shared_settings(model.environment)
        shared = self._list_shared_parameters(config.learners)
        settings |= {each.key: config.learners[0].get_value(each) for each in shared}
        learner = model.table.learner_parser(table).create_learner(settings)
        shared = [each for each in (GAMMA, EPSILON) if each in learner.parameters]
        config = config.add_learner(learner, shared)
        for parameter in set(shared).intersection(learner.restart_parameters):
            if any(map(ParameterEvent(0, parameter, None).overrides_event, config.events)):
                value = model.target_learners[0].get_value(parameter)
                config = config.add_event(ParameterEvent(0, parameter, value), MAX_STEP_COUNT)
                self.status_requested.emit(
                    f"{parameter.describe_value(value)} now holds for the whole run, "
                    f"because {learner.display_name} cannot change it in mid-run."
                )
        self._replace_learners(config, len(config.learners) - 1)

    def remove_learner(self) -> None:
        """Remove the selected learner."""
        index = self.model.selected_index
        self._replace_learners(self.model.timeline.config.remove_learner(index), max(0, index - 1))

    def _list_shared_parameters(self, learners: Sequence[Algorithm] = ()) -> list[Parameter]:
        """Return those of γ and ε that all `learners` have, with equal values."""
        learners = learners or self.model.target_learners
        return [
            parameter
            for parameter in (GAMMA, EPSILON)
            if all(parameter in learner.parameters for learner in learners)
            and len({learner.get_value(parameter) for learner in learners}) == 1
        ]

    def _replace_learners(self, config: RunConfig, selected_index: int) -> None:
        model = self.model
        state = model.state
        model.run.load_config(config, is_new_lesson=False)
        model.view_state.load_view(replace(state.view, learner_index=selected_index))
        self.jump_to_step(state.position)
        self.command_applied.emit(state, None)

    def _add_event(self, event: ParameterEvent | SteeringEvent) -> None:
        state = self.model.state
        self.model.playback.set_config(state.config.add_event(event, state.position))
        self.notify_moved()
        self.command_applied.emit(state, self._drag_key)
