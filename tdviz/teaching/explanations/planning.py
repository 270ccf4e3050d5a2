"""Explanations of an expected update, for chains and MDPs alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdviz.algorithms.families import PlanningAlgorithm
from tdviz.core.formatting import (
    format_count,
    format_number,
    format_operand,
    is_printed_exactly,
    round_as_printed,
)
from tdviz.core.records import PlanningUpdate
from tdviz.environments.base import Environment
from tdviz.environments.bellman import find_best_actions
from tdviz.teaching.explanations.base import UpdateExplanation
from tdviz.teaching.formula import Formula, Role, Term
from tdviz.teaching.misconceptions import Misconception, WrongTarget
from tdviz.teaching.noise import denoise_values

_MAX_TERM_COUNT = 4
_MAX_GIVEN_ACTION_COUNT = 5  # a question about more actions gives only the best few
_BEST_ACTION_COUNT = 3


class Branch(NamedTuple):
    """A transition of a look-ahead tree."""

    next_state: int
    reward: float
    probability: float
    next_value: float


def create_planning_rule(learner: PlanningAlgorithm, state: str = "S") -> Formula:
    """Return `learner`'s rule for `state`, in symbols."""
    return (Term(f"V({state})"), Term("←"), Term(learner.get_target_formula(), Role.TARGET))


def _abbreviate_terms(terms: list[str]) -> list[str]:
    """Return `terms`, or if there are too many, the first few and a count of the rest."""
    if len(terms) <= _MAX_TERM_COUNT:
        return terms
    return [*terms[: _MAX_TERM_COUNT - 1], f"{len(terms) - _MAX_TERM_COUNT + 1} more"]


