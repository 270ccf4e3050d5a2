"""One run as CSV and as JSON, at full precision. Each function yields its text in chunks."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from tdviz.lessons.running import label_policy_values, label_state_values
from tdviz.reports.encoding import (
    escape_spreadsheet_text,
    format_csv,
    format_csv_numbers,
    format_json,
    nullify_by_name,
    nullify_non_finite,
)
from tdviz.reports.replay import Replay
from tdviz.simulation.base import Simulation
from tdviz.simulation.runner import SimulationRunner

_UPDATE_KEYS = ("step", "state", "old", "target", "error", "alpha", "new", "true_mean")
_OPTIONAL_KEYS = ("table", "simulated")  # only for an algorithm that lists them
_TRANSITION_KEYS = ("step", "episode", "state", "reward", "next_state")


def format_run_csv(replay: Replay, is_summary: bool = False) -> Iterator[str]:
    """Yield a row for each update of `replay`, or with `is_summary` for each final estimate."""
    if is_summary:
        simulation = replay.finish_run()
        true_values = nullify_by_name(simulation.label_values(simulation.true_values))
        yield format_csv([("learner", "state", "value", "true_value")])
        for index, learner in enumerate(map(escape_spreadsheet_text, replay.learner_names)):
            yield format_csv(
                (learner, escape_spreadsheet_text(state), value, true_values[state])
                for state, value in nullify_by_name(simulation.get_named_estimates(index)).items()
            )
        return
    keys = _list_update_keys(replay, 0)
    names = np.array(list(map(_format_cell, replay.config.environment.subject_names)), object)
    yield format_csv([("learner", *keys)])
    for index, learner in enumerate(map(_format_cell, replay.learner_names)):
        for updates in filter(None, (each.updates[0] for each in replay.iterate_rollouts(index))):
            steps, states, *numbers = (getattr(updates, key) for key in keys)
            columns = (map(str, steps.tolist()), names[states], *format_csv_numbers(numbers))
            yield "\n".join(map(",".join, zip(repeat(learner), *columns))) + "\n"


def _format_cell(text: str) -> str:
    return format_csv([[escape_spreadsheet_text(text)]]).removesuffix("\n")


def format_run_json(replay: Replay, is_summary: bool = False) -> Iterator[str]:
    """Yield `replay` as one object. With `is_summary` it has no transitions or updates."""
    environment = replay.config.environment
    yield "{"
    if is_summary:
        replay.finish_run()
    elif replay.simulation.create_empty_rollout().transitions is not None:
        transitions = (rollout.transitions for rollout in replay.iterate_rollouts(0))
        yield '"transitions": '
        yield from _format_json_rows(transitions, _TRANSITION_KEYS, environment.names)
        yield ",\n "
    yield '"learners": ['
    for index, name in enumerate(replay.learner_names):
        yield f'{"," if index else ""}\n  {{"name": {format_json(name)}, '
        if not is_summary:
            updates = (rollout.updates[0] for rollout in replay.iterate_rollouts(index))
            yield '"updates": '
            keys = _list_update_keys(replay, index, (*_UPDATE_KEYS, "greedy", *_OPTIONAL_KEYS))
            yield from _format_json_rows(updates, keys, environment.subject_names)
            yield ", "
        yield _format_final_fields(replay.simulation, index if is_summary else 0) + "}"
    yield "]"
    if environment.has_model and replay.explainer.truth_noun.endswith("values"):
        true_values = replay.simulation.label_values(replay.simulation.true_values)
        yield f',\n "true_values": {format_json(nullify_by_name(true_values))}'
        if state_values := label_state_values(replay.simulation):
            yield f',\n "true_state_values": {format_json(nullify_by_name(state_values))}'
    yield "}\n"


def _list_update_keys(
    replay: Replay, learner_index: int, keys: Sequence[str] = _UPDATE_KEYS
) -> list[str]:
    config = replay.config.select_learner(learner_index)
    columns = set(
        SimulationRunner(config).create_simulation().create_empty_rollout().updates[0].columns
    )
    columns -= set(_OPTIONAL_KEYS).difference(config.learners[0].reported_columns)
    return [key for key in keys if key in (*columns, "error")]


def _list_columns(table: object, keys: Sequence[str], names: Sequence[str]) -> list[list[Any]]:
    name_array = np.array(names, object)
    return [
        name_array[getattr(table, key)].tolist()
        if key.endswith("state")
        else nullify_non_finite(getattr(table, key))
        for key in keys
    ]


def _format_json_rows(
    tables: Iterable[object], keys: Sequence[str], names: Sequence[str]
) -> Iterator[str]:
    yield "["
    separator = ""
    for table in filter(None, tables):
        rows = zip(*_list_columns(table, keys, names), strict=True)
        yield separator + format_json([dict(zip(keys, row, strict=True)) for row in rows])[1:-1]
        separator = ", "
    yield "]"


def _format_final_fields(simulation: Simulation, learner_index: int) -> str:
    values = format_json(nullify_by_name(simulation.get_named_estimates(learner_index)))
    if state_values := label_state_values(simulation, learner_index):
        values += f', "state_values": {format_json(nullify_by_name(state_values))}'
    if policy_values := label_policy_values(simulation, learner_index):
        values += f', "true_policy_values": {format_json(nullify_by_name(policy_values))}'
    return f'"values": {values}, "diverged": {format_json(simulation.has_diverged(learner_index))}'
