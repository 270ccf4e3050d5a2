"""The ways to join an episode's words into names, and to part rewards from them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tdviz.lessons.text.items import Item, join_declared_names, join_phrases, split_runs
from tdviz.lessons.text.tokenizer import TokenKind

_STATE_WITH_REWARD = re.compile(r"(\w+)([-+−–]\d{0,15}\.?\d{1,15})")


def list_splits(items: list[Item], declared: Collection[str]) -> Iterator[tuple[list[Item], int]]:
    """Yield each distinct way to join words into names, with its rank (0 is best)."""
    items = _detach_rewards(items)
    words = join_declared_names(items, declared)
    phrases = join_phrases(items, include_numbers=True)
    if phrases != words and not _has_reward_in_every_run(items):
        yield phrases, int(_has_doubtful_phrase(phrases))
    yield words, 1
    word_phrases = join_phrases(items, include_numbers=False)
    if word_phrases not in (words, phrases):
        yield word_phrases, 2


def _detach_rewards(items: list[Item]) -> list[Item]:
    """Return the items of `A+3 → B −4 → end` with each reward apart, or else `items` unchanged."""
    matches = [
        _STATE_WITH_REWARD.fullmatch(item.text) if item.kind is TokenKind.WORD else None
        for item in items
    ]
    kinds = "".join(  # A has an attached reward, N is a number, and S is any other item
        "A" if match else "N" if item.kind is TokenKind.NUMBER else "S"
        for item, match in zip(items, matches, strict=True)
    )
    # Rewards are partly attached only between arrows, and not by a hyphen as in `Room-1 → Hall 5`.
    signs = {match[2][0] for match in matches if match}
    has_arrows = all(
        TokenKind.ARROW in item.separators
        for item in items[1:]
        if item.kind is not TokenKind.NUMBER
    )
    pattern = "(A|SN)+S?" if has_arrows and signs != {"-"} else "A+S?"
    if len(items) < 2 or not re.fullmatch(pattern, kinds):
        return items
    detached = []
    for item, match in zip(items, matches, strict=True):
        detached.append(replace(item, text=match[1]) if match else item)
        if match:
            detached.append(Item(TokenKind.NUMBER, match[2], item.position, frozenset(), None))
    return detached


def _has_doubtful_phrase(items: Sequence[Item]) -> bool:
    """Return whether a joined name may be a state and its reward, as "A 0" in `A 0, B, 1`."""
    names = [item.text for item in items if item.kind is TokenKind.WORD]
    if any(re.search(r"^\w\d* \d| \d+ ", name) for name in names):
        return True
    return bool(re.search(r" \d+$", items[-1].text)) and " " not in items[0].text


def _has_reward_in_every_run(items: Sequence[Item]) -> bool:
    """Return whether separators divide state and reward pairs, as in `A 2 → B -1 → end`."""
    *runs, last_run = split_runs(items)
    if len(last_run) > 1 and last_run[-1].kind is TokenKind.NUMBER:
        runs.append(last_run)
    kinds_by_run = [[item.kind for item in run] for run in runs]
    return all(kinds == [TokenKind.WORD, TokenKind.NUMBER] for kinds in kinds_by_run) and (
        len(runs) > 1
    )
