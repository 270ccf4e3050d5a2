"""One step of experience, and the sources that supply steps to an agent one at a time."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, groupby
from typing import override

from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.environments.bandit import Bandit, RewardBlock
from tdviz.environments.base import Trajectory
from tdviz.environments.mdp import NO_ACTION, TabularMDP
from tdviz.environments.outcomes import select_outcomes


@dataclass(slots=True)
class Transition:
    """S, A, R and S′. Instances are shared, so never change one; freezing would slow each step.

    Attributes:
        terminated: Whether `next_state` is terminal.
        truncated: Whether the episode is cut off at `next_state`, which is not terminal.
        given_next_action: In given experience, A′, or NO_ACTION if it is not stated.
        is_simulated: Whether it comes from an agent's model or memory, and is not happening now.
        is_greedy: Whether `action` had a highest estimate. Only the recorder clears it.
    """

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool = False
    truncated: bool = False
    given_next_action: int | None = None
    is_simulated: bool = False
    is_greedy: bool = True

    def __deepcopy__(self, memo: object) -> Transition:
        return self


class StepSource(ABC):
    """The environment's side of a block of steps. Each `index` counts from the block's start."""

    imposed_count = 0  # only this many first steps may have an imposed action

    @abstractmethod
    def get_start_state(self, index: int) -> int:
        """Return the first state of an episode that starts at `index`."""

    def get_imposed_action(self, index: int, state: int) -> int:
        """Return the action that is given or forced at `index`, or NO_ACTION."""
        return NO_ACTION

    @abstractmethod
    def take_step(self, index: int, state: int, action: int, episode_step: int) -> Transition:
        """Return the step at `index`, which is number `episode_step` of its episode, from 1."""


# A pair's transitions, their cumulative probabilities but the last, and their noise if any has it.
type _PairOutcomes = tuple[list[Transition], list[float], list[float]]


class MDPSource(StepSource):
    """The given steps of an MDP, and then samples of its model."""

    def __init__(
        self, mdp: TabularMDP, streams: RandomStreams, steps: range, forced_pair: int | None = None
    ) -> None:
        """`forced_pair` is the first step's action, if that step starts in the pair's state."""
        rows = slice(steps.start, steps.stop)
        self._given: list[Transition] = []
        if steps.start < mdp.given_step_count:
            actions = (mdp.given_actions[rows].tolist(), mdp.given_next_actions[rows].tolist())
            self._given = _list_transitions(mdp.given[rows], *actions)
        self._given_count = len(self._given)
        self._forced = None if forced_pair is None else mdp.split_pair(forced_pair)
        self.imposed_count = max(self._given_count, forced_pair is not None)
        self._outcomes = _tabulate_outcomes(mdp)
        self._step_limit = mdp.episode_step_limit or 2**62
        self._start_states = [mdp.start_state] * len(steps)
        self._draws: list[float] = []
        self._normals: list[float] = []
        if mdp.has_random_start or mdp.has_random_outcomes:
            draws = streams.draw_uniform_pairs(Stream.TRANSITION, steps.start, len(steps))[..., 0]
            self._draws = draws[0].tolist()
            if mdp.has_random_start:
                self._start_states = select_outcomes(mdp.start_probabilities, draws[1]).tolist()
        if mdp.outcomes.noise.any():
            normals = streams.draw_normals(Stream.REWARD_NOISE, steps.start, len(steps))
            self._normals = normals[:, 0].tolist()

    @override
    def get_start_state(self, index: int) -> int:
        return self._given[index].state if index < self._given_count else self._start_states[index]

    @override
    def get_imposed_action(self, index: int, state: int) -> int:
        if index < self._given_count:
            return self._given[index].action
        return self._forced[1] if self._forced and self._forced[0] == state else NO_ACTION

    @override
    def take_step(self, index: int, state: int, action: int, episode_step: int) -> Transition:
        if index < self._given_count:
            return self._given[index]
        transitions, upper_bounds, noise = self._outcomes[state][action]
        outcome = bisect_right(upper_bounds, self._draws[index]) if upper_bounds else 0
        transition = transitions[outcome]
        if noise:
            reward = transition.reward + noise[outcome] * self._normals[index]
            transition = Transition(
                state, action, reward, transition.next_state, transition.terminated
            )
        if episode_step >= self._step_limit and not transition.terminated:
            return replace(transition, truncated=True)
        return transition


class ChainSource(StepSource):
    """One run's steps in a chain, as the array learners get them. Each state has one action."""

    def __init__(self, trajectory: Trajectory) -> None:
        actions = [0] * len(trajectory)
        self._transitions = _list_transitions(trajectory, actions, actions)

    @override
    def get_start_state(self, index: int) -> int:
        return self._transitions[index].state

    @override
    def take_step(self, index: int, state: int, action: int, episode_step: int) -> Transition:
        return self._transitions[index]


class BanditSource(StepSource):
    """One run's pulls, as the array learners get them. Each is an episode from state 0 to 1."""

    def __init__(self, bandit: Bandit, block: RewardBlock, steps: range) -> None:
        self._given_arms = bandit.given_arms[steps.start : steps.stop].tolist()
        self.imposed_count = len(self._given_arms)
        rewards = block.compute_rewards(bandit)[..., 0]
        rewards[: self.imposed_count] = bandit.given_rewards[steps.start : steps.stop, None]
        self._rewards = rewards.tolist()

    @override
    def get_start_state(self, index: int) -> int:
        return 0

    @override
    def get_imposed_action(self, index: int, state: int) -> int:
        return int(self._given_arms[index])

    @override
    def take_step(self, index: int, state: int, action: int, episode_step: int) -> Transition:
        return Transition(0, action, self._rewards[index][action], 1, terminated=True)


def _list_transitions(
    steps: Trajectory, actions: list[int], next_actions: list[int]
) -> list[Transition]:
    states, *results = (column.ravel().tolist() for column in vars(steps).values())
    return list(map(Transition, states, actions, *results, next_actions, strict=True))


@lru_cache(maxsize=4)
def _tabulate_outcomes(mdp: TabularMDP) -> list[list[_PairOutcomes]]:
    """Return the outcomes by state and action. Most steps then allocate nothing."""
    table: list[list[_PairOutcomes]] = [[] for _ in mdp.state_names]
    is_terminal = mdp.is_terminal.tolist()
    slots = mdp.pair_slots.tolist()
    rows = zip(*(column.tolist() for column in vars(mdp.outcomes).values()), strict=True)
    for pair, group in groupby(rows if mdp.has_model else (), lambda row: row[0]):
        state, action = divmod(slots[pair], mdp.max_action_count)
        _, next_states, probabilities, rewards, noise = zip(*group, strict=True)
        transitions = [
            Transition(state, action, reward, next_state, is_terminal[next_state])
            for reward, next_state in zip(rewards, next_states, strict=True)
        ]
        upper_bounds = list(accumulate(probabilities[:-1]))
        table[state].append((transitions, upper_bounds, list(noise) if any(noise) else []))
    return table
