"""A panel's caption, and a description of its estimates for screen readers."""

from collections.abc import Iterable
from itertools import islice

from tdviz.algorithms.parameters import EPSILON, GAMMA, Parameter
from tdviz.core.formatting import format_count, format_number, format_values
from tdviz.environments.base import Environment
from tdviz.environments.gridworld import GridWorld
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.base import Simulation
from tdviz.teaching.explanations.registry import create_explainer
from tdviz.teaching.noise import get_display_values

_MAX_DESCRIBED_COUNT = 200


def create_caption(
    text: str, simulation: Simulation, parameters: Iterable[Parameter] = (GAMMA, EPSILON)
) -> str:
    """Return the lesson's `text`, or a description of the problem, with the shared `parameters`."""
    description = create_explainer(simulation.environment).describe_environment()
    parts = [" ".join(text.split()) or description]
    for parameter in parameters:
        learners = [each for each in simulation.learners if parameter in each.parameters]
        values = {learner.get_value(parameter) for learner in learners}
        if len(values) == 1:
            parts.append(f"{parameter.label} = {format_number(values.pop())}")
    return " · ".join(parts)


def summarize_problem(environment: Environment) -> str:
    """Return the size of `environment` or of its given experience, as a check on what was typed."""
    if not environment.given_step_count:
        return _summarize_model(environment)
    episode_count = len(environment.given_episode_ends)
    if not episode_count:
        pull_count = format_count(environment.given_step_count, "pull")
        return f"✓ {pull_count} of {format_count(len(environment.names), 'arm')}."
    transition_count = format_count(environment.given_step_count, "transition")
    return f"✓ {format_count(episode_count, 'episode')} with {transition_count}."


def _summarize_model(environment: Environment) -> str:
    match environment:
        case GridWorld():
            counts = {"row": environment.row_count, "column": environment.column_count}
        case TabularMDP():
            counts = {
                "state": len(environment.state_names),
                "transition": len(environment.outcomes),
            }
        case MarkovRewardProcess():
            counts = {"state": len(environment.names), "transition": len(environment.edges)}
        case _:
            return ""
    return f"✓ {' and '.join(format_count(count, noun) for noun, count in counts.items())}."


def describe_estimates(simulation: Simulation, learner_indices: Iterable[int]) -> str:
    """Return text such as "TD(0): W 1.5, X 1.375, Y 0.875"."""
    descriptions = []
    for index in learner_indices:
        values = dict(islice(get_display_values(simulation, index).items(), _MAX_DESCRIBED_COUNT))
        descriptions.append(f"{simulation.learner_names[index]}: {format_values(values)}")
    return "; ".join(descriptions)
