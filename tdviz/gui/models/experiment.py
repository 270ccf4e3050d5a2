"""The results of a panel's many-runs charts, which a worker computes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from tdviz.core.errors import LessonError
from tdviz.core.worker_protocol import Task
from tdviz.gui.workers.client import WorkerClient
from tdviz.gui.workers.experiments import compute_experiment, compute_targets, import_engine
from tdviz.simulation.experiment import ExperimentResult
from tdviz.simulation.prediction.target_distribution import TargetDistribution, TargetRequest
from tdviz.simulation.request import ExperimentRequest

type Request = ExperimentRequest | TargetRequest


@dataclass(frozen=True, eq=False)
class ExperimentOutcome:
    request: Request | None
    result: ExperimentResult | list[TargetDistribution] | LessonError
    is_final: bool


class ExperimentModel(QObject):
    outcome_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = WorkerClient(self)
        self._inputs: dict[str, object] = {}  # by chart: what its latest request depends on
        self._outcomes: dict[str, ExperimentOutcome] = {}
        self._running_chart = ""

    def get_outcome(self, chart: str) -> ExperimentOutcome | None:
        """Return the latest outcome for `chart`. It may answer an earlier request."""
        return self._outcomes.get(chart)

    def is_computing(self, chart: str) -> bool:
        """Return whether a result for `chart` is still to come."""
        return self.worker.is_busy and self._running_chart == chart

    def start_worker(self) -> None:
        """Start the process if it is not running, so that it is ready for a request."""
        if not self.worker.is_running:
            self.worker.submit_task(import_engine)

    def request_outcome(
        self, chart: str, inputs: object, create_request: Callable[[], Request]
    ) -> None:
        """Compute `create_request()` for `chart`, unless its latest request had equal `inputs`."""
        if self._inputs.get(chart) == inputs:
            return
        self.cancel_request()
        self._inputs[chart] = inputs
        try:
            request = create_request()
        except LessonError as error:
            self._outcomes[chart] = ExperimentOutcome(None, error, is_final=True)
            return
        task: Task
        if isinstance(request, TargetRequest):
            task = partial(compute_targets, request)
        else:
            task = partial(compute_experiment, request)
        self._running_chart = chart
        self.worker.submit_task(task, partial(self._store_outcome, chart, request))

    def cancel_request(self) -> None:
        """Stop the running computation. Its chart will request it again."""
        if self.worker.is_busy:
            self.worker.submit_task(None)
            del self._inputs[self._running_chart]

    def clear_outcomes(self) -> None:
        """Forget all results, as they are of another problem."""
        self.cancel_request()
        self._inputs.clear()
        self._outcomes.clear()

    def _store_outcome(self, chart: str, request: Request, result: Any, is_final: bool) -> None:
        self._outcomes[chart] = ExperimentOutcome(request, result, is_final)
        self.outcome_changed.emit()
