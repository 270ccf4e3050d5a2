"""The parts of a worksheet that are particular to MDPs and to planning."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import cast

import numpy as np

from tdviz.algorithms.families import ControlAlgorithm
from tdviz.algorithms.parameters import GAMMA, SWEEP
from tdviz.algorithms.policy_iteration import PolicyIteration
from tdviz.algorithms.q_learning import QLearning
from tdviz.algorithms.sarsa import Sarsa
from tdviz.core.formatting import PRINT_DIGITS, format_count, format_number, format_signed
from tdviz.core.records import ControlUpdate, Updates
from tdviz.environments.bellman import find_best_actions
from tdviz.environments.gridworld import Cell, GridWorld
from tdviz.environments.mdp import NO_ACTION, TabularMDP
from tdviz.simulation.config import ParameterEvent, RunConfig
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.teaching.exercise import Exercise

MAX_CELL_COUNT = 100
_USUAL_CONTRASTS = (QLearning, Sarsa)


def describe_rules(mdp: TabularMDP, is_planner: bool) -> str:
    """Return what a student needs to know besides the picture of `mdp`."""
    if not isinstance(mdp, GridWorld):
        nodes = (
            "a state with its estimate, a box is an action"
            if is_planner
            else "a state, a box is an action with its estimate"
        )
        return (
            f"A circle is {nodes}, and grey is terminal. "
            "An arrow shows its reward, which is 0 if unmarked. "
            "An action's arrows are equally likely unless marked with a percentage."
        )
    facts = [
        (
            f"A move pays {format_number(mdp.step_reward, PRINT_DIGITS)}, "
            "unless the cell that it enters shows another reward."
        )
    ]
    facts.append("A wall or an edge stops a move. A goal or an exit is terminal, and is worth 0.")
    if Cell.CLIFF in mdp.cells:
        reward = format_number(mdp.cliff_reward, PRINT_DIGITS)
        facts.append(f"The cliff pays {reward}, and leads back to S.")
    if mdp.slip:
        facts.append(
            "A move goes to each side with probability "
            f"{format_number(mdp.slip / 2, PRINT_DIGITS)}."
        )
    if any(mdp.wind):
        facts.append(
            "After a move, the wind of the column that it left pushes it as far as is marked."
        )
    return " ".join(facts)


def describe_conventions(exercise: Exercise) -> str:
    """Return what `exercise`'s answers depend on besides its method's name, after a space."""
    learner = exercise.learner
    if isinstance(learner, PolicyIteration):
        return (
            " Start from the uniform random policy. Make it greedy after a sweep that moves no "
            f"value by more than {format_number(learner.tolerance, PRINT_DIGITS)}, or after "
            f"{format_count(learner.evaluation_sweeps, 'sweep')} of one policy; "
            "tied actions share the probability."
        )
    if not isinstance(learner, ControlAlgorithm):
        return ""
    ties = ", ".join(_list_tie_breaks(exercise))
    conventions = f" {learner.conventions}" * bool(learner.conventions)
    return conventions + f" In the target, a tie goes to {ties}." * bool(ties)


def _list_tie_breaks(exercise: Exercise) -> Iterator[str]:
    """Yield each random choice of A′ among tied actions that the other table values unequally."""
    mdp = cast("TabularMDP", exercise.config.environment)
    for update in cast("Updates[ControlUpdate]", exercise.updates):
        others = np.array(update.other_action_values)
        is_tied = find_best_actions(np.array(update.next_action_values), mdp.noise_floor)
        if len(others) and np.ptp(others[is_tied[: len(others)]]):
            yield f"{mdp.action_names[update.next_state][update.next_action]} at step {update.step}"


def list_episode_texts(mdp: TabularMDP) -> list[str]:
    """Return each given episode as text such as "A, left → B (+1), stay → end (0)"."""
    given = mdp.given
    texts = []
    for rows in np.split(np.arange(len(given)), mdp.given_episode_ends[:-1]):
        text = mdp.state_names[given.state[rows[0]]]
        for row in rows.tolist():
            action = mdp.action_names[given.state[row]][mdp.given_actions[row]]
            reward = format_signed(given.reward[row], PRINT_DIGITS)
            text += (
                f", {action} →\N{NBSP}{mdp.state_names[given.next_state[row]]}\N{NBSP}({reward})"
            )
        if given.truncated[row] and mdp.given_next_actions[row] != NO_ACTION:
            text += f", {mdp.action_names[given.next_state[row]][mdp.given_next_actions[row]]}"
        texts.append(text + ", cut off" * bool(given.truncated[row]))
    return texts


def select_control_contrast(config: RunConfig, learner_index: int) -> RunConfig:
    """Return the first other method that samples or plans as that learner does, or a usual one."""
    learner = config.learners[learner_index]
    for index, other in enumerate(config.learners):
        is_comparable = other.is_planner == learner.is_planner and other.updates_per_step == 1
        if type(other) is not type(learner) and is_comparable:
            return config.select_learner(index)
    if learner.is_planner:
        is_in_place = learner.get_value(SWEEP) == "in-place"
        contrast = learner.replace_value(SWEEP, "synchronous" if is_in_place else "in-place")
    else:
        algorithm = next(each for each in _USUAL_CONTRASTS if each is not type(learner))
        contrast = algorithm(
            alpha=learner.alpha, gamma=learner.gamma, initial_value=learner.initial_value
        )
    events = tuple(
        each
        for each in config.events
        if isinstance(each, ParameterEvent) and each.parameter == GAMMA
    )
    return replace(config, learners=(contrast,), events=events)


def compare_control_methods(first: Exercise, second: Exercise) -> Iterator[tuple[str, str]]:
    """Yield each short question on the two exercises, with its answer."""
    exercises = (first, second)
    if isinstance(first.final_simulation, ControlSimulation):
        question = (
            "In each state that has been updated, which action is now greedy, by each method?"
        )
        yield question, " ".join(map(_describe_greedy_actions, exercises))
    yield (
        "What does each method's target use?",
        " ".join(
            (
                f"{each.describe_method()}: {each.learner.get_target_formula()}, "
                f"which {_describe_target(each)}."
            )
            for each in exercises
        ),
    )


def _describe_target(exercise: Exercise) -> str:
    if isinstance(exercise.learner, ControlAlgorithm):
        return exercise.learner.target_description
    is_in_place = exercise.learner.get_value(SWEEP) == "in-place"
    return "reads the newest values" if is_in_place else "reads the previous sweep's values"


def _describe_greedy_actions(exercise: Exercise) -> str:
    simulation = cast("ControlSimulation", exercise.final_simulation)
    mdp = simulation.environment
    is_greedy = simulation.find_greedy_actions(0)
    subjects = exercise.updates.state
    states = subjects - len(mdp.names) if exercise.learner.is_planner else mdp.pair_states[subjects]
    parts = []
    for state in np.unique(states).tolist():
        greedy_actions = compress(mdp.action_names[state], is_greedy[state])
        parts.append(f"{mdp.state_names[state]} {' or '.join(greedy_actions)}")
    return f"{exercise.describe_method()}: {'; '.join(parts) or 'nothing is updated'}."
