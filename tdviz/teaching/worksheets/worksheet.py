"""What a worksheet asks: a problem, its experience, and two methods to apply to it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.families import BanditAlgorithm, MDPAlgorithm
from tdviz.algorithms.monte_carlo import MonteCarlo
from tdviz.algorithms.parameters import GAMMA
from tdviz.algorithms.td import TD0
from tdviz.core.errors import LessonError
from tdviz.core.formatting import PRINT_DIGITS, format_count, format_number, format_signed
from tdviz.core.validators import validate_integer
from tdviz.environments.bandit import Bandit
from tdviz.environments.gridworld import GridWorld
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.lessons.lesson import Lesson
from tdviz.lessons.running import resolve_run_length
from tdviz.simulation.config import RunConfig, RunLength, SteeringEvent
from tdviz.simulation.runner import SimulationRunner
from tdviz.teaching.exercise import Exercise
from tdviz.teaching.recorded_experience import record_experience
from tdviz.teaching.worksheets.comparisons import ComparisonQuestion, create_comparisons
from tdviz.teaching.worksheets.control import (
    MAX_CELL_COUNT,
    describe_conventions,
    describe_rules,
    list_episode_texts,
    select_control_contrast,
)
from tdviz.teaching.worksheets.variants import iterate_variants

MAX_WORKSHEET_STEP_COUNT = 500
MAX_VARIANT_COUNT = 50
_DEFAULT_EPISODE_COUNT = 3
_DEFAULT_STEP_COUNT = 8
_DEFAULT_SWEEP_COUNT = 2
_PREFERRED_MAX_STEP_COUNT = 30
_MAX_DEFAULT_PULL_COUNT = 20
_ATTEMPT_COUNT = 10  # for each variant, before deciding that there are no more


type Problem = MarkovRewardProcess | Bandit | TabularMDP


@dataclass(frozen=True, eq=False)
class Worksheet:
    title: str
    variant: int | None  # counted from 1; None when there is only one
    environment: Problem
    node_positions: dict[str, complex]  # where the lesson draws its states
    first: Exercise  # worked in the table
    second: Exercise  # worked for comparison
    questions: tuple[ComparisonQuestion, ...]

    @property
    def facts(self) -> str:
        """What a student needs to know besides the picture."""
        chain = self.environment
        if isinstance(chain, Bandit):
            return (
                "An arm's estimate starts at the number under it. Only the pulled arm is updated."
            )
        facts = [f"The discount is γ = {format_number(self.first.learner.gamma, PRINT_DIGITS)}."]
        facts.append(f"{self._describe_initial_values()}.")
        if isinstance(chain, TabularMDP):
            return " ".join([*facts, describe_rules(chain, self.first.learner.is_planner)])
        if chain.is_terminal.any():
            facts.append("A square is a terminal state, and is always worth 0.")
        if chain.has_model and len(chain.edges) > len(chain.estimated_indices):
            facts.append("A state's ways out are equally likely unless marked with a percentage.")
        facts.append("An arrow shows its reward, which is 0 if unmarked.")
        if chain.edges.noise.any():
            facts.append("After a ± comes its standard deviation.")
        return " ".join(facts)

    def _describe_initial_values(self) -> str:
        values = self.first.initial_estimates
        if len(distinct_values := set(values.values())) == 1:
            return f"Every estimate starts at {format_number(distinct_values.pop(), PRINT_DIGITS)}"
        return f"At the start, {self.first.format_estimates(values)}"

    @property
    def task(self) -> str:
        if self.first.learner.is_planner:
            experience = self._describe_sweeps(self.first)
        elif isinstance(self.environment, Bandit):
            experience = f"these {format_count(self.environment.given_step_count, 'pull')}"
        elif self.environment.given.done[-1]:
            experience = f"these {format_count(int(self.environment.given.done.sum()), 'episode')}"
        else:
            experience = f"these {format_count(self.environment.given_step_count, 'step')}"
        experience = experience.replace("these 1 ", "this ")
        return (
            f"Apply {self.first.describe_method()} to {experience}."
            f"{describe_conventions(self.first)}{self.first.describe_events()}"
        )

    def _describe_sweeps(self, exercise: Exercise) -> str:
        sweep_count, remainder = divmod(exercise.step_count, self.environment.sweep_length)
        return "this model for " + (
            format_count(exercise.step_count, "update")
            if remainder
            else format_count(sweep_count, "sweep")
        )

    @property
    def second_task(self) -> str:
        values = self.second.initial_estimates
        if values == self.first.initial_estimates:
            clause = ""
        elif len(distinct_values := set(values.values())) == 1:
            clause = f" from estimates of {format_number(distinct_values.pop(), PRINT_DIGITS)},"
        else:
            clause = f" from {self.second.format_estimates(values)},"
        experience = (
            "the experience above" if self.first.learner.is_planner else "the same experience"
        )
        experience = (
            self._describe_sweeps(self.second) if self.second.learner.is_planner else experience
        )
        return (
            f"Start again,{clause} and apply {self.second.describe_method()} to "
            f"{experience}.{describe_conventions(self.second)}{self.second.describe_events()} "
            "Where do the estimates end?"
        )

    @property
    def model_lines(self) -> dict[str, str]:
        """The outcomes of each state or action, for a model that is too large to draw."""
        problem = self.environment
        assert not isinstance(problem, Bandit)
        if isinstance(problem, TabularMDP):
            outcomes, state_names = problem.outcomes, problem.state_names
        else:
            outcomes, state_names = problem.possible_edges, problem.names
        texts = defaultdict(list)
        columns = (outcomes.source, outcomes.next_state, outcomes.probability, outcomes.reward)
        for source, next_state, probability, reward in zip(
            *(each.tolist() for each in columns), strict=True
        ):
            texts[problem.names[source]].append(
                f"{state_names[next_state]} ({format_number(probability, PRINT_DIGITS)}, "
                f"{format_signed(reward, PRINT_DIGITS)})".replace(" ", "\N{NBSP}")
            )
        return {name: f"→ {', '.join(each)}" for name, each in texts.items()}

    @property
    def episodes(self) -> list[str]:
        """A chain's experience: W → X (+1) → Y (+1)"""
        if isinstance(self.environment, TabularMDP):
            return list_episode_texts(self.environment)
        assert isinstance(self.environment, MarkovRewardProcess)
        names = self.environment.names
        given = self.environment.given
        texts = []
        for rows in np.split(np.arange(len(given)), np.flatnonzero(given.done[:-1]) + 1):
            steps = given[rows]
            moves = (
                f" →\N{NBSP}{names[state]}\N{NBSP}({format_signed(reward, PRINT_DIGITS)})"
                for state, reward in zip(steps.next_state, steps.reward.tolist(), strict=True)
            )
            suffix = "" if steps.terminated[-1] else ", cut off" if steps.done[-1] else " …"
            texts.append(names[steps.state[0]] + "".join(moves) + suffix)
        return texts


