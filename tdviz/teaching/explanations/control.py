"""Explanations for an MDP."""

from collections.abc import Iterator
from typing import cast, override

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.families import ControlAlgorithm, MDPAlgorithm, PlanningAlgorithm
from tdviz.algorithms.registry import list_algorithms
from tdviz.core.arrays import FloatArray
from tdviz.core.backends import SCALAR_BACKEND
from tdviz.core.formatting import (
    PRINT_DIGITS,
    format_count,
    format_number,
    format_operand,
    format_signed,
    format_subscript,
    format_values,
    round_as_printed,
)
from tdviz.core.records import ControlUpdate, PlanningUpdate, Update
from tdviz.environments.gridworld import Cell, GridWorld
from tdviz.environments.mdp import NO_ACTION, TabularMDP
from tdviz.simulation.base import AgentTransitions, Rollout
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.teaching.explanations.base import (
    MAX_TERM_COUNT,
    Explainer,
    Factor,
    UpdateContext,
    UpdateExplanation,
    format_pending_rewards,
    get_step_size_symbol,
    write_update,
)
from tdviz.teaching.explanations.planning import ExpectedUpdate, create_planning_rule
from tdviz.teaching.explanations.prediction import format_discounted_sum
from tdviz.teaching.formula import Formula, Role, Term, create_rule
from tdviz.teaching.misconceptions import (
    Misconception,
    WrongTarget,
    list_stale_values,
    list_supposed_terminal_values,
)

