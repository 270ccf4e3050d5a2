"""The base class of each family of algorithms."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, override

import numpy as np

from tdviz.algorithms.agent import Agent
from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.parameters import ALPHA, EPSILON, GAMMA, INITIAL_VALUE, SWEEP, Parameter
from tdviz.core.arrays import FloatArray, IntArray
from tdviz.core.backends import ActionValues, Backend, Indices, Values
from tdviz.environments.base import Trajectory
from tdviz.environments.bellman import BellmanModel
from tdviz.environments.mdp import NO_ACTION
from tdviz.environments.mrp import MarkovRewardProcess


@dataclass(frozen=True, kw_only=True)
class PredictionAlgorithm(Algorithm):
    """Estimates the state values of a Markov reward process."""

    # Learners that differ only in these parameters and a constant α share one pass over the steps.
    vectorized_parameters: ClassVar[tuple[Parameter, ...]] = ()

    @property
    def counts_first_visits_only(self) -> bool:
        return False

    @property
    def trace_decay(self) -> float | None:
        """The λ of the return that the target equals, or None for a fixed number of rewards."""
        return 1.0 if self.horizon is None else None


@dataclass(frozen=True, kw_only=True)
class ReturnAlgorithm(PredictionAlgorithm):
    """Updates each visited state once `horizon` rewards have followed it."""

    highlights_rewards: ClassVar[bool] = True  # the diagram gathers the rewards along the path

    @abstractmethod
    def compute_target(self, reward_sum: Values, discount: Values, next_value: Values) -> Values:
        """Return the target of one visit.

        Args:
            reward_sum: The discounted sum of the next `horizon` rewards of the episode.
            discount: γ to the power of the number of those rewards.
            next_value: The estimate of the state that they led to.
        """


@dataclass(frozen=True, kw_only=True)
class TraceAlgorithm(PredictionAlgorithm):
    """Updates every state at every step, in proportion to its eligibility trace."""

    @abstractmethod
    def compute_target(self, reward: Values, next_value: Values) -> Values:
        """Return the target of a step that paid `reward` and reached a state of `next_value`."""

    @abstractmethod
    def update_traces(self, traces: FloatArray, index: Indices, continues: Values) -> None:
        """Update `traces` in place for a visit.

        Args:
            traces: The traces of all states.
            index: The visited state's index in `traces.ravel()`.
            continues: 0 on an episode's first step, and otherwise 1.
        """


@dataclass(frozen=True, eq=False)
class BatchSamples:
    """The terms that a batch algorithm accumulates, one element a sample."""

    episode: IntArray  # ascending
    count_index: IntArray  # the element of the counts that the sample increments
    state: IntArray
    amount: FloatArray  # added to the state's sum


@dataclass(frozen=True, kw_only=True)
class BatchAlgorithm(PredictionAlgorithm):
    """Solves for the fixed point of its updates on all episodes so far, after each episode."""

    is_batch = True
    supports_practice = False
    supports_sample_average = False
    # A larger chain is solved for one episode at a time, and only where the result is shown.
    max_stacked_state_count: ClassVar[int] = 32

    @abstractmethod
    def get_count_size(self, chain: MarkovRewardProcess) -> int:
        """Return the number of counts that the algorithm keeps for `chain`."""

    @abstractmethod
    def extract_samples(self, chain: MarkovRewardProcess, trajectory: Trajectory) -> BatchSamples:
        """Return the samples in `trajectory`, which holds complete episodes of one run."""

    @abstractmethod
    def solve_values(
        self, chain: MarkovRewardProcess, counts: FloatArray, sums: FloatArray
    ) -> FloatArray:
        """Return the estimates as [row, state], for each row of `counts` and `sums`."""


@dataclass(frozen=True, kw_only=True)
class PlanningAlgorithm(Algorithm):
    """Replaces each state's value in turn by an expectation over the model."""

    parameters: ClassVar[tuple[Parameter, ...]] = (SWEEP, GAMMA, INITIAL_VALUE)
    is_planner = True
    supports_sample_average = False
    keeps_policy: ClassVar[bool] = False  # its values are those of a policy of its own

    sweep: str = "synchronous"

    @abstractmethod
    def compute_state_values(self, action_values: FloatArray, policy: FloatArray) -> FloatArray:
        """Return the new value of each state. The arguments are [state, action]."""

    def has_converged(self, largest_change: float) -> bool:
        """Return whether a sweep that made `largest_change` completes an evaluation."""
        return False

    def improve_policy(
        self, model: BellmanModel, values: FloatArray, largest_change: float, sweep_count: int
    ) -> FloatArray | None:
        """Return the new policy after a sweep, or None to go on evaluating the current one.

        Args:
            model: The model.
            values: The state values after the sweep.
            largest_change: The largest change of a value in the sweep.
            sweep_count: The number of sweeps of the current evaluation, this one included.
        """
        return None


