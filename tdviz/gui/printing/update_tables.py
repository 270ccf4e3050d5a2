"""An exercise's updates as a table: empty for the student, and worked for the key."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tdviz.algorithms.families import TraceAlgorithm
from tdviz.core.formatting import PRINT_DIGITS, format_number, format_signed
from tdviz.core.records import ControlUpdate
from tdviz.environments.bandit import Bandit
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.printing.pages import PdfPages
from tdviz.gui.printing.table import FONT_SIZE, Column, Row, draw_table
from tdviz.reports.replay import Replay
from tdviz.teaching.exercise import Exercise
from tdviz.teaching.explanations.base import UpdateExplanation
from tdviz.teaching.formula import Role, Term

_MAX_INLINE_NOTE_LENGTH = 26  # letters; a longer one has its own line
_NBSP = "\N{NBSP}"


class _Entry(NamedTuple):
    episode: int | None
    step: int  # of the visit that is updated, which may be long before the update
    move: str
    explanation: UpdateExplanation | None
    amounts: tuple[str, ...] = ()  # the target and the error
    note: str = ""


def _iterate_entries(exercise: Exercise) -> Iterator[_Entry]:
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
            elif isinstance(environment, TabularMDP) and isinstance(update, ControlUpdate):
                state, action, reward, next_state = exercise.explainer.list_given_cells(step - 1)
                pull = f"{state}, {action} → {next_state}, r = {reward}"
                if update.simulated:
                    pull = _describe_simulated_move(environment, update)
                pull += f" ({entry.explanation.subject[:2]})" * bool(update.other_action_values)
            move = moves.get(step, pull).replace(" = ", f"{_NBSP}={_NBSP}")
            amounts = (
                format_number(update.target, PRINT_DIGITS),
                format_number(update.error, PRINT_DIGITS),
            )
            yield _Entry(entry.episode, step, move, entry.explanation, amounts, entry.note)
        elif isinstance(environment, TabularMDP):
            yield _Entry(entry.episode, entry.step, "", None, note=f"No update: {entry.note}.")
        elif (
            isinstance(environment, MarkovRewardProcess)
            and environment.given.truncated[entry.step - 1]
        ):
            note = "The episode is cut off here, so it has no complete return."
            yield _Entry(entry.episode, entry.step, "", None, note=note)


def _create_leading_columns(
    pages: PdfPages, exercise: Exercise, entries: list[_Entry]
) -> list[Column]:
    widest = max((pages.theme.measure_text(each.move, FONT_SIZE) for each in entries), default=0)
    title = "Pull" if isinstance(exercise.config.environment, Bandit) else "Move"
    title = "State" if exercise.learner.is_planner else title
    return [Column("Step", 48), Column(title, min(190, max(90, widest + 24)))]


def _group_rows(
    exercise: Exercise, entries: list[_Entry], create_row: Callable[[_Entry], Row]
) -> list[Row]:
    """Return a row for each of `entries`, under the title of its episode or sweep."""
    unit = "Sweep" if exercise.learner.is_planner else "Episode"
    rows = []
    for episode, group in groupby(entries, lambda entry: entry.episode):
        if episode and not exercise.learner.is_batch:
            rows.append(Row([f"{unit} {episode}"], "group"))
        rows += map(create_row, group)
    return rows


def draw_blank_table(pages: PdfPages, exercise: Exercise) -> None:
    """Draw a row to fill in for each update of `exercise`."""
    if exercise.learner.is_batch:  # it is solved, not stepped through
        names = exercise.final_simulation.get_named_estimates(0)
        columns = [Column("State", 230), Column("Estimate", 0, Role.NEW)]
        draw_table(pages, columns, [Row([name], "handwritten") for name in names])
        return
    entries = [entry for entry in _iterate_entries(exercise) if entry.explanation]
    columns = [
        *_create_leading_columns(pages, exercise, entries),
        Column("Old estimate", 0),
        Column("Target", 0, Role.TARGET),
        Column("Error", 0, Role.ERROR),
        Column("New estimate", 0, Role.NEW),
    ]
    rows = _group_rows(
        exercise, entries, lambda entry: Row([str(entry.step), entry.move], "handwritten")
    )
    draw_table(pages, columns, rows)


def draw_worked_table(pages: PdfPages, exercise: Exercise) -> None:
    """Draw the arithmetic of each update of `exercise`."""
    entries = list(_iterate_entries(exercise))
    is_batch = exercise.learner.is_batch
    columns = [Column("Update", 0, Role.NEW)]
    if is_batch:
        columns.insert(0, Column("After episode", 120))
    else:
        texts = (text for entry in entries for text in entry.amounts)
        widest = max([44, *(pages.theme.measure_text(text, FONT_SIZE) for text in texts)])
        amounts = [
            Column("Target", widest + 22, Role.TARGET),
            Column("Error", widest + 22, Role.ERROR),
        ]
        columns = [*_create_leading_columns(pages, exercise, entries), *columns, *amounts]
    trace_notes = _describe_trace_updates(exercise)

    def create_row(entry: _Entry) -> Row:
        if entry.explanation is None:
            return Row([entry.note], "note")
        note = trace_notes.get(entry.step, entry.note)
        line = entry.explanation.result_last
        if len(note) > _MAX_INLINE_NOTE_LENGTH:
            line = (*line, Term(f"\N{LINE SEPARATOR}{note}", Role.MUTED))
        elif note:
            line = (*line, Term(f"  ({note.replace(' ', _NBSP)})", Role.MUTED))
        if is_batch:
            return Row([str(entry.episode), line])
        return Row([str(entry.step), entry.move, line, *entry.amounts])

    draw_table(pages, columns, _group_rows(exercise, entries, create_row))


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


def _describe_simulated_move(mdp: TabularMDP, update: ControlUpdate) -> str:
    state, action = mdp.split_pair(update.state)
    move = f"{mdp.state_names[state]}, {mdp.action_names[state][action]}"
    reward = format_signed(update.reward, PRINT_DIGITS)
    return f"{move} → {mdp.state_names[update.next_state]}, r = {reward} (simulated)"
