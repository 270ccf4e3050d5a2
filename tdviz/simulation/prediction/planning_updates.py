"""Apply expected updates beside the sampled ones: one for each step of the shared trajectory."""

from dataclasses import replace

import numpy as np

from tdviz.algorithms.families import PlanningAlgorithm
from tdviz.core.arrays import reconstruct_snapshots
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.planning import PlannerState, run_planning
from tdviz.simulation.prediction.records import BlockResult, PredictionState, StepBlock


def apply_planning_updates(
    chain: MarkovRewardProcess, learner: PlanningAlgorithm, state: PredictionState, block: StepBlock
) -> BlockResult:
    """Return the result of `block`. Its runs differ only in when they are sampled."""
    model = chain.bellman_model
    values = state.values[:, 0, 0]
    planner = replace(
        state.planner or PlannerState.create_initial_state(model, values), values=values
    )
    planner, updates = run_planning(model, learner, planner, len(block.trajectory))
    by_run = [
        reconstruct_snapshots(values, updates.state, updates.new, indices, block.sample_count)
        for indices in block.sample_indices.T
    ]
    samples = np.stack(by_run, axis=2)[..., None].repeat(state.values.shape[2], axis=3)
    state = replace(state, values=planner.values[:, None, None], planner=planner)
    return BlockResult(samples, state, updates, len(block.trajectory))
