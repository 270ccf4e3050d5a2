"""One run as a hand calculation, for the terminal."""

import math
from collections.abc import Iterator

from tdviz.core.formatting import PRINT_DIGITS, format_count, format_values
from tdviz.lessons.running import label_policy_values, label_state_values
from tdviz.reports.replay import Replay
from tdviz.simulation.base import Simulation
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.teaching.formula import format_formula
from tdviz.teaching.noise import get_display_values
from tdviz.teaching.truth import (
    OTHER_SOLUTION_REMARK,
    describe_evaluated_policy,
    describe_missing_optimum,
)


def format_run_table(replay: Replay, is_summary: bool = False) -> Iterator[str]:
    """Yield the text of `replay`. With `is_summary` it has only the final estimates."""
    if is_summary:
        simulation = replay.finish_run()
        yield f"After {format_count(simulation.step, 'step')}\n"
        for index, name in enumerate(replay.learner_names):
            yield f"{name}: {_format_estimates(simulation, index)}\n"
            yield from _format_remarks(simulation, index)
    else:
        for index, name in enumerate(replay.learner_names):
            yield f"{name}:  {replay.format_initial_rule(index)}\n"
            yield from _format_lines(replay, index)
            step_count = format_count(replay.simulation.step, "step")
            yield f"  After {step_count}: {_format_estimates(replay.simulation, 0)}\n"
            yield from _format_remarks(replay.simulation, 0)
            yield "\n"
    yield _format_true_values(replay)


def _format_lines(replay: Replay, learner_index: int) -> Iterator[str]:
    move_width = 2 * max(map(len, replay.config.environment.names)) + 11
    width = 0
    episode = None
    unit = "Sweep" if replay.config.learners[learner_index].is_planner else "Episode"
    for line in replay.iterate_lines(learner_index):
        if line.move:
            width = move_width
        if line.new_rule:
            yield f"  From step {line.step}:  {line.new_rule}\n"
        if line.episode != episode:
            episode = line.episode
            yield f"  {unit} {episode}\n"
        text = line.note
        if line.explanation:
            text = format_formula(line.explanation.result_last) + (f"   ({text})" if text else "")
        yield f"  {line.step:4}  {line.move:{width}}  {text}\n"


def _format_estimates(simulation: Simulation, learner_index: int) -> str:
    suffix = " (diverged)" if simulation.has_diverged(learner_index) else ""
    return format_values(get_display_values(simulation, learner_index), PRINT_DIGITS) + suffix


def _format_remarks(simulation: Simulation, learner_index: int) -> Iterator[str]:
    """Yield the lines that explain why a planner's values may rightly differ from the optimum."""
    if not isinstance(simulation, ControlSimulation):
        return
    if policy := describe_evaluated_policy(simulation, learner_index):
        values = format_values(label_policy_values(simulation, learner_index), PRINT_DIGITS)
        yield f"  True values of {policy}: {values}\n"
    if simulation.has_other_solution(learner_index):
        yield f"  {OTHER_SOLUTION_REMARK}\n"


def _format_true_values(replay: Replay) -> str:
    simulation = replay.simulation
    true_values = label_state_values(simulation) or simulation.label_values(simulation.true_values)
    if (step_limit := simulation.environment.step_limit) is not None:
        return (
            f"The given experience has {format_count(step_limit, 'step')}, and implies no truth.\n"
        )
    if not replay.explainer.truth_noun:
        return ""
    has_planner = any(learner.is_planner for learner in replay.config.learners)
    if all(map(math.isnan, true_values.values())):
        remark = " Planning cannot converge; lower γ." * has_planner
        return f"True values: none, as the rewards never stop and nothing discounts them.{remark}\n"
    text = f"True {replay.explainer.truth_noun}: {format_values(true_values, PRINT_DIGITS)}\n"
    if isinstance(simulation, ControlSimulation) and (
        remark := describe_missing_optimum(simulation, has_planner)
    ):
        text += f"{remark}\n"
    return text
