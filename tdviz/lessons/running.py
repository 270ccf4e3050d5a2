"""Run a lesson's panel once."""

from dataclasses import dataclass
from itertools import compress

from tdviz.core.arrays import FloatArray
from tdviz.core.errors import LessonError
from tdviz.core.records import Update, Updates
from tdviz.core.validators import validate_integer
from tdviz.environments.mdp import TabularMDP
from tdviz.lessons.lesson import Lesson
from tdviz.simulation.base import Simulation, Transitions
from tdviz.simulation.config import RunLength
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.simulation.runner import SimulationRunner

MAX_RUN_STEP_COUNT = 10**10
MAX_STORED_UPDATE_COUNT = 20_000_000


@dataclass(frozen=True, eq=False)
class LearnerResult:
    name: str
    values: dict[str, float]  # the final estimates by name
    estimates: FloatArray  # the same, with one element for each of RunResult.states
    updates: Updates[Update]
    state_values: dict[str, float]  # in an MDP; otherwise empty
    true_policy_values: dict[str, float]  # by state, of the policy that it evaluates; or empty


@dataclass(frozen=True, eq=False)
class RunResult:
    states: tuple[str, ...]  # the names that each `state` column indexes
    steps: int
    true_values: dict[str, float]  # NaN where there is none
    transitions: Transitions | None  # a chain's
    learners: tuple[LearnerResult, ...]
    true_state_values: dict[str, float]  # in an MDP; otherwise empty


def run(
    lesson: Lesson,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    sweeps: int | None = None,
    seed: int | None = None,
    panel: str | None = None,
    summary: bool = False,
) -> RunResult:
    """Play one run.

    Args:
        lesson: The lesson.
        episodes: The run's length in episodes.
        steps: Its length in steps. With neither, see `resolve_run_length`.
        sweeps: In place of `steps`, that many times the number of non-terminal states.
        seed: Replaces the lesson's seed.
        panel: The default is the lesson's first.
        summary: Leave the columns of updates and transitions empty.
    """
    config = lesson.replace_seed(seed).get_config(panel)
    if sweeps is not None:
        if (episodes, steps) != (None, None):
            raise LessonError("give sweeps, or episodes, or steps")
        steps = count_sweep_steps(lesson, panel, sweeps)
    length = resolve_run_length(lesson, panel, episodes, steps)
    update_count = length.estimate_step_count(config.environment) * len(config.learners)
    if not summary and update_count > MAX_STORED_UPDATE_COUNT:
        cause = f"a result holds at most {MAX_STORED_UPDATE_COUNT:,} updates"
        raise LessonError(f"{cause}; ask for a shorter run, or pass summary=True")
    runner = SimulationRunner(config)
    simulation = runner.apply_events(runner.create_simulation())
    names = simulation.learner_names
    empty = simulation.create_empty_rollout()
    rollouts = []
    for latest, rollout in runner.iterate_rollouts(length, is_summary=summary):
        simulation = latest
        if not summary:
            rollouts.append(rollout)
    has_planner = any(learner.is_planner for learner in config.learners)
    subject_names = config.environment.subject_names if has_planner else config.environment.names
    learners = tuple(
        LearnerResult(
            name=name,
            values=simulation.get_named_estimates(index),
            estimates=simulation.get_subject_values(index)[: len(subject_names)].copy(),
            state_values=label_state_values(simulation, index),
            true_policy_values=label_policy_values(simulation, index),
            updates=empty.updates[index].append_rows(*(each.updates[index] for each in rollouts)),
        )
        for index, name in enumerate(names)
    )
    transitions = empty.transitions
    if transitions is not None:
        transitions = transitions.append_rows(
            *filter(None, (each.transitions for each in rollouts))
        )
    true_values = simulation.label_values(simulation.true_values)
    return RunResult(
        subject_names,
        simulation.step,
        true_values,
        transitions,
        learners,
        label_state_values(simulation),
    )


def label_state_values(
    simulation: Simulation, learner_index: int | None = None
) -> dict[str, float]:
    """Return an MDP's state values by name: a learner's, or with None the optimal ones."""
    if not isinstance(simulation, ControlSimulation):
        return {}
    values = (
        simulation.true_state_values
        if learner_index is None
        else simulation.get_state_values(learner_index)
    )
    return _label_active_states(simulation.environment, values)


def label_policy_values(simulation: Simulation, learner_index: int) -> dict[str, float]:
    """Return the true state values of the policy that an MDP's learner evaluates, if it has one."""
    if (
        not isinstance(simulation, ControlSimulation)
        or simulation.get_evaluated_policy(learner_index) is None
    ):
        return {}
    values = simulation.get_learner_truth(learner_index).by_state
    return _label_active_states(simulation.environment, values)


def _label_active_states(mdp: TabularMDP, values: FloatArray) -> dict[str, float]:
    return dict(compress(zip(mdp.state_names, values.tolist(), strict=True), mdp.is_active))


def count_sweep_steps(lesson: Lesson, panel: str | None, sweeps: int) -> int:
    """Return the number of steps in `sweeps` sweeps of `panel`. Raises LessonError."""
    return validate_integer("sweeps", sweeps, 0) * lesson.get_config(panel).environment.sweep_length


def resolve_run_length(
    lesson: Lesson, panel: str | None, episodes: int | None, steps: int | None
) -> RunLength:
    """Return the length asked for, or else the saved position, the given steps, or a short run."""
    state = lesson.panel_states[lesson.resolve_panel(panel)]
    environment = state.config.environment
    if episodes is not None and steps is not None:
        raise LessonError("give episodes or steps, not both")
    if episodes is not None:
        length = RunLength(episodes=validate_integer("episodes", episodes, 0))
    elif steps is not None:
        length = RunLength(steps=validate_integer("steps", steps, 0))
    elif default_count := state.position or environment.given_step_count:
        length = RunLength(steps=default_count)
    elif all(learner.is_planner for learner in state.config.learners):
        length = RunLength(steps=3 * environment.sweep_length)
    else:
        length = RunLength(episodes=3) if environment.is_episodic else RunLength(steps=20)
    step_count = length.estimate_step_count(environment)
    if step_count > MAX_RUN_STEP_COUNT:
        cause = f"that run would take about {step_count:.2g} steps"
        remedy = f"ask for fewer --{length.unit}s"
        raise LessonError(f"{cause}, and the limit is {MAX_RUN_STEP_COUNT:,}; {remedy}")
    return length
