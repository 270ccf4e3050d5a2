"""Distribute pasted answers over the sheet. Headings decide the columns, and labels the rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from tdviz.core.errors import LessonError, create_unknown_error
from tdviz.core.formatting import PRINT_DIGITS, format_count, format_number
from tdviz.lessons.names import NUMBER_PAIR
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.named_values import (
    read_named_values,
    read_plain_lines,
    read_subject,
)
from tdviz.lessons.text.tables import is_rule, iterate_token_groups
from tdviz.lessons.text.tokenizer import NAME_KINDS, Token, TokenKind
from tdviz.lessons.text.vocabulary import EPISODE_WORD, STEP_WORD, WEAK_LABEL_WORD
from tdviz.teaching.answers import parse_answers
from tdviz.teaching.homework.sheet import AnswerSheet, Cell

_ROW_LABEL = re.compile(
    r"""[\s|*#]*+(?:after\ (?:the\ )?)?(?:
        (?P<initial>initial(?:ly|\ values?)?|init|start|before)\b
      | (?P<final>final(?:ly|\ values?)?|end)\b
      | (?P<word>[^\W\d_]++\.?(?:\ [^\W\d_]++)??)?\ ?[=\#_]?\ ?(?P<number>\d{1,6}+)(?![.,/]\d)
      | \((?P<bracketed>\d{1,6})\)
    )(?P<mark>\ ?[:)]|\.(?=\s|$))?\**""",
    re.IGNORECASE | re.VERBOSE,
)
_LABEL_WORDS = (EPISODE_WORD, STEP_WORD, WEAK_LABEL_WORD, re.compile("(?i)update|row"))
_EMPTY_CELL = re.compile(r"[-–—?]?")
_FINAL_ROW = -1


class Paste(NamedTuple):
    sheet: AnswerSheet  # with the kind of row that the text has
    cells: dict[Cell, str]


@dataclass
class _Row:
    """`number` counts from 1, with 0 for the initial values. The keys of `texts` are columns."""

    number: int | None = None
    word: str = ""
    texts: dict[int, str] = field(default_factory=dict)
    has_names: bool = False


def distribute_text(sheet: AnswerSheet, text: str, origin: Cell) -> Paste:
    """Return the cells that `text` fills. What it leaves open starts at `origin`.

    Raises LessonError.
    """
    rows = _PasteReader(sheet, origin[1]).read_rows(text)
    first_sheet = sheet
    sheet = _select_unit(sheet, rows, origin[0])
    cells = {}
    index = origin[0] if sheet is first_sheet else 0
    for row in rows:
        if row.number == 0:
            _check_initial_values(sheet, row)
            index = 0
            continue
        if row.number is not None:
            index = len(sheet.steps) - 1 if row.number == _FINAL_ROW else row.number - 1
        for column, number in row.texts.items():
            if (index, column) in cells:
                raise LessonError(f"{sheet.unit} {index + 1} is given twice; keep one")
            cells[index, column] = number
        index += 1
    row_count, column_count = len(sheet.steps), len(sheet.columns)
    if any(row >= row_count or column >= column_count for row, column in cells):
        size = f"{format_count(row_count, 'row')} of {format_count(column_count, 'value')}"
        last_row, last_column = (1 + max(indices) for indices in zip(*cells, strict=True))
        cause = (
            f"the pasted text does not fit, as it reaches row {last_row} and column {last_column}"
        )
        raise LessonError(f"{cause}; the table has {size}")
    return Paste(sheet, cells)


def _select_unit(sheet: AnswerSheet, rows: Sequence[_Row], first_index: int) -> AnswerSheet:
    """A label's word names the kind of row. So does a row beyond the last episode."""
    longest, shortest = (list(sheet.steps_by_unit)[index] for index in (0, -1))
    words = {row.word.lower() for row in rows}
    if any(word.startswith("ep") for word in words):
        return sheet.select_unit(longest)
    numbers = [row.number or 0 for row in rows]
    row_count = max([first_index + sum(row.number is None for row in rows), *numbers])
    has_step_word = any(STEP_WORD.fullmatch(word) or word in ("sample", "update") for word in words)
    return sheet.select_unit(shortest) if has_step_word or row_count > len(sheet.steps) else sheet


def _check_initial_values(sheet: AnswerSheet, row: _Row) -> None:
    """Row 0 holds the initial values, unless a program has numbered the episodes from 0."""
    values = sheet.exercise.initial_simulation.get_subject_values(0)
    for column, (index, subject) in enumerate(zip(sheet.columns, sheet.subjects, strict=True)):
        answers = parse_answers(row.texts.get(column, ""))
        if answers and not any(answer.is_correct_for(values[index]) for answer in answers):
            expected = format_number(values[index], PRINT_DIGITS)
            cause = f"row 0 is the initial values, but {subject} starts at {expected}"
            remedy = f"correct it, or number each {sheet.unit} from 1"
            raise LessonError(f"{cause}, not {row.texts[column]}; {remedy}")


