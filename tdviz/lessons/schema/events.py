"""An entry of `events`."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.parameters import GAMMA, Parameter, serialize_value
from tdviz.algorithms.registry import get_parameters
from tdviz.core.errors import LessonError, create_unknown_error, quote_value
from tdviz.core.validators import ChoiceValidator, validate_number
from tdviz.environments.base import Environment
from tdviz.lessons.keys import RawTable
from tdviz.lessons.schema.fields import LearnerIndex, Name, Step, Table, declare_key
from tdviz.simulation.config import Event, ParameterEvent, Steering, SteeringEvent
from tdviz.simulation.families import get_family

_PARAMETERS = get_parameters()
_KIND_VALIDATOR = ChoiceValidator("event", (*_PARAMETERS, *map(str, Steering)))
_STEERING_ATTRIBUTES = {Steering.ESTIMATE: ("value", "learner"), Steering.MEAN: ("value",)}


class EventTable(Table):
    example = '{ step = 3, set = "alpha", value = 0.2 }'

    step: Step = declare_key(..., "It happens after this step.")
    kind: Annotated[str, BeforeValidator(_KIND_VALIDATOR)] = declare_key(
        ..., "A setting to change, or a way to steer.", "set"
    )
    value: Any = declare_key(None, "The new setting, estimate or mean.")
    learner: LearnerIndex | None = declare_key(
        None, "Whose it is, counted from 0. The default is everyone's."
    )
    name: Name | None = declare_key(None, "The state or arm that is steered.")

    def create_event(self, environment: Environment, learners: Sequence[Algorithm]) -> Event:
        """Return the event. Raises LessonError if it does not apply to these arguments."""
        if self.learner is not None and self.learner >= len(learners):
            raise LessonError(f"there is no learner {self.learner}; they count from 0")
        if self.kind in _PARAMETERS:
            affected = learners if self.learner is None else [learners[self.learner]]
            return self._create_parameter_event(_PARAMETERS[self.kind], affected)
        return self._create_steering_event(Steering(self.kind), environment)

    def _get_required(self, attribute: str) -> Any:
        if (value := getattr(self, attribute)) is None:
            raise LessonError(f"{quote_value(attribute)} is missing; add it")
        return value

    def _create_parameter_event(
        self, parameter: Parameter, learners: Sequence[Algorithm]
    ) -> ParameterEvent:
        optional = () if parameter == GAMMA else ("learner",)
        self.restrict_keys(("step", "kind", "value", *optional), f"a change of {self.kind}")
        value = parameter.validator(self._get_required("value"))
        for learner in learners:
            if parameter not in learner.parameters:
                raise LessonError(f"{learner.method} has no {self.kind}; name another learner")
            if value is None and not learner.supports_sample_average:
                raise LessonError(f"{learner.method} needs a constant alpha, not 1/n")
            if self.step and parameter in learner.restart_parameters:
                cause = f"{learner.method} cannot change {self.kind} after step {self.step}"
                raise LessonError(f"{cause}; it can only be set at step 0")
        return ParameterEvent(self.step, parameter, value, self.learner)

    def _create_steering_event(self, kind: Steering, environment: Environment) -> SteeringEvent:
        if kind not in get_family(environment).simulation_type.steering_kinds:
            raise LessonError(f"{quote_value(self.kind)} does not apply to this panel")
        name = self._get_required("name")
        if name not in environment.names:
            raise create_unknown_error("name", name, environment.names)
        attributes = _STEERING_ATTRIBUTES.get(kind, ())
        self.restrict_keys(("step", "kind", "name", *attributes), f"a {kind}")
        value = validate_number(self._get_required("value")) if attributes else None
        subject = environment.names.index(name)
        if kind is Steering.ESTIMATE and subject not in environment.estimated_indices:
            raise create_terminal_value_error(name)
        return SteeringEvent(self.step, kind, subject, value, self.learner)


def create_terminal_value_error(state: str) -> LessonError:
    """Return the error for giving the terminal `state` a value."""
    return LessonError(f"{quote_value(state)} is terminal, so its value is always 0; leave it out")


def serialize_event(event: Event, environment: Environment) -> RawTable:
    """Return the entry of `events` that creates `event`."""
    table: RawTable
    if isinstance(event, ParameterEvent):
        table = {"set": event.parameter.key, "learner": event.learner_index}
        table["value"] = serialize_value(event.value)
    else:
        table = {"set": str(event.kind), "learner": event.learner_index}
        table |= {"name": environment.names[event.subject], "value": event.value}
    return {"step": event.step} | {key: value for key, value in table.items() if value is not None}
