"""What "true" means for an MDP's learner, and why a right planner may never show the optimum."""

from itertools import compress

import numpy as np

from tdviz.simulation.control.simulation import ControlSimulation

OTHER_SOLUTION_REMARK = (
    "The estimates and the optimal values both solve the Bellman equation, "
    "because γ = 1 and a loop costs nothing."
)
_MAX_NAMED_STATE_COUNT = 3


def describe_evaluated_policy(simulation: ControlSimulation, learner_index: int) -> str:
    """Return the name of the policy that a learner evaluates, or "" if it estimates the optimum."""
    if (policy := simulation.get_evaluated_policy(learner_index)) is None:
        return ""
    is_uniform = np.array_equal(policy, simulation.environment.bellman_model.uniform_policy)
    return "the random policy" if is_uniform else "the evaluated policy"


def describe_missing_optimum(simulation: ControlSimulation, is_planner: bool) -> str:
    """Return which states of the model have no optimal value, or "" if all have one."""
    mdp = simulation.environment
    names = list(compress(mdp.state_names, np.isnan(simulation.true_state_values)))
    if not (names and mdp.has_model):
        return ""
    cause = "with γ = 1, endless reward has no finite sum"
    if len(names) == mdp.sweep_length:
        return f"No optimal values: {cause}{', so planning cannot converge' * is_planner}."
    states = ", ".join(names) if len(names) <= _MAX_NAMED_STATE_COUNT else f"{len(names):,} states"
    remark = ", so planning cannot converge there" * is_planner
    return f"No optimal value in {states}: {cause}{remark}."