def create_worksheets(
    lesson: Lesson,
    panel: str | None = None,
    episodes: int | None = None,
    steps: int | None = None,
    variants: int = 1,
) -> list[Worksheet]:
    """Return the worksheet of `panel`, then `variants` − 1 variants. Raises LessonError."""
    panel = lesson.resolve_panel(panel)
    config = lesson.get_config(panel)
    table = lesson.get_table(panel)
    if not isinstance(config.environment, MarkovRewardProcess | Bandit | TabularMDP):
        raise LessonError(f"a {panel} panel has no worksheet; try four-state, doctor or q-by-hand")
    if isinstance(config.environment, GridWorld) and len(config.environment.cells) > MAX_CELL_COUNT:
        raise LessonError(
            f"a worksheet's grid has at most {MAX_CELL_COUNT} cells; use a smaller map"
        )
    if (variants := validate_integer("variants", variants, 1)) > MAX_VARIANT_COUNT:
        raise LessonError(f"variants: the limit is {MAX_VARIANT_COUNT}, not {variants:,}")
    requested_length = _validate_length(lesson, panel, episodes, steps)
    learner_index = lesson.panel_states[panel].view.learner_index
    node_positions = getattr(table, "node_positions", {})
    title = " ".join(lesson.title.split())

    sheets: dict[tuple[float, ...], Worksheet] = {}
    for variant_config in islice(iterate_variants(config), _ATTEMPT_COUNT * variants):
        learner_config = variant_config.select_learner(learner_index)
        length = requested_length or _choose_default_length(learner_config)
        if sheets and _count_steps(learner_config, length) > MAX_WORKSHEET_STEP_COUNT:
            continue  # this seed's episodes ran long, and another's will do
        environment = record_experience(
            learner_config, _check_step_count(learner_config, length), rounds_noise=True
        )
        assert isinstance(environment, MarkovRewardProcess | Bandit | TabularMDP)
        step_count = _count_steps(learner_config, length)
        if (experience := _get_experience_key(environment)) not in sheets:
            first = Exercise.from_config(learner_config, environment, step_count)
            second = Exercise.from_config(
                _select_contrast(variant_config, learner_index), environment, step_count
            )
            number = len(sheets) + 1 if variants > 1 else None
            sheets[experience] = Worksheet(
                title,
                number,
                environment,
                node_positions,
                first,
                second,
                create_comparisons(first, second),
            )
        if len(sheets) == variants:
            return list(sheets.values())
    cause = f"only {format_count(len(sheets), 'different variant')} of that length could be made"
    raise LessonError(f"{cause}; ask for fewer --variants, or for another length")


