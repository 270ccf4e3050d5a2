"""Build a Markov reward process from a lesson's transitions and episodes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tdviz.core.errors import (
    LessonError,
    create_unknown_error,
    find_closest_match,
    locate_error,
    locate_errors,
    quote_value,
)
from tdviz.environments.base import Trajectory
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.environments.outcomes import Outcomes
from tdviz.lessons.episodes.parser import parse_episodes
from tdviz.lessons.episodes.records import Declarations, Episode
from tdviz.lessons.names import merge_declared_names
from tdviz.lessons.schema.fields import MAX_STATE_COUNT
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.vocabulary import is_end_word

_PROBABILITY_TOLERANCE = 1e-9


class Edge(NamedTuple):
    source: str
    destination: str
    probability: float | None
    reward: float
    noise: float
    action: str = ""


def build_chain(
    edges: Sequence[Edge],
    episode_texts: Sequence[str],
    declarations: Declarations,
    declared: Mapping[str, Sequence[str]],
    start: dict[str, float] | None,
) -> tuple[MarkovRewardProcess, list[Episode]]:
    """Return the chain and its given episodes. Raises LessonError.

    Without `edges`, it is inferred from the episodes, and from the states that each key `declared`.
    """
    terminal = declared["terminal"]
    has_model = bool(edges)
    names = _list_unique_states(
        state for edge in edges for state in (edge.source, edge.destination)
    )
    if has_model:
        _check_terminal_states(names, edges, terminal)
    episodes = parse_episodes(episode_texts, declarations)
    if not edges and not episodes:
        raise LessonError('give transitions, or episodes such as ["A 0 B 1"]')
    if not has_model:
        if start is not None:
            raise locate_error(
                "start", error="without transitions each episode names its own; remove it"
            )
        names, edges, terminal = _infer_model(episodes, declared, declarations)
        start_counts = Counter(episode.states[0] for episode in episodes)
        start = {state: count / len(episodes) for state, count in start_counts.items()}
    indices = {state: index for index, state in enumerate(names)}
    terminal_set = set(terminal)
    with locate_errors("start"):
        start_probabilities = _list_start_probabilities(start, indices, terminal_set)
    try:
        given = create_trajectory(episodes, edges, indices, terminal_set)
    except TextError as error:
        raise error.add_context(episode_texts, "episodes") from None
    with locate_errors("transitions"):
        outcomes = create_outcomes(
            edges, {(state, ""): index for state, index in indices.items()}, indices
        )
    is_terminal = np.array([state in terminal_set for state in names])
    order = tuple(dict.fromkeys(indices[edge.source] for edge in edges))
    return MarkovRewardProcess(
        names, is_terminal, np.array(start_probabilities), outcomes, given, has_model, order
    ), episodes


def select_exit(reward: float, exits: dict[float, str]) -> str:
    """Return the terminal state whose mean reward is nearest, for an episode that names none."""
    return exits.get(reward) or exits[min(exits, key=lambda mean: abs(mean - reward))]


def _list_unique_states(states: Iterable[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(states))
    if len(names) > MAX_STATE_COUNT:
        raise LessonError(f"has {len(names):,} states; the limit is {MAX_STATE_COUNT:,}")
    return names


def _check_terminal_states(
    names: Sequence[str], edges: Sequence[Edge], terminal: Sequence[str]
) -> None:
    sources = {edge.source for edge in edges}
    with locate_errors("terminal"):
        for state in terminal:
            if state not in names:
                raise create_unknown_error("state", state, names)
            if state in sources:
                remedy = "remove it from terminal, or remove that transition"
                raise LessonError(f"{quote_value(state)} has a way out; {remedy}")
    for state in names:
        if state not in sources and state not in terminal:
            match = find_closest_match(state, names)
            prefix = f"did you mean {quote_value(match)}? If not, " if match else ""
            remedy = f"{prefix}list it in terminal, or give it a transition"
            raise locate_error(
                "transitions", error=f"{quote_value(state)} has no way out; {remedy}"
            )


def _infer_model(
    episodes: Sequence[Episode], declared: Mapping[str, Sequence[str]], declarations: Declarations
) -> tuple[tuple[str, ...], list[Edge], list[str]]:
    """Return the states, the edges and the terminal states that `episodes` show."""
    visited = _list_unique_states(state for episode in episodes for state in episode.states)
    names = _list_unique_states(merge_declared_names("state", visited, declared))
    reached = [each.last_state for each in episodes if each.last_state and not each.truncated]
    terminal = list(dict.fromkeys([*declared["terminal"], *reached]))
    end_name = "end"
    while end_name in names:
        end_name += "′"
    if end_name not in declarations.names:
        end_name = next(filter(is_end_word, terminal), end_name)
    transition_counts = Counter(
        transition
        for each in episodes
        for transition in zip(each.states, (*each.states[1:], end_name), each.rewards, strict=False)
    )
    visit_counts = Counter(state for each in episodes for state in each.states[: len(each.rewards)])
    edges = [
        Edge(source, destination, count / visit_counts[source], reward, 0)
        for (source, destination, reward), count in transition_counts.items()
    ]
    if end_name not in names and any(edge.destination == end_name for edge in edges):
        return (*names, end_name), edges, [*terminal, end_name]
    return names, edges, terminal


def _list_start_probabilities(
    start: dict[str, float] | None, indices: dict[str, int], terminal: set[str]
) -> list[float]:
    if start is None:
        start = {next(iter(indices)): 1.0}
    for state in start:
        if state not in indices:
            raise create_unknown_error("state", state, indices)
        if state in terminal:
            raise LessonError(f"{quote_value(state)} is terminal; start somewhere else")
    total = math.fsum(start.values())
    if abs(total - 1) > _PROBABILITY_TOLERANCE:
        raise _create_sum_error("the probabilities", total)
    return [start.get(state, 0.0) for state in indices]


def _create_sum_error(subject: str, total: float) -> LessonError:
    remedy = 'make them add up to 1 (fractions such as "1/3" work)'
    return LessonError(f"{subject} add up to {total:.10g}; {remedy}")


def create_outcomes(
    edges: Sequence[Edge], sources: Mapping[tuple[str, str], int], indices: Mapping[str, int]
) -> Outcomes:
    """Return `edges` as outcomes. `sources` numbers each state and action, and `indices` states."""
    edges_by_source = defaultdict(list)
    for edge in edges:
        edges_by_source[edge.source, edge.action].append(edge)
    rows = []
    for (state, action), index in sources.items():
        outgoing = edges_by_source[state, action]
        stated_total = math.fsum(edge.probability or 0 for edge in outgoing)
        unstated_count = sum(edge.probability is None for edge in outgoing)
        subject = f"the probabilities from {quote_value(state)}"
        subject += f" under {quote_value(action)}" * bool(action)
        has_remainder = stated_total < 1 - _PROBABILITY_TOLERANCE
        is_incomplete = outgoing and has_remainder and not unstated_count
        if is_incomplete or stated_total > 1 + _PROBABILITY_TOLERANCE:
            raise _create_sum_error(subject, stated_total)
        if unstated_count and not has_remainder:
            cause = f"{subject} already add up to 1, and leave nothing for the one that gives none"
            raise LessonError(f"{cause}; lower them, or give it probability = 0")
        for edge in outgoing:
            probability = edge.probability
            if probability is None:
                probability = (1 - stated_total) / unstated_count
            rows.append((index, indices[edge.destination], probability, edge.reward, edge.noise))
    return Outcomes.from_rows(rows)


def create_trajectory(
    episodes: Sequence[Episode], edges: Sequence[Edge], indices: dict[str, int], terminal: set[str]
) -> Trajectory:
    """Return the steps of `episodes`, each of which must follow an edge. Raises TextError."""
    connected_pairs = {(edge.source, edge.destination) for edge in edges}
    exits: dict[str, dict[float, str]] = defaultdict(dict)
    for edge in edges:
        if edge.destination in terminal:
            exits[edge.source].setdefault(edge.reward, edge.destination)
    rows = []
    for episode in episodes:
        for index, reward in enumerate(episode.rewards):
            state = episode.states[index]
            position = episode.positions[index]
            is_last = index == len(episode.rewards) - 1
            if not is_last or episode.last_state in indices:
                next_state = episode.states[index + 1]
            elif exits[state]:
                next_state = select_exit(reward, exits[state])
            else:
                cause = f"the episode ends after {quote_value(state)}, which has no terminal exit"
                raise TextError(position, f"{cause}; name the state that it reached")
            if (state, next_state) not in connected_pairs:
                cause = (
                    f"no transition leads from {quote_value(state)} to {quote_value(next_state)}"
                )
                raise TextError(position, f"{cause}; add one, or correct the episode")
            terminated = next_state in terminal
            truncated = is_last and not terminated
            rows.append((indices[state], reward, indices[next_state], terminated, truncated))
    return Trajectory.from_rows(rows)
