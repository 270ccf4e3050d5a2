"""The simulation and the metric recorder that serve each type of environment."""

from collections.abc import Callable
from typing import NamedTuple

from tdviz.environments.baird import BairdCounterexample
from tdviz.environments.bandit import Bandit
from tdviz.environments.base import Environment
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.base import Simulation
from tdviz.simulation.metric_recorder import MetricRecorder
lazy from tdviz.simulation.bandit.curves import BanditMetricRecorder
lazy from tdviz.simulation.bandit.simulation import BanditSimulation
lazy from tdviz.simulation.control.curves import ControlMetricRecorder
lazy from tdviz.simulation.control.simulation import ControlSimulation
lazy from tdviz.simulation.linear.curves import LinearMetricRecorder
lazy from tdviz.simulation.linear.simulation import LinearSimulation
lazy from tdviz.simulation.prediction.curves import PredictionMetricRecorder
lazy from tdviz.simulation.prediction.simulation import PredictionSimulation


class Family(NamedTuple):
    simulation_type: type[Simulation]
    recorder_type: type[MetricRecorder]


# Each family is imported on first use, so a worker process loads only the one that it needs.
_FAMILIES: dict[type[Environment], Callable[[], Family]] = {
    MarkovRewardProcess: lambda: Family(PredictionSimulation, PredictionMetricRecorder),
    Bandit: lambda: Family(BanditSimulation, BanditMetricRecorder),
    TabularMDP: lambda: Family(ControlSimulation, ControlMetricRecorder),
    BairdCounterexample: lambda: Family(LinearSimulation, LinearMetricRecorder),
}


def get_family(environment: Environment) -> Family:
    """Return the family that serves `environment`."""
    return next(load() for base, load in _FAMILIES.items() if isinstance(environment, base))


def list_curve_names() -> list[str]:
    """Return the name of each curve that any family's experiment has."""
    return list(dict.fromkeys(*load().recorder_type.curve_names for load in _FAMILIES.values()))
