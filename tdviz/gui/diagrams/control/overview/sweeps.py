"""A planner's values after its first sweeps."""

from typing import cast

from tdviz.core.arrays import FloatArray
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.models.panel import PanelModel
from tdviz.simulation.config import RunConfig
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.simulation.timeline import Timeline

_SWEEP_COUNT = 3


class EarlySweeps:
    """It replays them once for each `RunConfig`, so a jump shows the same as stepping does."""

    def __init__(self, model: PanelModel) -> None:
        self._model = model
        self._config: RunConfig | None = None
        self._simulations: list[ControlSimulation] = []

    def list_values(self, frame: ControlFrame) -> list[FloatArray]:
        """Return the state values after each of those sweeps that ended before `frame`."""
        if not frame.is_planner:
            return []
        if (config := self._model.timeline.config) is not self._config:
            self._config = config
            self._simulations = []
            timeline = Timeline(config)
            for sweep in range(1, _SWEEP_COUNT + 1):
                timeline.seek_step(sweep * frame.mdp.sweep_length)
                self._simulations.append(cast("ControlSimulation", timeline.simulation))
        return [
            each.get_state_values(frame.learner_index)
            for each in self._simulations
            if each.step < frame.simulation.step
        ]
