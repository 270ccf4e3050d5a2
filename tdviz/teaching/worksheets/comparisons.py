"""A worksheet's short questions, which compare two methods on the same experience."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from tdviz.algorithms.families import MDPAlgorithm
from tdviz.core.arrays import compute_rms_error
from tdviz.core.formatting import format_count, format_number
from tdviz.environments.bellman import find_best_actions
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.bandit.simulation import BanditSimulation
from tdviz.teaching.exercise import Exercise, format_equality
from tdviz.teaching.noise import denoise_errors
from tdviz.teaching.worksheets.control import compare_control_methods

_MAX_SOLVED_STATE_COUNT = 6  # states whose true values a student can be asked to solve for


class ComparisonQuestion(NamedTuple):
    text: str
    answer: str


def create_comparisons(first: Exercise, second: Exercise) -> tuple[ComparisonQuestion, ...]:
    """Return the questions that compare `first` with `second`."""
    if isinstance(first.learner, MDPAlgorithm) or first.learner.is_planner:
        return tuple(ComparisonQuestion(*each) for each in compare_control_methods(first, second))
    compare = (
        _compare_on_chain
        if isinstance(first.config.environment, MarkovRewardProcess)
        else _compare_on_bandit
    )
    return tuple(compare((first, second)))


def _capitalize_name(exercise: Exercise) -> str:
    return exercise.name[0].upper() + exercise.name[1:]


def _compare_on_chain(exercises: tuple[Exercise, Exercise]) -> Iterator[ComparisonQuestion]:
    yield ComparisonQuestion(
        "After which step does each method first change an estimate? Why not sooner?",
        " ".join(map(_describe_first_change, exercises)),
    )
    simulation = exercises[0].final_simulation
    if (
        len(simulation.environment.estimated_indices) <= _MAX_SOLVED_STATE_COUNT
        and np.isfinite(simulation.true_values[simulation.environment.estimated_indices]).all()
    ):
        yield ComparisonQuestion(
            "Find the true values. Which method ends closer to them, by RMS error?",
            _describe_closer_method(exercises),
        )
    bootstrapping, monte_carlo = sorted(exercises, key=lambda each: each.learner.horizon is None)
    yield ComparisonQuestion(
        "Which of the two methods bootstraps? What does it gain, and what does it risk?",
        f"{bootstrapping.name}: its target holds the estimate of a later state. "
        "That usually varies less than a whole return, but is biased while the estimate is wrong. "
        f"{monte_carlo.name}'s target is the return itself, which holds no estimate.",
    )


def _describe_first_change(exercise: Exercise) -> str:
    updates = exercise.updates
    horizon = exercise.learner.horizon
    if exercise.learner.is_batch:
        reason = "It waits for the end of an episode that disagrees with its estimates"
    elif horizon is None:
        reason = "It waits for an episode to end"
    elif horizon == 1:
        reason = "It updates after every step"
    else:
        reason = f"It waits for {format_count(horizon, 'reward')}, or for the episode's end"
    errors = denoise_errors(updates, exercise.config.environment)
    changed = np.flatnonzero((errors != 0) & (updates.new != updates.old))
    if len(updates) and (not len(changed) or updates.step[changed[0]] > updates.step[0]):
        reason += f", but its {'earlier ' if len(changed) else ''}updates move nothing"
        reason += ", as their errors are 0" if exercise.learner.alpha != 0 else ""
    time = f"after step {updates.step[changed[0]]}" if len(changed) else "never, in this experience"
    return f"{exercise.name}: {time}. {reason}."


def _describe_closer_method(exercises: tuple[Exercise, Exercise]) -> str:
    simulation = exercises[0].final_simulation
    states = simulation.environment.estimated_indices
    errors = {
        each.name: float(
            compute_rms_error(
                each.final_simulation.get_estimates(0)[states], simulation.true_values[states]
            )
        )
        for each in exercises
    }
    summary = " and ".join(f"{format_number(error)} for {name}" for name, error in errors.items())
    is_tie = len(set(map(format_number, errors.values()))) == 1
    verdict = (
        "they are level" if is_tie else f"{min(errors, key=errors.__getitem__)} is closer here"
    )
    true_values = exercises[0].format_estimates(simulation.label_values(simulation.true_values))
    return (
        "Each true value is the expected reward plus γ times the next true value, which gives "
        f"{true_values}. The RMS error is {summary}, so {verdict}."
    )


def _compare_on_bandit(exercises: tuple[Exercise, Exercise]) -> Iterator[ComparisonQuestion]:
    arm = int(np.bincount(exercises[0].updates.state).argmax())
    subject = exercises[0].format_subject(exercises[0].config.environment.names[arm])
    yield ComparisonQuestion(
        f"In each method's final {subject}, what weight has that arm's latest reward, and what "
        "weight has the initial estimate?",
        " ".join(_describe_weights(each, arm) for each in exercises),
    )
    yield ComparisonQuestion(
        "Which arm would each method pull next, if it were greedy?",
        " ".join(map(_describe_greedy_arm, exercises)),
    )
    yield ComparisonQuestion(
        "Suppose that the arms' means drift. Which method would you use, and why?",
        "A constant α above 0. Its weights fade with age, so it follows the drift. The sample "
        "average weighs all rewards alike, and so moves less and less.",
    )


def _describe_weights(exercise: Exercise, arm: int) -> str:
    assert isinstance(exercise.final_simulation, BanditSimulation)
    weights = exercise.final_simulation.get_reward_weights(0, arm, 1)
    latest, initial = (
        " ".join(format_equality(each)).removeprefix("= ")
        for each in (weights.recent[0], weights.initial)
    )
    name = _capitalize_name(exercise)
    return f"{name} gives the latest reward {latest} and the initial estimate {initial}."


def _describe_greedy_arm(exercise: Exercise) -> str:
    values = exercise.final_simulation.get_named_estimates(0)
    noise_floor = exercise.config.environment.noise_floor
    best = list(compress(values, find_best_actions(np.array(list(values.values())), noise_floor)))
    suffix = ", at random" if len(best) > 1 else ""
    return f"{_capitalize_name(exercise)}: {' or '.join(best)}{suffix}."
