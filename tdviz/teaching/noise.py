"""Show floating-point noise, such as 0.1 + 0.2 − 0.3, as 0. Recorded results are not changed."""

from dataclasses import replace
from typing import Any

import numpy as np

from tdviz.core.arrays import RELATIVE_TOLERANCE, FloatArray
from tdviz.core.records import Update, Updates
from tdviz.environments.base import Environment
from tdviz.simulation.base import Simulation

_VALUE_FIELDS = ("old", "target", "new", "reward_sum", "next_value", "error")


def denoise_values(values: FloatArray, environment: Environment) -> FloatArray:
    """Return `values` with noise replaced by 0."""
    return np.where(np.abs(values) < environment.noise_floor, 0.0, values)


def denoise_errors(updates: Updates[Update], environment: Environment) -> FloatArray:
    """Return the errors of `updates`, with the noise of target − old replaced by 0."""
    errors = updates.error
    is_noise = np.abs(errors) < RELATIVE_TOLERANCE * np.abs(updates.old)
    return denoise_values(np.where(is_noise, 0.0, errors), environment)


def denoise_update[U: Update](update: U, environment: Environment) -> U:
    """Return `update` with noise replaced by 0."""
    floor = environment.noise_floor
    values = vars(update)
    zeros: dict[str, Any] = {
        name: 0.0 for name in _VALUE_FIELDS if name in values and 0 < abs(values[name]) < floor
    }
    if 0 < abs(update.error) < RELATIVE_TOLERANCE * abs(update.old):
        zeros["error"] = 0.0
    return replace(update, **zeros) if zeros else update


def get_display_values(simulation: Simulation, learner_index: int) -> dict[str, float]:
    """Return a learner's estimates by name, with noise replaced by 0."""
    subjects = simulation.list_subjects(learner_index)
    values = denoise_values(
        simulation.get_subject_values(learner_index)[subjects], simulation.environment
    )
    names = simulation.environment.subject_names
    return dict(zip((names[each] for each in subjects.tolist()), values.tolist(), strict=True))
