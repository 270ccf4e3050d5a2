"""The estimates of a student who rounds, or who makes the same mistake in every update."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from tdviz.algorithms.base import Algorithm, apply_update
from tdviz.algorithms.parameters import ALPHA, GAMMA, SWEEP, VISITS
from tdviz.core.arrays import FloatArray, IntArray
from tdviz.core.backends import Values
from tdviz.core.records import Update
from tdviz.teaching.answers import Answer
from tdviz.teaching.exercise import Exercise
from tdviz.teaching.misconceptions import Misconception
from tdviz.teaching.noise import denoise_values

_CARRIED_DECIMAL_COUNTS = (2, 3, 4)
_TIE_BREAKS = (0, 1e-12, -1e-12)  # as the binary value falls, away from 0, and towards 0
# How far rounding may carry an estimate: in units of its last decimal, or relative to its movement.
_MAX_DRIFT_UNITS = 2
_MAX_DRIFT_SHARE = 0.1

type _Rule = Callable[[float, float, Update], Values]  # from the old estimate and the target


@dataclass(frozen=True, eq=False)
class EstimateHistory:
    values: FloatArray  # [row, estimate]
    updated_indices: IntArray  # by update
    new_values: FloatArray


def compute_history(exercise: Exercise, steps: list[int]) -> EstimateHistory:
    """Return `exercise`'s estimates after each of `steps`."""
    values = np.array([each.get_subject_values(0) for each in exercise.iterate_simulations(steps)])
    values = denoise_values(values, exercise.config.environment)
    return EstimateHistory(values, exercise.updates.state, exercise.updates.new)


def iterate_rounded_values(
    exercise: Exercise, steps: list[int], answers: Mapping[tuple[int, int], Sequence[Answer]]
) -> Iterator[FloatArray]:
    """Yield the estimates of students who go on from rounded values, as [row, estimate].

    They round each update, or go on from their own right `answers`, or both. A value is NaN where
    the rounding has lost the estimate's movement, as it does with very small updates.
    """
    initial = exercise.initial_simulation.get_subject_values(0)
    exact = compute_history(exercise, steps).values
    movement = np.maximum.accumulate(abs(exact - initial))

    def compute_tolerance(decimal_count: int) -> FloatArray:
        drift = _MAX_DRIFT_UNITS * 10.0**-decimal_count
        return np.asarray(np.maximum(drift, _MAX_DRIFT_SHARE * movement))

    reach = 2 * compute_tolerance(min(_CARRIED_DECIMAL_COUNTS))  # an answer is rounded once more
    is_needed = any(
        not answer.is_correct_for(exact[cell]) and abs(answer.value - exact[cell]) <= reach[cell]
        for cell, readings in answers.items()
        for answer in readings
    )
    if not (is_needed and _can_replay(exercise, steps)):
        return

    def adopt_answers(row: int, values: FloatArray) -> None:
        for index, value in enumerate(values.tolist()):
            right = [each for each in answers.get((row, index), ()) if each.is_correct_for(value)]
            values[index] = right[0].value if right else value

    rules = [
        (_apply_rule, 2),
        *(
            (_create_rounding_rule(count, tie_break), count)
            for count in _CARRIED_DECIMAL_COUNTS
            for tie_break in _TIE_BREAKS
        ),
    ]
    for (rule, count), finish_row in product(rules, (None, adopt_answers)):
        values = _replay_updates(exercise, steps, rule, finish_row=finish_row).values
        tolerance = compute_tolerance(count)
        has_moved = np.logical_or.accumulate(values != initial)
        yield np.where(has_moved & (abs(values - exact) <= tolerance), values, np.nan)


def _create_rounding_rule(decimal_count: int, tie_break: float) -> _Rule:
    return lambda old, target, update: round(
        float(_apply_rule(old, target, update)) * (1 + tie_break), decimal_count
    )


