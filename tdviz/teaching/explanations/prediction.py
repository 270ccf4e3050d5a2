"""Explanations for a chain."""

from collections.abc import Iterator
from typing import Any, override

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.batch_monte_carlo import BatchMonteCarlo
from tdviz.algorithms.batch_td import BatchTD
from tdviz.algorithms.families import (
    PlanningAlgorithm,
    PredictionAlgorithm,
    ReturnAlgorithm,
    TraceAlgorithm,
)
from tdviz.algorithms.monte_carlo import MonteCarlo
from tdviz.algorithms.returns import compute_returns
from tdviz.algorithms.td import TD0
from tdviz.core.arrays import RELATIVE_TOLERANCE, FloatArray
from tdviz.core.formatting import (
    PRINT_DIGITS,
    format_count,
    format_number,
    format_signed,
    is_printed_exactly,
    round_as_printed,
)
from tdviz.core.records import PlanningUpdate, ReturnUpdate
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.base import Rollout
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

_MAX_GIVEN_REWARD_COUNT = 8
_LOOKAHEAD_STEP_COUNT = 200


class PredictionExplainer(Explainer[MarkovRewardProcess, PredictionAlgorithm, ReturnUpdate]):
    given_headings = ("state", "reward", "next")

    @override
    def list_given_cells(self, index: int) -> tuple[str, ...]:
        names = self.environment.names
        given = self.environment.given
        next_name = names[given.next_state[index]] + " …" * bool(given.truncated[index])
        return (
            names[given.state[index]],
            format_signed(given.reward[index], PRINT_DIGITS),
            next_name,
        )

    @override
    def describe_environment(self) -> str:
        chain = self.environment
        rewards = chain.edges.reward
        if not chain.has_model:
            return format_count(int(chain.given.done.sum()), "given episode")
        if (rewards == rewards[0]).all() and not chain.edges.noise.any():
            return f"reward {format_number(rewards[0])} a step"
        return format_count(len(chain.estimated_indices), "state")

    @override
    def get_rule(self, learner: PredictionAlgorithm, state: str = "S") -> Formula:
        if isinstance(learner, PlanningAlgorithm):
            return create_planning_rule(learner, state)
        subject = f"V({state})"
        target = learner.get_target_formula()
        if learner.is_batch:
            visits = "first" if learner.counts_first_visits_only else "all"
            scope = Term(f"over {visits} visits to {state}", Role.MUTED)
            return (Term(subject), Term("←"), Term("average of"), Term(target, Role.TARGET), scope)
        if isinstance(learner, TraceAlgorithm):
            return create_rule(subject, f"α z({state})", target)
        return create_rule(subject, get_step_size_symbol(learner), target)

    @override
    def create_explanation(
        self, learner: PredictionAlgorithm, update: ReturnUpdate, recent: Rollout, digits: int
    ) -> UpdateExplanation:
        state = self.environment.names[update.state]
        subject = self.format_subject(update.state)
        if learner.is_batch:
            return UpdateExplanation(
                update=update,
                subject=subject,
                rule=self.get_rule(learner, state),
                right_side=(Term("the batch's fixed point", Role.TARGET),),
                result=format_number(update.new, digits),
                is_exact=is_printed_exactly(update.new, digits),
                note=f"was {format_number(update.old, digits)}",
            )
        next_name = self.environment.names[update.next_state]
        symbols = learner.get_target_formula(update.reward_count).replace("S′", next_name)
        rewards = _list_rewards(update, recent) if 1 < update.reward_count <= MAX_TERM_COUNT else []
        target, note = explain_target(update, symbols, rewards, learner.horizon is not None, digits)
        if not isinstance(learner, TraceAlgorithm):
            return write_update(subject, update, target, digits, note)
        operands = (update.alpha, update.eligibility_trace)
        numbers = " × ".join(format_number(operand, digits) for operand in operands)
        note = "every other state moves too, by its own trace z"
        step_size = Factor(f"α z({state})", numbers, operands)
        return write_update(subject, update, target, digits, note, step_size)

    @override
    def expand_update(self, learner: Algorithm, update: object) -> ExpectedUpdate | None:
        if not (isinstance(learner, PlanningAlgorithm) and isinstance(update, PlanningUpdate)):
            return None
        return ExpectedUpdate(self.environment, learner, update, self.environment.names)

    def explain_trace_share(self, update: ReturnUpdate, state: int) -> Formula:
        """Return how `update`, which has all states' traces, moves another `state`."""
        trace = update.all_traces[state]
        new = update.all_new[state]
        old = new - update.alpha * update.error * trace
        old = 0.0 if abs(old) < RELATIVE_TOLERANCE * abs(new) else old
        is_exact = all(map(is_printed_exactly, (old, update.alpha, trace, update.error, new)))
        return (
            Term(self.format_subject(state)),
            Term("←"),
            Term(f"{format_number(old)} +"),
            Term(f"{format_number(update.alpha)} × {format_number(trace)}", Role.STEP_SIZE),
            Term(f"[{format_number(update.error)}]", Role.ERROR),
            Term("=" if is_exact else "≈"),
            Term(format_number(new), Role.NEW),
        )

    @override
    def explain_waiting(
        self, learner: PredictionAlgorithm, recent: Rollout
    ) -> tuple[Formula, str] | None:
        if not (steps := recent.transitions):
            return None
        if steps.truncated[-1] and (learner.horizon is None or not learner.is_batch):
            return (Term("no return, so no update", Role.MUTED),), ""
        if steps.done[-1]:
            return (Term("this episode changed no estimate", Role.MUTED),), ""
        rewards = steps.reward[steps.episode == steps.episode[-1]].tolist()
        formula = format_pending_rewards(rewards)
        if not learner.waits_for_episode_end:
            return formula, f"waiting for {format_count(learner.horizon or 0, 'reward')}"
        if not self.environment.can_terminate[steps.next_state[-1]]:
            return formula, "waiting for an end that will never come"
        return formula, "waiting for the episode to end"

    @override
    def list_truncation_notes(self, rollout: Rollout) -> dict[int, str]:
        assert rollout.transitions is not None
        steps = rollout.transitions[rollout.transitions.truncated]
        notes = {}
        for step, state in zip(steps.step.tolist(), steps.next_state.tolist(), strict=True):
            name = self.environment.names[state]
            notes[step] = f"cut off at {name}; if it ended there, list {name} as terminal"
            if state in self.environment.edges.source:
                notes[step] = f"cut off at {name}, before the episode ended"
        return notes

    @override
    def describe_givens(self, update: ReturnUpdate, context: UpdateContext, digits: int) -> str:
        rewards = _list_rewards(update, context.recent)
        paid = f"rewards whose discounted sum is {format_number(update.reward_sum, digits)}"
        if 0 < len(rewards) <= _MAX_GIVEN_REWARD_COUNT:
            amounts = ", ".join(format_number(reward, digits) for reward in rewards)
            paid = f"reward{'s' * (len(rewards) > 1)} {amounts}"
        elif rewards and np.count_nonzero(rewards) <= _MAX_GIVEN_REWARD_COUNT:
            nonzero = [
                f"{format_number(reward, digits)} on step {number}"
                for number, reward in enumerate(rewards, 1)
                if reward
            ]
            amounts = f"{', '.join(nonzero)} and otherwise 0" if nonzero else "nothing"
            paid = f"{format_count(len(rewards), 'step')} that pay {amounts}"
        names = self.environment.names
        next_name = names[update.next_state]
        next_value = f"V({next_name}) = {format_number(update.next_value, digits)}"
        if self.environment.is_terminal[update.next_state]:
            next_value = f"{next_name} is terminal"
        return f"{names[update.state]} to {next_name}, with {paid}. {next_value}."

    @override
    def compute_printed_target(
        self, update: ReturnUpdate, context: UpdateContext, digits: int
    ) -> float:
        rewards = _list_rewards(update, context.recent)
        rewards = rewards if np.count_nonzero(rewards) <= _MAX_GIVEN_REWARD_COUNT else []
        return compute_printed_target(
            update, rewards, round_as_printed(update.next_value, digits), digits
        )

    @override
    def recompute_target(
        self, learner: PredictionAlgorithm, update: ReturnUpdate, estimates: FloatArray
    ) -> float:
        if not isinstance(learner, ReturnAlgorithm):
            return update.target
        return float(
            learner.compute_target(update.reward_sum, update.discount, estimates[update.next_state])
        )

    @override
    def list_misconception_learners(
        self, learner: PredictionAlgorithm
    ) -> Iterator[tuple[Misconception, Algorithm]]:
        settings: dict[str, Any] = {
            "alpha": learner.alpha,
            "gamma": learner.gamma,
            "initial_value": learner.initial_value,
        }
        if learner.is_planner:
            return
        if learner.horizon is None:
            yield Misconception.USED_TD_TARGET, (BatchTD if learner.is_batch else TD0)(**settings)
        else:
            yield (
                Misconception.USED_RETURN,
                (BatchMonteCarlo if learner.is_batch else MonteCarlo)(**settings),
            )

    @override
    def list_wrong_targets(
        self, update: ReturnUpdate, context: UpdateContext
    ) -> Iterator[WrongTarget]:
        timeline = context.timeline
        steps = timeline.recent.transitions
        assert steps is not None
        steps = steps.append_rows(timeline.preview_transitions(_LOOKAHEAD_STEP_COUNT))
        steps = steps[steps.step >= update.visit_step]
        if not len(steps) or steps.step[0] != update.visit_step:
            return
        rewards = steps.reward[: update.reward_count].tolist()
        is_terminal = bool(self.environment.is_terminal[update.next_state])
        yield from list_miscalculated_targets(
            update, rewards, is_terminal, [update.next_state], context
        )
        if context.learner.horizon is None:
            next_value = timeline.simulation.get_estimates(context.learner_index)[
                steps.next_state[0]
            ]
            yield Misconception.USED_TD_TARGET, float(rewards[0] + update.gamma * next_value)
        elif (returns := compute_returns(steps, MonteCarlo(gamma=update.gamma))).is_due[0]:
            yield Misconception.USED_RETURN, float(returns.reward_sum[0])


def _list_rewards(update: ReturnUpdate, recent: Rollout) -> list[float]:
    """Return the rewards in `update`'s target, or [] unless `recent` has all of them."""
    assert recent.transitions is not None
    rows = slice(*recent.transitions.step.searchsorted([update.visit_step, update.end_step + 1]))
    rewards: list[float] = recent.transitions.reward[rows].tolist()
    return rewards if len(rewards) == update.reward_count else []
