"""Build a tabular MDP from a lesson's transitions and episodes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tdviz.core.errors import (
    LessonError,
    create_unknown_error,
    locate_error,
    locate_errors,
    quote_value,
)
from tdviz.environments.base import Trajectory
from tdviz.environments.mdp import NO_ACTION, TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.lessons.episodes.records import Episode
from tdviz.lessons.schema.chain_builder import Edge, create_outcomes
from tdviz.lessons.text.errors import TextError

MAX_ACTION_COUNT = 100  # in one state
MAX_PAIR_COUNT = 10_000

type Pair = tuple[str, str]  # a state and an action


def build_mdp(
    chain: MarkovRewardProcess,
    edges: Sequence[Edge],
    episodes: Sequence[Episode],
    declared_pairs: Sequence[Pair],
    step_limit: int | None,
) -> TabularMDP:
    """Return the MDP. Raises LessonError, or TextError for an error in `episodes`.

    Args:
        chain: The same problem without its actions. It supplies the states and the given steps.
        edges: The transitions, if there is a model.
        episodes: The given episodes.
        declared_pairs: Those that other keys name. They count only without a model.
        step_limit: The longest episode, or None for no limit.
    """
    names = chain.names
    given_pairs = [*zip(each.source_states, each.actions, strict=False) for each in episodes]
    pairs = [(edge.source, edge.action) for edge in edges]
    if not edges:
        last_pairs = [
            (each.states[-1], each.actions[-1]) for each in episodes if _has_last_action(each)
        ]
        pairs = [*declared_pairs, *given_pairs, *last_pairs]
        transitions = zip(
            given_pairs, chain.given.next_state.tolist(), chain.given.reward.tolist(), strict=True
        )
        visit_counts = Counter(given_pairs)
        edges = [
            Edge(pair[0], names[next_state], count / visit_counts[pair], reward, 0, pair[1])
            for (pair, next_state, reward), count in Counter(transitions).items()
        ]
    actions: dict[str, dict[str, int]] = {state: {} for state in names}
    for state, action in pairs:
        if state in actions and not chain.is_terminal[names.index(state)]:
            actions[state].setdefault(action, len(actions[state]))
    _check_limits(actions)
    pair_indices = {
        pair: index for index, pair in enumerate((s, a) for s in names for a in actions[s])
    }
    with locate_errors("transitions"):
        outcomes = create_outcomes(edges, pair_indices, {state: i for i, state in enumerate(names)})
    mdp = TabularMDP(
        state_names=names,
        action_names=tuple(tuple(actions[state]) for state in names),
        outcomes=outcomes[outcomes.probability > 0],
        is_terminal=chain.is_terminal,
        is_active=~chain.is_terminal,
        start_probabilities=chain.start_probabilities,
        episode_step_limit=step_limit,
        has_model=chain.has_model,
        stated_order=tuple(dict.fromkeys(names.index(edge.source) for edge in edges)),
    )
    if duplicates := [name for name, count in Counter(mdp.names).items() if count > 1]:
        raise LessonError(
            f"two states with their actions both read {quote_value(duplicates[0])}; rename one"
        )
    return attach_episodes(mdp, episodes, chain.given)


def attach_episodes(mdp: TabularMDP, episodes: Sequence[Episode], given: Trajectory) -> TabularMDP:
    """Return `mdp` with `episodes`, whose steps are `given`. Raises TextError."""
    states = {name: index for index, name in enumerate(mdp.state_names)}
    possible = set(zip(mdp.outcomes.source.tolist(), mdp.outcomes.next_state.tolist(), strict=True))
    actions: list[int] = []
    next_actions: list[int] = []
    for episode in episodes:
        indices = []
        for state, action, position in zip(
            episode.states, episode.actions, episode.positions, strict=False
        ):
            valid_actions = mdp.action_names[states[state]]
            if action not in valid_actions:
                error = create_unknown_error("action", action, valid_actions)
                raise TextError(position, f"in {quote_value(state)}, {error}")
            indices.append(valid_actions.index(action))
            if len(indices) <= len(episode.rewards):
                next_state = int(given.next_state[len(actions)])
                if (mdp.get_pair(states[state], indices[-1]), next_state) not in possible:
                    cause = (
                        f"{quote_value(action)} never leads from {quote_value(state)} "
                        f"to {quote_value(mdp.state_names[next_state])}"
                    )
                    raise TextError(
                        position, f"{cause}; add that transition, or correct the episode"
                    )
                actions.append(indices[-1])
        next_actions += [*indices[1:], NO_ACTION][: len(episode.rewards)]
    return replace(
        mdp,
        given=given,
        given_actions=np.array(actions, np.int64),
        given_next_actions=np.array(next_actions, np.int64),
    )


def _has_last_action(episode: Episode) -> bool:
    return len(episode.actions) > len(episode.rewards)


def _check_limits(actions: Mapping[str, Mapping[str, int]]) -> None:
    for state, own_actions in actions.items():
        if len(own_actions) > MAX_ACTION_COUNT:
            cause = f"{quote_value(state)} has {len(own_actions):,} actions"
            raise locate_error("transitions", error=f"{cause}; the limit is {MAX_ACTION_COUNT}")
    if (pair_count := sum(map(len, actions.values()))) > MAX_PAIR_COUNT:
        raise LessonError(f"has {pair_count:,} state-action pairs; the limit is {MAX_PAIR_COUNT:,}")
