"""The registered algorithms. The schema, the menus and the docs list them in this order."""

from collections.abc import Mapping

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.batch_monte_carlo import BatchMonteCarlo
from tdviz.algorithms.batch_td import BatchTD
from tdviz.algorithms.double_q import DoubleQLearning
from tdviz.algorithms.dyna_q import DynaQ
from tdviz.algorithms.epsilon_greedy import EpsilonGreedy
from tdviz.algorithms.expected_sarsa import ExpectedSarsa
from tdviz.algorithms.monte_carlo import MonteCarlo
from tdviz.algorithms.monte_carlo_control import MonteCarloControl
from tdviz.algorithms.n_step import NStepTD
from tdviz.algorithms.n_step_sarsa import NStepSarsa
from tdviz.algorithms.parameters import Parameter
from tdviz.algorithms.policy_evaluation import PolicyEvaluation
from tdviz.algorithms.policy_iteration import PolicyIteration
from tdviz.algorithms.q_learning import QLearning
from tdviz.algorithms.sarsa import Sarsa
from tdviz.algorithms.semi_gradient_td import SemiGradientTD
from tdviz.algorithms.td import TD0
from tdviz.algorithms.td_lambda import TDLambda
from tdviz.algorithms.ucb import UpperConfidenceBound
from tdviz.algorithms.value_iteration import ValueIteration

ALGORITHMS: list[type[Algorithm]] = [
    TD0,
    MonteCarlo,
    NStepTD,
    TDLambda,
    BatchTD,
    BatchMonteCarlo,
    PolicyEvaluation,
    EpsilonGreedy,
    UpperConfidenceBound,
    Sarsa,
    QLearning,
    ExpectedSarsa,
    DoubleQLearning,
    MonteCarloControl,
    NStepSarsa,
    DynaQ,
    ValueIteration,
    PolicyIteration,
    SemiGradientTD,
]


def list_algorithms(family: type[Algorithm]) -> list[type[Algorithm]]:
    """Return the registered subclasses of `family`."""
    return [algorithm for algorithm in ALGORITHMS if issubclass(algorithm, family)]


def get_parameters(family: type[Algorithm] = Algorithm) -> Mapping[str, Parameter]:
    """Return each parameter of `family`'s algorithms, by its key."""
    algorithms = list_algorithms(family)
    return {each.key: each for algorithm in algorithms for each in algorithm.parameters}
