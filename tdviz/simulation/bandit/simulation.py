"""One run of a bandit."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, override

import numpy as np

from tdviz.algorithms.families import BanditAlgorithm
from tdviz.core.arrays import FloatArray, IntArray, compute_rms_error, reconstruct_snapshots
from tdviz.core.backends import SCALAR_BACKEND
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.core.records import BanditUpdate, Updates
from tdviz.environments.bandit import ArmSampler, Bandit
from tdviz.simulation.bandit.reward_weights import RewardWeights, compute_reward_weights
from tdviz.simulation.bandit.runner import BanditLog, PullBlock, PullDetails, run_bandit
from tdviz.simulation.base import AdvanceOptions, Rollout, Samples, Simulation
from tdviz.simulation.config import Steering, SteeringEvent

_SHOWN_SEASON_COUNT = 3
_MAX_CHART_SPAN = 6000


class StepSizePhase(NamedTuple):
    alpha: float | None
    previous_counts: IntArray  # each arm's pulls before this step size


@dataclass(frozen=True, eq=False)
class BanditState:
    """One learner's state. Learning needs the first two fields, and explanations the rest."""

    estimates: FloatArray
    pull_counts: IntArray
    reward_sums: FloatArray
    phases: tuple[StepSizePhase, ...] = ()
    optimal_count: int = 0


@dataclass(frozen=True, eq=False)
class BanditSimulation(Simulation):
    steering_kinds = (Steering.PULL, Steering.MEAN)

    environment: Bandit
    learners: tuple[BanditAlgorithm, ...]
    sampler: ArmSampler
    learner_states: tuple[BanditState, ...]
    forced_arm: int | None = None

    @classmethod
    @override
    def create_initial_state(
        cls, environment: Bandit, learners: tuple[BanditAlgorithm, ...], streams: RandomStreams
    ) -> Self:
        zeros = np.zeros(len(environment.names))
        states = tuple(
            BanditState(zeros + learner.initial_value, zeros.astype(np.int64), zeros)
            for learner in learners
        )
        sampler = ArmSampler.create_initial_state(environment, streams)
        return cls(environment, learners, streams, 0, sampler, states)

    @property
    @override
    def true_values(self) -> FloatArray:
        return np.asarray(self.sampler.get_means()[0])

    @property
    @override
    def chart_span(self) -> int | None:
        """A whole long run would compress the seasons beyond recognition."""
        season = self.environment.season_length
        if season is None or _SHOWN_SEASON_COUNT * season > _MAX_CHART_SPAN:
            return None
        return int(np.ceil(_SHOWN_SEASON_COUNT * season * np.ceil(20 / season)))

    @override
    def get_estimates(self, learner_index: int) -> FloatArray:
        return self.learner_states[learner_index].estimates

    def get_reward_weights(self, learner_index: int, arm: int, max_count: int) -> RewardWeights:
        """Return the weights of `max_count` recent rewards in a learner's estimate of `arm`."""
        state = self.learner_states[learner_index]
        phases = [(phase.alpha, int(phase.previous_counts[arm])) for phase in state.phases]
        return compute_reward_weights(phases, int(state.pull_counts[arm]), max_count)

    @override
    def apply_steering(self, event: SteeringEvent) -> Self:
        if event.value is None:
            return replace(self, forced_arm=event.subject)
        return replace(self, sampler=self.sampler.replace_mean(event.subject, event.value))

    @override
    @np.errstate(all="ignore")
    def advance_steps(self, count: int, options: AdvanceOptions) -> tuple[Self, Rollout]:
        sampler, rewards = self.sampler.sample_steps(count)
        draws = self.streams.draw_uniform_pairs(Stream.ACTION, self.step, count)
        block = PullBlock(self.step, rewards, draws[0], draws[1], self.forced_arm)
        outputs = [
            self._run_learner(learner, state, block)
            for learner, state in zip(self.learners, self.learner_states, strict=True)
        ]
        states, updates = zip(*outputs, strict=True)
        simulation = replace(
            self, step=sampler.step, sampler=sampler, learner_states=states, forced_arm=None
        )
        samples = self._create_samples(options.sample_steps, rewards.means[..., 0], updates)
        return simulation, Rollout(updates, samples)

    def _run_learner(
        self, learner: BanditAlgorithm, state: BanditState, block: PullBlock
    ) -> tuple[BanditState, Updates[Any]]:
        backend = SCALAR_BACKEND
        count = len(block)
        estimates = state.estimates.tolist()
        pull_counts = state.pull_counts.tolist()
        details = PullDetails(backend, count)
        log = BanditLog(backend.allocate_rows(count), backend.allocate_rows(count, bool), details)
        run_bandit(self.environment, [learner], backend, block, estimates, pull_counts, log)
        columns = {name: np.asarray(column) for name, column in vars(details).items()}
        columns["visit_count"] *= learner.alpha is None
        updates = Updates(
            BanditUpdate,
            step=np.arange(self.step + 1, self.step + 1 + count),
            target=np.asarray(log.reward),
            optimal=np.asarray(log.is_optimal),
            **columns,
        )
        reward_sums = state.reward_sums.copy()
        np.add.at(reward_sums, updates.state, updates.target)
        phases = state.phases
        if not phases or phases[-1].alpha != learner.alpha:
            phases = (*phases, StepSizePhase(learner.alpha, state.pull_counts))
        new_state = BanditState(
            estimates=np.array(estimates),
            pull_counts=np.array(pull_counts),
            reward_sums=reward_sums,
            phases=phases,
            optimal_count=state.optimal_count + int(updates.optimal.sum()),
        )
        return new_state, updates

    def _create_samples(
        self, sample_steps: IntArray, means: FloatArray, updates: tuple[Updates[Any], ...]
    ) -> Samples:
        if not len(sample_steps):
            return {}
        rows = sample_steps - self.step  # row 0 is the state before these pulls
        true_means = np.vstack([self.true_values, means])[np.minimum(rows, len(means))]
        by_learner = []
        for state, table in zip(self.learner_states, updates, strict=True):
            sample_indices = sample_steps.searchsorted(table.step)
            values = reconstruct_snapshots(
                state.estimates, table.state, table.new, sample_indices, len(sample_steps)
            )
            columns = {
                "values": values,
                "rms": compute_rms_error(values, true_means),
                "arm": np.append(-1, table.state)[rows],
                "greedy": np.append(True, table.greedy)[rows],
                "reward": np.append(np.nan, table.target)[rows],
                "optimal": np.cumsum(np.append(state.optimal_count, table.optimal))[rows],
            }
            by_learner.append(columns)
        stacked = {name: np.stack([each[name] for each in by_learner], 1) for name in by_learner[0]}
        return {"step": sample_steps, "means": true_means, **stacked}
