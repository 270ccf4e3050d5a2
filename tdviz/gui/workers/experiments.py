"""The tasks behind the many-runs charts."""

from tdviz.core.worker_protocol import TaskContext
from tdviz.simulation.experiment import (
    ExperimentResult,
    create_recorder,
    iterate_averages,
    list_previews,
)
from tdviz.simulation.prediction.target_distribution import (
    TargetDistribution,
    TargetRequest,
    compute_target_distributions,
)
from tdviz.simulation.request import ExperimentRequest


def import_engine(context: TaskContext) -> None:
    """Do nothing: unpickling this task has imported the modules that the others need."""


def compute_experiment(request: ExperimentRequest, context: TaskContext) -> ExperimentResult:
    """Return the result of `request`, after sending previews and partial averages."""
    create_recorder(request).check_request()
    sent_run_count = 0
    for each in (*list_previews(request), request):
        for result in iterate_averages(each, context.check_cancelled):
            is_final = each is request and result.runs == request.run_count
            if result.runs >= sent_run_count and not is_final:
                sent_run_count = result.runs
                context.send_result(result)
            context.check_cancelled()
    return result


def compute_targets(request: TargetRequest, context: TaskContext) -> list[TargetDistribution]:
    """Return the distribution of each learner's target."""
    return compute_target_distributions(request, context.check_cancelled)
