"""Parameters that algorithms share. The schema, the controls and the docs derive from these."""

from dataclasses import dataclass

from tdviz.core.validators import (
    UNIT_INTERVAL,
    ChoiceValidator,
    NumberValidator,
    StepSizeValidator,
    Validator,
)

type ParameterValue = float | str | tuple[float, ...] | None


@dataclass(frozen=True)
class Parameter:
    """A setting that a lesson file, an event or a control can change."""

    key: str  # in a lesson file
    label: str  # on screen
    validator: Validator
    description: str
    attribute_name: str = ""  # the algorithm's field, if `key` is not a valid identifier
    name_format: str = ""  # how a value appears in a learner's name; the default is "α = 0.1"

    @property
    def attribute(self) -> str:
        return self.attribute_name or self.key

    def describe_value(self, value: ParameterValue) -> str:
        """Return `value` as part of a learner's name."""
        if isinstance(value, tuple):
            return "own start"
        text = "1/n" if value is None else value if isinstance(value, str) else f"{value:g}"
        return (self.name_format or f"{self.label} = {{}}").format(text)


def serialize_value(value: ParameterValue) -> ParameterValue:
    """Return `value` as a lesson file states it. None is "1/n"."""
    return "1/n" if value is None else value


ALPHA = Parameter("alpha", "α", StepSizeValidator(0, 1), "The step size.")
GAMMA = Parameter("gamma", "γ", UNIT_INTERVAL, "The discount for each step.")
EPSILON = Parameter("epsilon", "ε", UNIT_INTERVAL, "How often a choice is made at random.")
INITIAL_VALUE = Parameter(
    "initial_value",
    "Initial value",
    NumberValidator(),
    "The estimate before any update.",
    name_format="from {}",
)
VISITS = Parameter(
    "visits",
    "Visits",
    ChoiceValidator("visits", ("first", "every")),
    "Which visits of an episode count.",
    name_format="{} visit",
)
SWEEP = Parameter(
    "sweep",
    "Sweep",
    ChoiceValidator("sweep", ("synchronous", "in-place")),
    "Whether an update reads the previous sweep's values, or the newest.",
    name_format="{}",
)
