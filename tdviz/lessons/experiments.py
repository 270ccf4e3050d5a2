"""Average many runs of a lesson's panel."""

from collections import deque
from dataclasses import replace

from tdviz.core.validators import validate_integer
from tdviz.lessons.lesson import Lesson
from tdviz.lessons.schema.panel import ExperimentConfig
from tdviz.simulation.config import RunConfig, RunLength
from tdviz.simulation.experiment import ExperimentResult, iterate_averages
from tdviz.simulation.request import ExperimentRequest

_DEFAULT_UPDATE_COUNT = 2_000_000  # of an experiment whose lesson gives no size


def experiment(
    lesson: Lesson, *, runs: int | None = None, seed: int | None = None, panel: str | None = None
) -> ExperimentResult:
    """Average the learning curves of many runs. Run 0 is the one that `run` plays.

    Args:
        lesson: The lesson.
        runs: Replaces the lesson's number of runs.
        seed: Replaces the lesson's seed.
        panel: The default is the lesson's first.
    """
    request = create_lesson_request(lesson.replace_seed(seed), panel, runs)
    return deque(iterate_averages(request), maxlen=1)[0]


def create_lesson_request(
    lesson: Lesson, panel: str | None, run_count: int | None = None
) -> ExperimentRequest:
    """Return the experiment of `panel`, with the settings in force at its saved position."""
    panel = lesson.resolve_panel(panel)
    state = lesson.panel_states[panel]
    config = state.config.restart_from(state.position)
    return create_request(config, lesson.get_table(panel).experiment, run_count)


def create_request(
    config: RunConfig, size: ExperimentConfig | None, run_count: int | None = None
) -> ExperimentRequest:
    """Return the experiment of `config` without its events. What `size` omits gets a default."""
    size = size or ExperimentConfig.model_construct()
    environment = config.environment
    length = RunLength(size.episodes, size.steps)
    if not length.count and environment.is_episodic:
        episode_count = int(20_000 // environment.estimate_step_count(1))
        length = RunLength(episodes=min(100, max(2, episode_count)))
    elif not length.count:
        length = RunLength(steps=1000)
    request = ExperimentRequest(environment, config.learners, config.seed, 1, length, size.alphas)
    if run_count is None:
        run_cost = request.expected_step_count * len(request.variants)
        run_count = size.runs or min(200, max(10, int(_DEFAULT_UPDATE_COUNT // run_cost)))
    return replace(request, run_count=validate_integer("runs", run_count, 1))
