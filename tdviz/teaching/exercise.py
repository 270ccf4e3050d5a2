"""One learner applied to given experience, so that a student can work it by hand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.families import BanditAlgorithm
from tdviz.algorithms.parameters import ALPHA, EPSILON, SWEEP, VISITS
from tdviz.algorithms.td_lambda import LAMBDA, TRACES
from tdviz.core.formatting import PRINT_DIGITS, format_number, is_printed_exactly
from tdviz.core.records import Update, Updates
from tdviz.environments.base import Environment
from tdviz.environments.mdp import TabularMDP
from tdviz.simulation.base import AdvanceOptions, Simulation
from tdviz.simulation.config import Event, ParameterEvent, RunConfig, RunLength, Steering
from tdviz.simulation.runner import SimulationRunner
from tdviz.teaching.explanations.registry import AnyExplainer, create_explainer
from tdviz.teaching.noise import denoise_values, get_display_values

_MAX_LISTED_COUNT = 12


@dataclass(frozen=True, eq=False)
class Exercise:
    config: RunConfig  # one learner, and an environment whose given experience is the whole run
    step_count: int

    @classmethod
    def from_config(cls, config: RunConfig, environment: Environment, step_count: int) -> Exercise:
        """Return `config`'s learner in `environment`, with the events that a student must know."""
        events = tuple(
            event
            for event in config.events
            if event.step < step_count
            and _affects_arithmetic(event, EPSILON in config.learners[0].target_parameters)
        )
        return cls(replace(config, environment=environment, events=events), step_count)

    @property
    def learner(self) -> Algorithm:
        return self.config.learners[0]

    @property
    def explainer(self) -> AnyExplainer:
        return create_explainer(self.config.environment)

    @property
    def length(self) -> RunLength:
        return RunLength(steps=self.step_count)

    @property
    def name(self) -> str:
        """The method's own name, which tells a student more than the lesson's name for it."""
        if isinstance(self.learner, BanditAlgorithm):  # the pulls are given, so only α matters
            return "the sample average" if self.learner.alpha is None else "a constant α"
        return self.learner.get_base_name()

    @cached_property
    def updates(self) -> Updates[Update]:
        rollouts = SimulationRunner(self.config).iterate_rollouts(self.length)
        first, *rest = (rollout.updates[0] for _, rollout in rollouts)
        return first.append_rows(*rest)

    @cached_property
    def initial_simulation(self) -> Simulation:
        return next(self.iterate_simulations([0]))

    @cached_property
    def final_simulation(self) -> Simulation:
        return next(self.iterate_simulations([self.length.count]))

    @property
    def initial_estimates(self) -> dict[str, float]:
        return get_display_values(self.initial_simulation, 0)

    @property
    def final_estimates(self) -> dict[str, float]:
        """Those that the exercise asks for. Of a large MDP, they are the updated ones."""
        values = get_display_values(self.final_simulation, 0)
        if (
            self.learner.is_planner
            or not isinstance(self.config.environment, TabularMDP)
            or len(values) <= _MAX_LISTED_COUNT
        ):
            return values
        updated_names = {self.config.environment.names[each] for each in self.updates.state}
        return {name: value for name, value in values.items() if name in updated_names}

    def iterate_simulations(self, steps: Iterable[int]) -> Iterator[Simulation]:
        """Yield the run just after each of the ascending `steps`."""
        runner = SimulationRunner(self.config)
        simulation = runner.create_simulation()
        for step in steps:
            while simulation.step < step:
                count = runner.limit_step_count(simulation.step, step - simulation.step)
                simulation, _ = runner.apply_events(simulation).advance_steps(
                    count, AdvanceOptions()
                )
            yield simulation

    def format_subject(self, name: str) -> str:
        """Return the symbol of the estimate of `name`, such as V(X)."""
        return self.explainer.format_subject(self.config.environment.subject_names.index(name))

    def format_estimates(self, values: dict[str, float]) -> str:
        """Return "V(W) = 1.5, V(X) = 1.375", with spaces that keep each equation on one line."""
        denoised = denoise_values(np.array(list(values.values())), self.config.environment)
        return ", ".join(
            "\N{NBSP}".join([self.format_subject(name), *format_equality(value)])
            for name, value in zip(values, denoised.tolist(), strict=True)
        )

    def describe_method(self) -> str:
        """Return text such as "TD(0) with α = 0.5"."""
        learner = self.learner
        alpha = None if learner.alpha is None else format_number(learner.alpha, PRINT_DIGITS)
        if isinstance(learner, BanditAlgorithm):
            if alpha is None:
                return "the sample average (step size 1/n)"
            return f"the constant step size α = {alpha}"
        settings = []
        if ALPHA in learner.parameters:
            settings.append("step size 1/n" if alpha is None else f"α = {alpha}")
        settings += [
            each.describe_value(learner.get_value(each)) for each in learner.target_parameters
        ]
        if SWEEP in learner.parameters:
            settings.append(f"{learner.get_value(SWEEP)} sweeps")
        if LAMBDA in learner.parameters:
            decay = format_number(learner.get_value(LAMBDA), PRINT_DIGITS)
            settings.append(f"λ = {decay} and {learner.get_value(TRACES)} traces")
        name = self.name
        if VISITS in learner.parameters:
            name = f"{learner.get_value(VISITS)}-visit {name}"
        return f"{name} with {', '.join(settings)}" if settings else name

    def describe_events(self) -> str:
        """Return a sentence for each event, each after a space."""
        text = ""
        for event in self.config.events:
            if isinstance(event, ParameterEvent):
                label = event.parameter.label
                subject = label if len(label) == 1 else event.parameter.key.replace("_", " ")
            else:
                subject = self.format_subject(self.config.environment.names[event.subject])
            value = event.value
            if isinstance(value, int | float):
                value = format_number(value, PRINT_DIGITS)
            time = f"After step {event.step}" if event.step else "Before the first step"
            text += f" {time}, set {subject} to {value or '1/n'}."
        return text


def format_equality(value: float) -> tuple[str, str]:
    """Return "=" or "≈", and `value` as it is printed."""
    relation = "=" if is_printed_exactly(value, PRINT_DIGITS) else "≈"
    return relation, format_number(value, PRINT_DIGITS)


def _affects_arithmetic(event: Event, is_in_target: bool) -> bool:
    if isinstance(event, ParameterEvent):
        return event.parameter != EPSILON or is_in_target
    return event.kind is Steering.ESTIMATE