def _validate_length(
    lesson: Lesson, panel: str, episodes: int | None, steps: int | None
) -> RunLength | None:
    if episodes is None and steps is None:
        return None
    for name, count in (("episodes", episodes), ("steps", steps)):
        if count is not None and validate_integer(name, count, 1) > MAX_WORKSHEET_STEP_COUNT:
            raise LessonError(f"{name}: a worksheet holds at most {MAX_WORKSHEET_STEP_COUNT} steps")
    length = resolve_run_length(lesson, panel, episodes, steps)
    *_, (simulation, _) = SimulationRunner(lesson.get_config(panel)).iterate_rollouts(
        RunLength(steps=MAX_WORKSHEET_STEP_COUNT)
    )
    if (
        simulation.step == simulation.environment.step_limit
        and (given := simulation.measure_progress(length)) < length.count
    ):
        cause = f"the lesson gives only {format_count(given, length.unit)}"
        raise LessonError(f"{cause}, and has no way to draw more; ask for that many or fewer")
    return length


def _choose_default_length(config: RunConfig) -> RunLength:
    """Return the given experience, or else as much as a student can work through."""
    if config.learners[0].is_planner:
        return RunLength(steps=_DEFAULT_SWEEP_COUNT * config.environment.sweep_length)
    if given := config.environment.given_step_count:
        return RunLength(steps=given)
    if config.environment.is_episodic:
        for episodes in range(_DEFAULT_EPISODE_COUNT, 0, -1):
            is_optional = episodes > 1 or isinstance(config.environment, TabularMDP)
            max_count = _PREFERRED_MAX_STEP_COUNT if is_optional else MAX_WORKSHEET_STEP_COUNT
            if _count_steps(config, length := RunLength(episodes=episodes)) <= max_count:
                return length
    if isinstance(config.environment, Bandit):  # on to a second arm, if one comes soon
        _, rollout = next(
            SimulationRunner(config).iterate_rollouts(RunLength(steps=_MAX_DEFAULT_PULL_COUNT - 1))
        )
        arms = rollout.updates[0].state
        return RunLength(steps=max(_DEFAULT_STEP_COUNT, int((arms != arms[0]).argmax()) + 2))
    return RunLength(steps=_DEFAULT_STEP_COUNT)


def _count_steps(config: RunConfig, length: RunLength) -> int:
    """Return how many steps a run takes. Counting stops soon after the limit."""
    for simulation, _ in SimulationRunner(config).iterate_rollouts(length):
        if simulation.step > MAX_WORKSHEET_STEP_COUNT:
            break
    return simulation.step


def _check_step_count(config: RunConfig, length: RunLength) -> RunLength:
    if (step_count := _count_steps(config, length)) > MAX_WORKSHEET_STEP_COUNT:
        cause = f"that is over a worksheet's limit of {MAX_WORKSHEET_STEP_COUNT} steps"
        raise LessonError(f"{cause}; ask for fewer --episodes, or give --steps")
    update_count = step_count * config.learners[0].updates_per_step
    if update_count > MAX_WORKSHEET_STEP_COUNT:
        cause = (
            f"that is {update_count:,} updates, and a worksheet holds {MAX_WORKSHEET_STEP_COUNT}"
        )
        raise LessonError(f"{cause}; give fewer --steps, or fewer planning steps")
    return length


def _get_experience_key(environment: Problem) -> tuple[float, ...]:
    if isinstance(environment, TabularMDP):
        return (*environment.given_actions, *environment.given.reward, *environment.outcomes.reward)
    if isinstance(environment, MarkovRewardProcess):
        return (*environment.given.state, *environment.given.next_state, *environment.given.reward)
    return (*environment.given_arms, *environment.given_rewards)


def _uses_averaging(learner: Algorithm) -> bool:
    """Return the distinction that the questions are about: 1/n on a bandit, returns on a chain."""
    return (learner.alpha if isinstance(learner, BanditAlgorithm) else learner.horizon) is None


def _select_contrast(config: RunConfig, learner_index: int) -> RunConfig:
    """Return the first learner on the other side of that distinction, or else a default one."""
    learner = config.learners[learner_index]
    if isinstance(learner, MDPAlgorithm) or learner.is_planner:
        return select_control_contrast(config, learner_index)
    for index, other in enumerate(config.learners):
        if not other.is_planner and _uses_averaging(other) != _uses_averaging(learner):
            return config.select_learner(index)
    if isinstance(learner, BanditAlgorithm):
        contrast: Algorithm = replace(learner, alpha=0.5 if learner.alpha is None else None)
    else:
        algorithm = TD0 if _uses_averaging(learner) else MonteCarlo
        contrast = algorithm(gamma=learner.gamma, initial_value=learner.initial_value)
    events = tuple(
        event
        for event in config.events
        if event.learner_index is None
        and (isinstance(event, SteeringEvent) or event.parameter == GAMMA)
    )
    return replace(config, learners=(contrast,), events=events)
