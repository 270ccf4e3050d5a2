"""The loop between an agent and its environment. It serves the window and experiments alike."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tdviz.algorithms.agent import Agent
from tdviz.environments.mdp import NO_ACTION
from tdviz.environments.steps import StepSource, Transition


@dataclass(slots=True)
class Progress:
    """Where an agent is in its run, and the episodes that one or more calls have seen."""

    state: int = 0
    episode_step: int = 0  # the steps taken in the current episode
    episode_return: float = 0.0  # so far in the current episode
    first_steps: list[Transition] = field(default_factory=list)  # of each episode that started
    returns: list[float] = field(default_factory=list)  # of each episode that stopped


def drive_agent(
    agent: Agent,
    source: StepSource,
    progress: Progress,
    step_count: int,
    episode_limit: int | None = None,
    observe: Callable[[Transition], None] | None = None,
) -> None:
    """Alternate the agent's action, the environment's step and the agent's update.

    Args:
        agent: It needs the `draws` of the same block of steps as `source`.
        source: The environment.
        progress: It is updated in place.
        step_count: How many steps to take.
        episode_limit: Stop once `progress` has this many returns.
        observe: Replaces `agent.observe_transition`, to record each step around that call.
    """
    observe = observe or agent.observe_transition
    state = progress.state
    episode_step = progress.episode_step
    episode_return = progress.episode_return
    imposed_count = source.imposed_count
    for index in range(step_count):
        if not episode_step:
            if len(progress.returns) == episode_limit:
                break
            state = source.get_start_state(index)
        agent.step_index = index
        action = source.get_imposed_action(index, state) if index < imposed_count else NO_ACTION
        if action == NO_ACTION:
            action = agent.next_action  # which the latest target has used
            if action == NO_ACTION:
                action = agent.select_action(state)
        episode_step += 1
        transition = source.take_step(index, state, action, episode_step)
        observe(transition)
        state = transition.next_state
        episode_return += transition.reward
        if episode_step == 1:
            progress.first_steps.append(transition)
        if transition.terminated or transition.truncated:
            agent.finish_episode()
            progress.returns.append(episode_return)
            episode_step, episode_return = 0, 0.0
    progress.state = state
    progress.episode_step = episode_step
    progress.episode_return = episode_return
