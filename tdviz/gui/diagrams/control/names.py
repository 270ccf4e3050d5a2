"""What the names of an MDP's states and actions imply: an order, numbers or coordinates."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tdviz.environments.mdp import TabularMDP

_NUMBER = re.compile(r"[-+−]?\d{1,9}(\.\d{1,9})?")
_INTEGER = re.compile(r"((?:(?<!\w)[-−])?\d{1,9})")  # the hyphen of "2-3" is not a sign


def parse_number(name: str) -> float | None:
    """Return the number that `name` is, or None."""
    return float(name.replace("−", "-")) if _NUMBER.fullmatch(name) else None


def split_name(name: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Return the texts around the integers of `name`, and those integers."""
    parts = _INTEGER.split(name)
    return tuple(parts[::2]), tuple(int(each.replace("−", "-")) for each in parts[1::2])


def sort_naturally(names: Sequence[str]) -> list[int]:
    """Return the indices of `names`, with s2 before s10.

    Names that differ in more than their numbers keep their order, as low, medium, high must.
    """
    ranks: dict[tuple[str, ...], int] = {}
    keys = []
    for name in names:
        number = parse_number(name)
        texts, numbers = split_name(name) if number is None else ((), (number,))
        keys.append((ranks.setdefault(texts, len(ranks)), numbers))
    return sorted(range(len(names)), key=keys.__getitem__)


@lru_cache(maxsize=8)
def list_ordered_states(mdp: TabularMDP) -> list[int]:
    """Return the states of `mdp` that have an action, in natural order."""
    states = [each for each in np.flatnonzero(mdp.is_active).tolist() if mdp.action_names[each]]
    return [states[each] for each in sort_naturally([mdp.state_names[each] for each in states])]


@lru_cache(maxsize=8)
def list_action_names(mdp: TabularMDP) -> list[str]:
    """Return the distinct names of the actions of `mdp`, in natural order."""
    names = list(dict.fromkeys([*names for names in mdp.action_names]))
    return [names[each] for each in sort_naturally(names)]