@dataclass(frozen=True, kw_only=True)
class MDPAlgorithm(Algorithm):
    """Seeks the optimal values of an MDP, by acting in it or by planning."""


@dataclass(frozen=True, kw_only=True)
class ControlAlgorithm(MDPAlgorithm):
    """The settings and the wording of an algorithm whose rule is an `Agent`."""

    agent_type: ClassVar[type[Agent]]
    parameters: ClassVar[tuple[Parameter, ...]] = (ALPHA, EPSILON, GAMMA, INITIAL_VALUE)
    subject_formula: ClassVar[str] = "Q(S, A)"
    target_description: ClassVar[str]  # completes "The target …"
    target_label: ClassVar[str] = "next"  # marks the next action in a diagram
    conventions: ClassVar[str] = ""  # what a worksheet must state, besides the rule

    alpha: float | None = 0.5
    epsilon: float = 0.1

    def list_target_weights(self, action_values: Sequence[float], next_action: int) -> list[float]:
        """Return each next action's weight in the target, for diagrams and hand calculations.

        By default, A′ has all of it if there is one, and otherwise the greedy actions share it.
        """
        if next_action != NO_ACTION:
            return [float(action == next_action) for action in range(len(action_values))]
        is_greedy = np.equal(action_values, max(action_values))
        weights: list[float] = (is_greedy / max(1, int(is_greedy.sum()))).tolist()
        return weights


@dataclass(frozen=True, kw_only=True)
class BanditAlgorithm(Algorithm):
    """Selects an arm, and moves its estimate towards the reward."""

    target_formula = "R"

    @property
    @override
    def is_swept(self) -> bool:
        return self.alpha is not None  # with a constant α, a sample average is another method

    def compute_bounds(
        self, backend: Backend, estimates: ActionValues, pull_counts: ActionValues, pull_number: int
    ) -> ActionValues | None:
        """Return the upper bound by which each arm is selected, if the algorithm has one."""
        return None

    @abstractmethod
    def select_arm(
        self,
        backend: Backend,
        estimates: ActionValues,
        pull_counts: ActionValues,
        pull_number: int,
        explore_draw: Values,
        choice_draw: Values,
    ) -> Indices:
        """Return the arm to pull. The two draws are independent, and uniform in (0, 1)."""


@dataclass(frozen=True, kw_only=True)
class LinearAlgorithm(Algorithm):
    """Estimates state values as the product of shared weights and each state's features."""

    supports_practice = False
    supports_sample_average = False  # n counts one state's updates, and an update moves many
    can_diverge = True

    alpha: float = 0.01
    bootstrapping: bool = True
    off_policy: bool = True
    approximation: bool = True
    replay: bool = False
    target_period: int = 1

    @abstractmethod
    def compute_target(self, next_value: FloatArray) -> Values:
        """Return the target of a step with reward 0 into a state of `next_value`."""

    @abstractmethod
    def compute_weight_change(
        self, features: FloatArray, errors: FloatArray, importance_ratios: FloatArray
    ) -> FloatArray:
        """Return the change of the weights, as [run, weight].

        Args:
            features: The features of each sample's state, as [sample, run, weight].
            errors: Each sample's target minus its estimate, as [sample, run].
            importance_ratios: Each sample's ρ, as [sample, run].
        """
