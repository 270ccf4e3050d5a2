"""Run a config, applying each of its events at the right step."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from tdviz.core.random_streams import RandomStreams
from tdviz.simulation.base import AdvanceOptions, Rollout, Simulation
from tdviz.simulation.config import Event, RunConfig, RunLength
from tdviz.simulation.families import get_family

MAX_BLOCK_SIZE = 8192
_FIRST_BLOCK_SIZE = 256


class SimulationRunner:
    def __init__(self, config: RunConfig) -> None:
        self.config = config
        self._events_by_step: dict[int, list[Event]] = defaultdict(list)
        for event in config.events:
            self._events_by_step[event.step].append(event)
        self._event_steps = sorted(self._events_by_step)

    def create_simulation(self) -> Simulation:
        """Return step 0, before any steering."""
        config = self.config
        simulation_type = get_family(config.environment).simulation_type
        streams = RandomStreams(config.seed)
        return simulation_type.create_initial_state(config.environment, config.learners, streams)

    def apply_events(self, simulation: Simulation) -> Simulation:
        """Return `simulation` after the events of its step."""
        for event in self._events_by_step.get(simulation.step, ()):
            simulation = simulation.apply_event(event)
        return simulation

    def limit_step_count(self, step: int, count: int) -> int:
        """Return how many of `count` steps after `step` precede the next event or the run's end."""
        next_index = bisect_right(self._event_steps, step)
        stops = self._event_steps[next_index : next_index + 1]
        if (step_limit := self.config.environment.step_limit) is not None:
            stops.append(step_limit)
        return min([count, *(stop - step for stop in stops)])

    def iterate_rollouts(
        self, length: RunLength, max_block_size: int = MAX_BLOCK_SIZE, is_summary: bool = False
    ) -> Iterator[tuple[Simulation, Rollout]]:
        """Yield the simulation after each block of steps, with its rollout. Nothing is retained.

        Args:
            length: Where to stop.
            max_block_size: The largest number of steps between two yields.
            is_summary: Whether the rollouts' updates may be omitted.
        """
        options = AdvanceOptions(
            episode_limit=length.episodes, first_visible_step=float("inf") if is_summary else 0
        )
        simulation = self.apply_events(self.create_simulation())
        block_size = min(_FIRST_BLOCK_SIZE, max_block_size)
        while (remaining := length.count - simulation.measure_progress(length)) > 0:
            count = block_size if length.episodes else min(block_size, remaining)
            count = self.limit_step_count(simulation.step, count)
            if not count:
                return
            simulation, rollout = simulation.advance_steps(count, options)
            simulation = self.apply_events(simulation)
            yield simulation, rollout
            block_size = min(2 * block_size, max_block_size)