class _PasteReader:
    def __init__(self, sheet: AnswerSheet, first_column: int) -> None:
        environment = sheet.exercise.config.environment
        names = environment.subject_names
        self._columns = {names[index]: column for column, index in enumerate(sheet.columns)}
        self._all_names = {*names, *getattr(environment, "state_names", ())}
        self._first_column = first_column
        self._heading: list[int | None] = []  # the column of each cell, or None if it has none
        self._corner = ""  # the heading of a first column that numbers the rows

    def read_rows(self, text: str) -> list[_Row]:
        """Return the rows of `text`. Raises LessonError."""
        lines = [each for each in read_plain_lines(text, self._all_names) if not is_rule(each)]
        try:
            if rows := self._read_transposed_table(lines):
                return rows
            for line in lines:
                if (row := self._read_line(line)) and not self._extend_last_row(rows, row):
                    rows.append(row)
        except TextError as error:
            raise error.add_context([text]) from None
        self._remove_counter_column(rows)
        return [self._apply_heading(row) for row in rows]

    def _find_column(self, line: Line, tokens: Sequence[Token]) -> int | None:
        """Return the column of a subject, or None if the sheet omits it. Raises LessonError."""
        return self._get_column(read_subject(line, tokens, self._all_names))

    def _get_column(self, key: tuple[str, ...]) -> int | None:
        name = " ".join(key)
        if name not in self._all_names:
            raise create_unknown_error("name", name, self._columns)
        return self._columns.get(name)

    def _is_subject(self, line: Line, tokens: Sequence[Token]) -> bool:
        return (
            bool(tokens)
            and " ".join(read_subject(line, tokens, self._all_names)) in self._all_names
        )

    def _read_line(self, line: Line) -> _Row | None:
        if self._read_heading(line):
            return None
        row, tokens = self._read_label(line)
        names = [token for token in tokens if token.kind in NAME_KINDS]
        has_signs = any(token.kind is TokenKind.ASSIGNMENT for token in tokens)
        if has_signs or any(not re.fullmatch(NUMBER_PAIR, token.text) for token in names):
            row.has_names = True
            for value in read_named_values(line, tokens, self._all_names):
                if (column := self._get_column(value.key)) is not None:
                    row.texts[column] = value.number
        else:
            row.texts = dict(enumerate(_split_numbers(line, tokens)))
        return row

    def _read_label(self, line: Line) -> tuple[_Row, list[Token]]:
        """Return the row that the line's label names, and the tokens after that label."""
        match = _ROW_LABEL.match(line.text)
        label = match[0].strip(" |*#:.)") if match else ""
        word = (match["word"] or "") if match else ""
        is_name = not self._all_names.isdisjoint((label, word)) or word in ("V", "Q", "v", "q")
        is_known = any(each.fullmatch(word.rstrip(".")) for each in _LABEL_WORDS)
        if match is None or is_name or (match["number"] and not (is_known or match["mark"])):
            return _Row(), line.tokens
        number = int(match["number"] or match["bracketed"] or 0)
        tokens = [token for token in line.tokens if token.start >= match.end()]
        return _Row(_FINAL_ROW if match["final"] else number, word), tokens

    def _read_heading(self, line: Line) -> bool:
        """Take `line` as the heading if it names columns. Skip it if it is a title."""
        has_numbers = line.has_token(TokenKind.NUMBER)
        for groups in (
            () if line.has_token(TokenKind.ASSIGNMENT) else iterate_token_groups(line.tokens)
        ):
            has_corner = bool(groups) and not self._is_subject(line, groups[0])
            subjects = groups[has_corner:]
            is_data = any(len(each) == 1 and each[0].kind is TokenKind.NUMBER for each in subjects)
            is_numbered = (
                is_data and has_corner and groups[0][0].kind is TokenKind.WORD and not self._heading
            )
            if (
                subjects
                and (is_numbered or not is_data)
                and all(self._is_subject(line, each) for each in subjects)
            ):
                self._heading = [self._find_column(line, each) for each in subjects]
                self._corner = line.read_name(groups[0]) if has_corner else ""
                return True
        if has_numbers or line.has_token(TokenKind.NAME) or _ROW_LABEL.match(line.text):
            return False
        groups = max(iterate_token_groups(line.tokens), key=len, default=[])
        if any(self._is_subject(line, each) or len(each) > 3 for each in groups):
            for each in groups[not self._is_subject(line, groups[0]) and len(groups[0]) < 4 :]:
                self._find_column(line, each)  # this raises the error for the unknown name
        return True

    def _extend_last_row(self, rows: list[_Row], row: _Row) -> bool:
        """Values go on under a label that stands alone, and while their names are new to a row."""
        if not rows or row.number is not None:
            return False
        last = rows[-1]
        if last.texts and not (
            last.has_names and row.has_names and last.texts.keys().isdisjoint(row.texts)
        ):
            return False
        last.texts |= row.texts
        last.has_names = row.has_names
        return True

    def _remove_counter_column(self, rows: Sequence[_Row]) -> None:
        """A first column that counts the rows is their labels, if the table has no room for it."""
        unlabelled = [row for row in rows if row.number is None and not row.has_names]
        width = len(self._heading) or len(self._columns) - self._first_column
        counters = [row.texts.get(0, "") for row in unlabelled]
        is_too_wide = any(len(row.texts) == width + 1 for row in unlabelled)
        if not (is_too_wide and all(map(str.isdecimal, counters))):
            return
        if self._corner or {int(b) - int(a) for a, b in pairwise(counters)} == {1}:
            for row in unlabelled:
                row.number, row.word = int(row.texts.pop(0)), self._corner
                row.texts = {column - 1: text for column, text in row.texts.items()}

    def _apply_heading(self, row: _Row) -> _Row:
        if row.has_names:
            return row
        columns: Sequence[int | None] = self._heading
        if not self._heading:
            first_column = self._first_column if row.number is None else 0
            columns = range(first_column, first_column + len(row.texts))
        if len(row.texts) > len(columns):
            cause = f"a row has {len(row.texts)} values, and its heading has {len(columns)} names"
            raise LessonError(f"{cause}; give each value a name")
        pairs = zip(columns, row.texts.values(), strict=False)
        row.texts = {column: text for column, text in pairs if column is not None and text}
        return row

    def _read_transposed_table(self, lines: Sequence[Line]) -> list[_Row]:
        """Read a table with an estimate on each line, as in `V(A) 0.5 1.75`."""
        rows: list[_Row] = []
        for index, line in enumerate(lines):
            start = len(line.tokens)
            while start and line.tokens[start - 1].kind not in (*NAME_KINDS, TokenKind.CLOSE):
                start -= 1
            subject = [each for each in line.tokens[:start] if each.kind is not TokenKind.BAR]
            numbers = _split_numbers(line, line.tokens[start:])
            if self._is_subject(line, subject) and len(numbers) > 1:
                column = self._find_column(line, subject)
                rows += [_Row() for _ in numbers[len(rows) :]]
                for row, number in zip(rows, numbers, strict=False):
                    row.texts |= {column: number} if column is not None and number else {}
            elif index == 0 and len(lines) > 1 and (labels := list(_iterate_labels(line))):
                rows = labels
            else:
                return []
        return rows