_MAX_GIVEN_REWARD_COUNT = 20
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
        subject = "Q₁(S, A)" if cast("ControlAlgorithm", learner).table_count > 1 else "Q(S, A)"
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
        if learner.waits_for_episode_end:
            rewards = _list_rewards(update, recent)
            summary = (
                "the discounted sum of "
                f"{format_count(update.step - update.visit_step + 1, 'reward')}"
            )
            terms = (
                format_discounted_sum(rewards, update.gamma, digits)
                if len(rewards) <= MAX_TERM_COUNT
                else ""
            )
            target = Factor("G", format_number(update.target, digits), (update.target,))
            return write_update(
                self.format_subject(update.state), update, target, digits, f"G = {terms or summary}"
            )
        next_actions = mdp.action_names[update.next_state] or ("·",)
        symbols = learner.get_target_formula().translate(_SWAPPED_TABLES if update.table else {})
        before, separator, after = symbols.partition("S′")
        after = after.replace("A′", "·" if update.terminated else next_actions[update.next_action])
        symbols = before + mdp.state_names[update.next_state] * bool(separator) + after
        reward = format_number(update.reward, digits)
        gamma = format_number(update.gamma, digits)
        numbers = f"{reward} + {gamma} × {format_operand(update.next_value, digits)}"
        target = Factor(symbols, numbers, (update.reward, update.gamma, update.next_value))
        note = learner.target_description.translate(_SWAPPED_TABLES if update.table else {})
        if update.terminated:
            note = (
                "the goal is worth 0"
                if self._is_goal(update.next_state)
                else "a terminal state is worth 0"
            )
        elif update.truncated and update.step <= mdp.given_step_count:
            note = "cut off here, and still bootstraps"
        elif update.truncated:
            step_count = format_count(mdp.episode_step_limit or 0, "step")
            note = f"cut off after {step_count}, and still bootstraps"
        table = format_subscript(update.table + 1) * (learner.table_count > 1)
        return write_update(self.format_subject(update.state, table), update, target, digits, note)

    @override
    def explain_waiting(self, learner: MDPAlgorithm, recent: Rollout) -> tuple[Formula, str] | None:
        if not (moves := recent.moves[0]):
            return None
        if reason := self.list_skipped_updates(learner, moves[-1:]):
            return (Term("no update", Role.MUTED),), next(iter(reason.values()))
        rewards = moves.reward[moves.episode == moves.episode[-1]].tolist()
        return format_pending_rewards(rewards), "waiting for the episode to end"

    @override
    def list_skipped_updates(
        self, learner: MDPAlgorithm, moves: AgentTransitions
    ) -> dict[int, str]:
        mdp = self.environment
        steps = moves.step[moves.truncated].tolist()
        if learner.waits_for_episode_end:
            return dict.fromkeys(steps, "the episode is cut off, so it has no return")
        if not learner.uses_next_action:
            return {}
        skipped = (
            step
            for step in steps
            if step <= mdp.given_step_count and mdp.given_next_actions[step - 1] == NO_ACTION
        )
        return dict.fromkeys(
            skipped, "the episode is cut off before the next action, which the target needs"
        )

    @override
    def describe_givens(self, update: _Update, context: UpdateContext, digits: int) -> str:
        assert isinstance(update, ControlUpdate)
        mdp = self.environment
        learner = cast("ControlAlgorithm", context.learner)
        if learner.waits_for_episode_end:
            rewards = _list_rewards(update, context.recent)
            if not 0 < len(rewards) <= _MAX_GIVEN_REWARD_COUNT:
                return (
                    "The discounted sum of the rewards from that action "
                    f"on is {format_number(update.target, digits)}."
                )
            return (
                "From that action on, the rewards are "
                f"{', '.join(format_number(each, digits) for each in rewards)}."
            )
        name = mdp.state_names[update.next_state]
        reward = format_number(update.reward, digits)
        if update.terminated:
            return f"Reward {reward}; {name} is terminal."
        actions = mdp.action_names[update.next_state] or ("every action at",)
        values = format_values(dict(zip(actions, update.next_action_values, strict=False)), digits)
        sentences = [f"Reward {reward}; {name} has {values}."]
        if learner.table_count > 1:
            other_values = format_values(
                dict(zip(actions, self._list_other_values(update, context), strict=False)), digits
            )
            sentences.append(f"The other table has {other_values}.")
            if update.next_action_values.count(max(update.next_action_values)) > 1:
                sentences.append(f"A tie goes to {actions[update.next_action]}.")
        if learner.uses_next_action:
            sentences.append(f"Next action: {actions[update.next_action]}.")
        for parameter in learner.target_parameters:
            value = format_number(learner.get_value(parameter), digits)
            sentences.append(f"{parameter.label} = {value}.")
        return " ".join(sentences)

    @override
    def compute_printed_target(self, update: _Update, context: UpdateContext, digits: int) -> float:
        assert isinstance(update, ControlUpdate)
        learner = cast("ControlAlgorithm", context.learner)
        gamma = round_as_printed(update.gamma, digits)
        if learner.waits_for_episode_end:
            rewards = _list_rewards(update, context.recent)
            rewards = rewards if 0 < len(rewards) <= _MAX_GIVEN_REWARD_COUNT else [update.target]
            return sum(gamma**k * round_as_printed(each, digits) for k, each in enumerate(rewards))
        values = [round_as_printed(value, digits) for value in self._list_next_values(update)]
        selected = round_as_printed(update.next_value, digits)
        next_value = learner.compute_next_value(SCALAR_BACKEND, values, selected)
        return round_as_printed(update.reward, digits) + gamma * float(next_value)

    @override
    def recompute_target(
        self, learner: MDPAlgorithm, update: _Update, estimates: FloatArray
    ) -> float:
        if not (
            isinstance(update, ControlUpdate)
            and isinstance(learner, ControlAlgorithm)
            and learner.horizon
        ):
            return update.target
        values = estimates[: len(self.environment.names)][
            self.environment.pair_states == update.next_state
        ].tolist()
        values = values or self._list_next_values(update)
        return update.reward + update.gamma * float(
            learner.compute_next_value(SCALAR_BACKEND, values, values[update.next_action])
        )

    @override
    def list_misconception_learners(
        self, learner: MDPAlgorithm
    ) -> Iterator[tuple[Misconception, Algorithm]]:
        if not isinstance(learner, ControlAlgorithm):
            return
        for algorithm in list_algorithms(ControlAlgorithm):
            other = algorithm(
                **{each.attribute: learner.get_value(each) for each in ControlAlgorithm.parameters}
            )
            if other.waits_for_episode_end:
                yield Misconception.USED_RETURN, other
            elif learner.waits_for_episode_end:
                yield Misconception.USED_TD_TARGET, other
            elif other.table_count == 1:
                yield Misconception.WRONG_ACTION, other

    @override
    def list_wrong_targets(self, update: _Update, context: UpdateContext) -> Iterator[WrongTarget]:
        assert isinstance(update, ControlUpdate)
        if context.learner.waits_for_episode_end:
            if rewards := _list_rewards(update, context.recent):
                yield Misconception.OMITTED_GAMMA, sum(rewards)
                yield Misconception.REWARD_ONLY, rewards[0]
            return
        yield Misconception.OMITTED_GAMMA, update.reward + update.next_value
        yield Misconception.REWARD_ONLY, update.reward
        if update.terminated:
            for value in list_supposed_terminal_values(context.learner, update, update.reward):
                yield Misconception.VALUED_TERMINAL, update.reward + update.gamma * value
        for action, value in enumerate(self._list_next_values(update)):
            if value != update.next_value:
                yield Misconception.WRONG_ACTION, update.reward + update.gamma * value
            elif self.environment.action_names[update.next_state]:
                pair = self.environment.get_pair(update.next_state, action)
                for stale_value in list_stale_values(context.history, pair):
                    yield Misconception.STALE_VALUE, update.reward + update.gamma * stale_value

    def _is_goal(self, state: int) -> bool:
        return (
            isinstance(self.environment, GridWorld) and self.environment.cells[state] == Cell.GOAL
        )

    def _list_next_values(self, update: ControlUpdate) -> list[float]:
        return update.next_action_values[: self.environment.action_counts[update.next_state]]

    def _list_other_values(self, update: ControlUpdate, context: UpdateContext) -> list[float]:
        simulation = cast("ControlSimulation", context.timeline.simulation)
        values: list[float] = simulation.get_tables(context.learner_index)[
            1 - update.table, update.next_state
        ].tolist()
        return values


def _list_rewards(update: ControlUpdate, recent: Rollout) -> list[float]:
    """Return the rewards of `update`'s return, or [] unless `recent` has all of them."""
    moves = recent.moves[0]
    rewards: list[float] = moves.reward[
        slice(*moves.step.searchsorted([update.visit_step, update.step + 1]))
    ].tolist()
    return rewards if len(rewards) == update.step - update.visit_step + 1 else []
