"""What the chain's picture shows at one instant of a step's animation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from tdviz.algorithms.families import ReturnAlgorithm, TraceAlgorithm
from tdviz.core.arrays import FloatArray
from tdviz.core.formatting import format_signed
from tdviz.core.records import ReturnUpdate, Update
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.diagrams.value_scale import ValueScale
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.models.simulation import MOVE_END, UpdateProgress
from tdviz.gui.painting.canvas import ease_progress
from tdviz.simulation.base import Transitions
from tdviz.simulation.prediction.simulation import PredictionSimulation
from tdviz.teaching.noise import denoise_values

ERROR_FLOW_END = 0.5  # of an update's animation: the error has arrived, and the level moves


@dataclass(frozen=True)
class AnimatedEstimates:
    """One learner's estimates."""

    printed_values: FloatArray  # the old estimate until the level moves, then the new one
    fill_values: FloatArray
    update: Update | None
    progress: float

    def get_old_value(self, state: int) -> float | None:
        """Return the estimate of `state` before the update, once that is moving its level."""
        is_moving = self.update and self.update.state == state and self.progress > ERROR_FLOW_END
        return self.update.old if self.update and is_moving else None


@dataclass(frozen=True)
class ChainFrame:
    chain: MarkovRewardProcess
    estimates: dict[int, AnimatedEstimates]  # by learner
    selected_index: int
    scale: ValueScale
    true_values: FloatArray  # NaN where they are hidden or unknown
    steps: Transitions  # the latest is the move on show
    move_progress: float = 1.0
    start_state: int | None = None  # where the token waits before the first step
    planned_state: int | None = None  # the state whose every way out a planner reads
    traces: FloatArray | None = None
    reward_rows: range = range(0)  # of `steps`: the path that a multi-step target gathers
    returns: Mapping[int, float] = frozendict()  # by row: the return from there to the path's end
    return_progress: float = 1.0  # how far back along that path the return has travelled

    @property
    def selected(self) -> AnimatedEstimates:
        return self.estimates[self.selected_index]

    @property
    def update_row(self) -> int | None:
        """The row of `steps` at which the updated state was visited."""
        update = self.selected.update
        row = (
            update.visit_step - int(self.steps.step[0]) if isinstance(update, ReturnUpdate) else -1
        )
        return row if row in self.returns else None

    @property
    def error_text(self) -> str:
        assert self.selected.update is not None
        if self.planned_state is not None:
            return f"change {format_signed(self.selected.update.error)}"
        is_td_error = isinstance(self.selected.update, ReturnUpdate) and not self.reward_rows
        return f"{'δ =' if is_td_error else 'error'} {format_signed(self.selected.update.error)}"

    def find_edge(self, row: int) -> int:
        """Return the edge that the step at `row` took."""
        edges = self.chain.edges
        is_same_source = edges.source == self.steps.state[row]
        candidates = np.flatnonzero(
            is_same_source & (edges.next_state == self.steps.next_state[row])
        )
        return int(candidates[np.abs(edges.reward[candidates] - self.steps.reward[row]).argmin()])


def create_frame(model: PanelModel, scale: ValueScale) -> ChainFrame:
    """Return what `model`'s diagram shows, on `scale`, at the current phase of its animation."""
    simulation = cast("PredictionSimulation", model.simulation)
    index = model.selected_index
    question = model.practice.question
    steps = (question.recent if question else model.timeline.recent).transitions
    assert steps is not None
    if question:
        values = denoise_values(simulation.get_estimates(index), simulation.environment)
        estimates = {index: AnimatedEstimates(values, values, None, 0)}
    else:
        estimates = {each: _animate_estimates(model, each) for each in model.shown_indices}
    frame = ChainFrame(
        chain=simulation.environment,
        estimates=estimates,
        selected_index=index,
        scale=scale,
        true_values=model.true_values,
        steps=steps,
        move_progress=ease_progress(model.playback.phase, 0, MOVE_END),
        start_state=None if simulation.step else simulation.sampler.get_current_state(),
    )
    learner = model.selected_learner
    if learner.is_planner:  # it ignores the sampled steps
        update = question.update if question else frame.selected.update
        return replace(
            frame, steps=steps[:0], start_state=None, planned_state=update.state if update else None
        )
    if isinstance(learner, TraceAlgorithm):
        traces = simulation.get_eligibility_traces(index)
        if isinstance(previous := model.playback.previous, PredictionSimulation):
            change = previous.get_eligibility_traces(index) - traces
            traces = traces + (1 - frame.move_progress) * change
        return replace(frame, traces=traces)
    if isinstance(learner, ReturnAlgorithm) and learner.highlights_rewards and not question:
        return _add_return_path(frame, model.get_update_progress(index))
    return frame


def _add_return_path(frame: ChainFrame, progress: UpdateProgress) -> ChainFrame:
    """The path starts at the step's earliest update. The return travels it during that update."""
    steps = frame.steps
    update = frame.selected.update
    if not isinstance(update, ReturnUpdate):
        if not len(steps) or steps.done[-1]:
            return frame
        return replace(
            frame, reward_rows=range(steps.episode.searchsorted(steps.episode[-1]), len(steps))
        )
    rows = range(*steps.step.searchsorted([progress.updates.visit_step.min(), update.end_step + 1]))
    returns = {}
    total = update.next_value
    for row in reversed(rows):
        total = steps.reward[row] + update.gamma * total
        returns[row] = float(denoise_values(total, frame.chain))
    share = 1.0 if progress.update_index else min(1.0, frame.selected.progress / ERROR_FLOW_END)
    return replace(frame, reward_rows=rows, returns=returns, return_progress=share)


@np.errstate(all="ignore")
def _animate_estimates(model: PanelModel, learner: int) -> AnimatedEstimates:
    final = denoise_values(model.simulation.get_estimates(learner), model.environment)
    previous = model.playback.previous
    updates, index, progress = model.get_update_progress(learner)
    update = model.get_shown_update(learner)[0]
    if update is None or previous is None or model.playback.phase >= 1:
        return AnimatedEstimates(final, final, update, 1.0)
    start = denoise_values(previous.get_estimates(learner), model.environment)
    start[updates.state[:index]] = updates.new[:index]
    end = final if index == len(updates) - 1 else start.copy()
    if end is not final:
        end[update.state] = update.new
    share = ease_progress(progress, ERROR_FLOW_END)
    return AnimatedEstimates(
        end if share else start, start + share * (end - start), update, progress
    )
