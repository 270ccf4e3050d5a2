"""An exercise's updates as a table: empty for the student, and worked for the key."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tdviz.algorithms.families import TraceAlgorithm
from tdviz.core.formatting import PRINT_DIGITS, format_number
from tdviz.environments.bandit import Bandit
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.printing.pages import PdfPages
from tdviz.gui.printing.table import Column, PdfTable
from tdviz.reports.replay import Replay
from tdviz.teaching.exercise import Exercise
from tdviz.teaching.explanations.base import UpdateExplanation
from tdviz.teaching.formula import Role, Term

_HANDWRITING_HEIGHT = 30  # a row's height
_MAX_INLINE_NOTE_LENGTH = 26  # letters; a longer one has its own line
_NBSP = "\N{NBSP}"


class _Row(NamedTuple):
    episode: int | None
    step: int  # of the visit that is updated, which may be long before the update
    move: str
    explanation: UpdateExplanation | None
    amounts: tuple[str, ...] = ()  # the target and the error
    note: str = ""


def _iterate_rows(exercise: Exercise) -> Iterator[_Row]:
    """Each update, and each episode that was cut off."""
    moves = {}
    environment = exercise.config.environment
    for entry in Replay(exercise.config, exercise.length).iterate_lines(0):
        if entry.move:
            moves[entry.step] = entry.move
        if entry.explanation and (update := entry.explanation.update):
            step = getattr(update, "visit_step", entry.step)
            reward = format_number(update.target, PRINT_DIGITS)
            pull = f"{environment.subject_names[update.state]}, R = {reward}"
            if exercise.learner.is_planner:
                pull = environment.subject_names[update.state]
            elif isinstance(environment, TabularMDP):
                state, action, reward, next_state = exercise.explainer.list_given_cells(step - 1)
                pull = f"{state}, {action} → {next_state}, r = {reward}"
                pull += f" ({entry.explanation.subject[:2]})" * (exercise.learner.table_count > 1)
            move = moves.get(step, pull).replace(" = ", f"{_NBSP}={_NBSP}")
            amounts = (
                format_number(update.target, PRINT_DIGITS),
                format_number(update.error, PRINT_DIGITS),
            )
            yield _Row(entry.episode, step, move, entry.explanation, amounts, entry.note)
        elif isinstance(environment, TabularMDP):
            yield _Row(entry.episode, entry.step, "", None, note=f"No update: {entry.note}.")
        elif (
            isinstance(environment, MarkovRewardProcess)
            and environment.given.truncated[entry.step - 1]
        ):
            yield _Row(entry.episode, entry.step, "", None)


def _create_leading_columns(pages: PdfPages, exercise: Exercise, rows: list[_Row]) -> list[Column]:
    widest = max((pages.theme.measure_text(row.move, 13) for row in rows), default=0)
    title = "Pull" if isinstance(exercise.config.environment, Bandit) else "Move"
    title = "State" if exercise.learner.is_planner else title
    return [Column("Step", 48), Column(title, min(190, max(90, widest + 24)))]


def _add_episode_heading(
    table: PdfTable, exercise: Exercise, row: _Row, before: _Row | None
) -> None:
    if row.episode and (before is None or before.episode != row.episode):
        table.add_band(
            f"{'Sweep' if exercise.learner.is_planner else 'Episode'} {row.episode}",
            starts_group=True,
        )


def draw_blank_table(pages: PdfPages, exercise: Exercise) -> None:
    """Draw a row to fill in for each update of `exercise`."""
    if exercise.learner.is_batch:  # it is solved, not stepped through
        table = PdfTable(
            pages, [Column("State", 230), Column("Estimate", 0, Role.NEW)], _HANDWRITING_HEIGHT
        )
        for name in exercise.final_simulation.get_named_estimates(0):
            table.add_row(name)
        return
    rows = [row for row in _iterate_rows(exercise) if row.explanation]
    columns = [
        *_create_leading_columns(pages, exercise, rows),
        Column("Old estimate", 0),
        Column("Target", 0, Role.TARGET),
        Column("Error", 0, Role.ERROR),
        Column("New estimate", 0, Role.NEW),
    ]
    table = PdfTable(pages, columns, _HANDWRITING_HEIGHT)
    for before, row in zip([None, *rows], rows, strict=False):
        _add_episode_heading(table, exercise, row, before)
        table.add_row(str(row.step), row.move)


def draw_worked_table(pages: PdfPages, exercise: Exercise) -> None:
    """Draw the arithmetic of each update of `exercise`."""
    rows = list(_iterate_rows(exercise))
    is_batch = exercise.learner.is_batch
    columns = [Column("Update", 0, Role.NEW)]
    if is_batch:
        columns.insert(0, Column("After episode", 120))
    else:
        widest = max(
            [44, *(pages.theme.measure_text(text, 13) for row in rows for text in row.amounts)]
        )
        amounts = [
            Column("Target", widest + 22, Role.TARGET),
            Column("Error", widest + 22, Role.ERROR),
        ]
        columns = [*_create_leading_columns(pages, exercise, rows), *columns, *amounts]
    table = PdfTable(pages, columns)
    trace_notes = _describe_trace_updates(exercise)
    for before, row in zip([None, *rows], rows, strict=False):
        if not is_batch:
            _add_episode_heading(table, exercise, row, before)
        if row.explanation is None:
            table.add_band(row.note or "The episode is cut off here, so it has no complete return.")
            continue
        note = trace_notes.get(row.step, row.note)
        line = row.explanation.result_last
        if len(note) > _MAX_INLINE_NOTE_LENGTH:
            line = (*line, Term(f"\N{LINE SEPARATOR}{note}", Role.MUTED))
        elif note:
            line = (*line, Term(f"  ({note.replace(' ', _NBSP)})", Role.MUTED))
        if is_batch:
            table.add_row(str(row.episode), line)
        else:
            table.add_row(str(row.step), row.move, line, *row.amounts)


def _describe_trace_updates(exercise: Exercise) -> dict[int, str]:
    """For each step of TD(λ), the other estimates that its traces moved."""
    if not isinstance(exercise.learner, TraceAlgorithm):
        return {}
    simulations = list(exercise.iterate_simulations(range(exercise.length.count + 1)))
    notes = {}
    for before, after, visited in zip(
        simulations, simulations[1:], exercise.updates.state, strict=False
    ):
        values = after.get_estimates(0)
        changed = np.flatnonzero(values != before.get_estimates(0))
        others = {
            after.environment.names[each]: values[each] for each in changed if each != visited
        }
        notes[after.step] = (
            f"by their traces, {exercise.format_estimates(others)}" if others else ""
        )
    return notes
