"""A run to report on. Reports play it once for each learner, and so never hold it in memory."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.core.formatting import PRINT_DIGITS, format_number
from tdviz.core.records import Update
from tdviz.simulation.base import Rollout, Simulation
from tdviz.simulation.config import RunConfig, RunLength
from tdviz.simulation.runner import MAX_BLOCK_SIZE, SimulationRunner
from tdviz.teaching.explanations.base import UpdateExplanation
from tdviz.teaching.explanations.registry import create_explainer
from tdviz.teaching.formula import format_formula

_CONTEXT_STEP_COUNT = 8  # enough earlier steps to write out any sum of rewards that is shown


@dataclass(frozen=True)
class ReportLine:
    """One line of a hand calculation: a step, an update, or both."""

    step: int
    episode: int | None
    move: str
    explanation: UpdateExplanation | None
    note: str
    new_rule: str = ""  # the rule in symbols, on the first line after an event has changed it


class Replay:
    def __init__(
        self,
        config: RunConfig,
        length: RunLength,
        report_progress: Callable[[int], object] = lambda _: None,
        block_size: int = MAX_BLOCK_SIZE,
    ) -> None:
        """`report_progress` receives each further amount of `length` that is complete."""
        self.config = config
        self.length = length
        self.explainer = create_explainer(config.environment)
        self._report_progress = report_progress
        self._block_size = block_size
        runner = SimulationRunner(config)
        self.simulation = runner.apply_events(runner.create_simulation())  # the latest played
        self.learner_names = self.simulation.learner_names

    def format_initial_rule(self, learner_index: int) -> str:
        """Return a learner's rule at step 0."""
        return format_formula(self.explainer.get_rule(self.config.learners[learner_index]))

    def iterate_rollouts(self, learner_index: int | None = None) -> Iterator[Rollout]:
        """Play one learner, which becomes learner 0; or play all of them, omitting the updates."""
        is_summary = learner_index is None
        config = self.config if learner_index is None else self.config.select_learner(learner_index)
        runner = SimulationRunner(config)
        self.simulation = runner.apply_events(runner.create_simulation())
        for simulation, rollout in runner.iterate_rollouts(
            self.length, self._block_size, is_summary
        ):
            previous_progress = self.simulation.measure_progress(self.length)
            self._report_progress(simulation.measure_progress(self.length) - previous_progress)
            self.simulation = simulation
            yield rollout

    def finish_run(self) -> Simulation:
        """Return the final state of all learners."""
        deque(self.iterate_rollouts(), maxlen=0)
        return self.simulation

    def iterate_lines(self, learner_index: int) -> Iterator[ReportLine]:
        """Yield a learner's hand calculation."""
        learner = self.config.learners[learner_index]
        printed_rule = self.format_initial_rule(learner_index)
        recent = None
        for rollout in self.iterate_rollouts(learner_index):
            if recent is None or rollout.transitions is None:
                recent = rollout
            else:
                first_step = int(rollout.transitions.step[0]) - _CONTEXT_STEP_COUNT
                recent = recent.append_rollout(rollout, first_step)
            explanations = (
                self.explainer.explain_update(learner, update, recent, PRINT_DIGITS)
                for update in rollout.updates[0]
            )
            lines = self._arrange_lines(learner, rollout, explanations)
            rule = format_formula(self.explainer.get_rule(learner))
            for line in islice(lines, rule != printed_rule):
                printed_rule = rule
                yield replace(line, new_rule=rule)
            yield from lines
            learner = self.simulation.learners[0]  # an event here concerns the next rollout

    def _get_episode(self, learner: Algorithm, update: Update) -> int | None:
        """Return the number of `update`'s episode, or of a planner's sweep."""
        if learner.is_planner:
            return (update.step - 1) // self.config.environment.sweep_length + 1
        return getattr(update, "episode", None)

    def _arrange_lines(
        self, learner: Algorithm, rollout: Rollout, explanations: Iterator[UpdateExplanation]
    ) -> Iterator[ReportLine]:
        steps = rollout.transitions
        if steps is None or learner.is_planner:
            lines = [
                ReportLine(
                    each.update.step, self._get_episode(learner, each.update), "", each, each.note
                )
                for each in explanations
            ]
            if rollout.moves:
                notes = rollout.moves[0].list_skipped_updates()
                episodes = dict(
                    zip(
                        rollout.moves[0].step.tolist(),
                        rollout.moves[0].episode.tolist(),
                        strict=True,
                    )
                )
                lines += [
                    ReportLine(step, episodes[step], "", None, note) for step, note in notes.items()
                ]
            yield from sorted(lines, key=lambda line: line.step)
            return
        names = self.config.environment.names
        notes = self.explainer.list_truncation_notes(rollout)
        counts = np.bincount(rollout.updates[0].step - steps.step[0], minlength=len(steps))
        columns = (steps.step, steps.episode, steps.state, steps.reward, steps.next_state, counts)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for step, episode, state, reward, next_state, update_count in rows:
            move = (
                f"{names[state]} → {names[next_state]}, r = {format_number(reward, PRINT_DIGITS)}"
            )
            for explanation in islice(explanations, update_count):
                yield ReportLine(step, episode, move, explanation, explanation.note)
                move = ""
            if step in notes or not update_count:
                yield ReportLine(step, episode, move, None, notes.get(step, "no update"))
