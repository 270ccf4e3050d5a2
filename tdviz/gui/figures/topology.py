"""The shape of a chain's graph."""

from functools import lru_cache

import numpy as np

from tdviz.core.arrays import IntArray
from tdviz.environments.mrp import MarkovRewardProcess


@lru_cache(maxsize=8)
def find_line(chain: MarkovRewardProcess) -> list[int] | None:
    """Return the states in order if each is joined only to its neighbors in a row, or else None.

    The order of a lesson's `states` is kept, even where no edge joins two neighbors.
    """
    links = list_links(chain)
    path = _find_path(chain, links)
    # Unless the lesson lists them, the states are numbered in the order of their first visits.
    if chain.has_model or (path and chain.start_probabilities[0] > 0):
        return path
    return _find_listed_line(chain, links) or path


def _find_listed_line(chain: MarkovRewardProcess, links: IntArray) -> list[int] | None:
    """Return the states by index, if `links` join only neighbors.

    A terminal state that is linked to the first of the other states may stand before it.
    """
    line = list(range(len(chain.names)))
    first = int(chain.estimated_indices[0])
    exits = [high for low, high in links.tolist() if low == first and chain.is_terminal[high]]
    for order in (line, [*exits[:1], *(state for state in line if state not in exits[:1])]):
        if (np.ptp(np.argsort(order)[links], axis=1) == 1).all():
            return order
    return None


def _find_path(chain: MarkovRewardProcess, links: IntArray) -> list[int] | None:
    """Return the states in order if `links` form one path through all of them."""
    if len(links) != len(chain.names) - 1:
        return None
    neighbors: list[set[int]] = [set() for _ in chain.names]
    for first, second in links.tolist():
        neighbors[first].add(second)
        neighbors[second].add(first)
    endpoints = [state for state, others in enumerate(neighbors) if len(others) <= 1]
    if not endpoints or max(map(len, neighbors)) > 2:
        return None
    line = [min(endpoints, key=lambda state: (chain.is_terminal[state], state))]
    while remaining := neighbors[line[-1]] - set(line[-2:]):
        line.append(remaining.pop())
    return line if len(line) == len(neighbors) else None


def list_links(chain: MarkovRewardProcess) -> IntArray:
    """Return each pair of different states that an edge joins, as [link, 2]."""
    low, high = np.sort([chain.edges.source, chain.edges.next_state], axis=0).astype(np.int64)
    codes = np.unique((low * len(chain.names) + high)[low != high])  # far faster than by rows
    return np.column_stack(np.divmod(codes, len(chain.names)))
