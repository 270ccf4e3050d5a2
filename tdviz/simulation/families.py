"""The simulation and the metric recorder that serve each type of environment."""

from typing import NamedTuple

from tdviz.environments.baird import BairdCounterexample
from tdviz.environments.bandit import Bandit
from tdviz.environments.base import Environment
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.bandit.curves import BanditMetricRecorder
from tdviz.simulation.bandit.simulation import BanditSimulation
from tdviz.simulation.base import Simulation
from tdviz.simulation.control.curves import ControlMetricRecorder
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.simulation.linear.curves import LinearMetricRecorder
from tdviz.simulation.linear.simulation import LinearSimulation
from tdviz.simulation.metric_recorder import MetricRecorder
from tdviz.simulation.prediction.curves import PredictionMetricRecorder
from tdviz.simulation.prediction.simulation import PredictionSimulation


class Family(NamedTuple):
    simulation_type: type[Simulation]
    recorder_type: type[MetricRecorder]


_FAMILIES: dict[type[Environment], Family] = {
    MarkovRewardProcess: Family(PredictionSimulation, PredictionMetricRecorder),
    Bandit: Family(BanditSimulation, BanditMetricRecorder),
    TabularMDP: Family(ControlSimulation, ControlMetricRecorder),
    BairdCounterexample: Family(LinearSimulation, LinearMetricRecorder),
}


def get_family(environment: Environment) -> Family:
    """Return the family that serves `environment`."""
    return next(family for base, family in _FAMILIES.items() if isinstance(environment, base))


def list_curve_names() -> list[str]:
    """Return the name of each curve that any family's experiment has."""
    return list(dict.fromkeys(*family.recorder_type.curve_names for family in _FAMILIES.values()))
