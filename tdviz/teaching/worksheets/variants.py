"""The same problem with other numbers, so that neighbours have different answers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from tdviz.core.arrays import FloatArray, IntArray
from tdviz.core.random_streams import ChoiceGenerator
from tdviz.environments.bandit import Bandit
from tdviz.environments.gridworld import GridWorld
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.config import RunConfig


def iterate_variants(config: RunConfig) -> Iterator[RunConfig]:
    """Yield `config`, and then variants of it without end. Some may repeat."""
    yield config
    generator = ChoiceGenerator(config.seed)
    environment = config.environment
    assert isinstance(environment, MarkovRewardProcess | Bandit | TabularMDP)
    for attempt in count(1):
        magnitudes = range(1, 6 + attempt // 2)  # widens, or one reward's values run out
        if isinstance(environment, MarkovRewardProcess):
            yield replace(
                config,
                environment=_vary_chain(environment, generator, magnitudes),
                seed=config.seed + attempt,
            )
        elif isinstance(environment, TabularMDP):
            yield replace(
                config,
                environment=_scale_rewards(environment, 1 + attempt),
                seed=config.seed + attempt,
            )
        else:
            yield replace(
                config,
                environment=_vary_bandit(environment, generator, magnitudes),
                seed=config.seed + attempt,
            )


def _vary_chain(
    chain: MarkovRewardProcess, generator: ChoiceGenerator, magnitudes: range
) -> MarkovRewardProcess:
    """A reward keeps its sign, and 0 stays 0, so that the chain still makes its point."""
    edges = chain.edges
    given = chain.given
    has_no_rewards = not (edges.reward.any() or given.reward.any())
    new_rewards: dict[tuple[int, int, float], float] = {}

    def redraw_rewards(source: IntArray, next_state: IntArray, reward: FloatArray) -> FloatArray:
        transitions = list(zip(source.tolist(), next_state.tolist(), reward.tolist(), strict=True))
        for transition in transitions:
            if transition not in new_rewards:
                new_rewards[transition] = generator.choose_one(magnitudes) * (
                    1 if has_no_rewards else np.sign(transition[2])
                )
        return np.array([new_rewards[transition] for transition in transitions], np.float64)

    return replace(
        chain,
        edges=replace(edges, reward=redraw_rewards(edges.source, edges.next_state, edges.reward)),
        given=replace(given, reward=redraw_rewards(given.state, given.next_state, given.reward)),
    )


def _scale_rewards(mdp: TabularMDP, factor: int) -> TabularMDP:
    """Rewards keep their ratios, so that the same policy stays optimal."""
    if isinstance(mdp, GridWorld):
        exit_rewards = {letter: factor * reward for letter, reward in mdp.exit_rewards.items()}
        mdp = replace(
            mdp,
            step_reward=factor * mdp.step_reward,
            cliff_reward=factor * mdp.cliff_reward,
            exit_rewards=exit_rewards,
        )
    outcomes = replace(mdp.outcomes, reward=factor * mdp.outcomes.reward)
    return replace(
        mdp, outcomes=outcomes, given=replace(mdp.given, reward=factor * mdp.given.reward)
    )


def _vary_bandit(bandit: Bandit, generator: ChoiceGenerator, magnitudes: range) -> Bandit:
    """An arm with random rewards needs only the new seed."""
    is_random = bandit.is_bernoulli | (bandit.noise > 0)
    means = np.where(
        is_random, bandit.mean, [generator.choose_one(magnitudes) for _ in bandit.names]
    )
    rewards = [
        generator.choose_one((0, 1) if bandit.is_bernoulli[arm] else magnitudes)
        for arm in bandit.given_arms
    ]
    return replace(bandit, mean=means, given_rewards=np.array(rewards, np.float64))
