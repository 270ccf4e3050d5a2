"""One estimate's target by each method, from the same experience and the same estimates."""

from dataclasses import dataclass, field, replace
from math import sumprod

import numpy as np

from tdviz.algorithms.base import Hue
from tdviz.algorithms.expected_sarsa import ExpectedSarsa
from tdviz.algorithms.families import ControlAlgorithm, ReturnAlgorithm
from tdviz.algorithms.monte_carlo import MonteCarlo
from tdviz.algorithms.n_step import NStepTD
from tdviz.algorithms.q_learning import QLearning
from tdviz.algorithms.sarsa import Sarsa
from tdviz.algorithms.td import TD0
from tdviz.algorithms.value_iteration import ValueIteration
from tdviz.core.arrays import FloatArray
from tdviz.core.formatting import format_count, format_number, format_operand, format_superscript
from tdviz.environments.mdp import NO_ACTION
from tdviz.environments.outcomes import Outcomes
from tdviz.simulation.base import AdvanceOptions
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.simulation.prediction.simulation import PredictionSimulation
from tdviz.simulation.timeline import Timeline
from tdviz.teaching.explanations.planning import Branch
from tdviz.teaching.noise import denoise_values

_MAX_TERM_COUNT = 3


@dataclass(frozen=True)
class Backup:
    name: str
    hue: Hue
    scope: str  # how wide and how deep it looks
    depth: int  # how many steps of the sampled path it uses; 0 if it uses every first branch
    bootstraps: bool
    formula: str
    arithmetic: str
    target: float | None  # None if the episode gives it none
    weights: tuple[float, ...] = ()  # of each next action in the target


@dataclass(frozen=True)
class BackupComparison:
    root: int  # the state, or in control the state-action pair, that is backed up
    branches: list[Branch]  # every outcome of `root`
    path: list[Branch]  # the steps that this run takes from `root`
    backups: list[Backup]
    action_values: dict[int, list[float]] = field(default_factory=dict)  # by next state


def compare_backups(timeline: Timeline, learner_index: int) -> BackupComparison:
    """Return the backups of the state or pair of the latest step, or else of the first step.

    Each uses the estimates of the learner at `learner_index` from just before that step.
    """
    simulation = timeline.simulation
    if isinstance(simulation, ControlSimulation):
        return _compare_action_backups(timeline, simulation, learner_index)
    assert isinstance(simulation, PredictionSimulation)
    return _compare_state_backups(timeline, simulation, learner_index)


def _compare_state_backups(
    timeline: Timeline, simulation: PredictionSimulation, learner_index: int
) -> BackupComparison:
    """The path continues into steps that the run has not yet shown."""
    chain = simulation.environment
    learner = simulation.learners[learner_index]
    values = denoise_values(timeline.get_previous_estimates(learner_index), chain)
    steps = timeline.preview_episode()
    state = int(steps.state[0])
    path = [
        Branch(next_state, reward, 1, values[next_state])
        for next_state, reward in zip(steps.next_state.tolist(), steps.reward.tolist(), strict=True)
    ]
    branches = _list_branches(chain.possible_edges, state, values)
    n_step_learners = [each for each in (learner, *simulation.learners) if (each.horizon or 0) > 1]
    algorithms = (
        MonteCarlo(),
        NStepTD(n=n_step_learners[0].horizon or 2 if n_step_learners else 2),
        TD0(),
    )
    terminates = bool(steps.terminated[-1])
    backups = [_create_return_backup(each, path, learner.gamma, terminates) for each in algorithms]
    if chain.has_model:
        backups.append(_create_expected_backup(branches, learner.gamma))
    return BackupComparison(state, branches, path, backups)


def _compare_action_backups(
    timeline: Timeline, simulation: ControlSimulation, learner_index: int
) -> BackupComparison:
    """A planner's pair is the best one of the state that it updated, with its likeliest outcome."""
    mdp = simulation.environment
    learner = simulation.learners[learner_index]
    tables = simulation.get_tables(learner_index).copy()
    if not learner.is_planner:  # undo the latest step
        updates = timeline.get_latest_updates(learner_index)[::-1]  # a pair may occur twice
        tables.reshape(len(tables), -1)[updates.table, mdp.pair_slots[updates.state]] = updates.old
    table = tables.mean(axis=0)
    table.put(mdp.pair_slots, denoise_values(table.take(mdp.pair_slots), mdp))
    moves = timeline.recent.moves[learner_index][-1:]
    if timeline.step < timeline.step_limit:
        count = min(2, timeline.step_limit - timeline.step)
        moves = moves.append_rows(
            simulation.advance_steps(count, AdvanceOptions())[1].moves[learner_index]
        )
    if len(moves):
        pair = int(moves.pair[0])
    else:
        state = int(mdp.bellman_model.states[max(0, timeline.step - 1) % mdp.sweep_length])
        pair = mdp.get_pair(state, int(table[state].argmax()))
    branches = _list_branches(mdp.outcomes, pair, table.max(axis=1))
    taken = max(branches, key=lambda each: each.probability)
    next_action = int(table[taken.next_state].argmax())
    if len(moves):
        next_state = int(moves.next_state[0])
        taken = Branch(next_state, float(moves.reward[0]), 1, float(table[next_state].max()))
        next_action = 0 if moves.terminated[0] else NO_ACTION
        if moves.step[0] <= mdp.given_step_count and not moves.terminated[0]:
            next_action = int(mdp.given_next_actions[moves.step[0] - 1])
        elif not moves.done[0] and len(moves) > 1:
            next_action = mdp.split_pair(int(moves.pair[1]))[1]
    action_values = {
        each.next_state: table[each.next_state, : mdp.action_counts[each.next_state]].tolist()
        for each in (taken, *branches)
    }
    values = action_values[taken.next_state]
    backups = [
        _create_action_backup(algorithm, scope, taken.reward, learner.gamma, values, next_action)
        for algorithm, scope in (
            (Sarsa(), "the action taken"),
            (ExpectedSarsa(epsilon=getattr(learner, "epsilon", 0.1)), "the mean action"),
            (QLearning(), "the best action"),
        )
    ]
    if mdp.has_model:
        backups.append(
            replace(
                _create_expected_backup(branches, learner.gamma),
                name=ValueIteration.display_name,
                scope="every outcome",
                formula="Σ p [r + γ max Q]",
            )
        )
    return BackupComparison(pair, branches, [taken], backups, action_values)


