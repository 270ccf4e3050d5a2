"""Mark a student's own estimates, and find where and why they went wrong."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from tdviz.core.arrays import FloatArray
from tdviz.core.formatting import PRINT_DIGITS, format_number
from tdviz.simulation.timeline import Timeline
from tdviz.teaching.answers import Answer, parse_answers
from tdviz.teaching.homework.histories import (
    EstimateHistory,
    compute_history,
    iterate_misconception_histories,
    iterate_rounded_values,
)
from tdviz.teaching.homework.sheet import AnswerSheet, Cell
from tdviz.teaching.misconceptions import Misconception
from tdviz.teaching.questions import create_question

type _Answers = Mapping[Cell, list[Answer]]  # each reading of each cell's text


class Mark(StrEnum):
    CORRECT = "✓"
    WRONG = "✗"
    UNCLEAR = "?"  # not a number, or rounded too coarsely


class Verdict(NamedTuple):
    marks: dict[Cell, Mark]
    message: str
    step: int | None = None  # of the first update that must have differed
    update_index: int = 0  # among that step's updates


def mark_answers(sheet: AnswerSheet, texts: Mapping[Cell, str]) -> dict[Cell, Mark]:
    """Return the mark of each of `texts` that is not blank."""
    answers = {
        (row, sheet.columns[column]): each for (row, column), each in _parse_cells(texts).items()
    }
    steps = sheet.steps[: max((row for row, _ in answers), default=0) + 1]
    exact = compute_history(sheet.exercise, steps).values
    accepted = [exact, *iterate_rounded_values(sheet.exercise, steps, answers)]
    return {
        (row, sheet.columns.index(index)): _mark_cell(
            each, [values[row, index] for values in accepted]
        )
        for (row, index), each in answers.items()
    }


def check_answers(sheet: AnswerSheet, texts: Mapping[Cell, str]) -> Verdict:
    """Mark `texts`, and explain the first wrong one."""
    marks = mark_answers(sheet, texts)
    if wrong_cells := [cell for cell, mark in marks.items() if mark is Mark.WRONG]:
        row = wrong_cells[0][0]
        checked = {
            cell: each
            for cell, each in _parse_cells(texts).items()
            if cell[0] <= row and marks[cell] is not Mark.UNCLEAR
        }
        history = compute_history(sheet.exercise, sheet.steps)
        return _Diagnoser(sheet, history).explain_row(row, checked, marks)
    if Mark.UNCLEAR in marks.values():
        return Verdict(marks, "Where there is a ?, give a number with at least two decimals.")
    if not marks:
        return Verdict(marks, f"Type your estimates after at least one {sheet.unit}.")
    summary = f"All {len(marks)} values are" if len(marks) > 1 else "That value is"
    return Verdict(marks, f"✓ {summary} right.")


def _parse_cells(texts: Mapping[Cell, str]) -> _Answers:
    return {cell: parse_answers(text) for cell, text in sorted(texts.items()) if text.strip()}


def _mark_cell(answers: Sequence[Answer], accepted: Sequence[float]) -> Mark:
    """The first of `accepted` is exact. A 0 claims no change, so it is no rounding of 0.04."""
    if any(answer.is_correct_for(float(value)) for answer in answers for value in accepted):
        return Mark.CORRECT
    exact = float(accepted[0])
    is_coarse = any(
        answer.is_coarse_rounding_of(exact) and (answer.value or not round(exact, 2))
        for answer in answers
    )
    return Mark.UNCLEAR if is_coarse or not answers else Mark.WRONG


@dataclass(frozen=True, eq=False)
class _Diagnoser:
    sheet: AnswerSheet
    history: EstimateHistory  # the right one

    def explain_row(
        self, row: int, answers: Mapping[Cell, list[Answer]], marks: dict[Cell, Mark]
    ) -> Verdict:
        """Explain the first wrong `row`, from the `answers` up to it."""
        updates = self.sheet.exercise.updates
        wrong_cells = [cell for cell in answers if marks[cell] is Mark.WRONG]
        suspects = {cell: self._list_suspect_updates(cell, answers) for cell in wrong_cells}
        cell = min(wrong_cells, key=lambda each: min(suspects[each], default=len(updates)))
        subject = self.sheet.subjects[cell[1]]
        expected = format_number(self._get_value(self.history.values, cell), PRINT_DIGITS)
        message = f"✗ After {self.sheet.unit} {row + 1}, {subject} should be {expected}."
        if (hint := self._describe_other_rows(answers, wrong_cells)) is not None:
            return Verdict(marks, f"{message} {hint}", self.sheet.steps[row])
        misconceptions: list[Misconception] = []
        indices = suspects[cell]
        for misconception, history in iterate_misconception_histories(
            self.sheet.exercise, self.sheet.steps
        ):
            if all(
                any(
                    answer.is_correct_for(self._get_value(history.values, each)) for answer in given
                )
                for each, given in answers.items()
            ):
                if not misconceptions:
                    indices = self._list_differing_updates(history, row) or indices
                misconceptions.append(misconception)
        if not misconceptions and indices:
            misconceptions = list(self._diagnose_update(indices[-1], answers[cell]))
            indices = indices[-1:] if misconceptions else indices
        if indices:
            update = updates.get_row(indices[0])
            subject = self.sheet.exercise.explainer.format_subject(update.state)
            message += f" Look at the update of {subject} at step {update.step}, now on show."
        else:
            message += " No update has changed it since it was last right."
        if misconceptions:
            message += f" It looks as if you {', or '.join(dict.fromkeys(misconceptions))}."
        if not indices:
            return Verdict(marks, message, self.sheet.steps[row])
        return Verdict(marks, message, update.step, self._get_offset_in_step(indices[0]))

    def _get_offset_in_step(self, index: int) -> int:
        steps = self.sheet.exercise.updates.step
        return index - int(steps.searchsorted(steps[index]))

    def _list_suspect_updates(self, cell: Cell, answers: Mapping[Cell, object]) -> list[int]:
        """Return the updates of `cell`'s estimate since the student last had it right."""
        row, column = cell
        steps = [self.sheet.steps[each] for each in range(row) if (each, column) in answers]
        updates = self.sheet.exercise.updates
        is_between = (updates.step > max(steps, default=0)) & (
            updates.step <= self.sheet.steps[row]
        )
        indices: list[int] = np.flatnonzero(
            is_between & (updates.state == self.sheet.columns[column])
        ).tolist()
        return indices

    def _list_differing_updates(self, history: EstimateHistory, row: int) -> list[int]:
        """Return the updates up to `row` whose result differs in `history`, if they correspond."""
        updates = self.sheet.exercise.updates
        if not np.array_equal(history.updated_indices, updates.state):
            return []
        differs = ~np.isclose(history.new_values, updates.new, rtol=1e-9, atol=0)
        indices: list[int] = np.flatnonzero(
            differs & (updates.step <= self.sheet.steps[row])
        ).tolist()
        return indices

    def _diagnose_update(self, index: int, answers: list[Answer]) -> Iterator[Misconception]:
        """Yield each misconception that gives one of `answers` if it affects that update alone."""
        if not self.sheet.exercise.learner.supports_practice:
            return
        timeline = Timeline(self.sheet.exercise.config)
        timeline.seek_step(int(self.sheet.exercise.updates.step[index]) - 1)
        question = create_question(timeline, 0, self._get_offset_in_step(index))
        for wrong in question.wrong_answers if question else ():
            if any(answer.is_correct_for(wrong.new) for answer in answers):
                yield wrong.misconception

    def _get_value(self, values: FloatArray, cell: Cell) -> float:
        return float(values[cell[0], self.sheet.columns[cell[1]]])

    def _describe_other_rows(self, answers: _Answers, wrong_cells: Sequence[Cell]) -> str | None:
        """Return a hint if the first answers are right, but for the end or another kind of row."""

        def matches_answers(values: FloatArray, row_offset: int) -> bool:
            return all(
                row + row_offset < len(values)
                and any(
                    each.is_correct_for(self._get_value(values, (row + row_offset, column)))
                    for each in given
                )
                for (row, column), given in answers.items()
            )

        sheet = self.sheet
        if len(answers) < 2 or not any(answers[cell][0].value for cell in wrong_cells):
            return None  # too little to tell
        if matches_answers(self.history.values, len(sheet.steps) - 1):
            return f"Yours are right after {sheet.unit} {len(sheet.steps)}, in the last row."
        for unit, steps in sheet.steps_by_unit.items():
            if unit != sheet.unit and matches_answers(
                compute_history(sheet.exercise, steps).values, 0
            ):
                return f"Yours are right after each {unit}; choose that above the table."
        return None