def _iterate_labels(line: Line) -> Iterator[_Row]:
    """Yield a row for each number in a heading such as `Episode 1 2 3`, or `Ep1 Ep2`."""
    word = " ".join(dict.fromkeys(re.findall(r"[^\W\d_]+", line.text)[-1:]))
    for match in re.finditer(r"(?i)\d+|\binitial\b", line.text):
        yield _Row(int(match[0]) if match[0].isdecimal() else 0, word)


def _split_numbers(line: Line, tokens: Sequence[Token]) -> list[str]:
    """Return the text of each cell. Between tabs or bars, a cell may be empty."""
    tokens = [each for each in tokens if each.kind is not TokenKind.ASSIGNMENT]
    if not tokens:
        return []
    start = max((each.stop for each in line.tokens if each.stop <= tokens[0].start), default=0)
    text = line.source.text[start:].strip(" ")
    if separator := next((each for each in "\t|" if each in text), None):
        text = text.removeprefix(separator) if start or separator == "|" else text
        cells = [cell.strip() for cell in text.removesuffix("|").split(separator)]
    else:
        text = re.sub(r"(?<=[\d ])\s*/\s*|(?<=/)\s+", "/", text.strip("()[]. "))
        text = re.sub(r"(?<![\d.])([-−–+]) (?=[\d.])", r"\1", text)
        has_other_separator = re.search(r"[\s;]", text) or text.count(",") < 2
        cells = re.split(r",?[\s;]+" if has_other_separator else ",", text)
    return ["" if _EMPTY_CELL.fullmatch(cell) else cell for cell in cells]
