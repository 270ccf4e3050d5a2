"""Record a run as given experience, so that a question can print it."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np

from tdviz.core.arrays import FloatArray, replace_item
from tdviz.core.formatting import is_printed_exactly
from tdviz.environments.bandit import Bandit
from tdviz.environments.base import Environment, Trajectory
from tdviz.environments.mdp import NO_ACTION, TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.base import AgentTransitions
from tdviz.simulation.config import RunConfig, RunLength
from tdviz.simulation.runner import SimulationRunner


def record_experience(
    config: RunConfig, length: RunLength, rounds_noise: bool = False
) -> Environment:
    """Return the environment with all that `config`'s first learner meets as given experience."""
    environment = config.environment
    rollouts = [rollout for _, rollout in SimulationRunner(config).iterate_rollouts(length)]
    rollout = reduce(lambda earlier, later: earlier.append_rollout(later, 0), rollouts)
    given_count = environment.given_step_count
    if isinstance(environment, Bandit):
        pulls = rollout.updates[0]
        rewards = _round_rewards(pulls.target, given_count, rounds_noise * environment.noise)
        return replace(environment, given_arms=pulls.state, given_rewards=rewards)
    if isinstance(environment, TabularMDP):
        return _record_moves(environment, rollout.moves[0], rounds_noise)
    if not isinstance(environment, MarkovRewardProcess) or rollout.transitions is None:
        return environment
    steps = rollout.transitions
    rewards = _round_rewards(steps.reward, given_count, rounds_noise * environment.edges.noise)
    given = Trajectory(steps.state, rewards, steps.next_state, steps.terminated, steps.truncated)
    return replace(environment, given=given)


def _record_moves(mdp: TabularMDP, moves: AgentTransitions, rounds_noise: bool) -> TabularMDP:
    """The last move is marked as cut off unless it ends an episode, as nothing follows it."""
    if not len(moves):
        return mdp
    actions = mdp.pair_slots[moves.pair] % mdp.max_action_count
    truncated = replace_item(moves.truncated, -1, not moves.terminated[-1])
    next_actions = np.where(moves.terminated | truncated, NO_ACTION, np.roll(actions, -1))
    # Where no episode is cut off, A′ is the printed action, even one that was forced.
    next_actions = np.where(truncated & ~moves.terminated, moves.next_action, next_actions)
    count = min(len(moves), mdp.given_step_count)
    is_stated = mdp.given.done[:count]
    next_actions[:count][is_stated] = mdp.given_next_actions[:count][is_stated]
    rewards = _round_rewards(moves.reward, mdp.given_step_count, rounds_noise * mdp.outcomes.noise)
    given = Trajectory(moves.state, rewards, moves.next_state, moves.terminated, truncated)
    return replace(mdp, given=given, given_actions=actions, given_next_actions=next_actions)


def _round_rewards(rewards: FloatArray, given_count: int, noise: FloatArray) -> FloatArray:
    """Noisy rewards are rounded before any learning, so the key uses the printed numbers."""
    if not noise.any():
        return rewards
    decimal_count = min(300, max(2, -math.floor(math.log10(noise.max()))))
    return np.array(
        [
            reward
            if index < given_count or is_printed_exactly(reward)
            else round(reward, decimal_count)
            for index, reward in enumerate(rewards.tolist())
        ]
    )
