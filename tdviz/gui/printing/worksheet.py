"""Worksheets as a PDF: all the question sheets, then all their keys."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from PySide6.QtCore import QRectF

from tdviz.core.errors import LessonError
from tdviz.core.formatting import PRINT_DIGITS, format_number
from tdviz.core.parallel import Heartbeat
from tdviz.environments.bandit import Bandit
from tdviz.gui.painting.canvas import LEFT
from tdviz.gui.painting.text_block import TextBlock
from tdviz.gui.printing.pages import PdfPages, open_pdf
from tdviz.gui.printing.problem import draw_problem
from tdviz.gui.printing.update_tables import draw_blank_table, draw_worked_table
from tdviz.teaching.exercise import Exercise
from tdviz.teaching.explanations.registry import create_explainer
from tdviz.teaching.formula import Formula, Role, Term
from tdviz.teaching.worksheets.worksheet import Worksheet

_FONT_SIZE = 14
_INDENT = 30
_MIN_ANSWER_HEIGHT = 36
_MAX_ANSWER_HEIGHT = 130  # to write an answer in


def print_worksheets(
    sheets: Sequence[Worksheet],
    path: Path,
    paper: str,
    heartbeat: Heartbeat = lambda: None,
    key_path: Path | None = None,
) -> None:
    """Write `sheets` to `path`, and their keys to `key_path`, or else after them."""
    if key_path is not None and key_path.resolve() == path.resolve():
        raise LessonError(f"{key_path} is the worksheet itself; give the key another name")
    title = sheets[0].title
    with open_pdf(path, paper, title) as pages:
        for sheet in sheets:
            heartbeat()
            _draw_questions(pages, sheet)
        with open_pdf(key_path, paper, title) if key_path else nullcontext(pages) as key_pages:
            for sheet in sheets:
                heartbeat()
                _draw_key(key_pages, sheet)


def _draw_questions(pages: PdfPages, sheet: Worksheet) -> None:
    _draw_heading(pages, sheet, "Worksheet", has_name_field=True)
    _write_paragraph(pages, sheet.facts)
    if not draw_problem(pages, sheet) and sheet.first.learner.is_planner:
        heading = "The model, with each next state's probability and reward in brackets:"
        _write_lines(pages, heading, sheet.model_lines)
    _write_experience(pages, sheet)
    _write_question(pages, 1, sheet.task, reserved_height=110)
    pages.y += 6
    draw_blank_table(pages, sheet.first)
    _write_question(pages, 2, sheet.second_task, reserved_height=110)
    pages.y += 6
    draw_blank_table(pages, sheet.second)
    texts = [question.text for question in sheet.questions]
    needed = sum(_create_question_block(pages, text).height + 12 for text in texts)
    answer_height = (pages.body.bottom() - pages.y - needed - 1) / len(texts)
    answer_height = (
        _MAX_ANSWER_HEIGHT
        if answer_height < _MIN_ANSWER_HEIGHT
        else min(answer_height, _MAX_ANSWER_HEIGHT)
    )
    for number, text in enumerate(texts, 3):
        _write_question(pages, number, text, reserved_height=answer_height)
        pages.y += answer_height


def _draw_key(pages: PdfPages, sheet: Worksheet) -> None:
    _draw_heading(pages, sheet, "Answer key", has_name_field=False)
    _write_solution(pages, 1, sheet.task, sheet.first)
    _write_solution(pages, 2, sheet.second_task, sheet.second)
    for number, question in enumerate(sheet.questions, 3):
        _write_question(pages, number, question.text, reserved_height=40)
        _write_paragraph(pages, question.answer, _INDENT)


def _draw_heading(pages: PdfPages, sheet: Worksheet, kind: str, has_name_field: bool) -> None:
    canvas = pages.canvas
    colors = pages.canvas.colors
    kind += f" · variant {sheet.variant}" if sheet.variant else ""
    pages.begin_section(f"{sheet.title} · {kind}")
    box = pages.allocate_rect(20)
    canvas.draw_text(complex(box.left(), box.center().y()), kind, 13, colors.accent, LEFT, True)
    if has_name_field:
        start = complex(box.right() - 290, box.center().y())
        start += canvas.draw_text(start, "Name", 13, colors.muted, LEFT) + 8 + 7j
        canvas.draw_line(start, complex(box.right(), start.imag), colors.edge)
    size = pages.theme.fit_font_size(sheet.title, box.width(), 26, 18, True)
    pages.write_block(TextBlock(pages.theme, sheet.title, size, box.width(), bold=True))
    rule = pages.allocate_rect(12)
    canvas.fill_rect(QRectF(rule.left(), rule.top() + 2, rule.width(), 1.5), colors.foreground)


def _write_paragraph(pages: PdfPages, text: str | Formula, indent: float = 0) -> None:
    pages.write_block(TextBlock(pages.theme, text, _FONT_SIZE, pages.body.width() - indent), indent)


def _write_experience(pages: PdfPages, sheet: Worksheet) -> None:
    environment = sheet.environment
    if sheet.first.learner.is_planner and sheet.second.learner.is_planner:
        return
    if not isinstance(environment, Bandit):
        lines = {f"Episode {number}": text for number, text in enumerate(sheet.episodes, 1)}
    else:
        pulls = zip(environment.given_arms, environment.given_rewards.tolist(), strict=True)
        texts = (
            f"{environment.names[arm]}\N{NBSP}({format_number(reward, PRINT_DIGITS)})"
            for arm, reward in pulls
        )
        lines = {"Pulls": ", ".join(texts)}
    _write_lines(pages, "The experience, with each reward in brackets:", lines)


def _write_lines(pages: PdfPages, heading: str, lines: Mapping[str, str]) -> None:
    """Write `heading`, and then each text of `lines` beside its label."""
    pages.y += 6
    pages.ensure_space(60)
    _write_paragraph(pages, heading)
    indent = max(pages.theme.measure_text(label, 13, True) for label in lines) + 16
    for label, text in lines.items():
        block = TextBlock(pages.theme, text, _FONT_SIZE, pages.body.width() - indent)
        pages.ensure_space(block.leading)
        position = complex(pages.body.left(), pages.y + block.leading / 2)
        pages.canvas.draw_text(position, label, 13, pages.canvas.colors.muted, LEFT, True)
        pages.write_block(block, indent)


def _create_question_block(pages: PdfPages, text: str) -> TextBlock:
    return TextBlock(pages.theme, text, _FONT_SIZE, pages.body.width() - _INDENT, bold=True)


def _write_question(pages: PdfPages, number: int, text: str, reserved_height: float) -> None:
    """Write a numbered question, on the same page as the next `reserved_height`."""
    canvas = pages.canvas
    block = _create_question_block(pages, text)
    pages.y += 12
    pages.ensure_space(block.height + reserved_height)
    position = complex(pages.body.left() + 10, pages.y + block.leading / 2)
    canvas.draw_circle(position, 10, canvas.colors.foreground)
    canvas.draw_text(position, str(number), 12, canvas.colors.panel, bold=True)
    pages.write_block(block, _INDENT)


def _write_solution(pages: PdfPages, number: int, task: str, exercise: Exercise) -> None:
    _write_question(pages, number, task, reserved_height=130)
    _write_paragraph(
        pages, create_explainer(exercise.config.environment).get_rule(exercise.learner), _INDENT
    )
    pages.y += 4
    draw_worked_table(pages, exercise)
    pages.y += 4
    result = exercise.format_estimates(exercise.final_estimates)
    lead = "The estimates end at" if len(exercise.updates) else "There is no update, so still"
    _write_paragraph(pages, (Term(lead), Term(result, Role.NEW)), _INDENT)
