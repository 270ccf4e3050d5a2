"""What an MDP's picture shows of one learner, at one instant of a step's animation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from tdviz.algorithms.families import ControlAlgorithm, PlanningAlgorithm
from tdviz.core.arrays import BoolArray, FloatArray
from tdviz.core.formatting import format_number, format_signed
from tdviz.core.records import ControlUpdate, PlanningUpdate
from tdviz.environments.bellman import find_best_actions
from tdviz.environments.mdp import ExactValues, TabularMDP
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.models.simulation import MOVE_END
from tdviz.gui.painting.canvas import ease_progress
from tdviz.simulation.base import AgentTransitions
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.teaching.noise import denoise_values
from tdviz.teaching.truth import (
    OTHER_SOLUTION_REMARK,
    describe_evaluated_policy,
    describe_missing_optimum,
)

_MAX_SOLVED_STATE_COUNT = 200


@dataclass(frozen=True)
class ControlFrame:
    simulation: ControlSimulation
    learner_index: int
    tables: FloatArray  # [table, state, action], padded with -inf
    state_values: FloatArray
    is_greedy: BoolArray  # [state, action], for those values
    is_planner: bool
    hides_action_values: bool = False
    optimal: ExactValues | None = None  # None if they are hidden or unknown
    moves: AgentTransitions | None = None  # the recent ones that the token has completed
    move: AgentTransitions | None = None  # one row
    move_progress: float = 1.0
    token_state: int | None = None  # before any move
    updated_pair: int | None = None
    updated_state: int | None = None  # a planner's
    target_weights: Mapping[int, float] = frozendict()  # by pair
    target_states: tuple[int, ...] = ()  # those whose values a planner reads
    target_label: str = ""
    error_text: str = ""
    updated_text: str = ""  # the new estimate
    target_text: str = ""  # the estimate that an agent's target read

    @classmethod
    def from_simulation(
        cls, simulation: ControlSimulation, index: int, is_exercise: bool
    ) -> ControlFrame:
        """Return the estimates of the learner at `index`, with nothing highlighted.

        A planner's action values are the answers to its next updates, so `is_exercise` hides them.
        """
        mdp = simulation.environment
        is_planner = simulation.learners[index].is_planner
        return cls(
            simulation,
            index,
            denoise_values(simulation.get_current_tables(index), mdp),
            denoise_values(simulation.get_state_values(index), mdp),
            simulation.find_greedy_actions(index) & (not (is_planner and is_exercise)),
            is_planner,
            hides_action_values=is_planner and is_exercise,
        )

    @property
    def mdp(self) -> TabularMDP:
        return self.simulation.environment

    @property
    def policy_name(self) -> str:
        """The policy that the learner evaluates, or "" if it estimates the optimal values."""
        return describe_evaluated_policy(self.simulation, self.learner_index)

    @cached_property
    def truth(self) -> ExactValues | None:
        """The values that the learner estimates. None if they are hidden or unknown."""
        return self.optimal and self.simulation.get_learner_truth(self.learner_index)

    @property
    def quick_truth(self) -> ExactValues | None:
        """`truth`, or None if solving for each new policy would drop frames."""
        is_slow = self.policy_name and self.mdp.sweep_length > _MAX_SOLVED_STATE_COUNT
        return None if is_slow else self.truth

    @property
    def marked_state(self) -> int | None:
        """The state whose value, or one of whose action values, was updated."""
        if self.updated_pair is None:
            return self.updated_state
        return int(self.mdp.pair_states[self.updated_pair])

    def list_read_states(self) -> list[int]:
        """Return the states whose values, or action values, the update's target read."""
        if self.is_planner:
            return sorted(set(self.target_states))
        return sorted({int(self.mdp.pair_states[pair]) for pair in self.target_weights})

    def format_action_value(self, table: int, state: int, action: int) -> str:
        """Return an action value as it is printed."""
        return "?" if self.hides_action_values else format_number(self.tables[table, state, action])

    def is_marked(self, state: int, action: int) -> bool:
        """Return whether the action is greedy, and another of its state is not."""
        row = self.is_greedy[state, : self.mdp.action_counts[state]]
        return bool(row[action] and not row.all())


def create_frame(model: PanelModel, index: int) -> ControlFrame:
    """Return what `model`'s diagram shows of the learner at `index`."""
    simulation = cast("ControlSimulation", model.simulation)
    mdp = simulation.environment
    learner = simulation.learners[index]
    question = model.practice.question
    is_moving = model.run.is_token_moving and not learner.is_planner
    shown = cast("ControlSimulation", model.playback.previous) if is_moving else simulation
    moves = (question.recent if question else model.timeline.recent).moves[index]
    is_known = mdp.has_model and not model.is_hidden("truth")
    frame = replace(
        ControlFrame.from_simulation(shown, index, model.practice.session is not None),
        optimal=mdp.get_optimal_values(learner.gamma) if is_known else None,
        moves=moves[:-1] if is_moving else moves,
        move=moves[-1:] if len(moves) else None,
        move_progress=1
        if model.theme.reduced_motion
        else ease_progress(model.playback.phase, 0, MOVE_END),
        token_state=None if learner.is_planner else simulation.get_current_state(index),
    )
    update = question.update if question else model.get_shown_update(index)[0]
    if isinstance(update, PlanningUpdate):
        state = update.state - len(mdp.names)
        weights = np.array(update.policy)
        if not cast("PlanningAlgorithm", learner).keeps_policy:
            weights = 1.0 * find_best_actions(np.array(update.action_values))
        pairs = (
            {}
            if question
            else {mdp.get_pair(state, each): 1.0 for each in np.flatnonzero(weights).tolist()}
        )
        successors = mdp.outcomes.next_state[np.isin(mdp.outcomes.source, list(pairs))]
        return replace(
            frame,
            updated_state=state,
            updated_text="" if question else f"new {format_number(update.new)}",
            target_weights=pairs,
            target_states=tuple(successors.tolist()),
        )
    if not isinstance(update, ControlUpdate) or is_moving:
        return frame
    frame = replace(frame, updated_pair=update.state)
    if question:
        return frame
    algorithm = cast("ControlAlgorithm", learner)
    is_one_step = update.bootstraps and update.reward_count == 1
    frame = replace(
        frame,
        error_text=f"{'δ =' if is_one_step else 'error'} {format_signed(update.error)}",
        updated_text=f"new {format_number(update.new)}",
    )
    count = len(mdp.action_names[update.next_state])
    if update.terminated or not count or not update.bootstraps:
        return frame
    shares = algorithm.list_target_weights(update.next_action_values[:count], update.next_action)
    pairs = {
        mdp.get_pair(update.next_state, action): each for action, each in enumerate(shares) if each
    }
    return replace(
        frame,
        target_weights=pairs,
        target_label=algorithm.target_label,
        target_text=f"next {format_number(update.next_value)}",
    )


def describe_warning(frame: ControlFrame) -> str:
    """Return why the learner's values cannot become the optimal ones, or else an empty string."""
    if frame.optimal is None:
        return ""
    if frame.simulation.has_other_solution(frame.learner_index):
        return OTHER_SOLUTION_REMARK
    return describe_missing_optimum(frame.simulation, frame.is_planner)


def can_have_warning(simulation: ControlSimulation) -> bool:
    """Return whether `describe_warning` may have a text at any step of the run."""
    has_planner = any(learner.is_planner for learner in simulation.learners)
    free_loops = simulation.environment.find_free_loops(simulation.learners[0].gamma)
    return bool(
        describe_missing_optimum(simulation, has_planner) or (has_planner and len(free_loops))
    )