def iterate_misconception_histories(
    exercise: Exercise, steps: list[int]
) -> Iterator[tuple[Misconception, EstimateHistory]]:
    """Yield each misconception that applies to `exercise`, with the estimates that it gives."""
    learner = exercise.learner
    mistaken_learners = [
        *_list_misconception_settings(learner),
        *exercise.explainer.list_misconception_learners(learner),
    ]
    for misconception, mistaken in mistaken_learners:
        if mistaken != learner:
            config = replace(exercise.config, learners=(mistaken,))
            yield misconception, compute_history(replace(exercise, config=config), steps)
    if not _can_replay(exercise, steps):
        return
    replay = partial(_replay_updates, exercise, steps)
    yield (
        Misconception.REVERSED_SIGN,
        replay(lambda old, target, u: apply_update(old, target, -u.alpha)),
    )
    yield Misconception.OMITTED_OLD, replay(lambda old, target, u: old + u.alpha * target)
    yield Misconception.ROUNDED_AWAY, replay(_create_rounding_rule(2, 0))
    yield Misconception.STALE_VALUE, replay(_apply_rule, is_stale=True)
    if learner.alpha is None:
        yield (
            Misconception.WRONG_COUNT,
            replay(lambda old, target, u: apply_update(old, target, 1 / (u.visit_count + 1))),
        )
        yield (
            Misconception.WRONG_COUNT,
            replay(lambda old, target, u: apply_update(old, target, 1 / u.step)),
        )
    if isinstance(learner.initial_value, float) and learner.initial_value:
        yield (
            Misconception.VALUED_TERMINAL,
            replay(_apply_rule, terminal_value=learner.initial_value),
        )


def _list_misconception_settings(learner: Algorithm) -> Iterator[tuple[Misconception, Algorithm]]:
    if ALPHA in learner.parameters:
        yield Misconception.OMITTED_ALPHA, replace(learner, alpha=1.0)
        if learner.alpha is not None:
            yield Misconception.SWAPPED_WEIGHTS, replace(learner, alpha=1 - learner.alpha)
        if learner.supports_sample_average:
            yield Misconception.USED_AVERAGE, replace(learner, alpha=None)
    if GAMMA in learner.parameters:
        yield Misconception.OMITTED_GAMMA, replace(learner, gamma=1.0)
        yield Misconception.REWARD_ONLY, replace(learner, gamma=0.0)
    if SWEEP in learner.parameters:
        sweep = "in-place" if learner.get_value(SWEEP) == "synchronous" else "synchronous"
        yield Misconception.WRONG_SWEEP, learner.replace_value(SWEEP, sweep)
    if VISITS in learner.parameters:
        other = "every" if learner.get_value(VISITS) == "first" else "first"
        yield Misconception.WRONG_VISITS, learner.replace_value(VISITS, other)
    yield Misconception.IGNORED_INITIAL_VALUE, replace(learner, initial_value=0.0)


def _apply_rule(old: float, target: float, update: Update) -> Values:
    return apply_update(old, target, update.alpha)


def _can_replay(exercise: Exercise, steps: list[int]) -> bool:
    """Traces, batches and steering change estimates in ways that the updates do not record."""
    subjects = exercise.initial_simulation.list_subjects(0)
    replayed = _replay_updates(exercise, steps, _apply_rule).values[:, subjects]
    is_exact = np.allclose(replayed, compute_history(exercise, steps).values[:, subjects])
    return is_exact and not exercise.learner.is_planner


@np.errstate(all="ignore")
def _replay_updates(
    exercise: Exercise,
    steps: list[int],
    rule: _Rule,
    is_stale: bool = False,
    terminal_value: float = 0.0,
    finish_row: Callable[[int, FloatArray], None] | None = None,
) -> EstimateHistory:
    """Apply `rule` to the exercise's updates.

    Args:
        exercise: The learner and its experience.
        steps: The last step of each row.
        rule: Returns an update's new estimate.
        is_stale: Whether targets read the estimates from the start of their episode.
        terminal_value: The value of every terminal state.
        finish_row: Changes the estimates in place, after the row with that index is recorded.
    """
    initial_values = exercise.initial_simulation.get_subject_values(0)
    estimated = exercise.initial_simulation.list_subjects(0)
    values = np.full(len(initial_values), terminal_value)
    values[estimated] = initial_values[estimated]
    rows = []
    new_values = []
    episode_ends = set(exercise.config.environment.given_episode_ends.tolist())
    source = values.copy() if is_stale else values
    for first_step, last_step in zip([0, *steps], steps, strict=False):
        for update in exercise.updates.select_steps(first_step + 1, last_step):
            if is_stale and update.step - 1 in episode_ends:
                source = values.copy()
            target = exercise.explainer.recompute_target(exercise.learner, update, source)
            values[update.state] = rule(values[update.state], target, update)
            new_values.append(values[update.state])
        rows.append(values.copy())
        if finish_row:
            finish_row(len(rows) - 1, values)
    return EstimateHistory(np.array(rows), exercise.updates.state, np.array(new_values))
