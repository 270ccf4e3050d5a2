"""What an MDP's picture shows of one learner, at one instant of a step's animation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from tdviz.algorithms.families import ControlAlgorithm, PlanningAlgorithm
from tdviz.core.arrays import BoolArray, FloatArray
from tdviz.core.formatting import format_signed
from tdviz.core.records import ControlUpdate, PlanningUpdate
from tdviz.environments.bellman import find_best_actions
from tdviz.environments.mdp import OptimalValues, TabularMDP
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.models.simulation import MOVE_END
from tdviz.gui.painting.canvas import ease_progress
from tdviz.simulation.base import AgentTransitions
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.simulation.planning import PlannerState
from tdviz.teaching.noise import denoise_values


@dataclass(frozen=True)
class ControlFrame:
    mdp: TabularMDP
    learner_index: int
    tables: FloatArray  # [table, state, action], padded with -inf
    state_values: FloatArray
    is_preferred: BoolArray  # [state, action]: greedy, or in the planner's policy
    is_planner: bool
    optimal: OptimalValues | None = None  # None if they are hidden or unknown
    move: AgentTransitions | None = None  # one row
    move_progress: float = 1.0
    token_state: int | None = None  # before any move
    updated_pair: int | None = None
    updated_state: int | None = None  # a planner's
    target_weights: Mapping[int, float] = frozendict()  # by pair
    target_states: tuple[int, ...] = ()  # those whose values a planner reads
    target_label: str = ""
    error_text: str = ""

    @classmethod
    def from_simulation(cls, simulation: ControlSimulation, index: int) -> ControlFrame:
        """Return the estimates of the learner at `index`, with nothing highlighted."""
        mdp = simulation.environment
        tables = denoise_values(simulation.get_tables(index), mdp)
        learner = simulation.learners[index]
        state = simulation.learner_states[index]
        is_preferred = find_best_actions(tables.mean(axis=0))
        if isinstance(state, PlannerState) and cast("PlanningAlgorithm", learner).keeps_policy:
            is_preferred = mdp.expand_rows(state.policy) > 0
        state_values = denoise_values(simulation.get_state_values(index), mdp)
        return cls(mdp, index, tables, state_values, is_preferred, learner.is_planner)

    def is_marked(self, state: int, action: int) -> bool:
        """Return whether the action is preferred to at least one other of its state."""
        row = self.is_preferred[state, : self.mdp.action_counts[state]]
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
        ControlFrame.from_simulation(shown, index),
        optimal=mdp.get_optimal_values(learner.gamma) if is_known else None,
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
            target_weights=pairs,
            target_states=tuple(successors.tolist()),
        )
    if not isinstance(update, ControlUpdate) or is_moving:
        return frame
    frame = replace(frame, updated_pair=update.state)
    if question:
        return frame
    algorithm = cast("ControlAlgorithm", learner)
    frame = replace(
        frame, error_text=f"{'δ =' if learner.horizon else 'error'} {format_signed(update.error)}"
    )
    count = len(mdp.action_names[update.next_state])
    if update.terminated or not count or learner.waits_for_episode_end:
        return frame
    shares = algorithm.list_target_weights(update.next_action_values[:count], update.next_action)
    pairs = {
        mdp.get_pair(update.next_state, action): each for action, each in enumerate(shares) if each
    }
    return replace(frame, target_weights=pairs, target_label=algorithm.target_label)


def describe_truth(frame: ControlFrame) -> str:
    """Return a warning if there are no optimal values, and otherwise an empty string."""
    if frame.optimal is None or np.isfinite(frame.optimal.by_state[frame.mdp.start_state]):
        return ""
    remark = ", so planning cannot converge" * frame.is_planner
    return f"No optimal values: with γ = 1, endless reward has no finite sum{remark}."