def _list_branches(outcomes: Outcomes, source: int, state_values: FloatArray) -> list[Branch]:
    rows = outcomes[outcomes.source == source]
    columns = (rows.next_state, rows.reward, rows.probability, state_values[rows.next_state])
    return list(map(Branch, *(each.tolist() for each in columns), strict=True))


def _create_return_backup(
    algorithm: ReturnAlgorithm, path: list[Branch], gamma: float, terminates: bool
) -> Backup:
    horizon = algorithm.horizon
    used = path[:horizon]
    bootstraps = horizon is not None and not (terminates and len(used) == len(path))
    scope = "one path, to the end"
    if horizon is not None:
        scope = f"one path, {'one step' if horizon == 1 else format_count(horizon, 'step')}"
    name = algorithm.get_base_name()
    if horizon is None and not terminates:
        return Backup(name, algorithm.hue, scope, len(used), False, "G", "no end in sight", None)
    amounts = [branch.reward for branch in used]
    reward_sum = float(np.polynomial.polynomial.polyval(gamma, amounts))
    target = algorithm.compute_target(reward_sum, gamma ** len(used), used[-1].next_value)
    amounts += [used[-1].next_value] * bootstraps
    terms = [_format_term(amount, gamma, power) for power, amount in enumerate(amounts)]
    if len(terms) > _MAX_TERM_COUNT + 1:
        terms[2:-1] = ["…"]
    formula = algorithm.get_target_formula(len(used))
    if horizon is None:
        formula = "G = " + " + ".join(["r₁", "γ r₂", "…"][: len(used)])
    return Backup(
        name, algorithm.hue, scope, len(used), bootstraps, formula, " + ".join(terms), float(target)
    )


def _create_action_backup(
    algorithm: ControlAlgorithm,
    scope: str,
    reward: float,
    gamma: float,
    next_values: list[float],
    next_action: int,
) -> Backup:
    name = algorithm.display_name
    formula = algorithm.target_formula
    if next_action == NO_ACTION and isinstance(algorithm, Sarsa):
        return Backup(name, algorithm.hue, scope, 1, True, formula, "no next action", None)
    used_action = next_action if isinstance(algorithm, Sarsa) else NO_ACTION
    weights = tuple(algorithm.list_target_weights(next_values, used_action))
    next_value = sumprod(weights, next_values)
    arithmetic = f"{format_number(reward)} + {format_number(gamma)} × {format_operand(next_value)}"
    target = reward + gamma * next_value
    return Backup(name, algorithm.hue, scope, 1, True, formula, arithmetic, target, weights)


def _create_expected_backup(branches: list[Branch], gamma: float) -> Backup:
    """Return the expected update of `branches` (Sutton and Barto, equation 4.5)."""
    target = sum(each.probability * (each.reward + gamma * each.next_value) for each in branches)
    terms = []
    for each in branches[:_MAX_TERM_COUNT]:
        term = f"{_format_term(each.reward, gamma, 0)} + {_format_term(each.next_value, gamma, 1)}"
        if len(branches) > 1:
            term = f"{format_number(each.probability)} ({term})".replace(" ", "\N{NBSP}")
        terms.append(term)
    terms += ["…"] * (len(branches) > _MAX_TERM_COUNT)
    formula = "Σ p [r + γ V(S′)]"
    arithmetic = " +\N{NBSP}".join(terms)
    return Backup(
        "Dynamic programming",
        Hue.BROWN,
        "every path, one step",
        0,
        True,
        formula,
        arithmetic,
        target,
    )


def _format_term(amount: float, gamma: float, power: int) -> str:
    if not power:
        return format_number(amount)
    factor = format_number(gamma) + (format_superscript(power) if power > 1 else "")
    return f"{factor}\N{NBSP}×\N{NBSP}" * (gamma != 1) + format_operand(amount)