@dataclass(frozen=True)
class ExpectedUpdate:
    environment: Environment
    learner: PlanningAlgorithm
    update: PlanningUpdate
    state_names: Sequence[str]
    action_names: Sequence[Sequence[str]] = ()  # by state; a chain has none

    @property
    def row(self) -> int:
        return (self.update.step - 1) % self.environment.sweep_length

    @property
    def state(self) -> int:
        return int(self.environment.bellman_model.states[self.row])

    @property
    def branches(self) -> list[list[Branch]]:
        """The outcomes of each of the state's actions, with the values that the update read."""
        model = self.environment.bellman_model
        indices = model.outcome_indices[self.row]
        outcomes = model.outcomes[indices[indices >= 0]]
        next_values = denoise_values(
            np.array(self.update.next_values[: len(outcomes)]), self.environment
        )
        columns = (outcomes.next_state, outcomes.reward, outcomes.probability, next_values)
        rows = map(Branch, *(each.tolist() for each in columns), strict=True)
        by_action: list[list[Branch]] = [[] for _ in range(model.has_action[self.row].sum())]
        for source, branch in zip(outcomes.source.tolist(), rows, strict=True):
            by_action[source % model.has_action.shape[1]].append(branch)
        return by_action

    def create_explanation(self, digits: int) -> UpdateExplanation:
        """Return the update written out with `digits`: its best action's sum, or its policy's."""
        update = self.update
        branches = self.branches
        actions = self.action_names[self.state] if self.action_names else ()
        best = np.flatnonzero(find_best_actions(np.array(update.action_values))).tolist() or [0]
        notes = [f"old {format_number(update.old, digits)}"]
        if self.learner.keeps_policy and np.count_nonzero(update.policy) > 1:
            pairs = [
                pair for pair in zip(update.policy, update.action_values, strict=True) if pair[0]
            ]
            terms = [
                f"{format_number(share, digits)} × {format_operand(value, digits)}"
                for share, value in pairs
            ]
            operands = [*pair for pair in pairs]
            notes.insert(0, "each action's Σ p [r + γ V], weighted by the policy")
        else:
            action = int(np.argmax(update.policy)) if self.learner.keeps_policy else best[0]
            terms = [self._format_branch(each, digits) for each in branches[action]]
            operands = [update.gamma, *[*each[1:] for each in branches[action]]]
            if self.learner.keeps_policy:
                notes.insert(0, f"the policy's action: {actions[action]}")
            elif actions:
                names = _abbreviate_terms([actions[each] for each in best])
                notes.insert(0, f"best action: {' or '.join(names)}")
        if update.changed_state_count >= 0:
            notes = [self._describe_improvement()]
        name = self.state_names[self.state]
        return UpdateExplanation(
            update=update,
            subject=f"V({name})",
            rule=create_planning_rule(self.learner, name),
            right_side=(Term(" + ".join(_abbreviate_terms(terms)), Role.TARGET),),
            result=format_number(update.new, digits),
            is_exact=all(is_printed_exactly(each, digits) for each in (update.new, *operands)),
            note=" · ".join(notes),
        )

    def describe_givens(self, digits: int) -> str:
        """Return the given actions' outcomes, each with its probability, reward and next value."""
        sentences = []
        given = self._select_given_branches()
        for action, branches in given.items():
            if self.learner.keeps_policy and not self.update.policy[action]:
                continue
            outcomes = ", ".join(
                f"({', '.join(format_number(number, digits) for number in (p, reward, value))})"
                for _, reward, p, value in branches
            )
            share = (
                f", π = {format_number(self.update.policy[action], digits)}"
                * self.learner.keeps_policy
            )
            sentences.append(
                f"{self.action_names[self.state][action]}{share}: {outcomes}"
                if self.action_names
                else outcomes
            )
        count = len(self.branches)
        scope = f", the best {len(given)} of {count} actions" * (len(given) < count)
        return (
            f"From {self.state_names[self.state]}{scope}, as (p, r, V(S′)): {'; '.join(sentences)}."
        )

    def compute_printed_target(self, digits: int) -> float:
        """Return the new value that follows from the rounded numbers of `describe_givens`."""
        rounded = [
            [
                Branch(each.next_state, *(round_as_printed(number, digits) for number in each[1:]))
                for each in branches
            ]
            for branches in self._select_given_branches().values()
        ]
        return self._combine_actions(rounded, round_as_printed(self.update.gamma, digits))

    def list_wrong_targets(self) -> Iterator[WrongTarget]:
        """Yield the value that each applicable misconception gives."""
        yield Misconception.OMITTED_GAMMA, self._combine_actions(self.branches, 1)
        yield Misconception.REWARD_ONLY, self._combine_actions(self.branches, 0)
        for value in filter(np.isfinite, self.update.action_values):
            yield Misconception.WRONG_ACTION, value

    def _select_given_branches(self) -> dict[int, list[Branch]]:
        """Return `branches` by action. A maximum over many actions needs only the best few."""
        branches = dict(enumerate(self.branches))
        if self.learner.keeps_policy or len(branches) <= _MAX_GIVEN_ACTION_COUNT:
            return branches
        ranking = sorted(branches, key=lambda action: -self.update.action_values[action])
        return {action: branches[action] for action in sorted(ranking[:_BEST_ACTION_COUNT])}

    def _describe_improvement(self) -> str:
        """An unchanged policy is stable only if its evaluation has converged."""
        update = self.update
        cause = "Evaluated." if update.has_converged else "Sweep limit reached."
        if update.changed_state_count:
            count = format_count(update.changed_state_count, "state")
            return f"{cause} The policy turns greedy, and changes in {count}."
        result = "it is stable" if update.has_converged else "its evaluation goes on"
        return f"{cause} The greedy policy is the same one, so {result}."

    def _combine_actions(self, branches: list[list[Branch]], gamma: float) -> float:
        action_values = [
            sum(each.probability * (each.reward + gamma * each.next_value) for each in row)
            for row in branches
        ]
        policy = np.array([self.update.policy[: len(branches)]])
        return float(self.learner.compute_state_values(np.array([action_values]), policy)[0])

    def _format_branch(self, branch: Branch, digits: int) -> str:
        discount = f"{format_number(self.update.gamma, digits)} × " * (self.update.gamma != 1)
        text = (
            f"{format_number(branch.reward, digits)} + "
            f"{discount}{format_operand(branch.next_value, digits)}"
        )
        return (
            text
            if branch.probability == 1
            else f"{format_number(branch.probability, digits)} ({text})"
        )
