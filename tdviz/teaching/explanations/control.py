"""Explanations for an MDP."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import sumprod
from typing import cast, override

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.expected_sarsa import ExpectedSarsa
from tdviz.algorithms.families import ControlAlgorithm, MDPAlgorithm, PlanningAlgorithm
from tdviz.algorithms.monte_carlo_control import MonteCarloControl
from tdviz.algorithms.q_learning import QLearning
from tdviz.algorithms.sarsa import Sarsa
from tdviz.core.arrays import FloatArray
from tdviz.core.formatting import (
    PRINT_DIGITS,
    format_count,
    format_number,
    format_signed,
    format_subscript,
    format_values,
    round_as_printed,
)
from tdviz.core.records import ControlUpdate, PlanningUpdate, Update
from tdviz.environments.gridworld import Cell, GridWorld
from tdviz.environments.mdp import NO_ACTION, TabularMDP
from tdviz.simulation.base import Rollout
from tdviz.teaching.explanations.base import (
    Explainer,
    UpdateContext,
    UpdateExplanation,
    format_pending_rewards,
    get_step_size_symbol,
    write_update,
)
from tdviz.teaching.explanations.planning import ExpectedUpdate, create_planning_rule
from tdviz.teaching.explanations.targets import (
    compute_printed_target,
    explain_target,
    list_miscalculated_targets,
)
from tdviz.teaching.formula import Formula, Role, Term, create_rule
from tdviz.teaching.misconceptions import (
    Misconception,
    WrongTarget,
)

_SWAPPED_TABLES = str.maketrans("₁₂", "₂₁")

type _Update = ControlUpdate | PlanningUpdate


class ControlExplainer(Explainer[TabularMDP, MDPAlgorithm, _Update]):
    value_symbol = "Q"
    truth_noun = "optimal values"
    given_headings = ("state", "action", "reward", "next")

    @override
    def list_given_cells(self, index: int) -> tuple[str, ...]:
        mdp = self.environment
        given = mdp.given
        state = given.state[index]
        return (
            mdp.state_names[state],
            mdp.action_names[state][mdp.given_actions[index]],
            format_signed(given.reward[index], PRINT_DIGITS),
            mdp.state_names[given.next_state[index]] + " …" * bool(given.truncated[index]),
        )

    @override
    def describe_environment(self) -> str:
        mdp = self.environment
        if isinstance(mdp, GridWorld):
            return f"reward {format_number(mdp.step_reward)} a step"
        if not mdp.has_model:
            return format_count(len(mdp.given_episode_ends), "given episode")
        return format_count(mdp.sweep_length, "state")

    @override
    def format_subject(self, index: int, table: str = "") -> str:
        mdp = self.environment
        if index >= len(mdp.names):
            return f"V({mdp.subject_names[index]})"
        state, action = mdp.split_pair(index)
        return f"Q{table}({mdp.state_names[state]}, {mdp.action_names[state][action]})"

    @override
    def get_rule(self, learner: MDPAlgorithm) -> Formula:
        if isinstance(learner, PlanningAlgorithm):
            return create_planning_rule(learner)
        subject = cast("ControlAlgorithm", learner).subject_formula
        return create_rule(subject, get_step_size_symbol(learner), learner.get_target_formula())

    @override
    def get_update_rule(self, learner: MDPAlgorithm, update: Update | None) -> Formula:
        rule = self.get_rule(learner)
        if isinstance(update, ControlUpdate) and update.table:
            return tuple(Term(term.text.translate(_SWAPPED_TABLES), term.role) for term in rule)
        return rule

    @override
    def expand_update(self, learner: Algorithm, update: object) -> ExpectedUpdate | None:
        if not (isinstance(learner, PlanningAlgorithm) and isinstance(update, PlanningUpdate)):
            return None
        mdp = self.environment
        return ExpectedUpdate(mdp, learner, update, mdp.state_names, mdp.action_names)

    @override
    def create_explanation(
        self, learner: MDPAlgorithm, update: _Update, recent: Rollout, digits: int
    ) -> UpdateExplanation:
        assert isinstance(learner, ControlAlgorithm) and isinstance(update, ControlUpdate)
        mdp = self.environment
        swap = _SWAPPED_TABLES if update.table else {}
        symbols = learner.get_target_formula(update.reward_count).translate(swap)
        before, separator, after = symbols.partition("S′")
        has_next_action = update.next_action != NO_ACTION and not update.terminated
        next_actions = mdp.action_names[update.next_state] or ("·",)
        after = after.replace("A′", next_actions[update.next_action] if has_next_action else "·")
        symbols = before + mdp.state_names[update.next_state] * bool(separator) + after
        target, note = explain_target(update, symbols, update.rewards, update.bootstraps, digits)
        note = note or self._describe_ending(update) or learner.target_description.translate(swap)
        if update.simulated:
            note = f"simulated: reward {format_number(update.reward, digits)}"
            note += f", to {mdp.state_names[update.next_state]}"
        table = format_subscript(update.table + 1) * bool(update.other_action_values)
        return write_update(self.format_subject(update.state, table), update, target, digits, note)

    @override
    def explain_waiting(self, learner: MDPAlgorithm, recent: Rollout) -> tuple[Formula, str] | None:
        if not (moves := recent.moves[0]):
            return None
        if moves.done[-1]:
            return (Term("no update", Role.MUTED),), moves.remark[-1]
        rewards = moves.reward[moves.episode == moves.episode[-1]].tolist()
        return format_pending_rewards(rewards), moves.remark[-1]

    @override
    def describe_givens(self, update: _Update, context: UpdateContext, digits: int) -> str:
        assert isinstance(update, ControlUpdate)
        rewards = ", ".join(format_number(each, digits) for each in update.rewards)
        paid = f"From that action on, the rewards are {rewards}"
        if not update.rewards:
            total = format_number(update.reward_sum, digits)
            count = format_count(update.reward_count, "reward")
            paid = f"The discounted sum of the {count} from that action on is {total}"
        if not update.bootstraps:
            return f"{paid}."
        if update.reward_count == 1:
            paid = f"{'Simulated: reward' if update.simulated else 'Reward'} {rewards}"
        name = self.environment.state_names[update.next_state]
        if update.terminated:
            return f"{paid}; {name} is terminal."
        actions = self.environment.action_names[update.next_state] or ("every action at",)

        def format_row(values: Sequence[float]) -> str:
            return format_values(dict(zip(actions, values, strict=False)), digits)

        sentences = [f"{paid}; {name} has {format_row(update.next_action_values)}."]
        if update.other_action_values:
            sentences.append(f"The other table has {format_row(update.other_action_values)}.")
            if update.next_action_values.count(max(update.next_action_values)) > 1:
                sentences.append(f"A tie goes to {actions[update.next_action]}.")
        elif update.next_action != NO_ACTION:
            sentences.append(f"Next action: {actions[update.next_action]}.")
        for parameter in context.learner.target_parameters:
            value = format_number(context.learner.get_value(parameter), digits)
            sentences.append(f"{parameter.label} = {value}.")
        return " ".join(sentences)

    @override
    def compute_printed_target(self, update: _Update, context: UpdateContext, digits: int) -> float:
        assert isinstance(update, ControlUpdate)
        values = [round_as_printed(value, digits) for value in self._list_read_values(update)]
        next_value = self._recompute_next_value(context.learner, update, values)
        return compute_printed_target(update, update.rewards, next_value, digits)

    @override
    def recompute_target(
        self, learner: MDPAlgorithm, update: _Update, estimates: FloatArray
    ) -> float:
        if not isinstance(update, ControlUpdate):
            return update.target
        mdp = self.environment
        values = estimates[: len(mdp.names)][mdp.pair_states == update.next_state].tolist()
        change = self._recompute_next_value(learner, update, values) - update.next_value
        return update.target + update.discount * change

    @override
    def list_misconception_learners(
        self, learner: MDPAlgorithm
    ) -> Iterator[tuple[Misconception, Algorithm]]:
        if not isinstance(learner, ControlAlgorithm):
            return
        settings = {each.attribute: learner.get_value(each) for each in ControlAlgorithm.parameters}
        yield Misconception.USED_RETURN, MonteCarloControl(**settings)
        for algorithm in (Sarsa, QLearning, ExpectedSarsa):
            if learner.horizon != 1:
                yield Misconception.USED_TD_TARGET, algorithm(**settings)
            elif algorithm.target_formula != learner.target_formula:
                yield Misconception.WRONG_ACTION, algorithm(**settings)

    @override
    def list_wrong_targets(self, update: _Update, context: UpdateContext) -> Iterator[WrongTarget]:
        assert isinstance(update, ControlUpdate)
        mdp = self.environment
        count = len(mdp.action_names[update.next_state]) * update.bootstraps
        read_pairs = []
        for action, value in enumerate(update.next_action_values[:count]):
            if value == update.next_value:
                read_pairs.append(mdp.get_pair(update.next_state, action))
            else:
                yield Misconception.WRONG_ACTION, update.reward_sum + update.discount * value
        if update.rewards:
            is_terminal = update.terminated and update.bootstraps
            yield from list_miscalculated_targets(
                update, update.rewards, is_terminal, read_pairs, context
            )

    def _describe_ending(self, update: ControlUpdate) -> str:
        mdp = self.environment
        if update.terminated:
            is_goal = isinstance(mdp, GridWorld) and mdp.cells[update.next_state] == Cell.GOAL
            return "the goal is worth 0" if is_goal else "a terminal state is worth 0"
        if update.truncated and update.step <= mdp.given_step_count:
            return "cut off here, and still bootstraps"
        step_count = format_count(mdp.episode_step_limit or 0, "step")
        return f"cut off after {step_count}, and still bootstraps" * update.truncated

    def _list_read_values(self, update: ControlUpdate) -> Sequence[float]:
        """Return the action values from which `update`'s target took its next value."""
        count = self.environment.action_counts[update.next_state]
        return update.other_action_values or update.next_action_values[:count]

    def _recompute_next_value(
        self, learner: Algorithm, update: ControlUpdate, values: Sequence[float]
    ) -> float:
        """Return the next value that `update` would have had, had it read `values`."""
        if not (update.bootstraps and values and isinstance(learner, ControlAlgorithm)):
            return update.next_value
        learner = replace(learner, epsilon=update.epsilon)
        old, new = (
            sumprod(learner.list_target_weights(each, update.next_action), each)
            for each in (self._list_read_values(update), values)
        )
        return update.next_value + (new - old)
