"""The errors that students make, each with the numbers that it leads to."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.core.records import Update, Updates


class Misconception(StrEnum):
    """Each value completes "It looks as if you …"."""

    OMITTED_ALPHA = "left out α"
    OMITTED_GAMMA = "left out γ"
    REVERSED_SIGN = "reversed the error's sign"
    OMITTED_OLD = "did not subtract the old estimate"
    SWAPPED_WEIGHTS = "swapped α and 1 − α"
    USED_AVERAGE = "used 1/n in place of α"
    IGNORED_INITIAL_VALUE = "started from 0 in place of the initial values"
    WRONG_VISITS = "mixed up first-visit and every-visit"
    WRONG_SWEEP = "mixed up synchronous and in-place sweeps"
    REWARD_ONLY = "took the reward alone as the target"
    STALE_VALUE = "used a stale value of the next state"
    VALUED_TERMINAL = "gave the terminal state a value"
    USED_RETURN = "used the return in place of the TD target"
    USED_TD_TARGET = "used the TD target in place of the return"
    WRONG_COUNT = "used the wrong n in 1/n"
    ROUNDED_AWAY = "rounded these small updates away; keep more decimals"
    WRONG_ACTION = "used the value of the wrong next action"


class WrongAnswer(NamedTuple):
    misconception: Misconception
    target: float
    error: float
    new: float


type WrongTarget = tuple[Misconception, float]


def list_wrong_answers(update: Update, wrong_targets: Iterable[WrongTarget]) -> list[WrongAnswer]:
    """Return what each misconception makes of `update`, including those of `wrong_targets`."""
    old = update.old
    target = update.target
    step_size = update.alpha * update.eligibility_trace

    def create_answer(kind: Misconception, target: float, error: float, size: float) -> WrongAnswer:
        return WrongAnswer(kind, target, error, old + size * error)

    answers = [
        create_answer(Misconception.OMITTED_ALPHA, target, update.error, update.eligibility_trace),
        create_answer(Misconception.REVERSED_SIGN, target, -update.error, step_size),
        create_answer(Misconception.OMITTED_OLD, target, target, step_size),
    ]
    if not update.visit_count and step_size == update.alpha:
        answers.append(
            create_answer(Misconception.SWAPPED_WEIGHTS, target, update.error, 1 - step_size)
        )
    if update.visit_count:
        for count in {update.visit_count - 1, update.visit_count + 1, update.step} - {0}:
            answers.append(
                create_answer(Misconception.WRONG_COUNT, target, update.error, 1 / count)
            )
    for kind, wrong_target in wrong_targets:
        answers.append(create_answer(kind, wrong_target, wrong_target - old, step_size))
    return answers


def list_stale_values(history: Updates[Update], index: int) -> list[float]:
    """Return the estimate at `index` before its latest update in `history`, if it had one."""
    values: list[float] = history.old[history.state == index][-1:].tolist()
    return values


def list_supposed_terminal_values(learner: Algorithm, update: Update, reward: float) -> set[float]:
    """Return what a student might take a terminal state, entered with `reward`, to be worth."""
    return {reward, update.old, *np.ravel(learner.initial_value).tolist()} - {0.0}
