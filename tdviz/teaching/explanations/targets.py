"""A target of rewards and an estimate, as chains and MDPs both write it out."""

import math
from collections.abc import Iterable, Iterator, Sequence

from tdviz.core.formatting import (
    format_count,
    format_number,
    format_operand,
    format_superscript,
    round_as_printed,
)
from tdviz.core.records import ReturnUpdate
from tdviz.teaching.explanations.base import MAX_TERM_COUNT, Factor, UpdateContext
from tdviz.teaching.misconceptions import (
    Misconception,
    WrongTarget,
    list_stale_values,
    list_supposed_terminal_values,
)


def explain_target(
    update: ReturnUpdate, symbols: str, rewards: Sequence[float], bootstraps: bool, digits: int
) -> tuple[Factor, str]:
    """Return the target of `update` in `symbols` and in numbers, and a note.

    Args:
        update: The update.
        symbols: The target's formula.
        rewards: The target's rewards, or none if they are unknown.
        bootstraps: Whether the target has an estimate. Otherwise it is a return.
        digits: The precision.
    """
    count = update.reward_count
    rewards = rewards if 1 < count <= MAX_TERM_COUNT else ()
    bootstrap = update.discount * update.next_value if bootstraps else 0
    scale = max(abs(update.reward_sum), abs(bootstrap), abs(update.old))
    if abs(update.reward_sum + bootstrap - update.target) > 1e-6 * scale and math.isfinite(scale):
        # The rule has other terms than it recorded, so they would give a false equation.
        return Factor(symbols, format_number(update.target, digits), (update.target,)), ""
    total = format_number(update.reward_sum, digits)
    summary = f"the discounted sum of {format_count(count, 'reward')}"
    terms = _format_discounted_sum(rewards, update.gamma, digits)
    if not bootstraps:
        note = f"G = {terms or summary}" if count > 1 else "G is the last reward alone"
        return Factor(symbols, total, (update.reward_sum, update.gamma)), note
    discount = format_number(update.discount, digits)
    numbers = f"{terms or total} + {discount} × {format_operand(update.next_value, digits)}"
    operands = (*(rewards or [update.reward_sum]), update.discount, update.next_value)
    note = f"{total} is {summary}" if count > 1 and not rewards else ""
    return Factor(symbols, numbers, (*operands, update.gamma)), note


def compute_printed_target(
    update: ReturnUpdate, rewards: Sequence[float], next_value: float, digits: int
) -> float:
    """Return the target from the printed `rewards`, or without them from their printed sum."""
    gamma = round_as_printed(update.gamma, digits)
    terms = enumerate(rewards or [update.reward_sum])
    total = sum(gamma**power * round_as_printed(reward, digits) for power, reward in terms)
    return total + gamma**update.reward_count * next_value


def list_miscalculated_targets(
    update: ReturnUpdate,
    rewards: Sequence[float],
    is_terminal: bool,
    read_indices: Iterable[int],
    context: UpdateContext,
) -> Iterator[WrongTarget]:
    """Yield the targets that the misconceptions about γ and about the next value give.

    Args:
        update: The update.
        rewards: The target's rewards.
        is_terminal: Whether they lead to a terminal state.
        read_indices: The estimates from which the target may take its next value.
        context: What surrounds the update.
    """
    yield Misconception.OMITTED_GAMMA, sum(rewards) + update.next_value
    yield Misconception.OMITTED_GAMMA, update.reward_sum + update.next_value
    yield Misconception.REWARD_ONLY, rewards[0]
    for index in read_indices:
        for value in list_stale_values(context.history, index):
            yield Misconception.STALE_VALUE, update.reward_sum + update.discount * value
    if is_terminal:
        for value in list_supposed_terminal_values(context.learner, update, rewards[-1]):
            yield Misconception.VALUED_TERMINAL, update.reward_sum + update.discount * value


def _format_discounted_sum(rewards: Sequence[float], gamma: float, digits: int) -> str:
    """Return "1 + 0.5 × 1 + 0.5² × 1", with `gamma` left out when it is 1."""
    terms = [format_number(reward, digits) for reward in rewards[:1]]
    for power, reward in enumerate(rewards[1:], 1):
        factor = format_number(gamma, digits) + (format_superscript(power) if power > 1 else "")
        operand = format_operand(reward, digits)
        terms.append(operand if gamma == 1 else f"{factor} × {operand}")
    return " + ".join(terms)
