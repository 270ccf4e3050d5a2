"""Read a table whose heading names its columns, or whose first column names its rows."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tdviz.core.errors import quote_value
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.labels import find_counted_labels
from tdviz.lessons.text.layout import find_wrapped_rows
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.source import Position
from tdviz.lessons.text.spelling import find_misspelling
from tdviz.lessons.text.tokenizer import NAME_KINDS, TAB_WIDTH, Token, TokenKind
from tdviz.lessons.typed_numbers import list_number_readings

INDEX_KEY = "index"  # of a column that numbers the rows
SECTION_KEY = "section"  # its text is the same in the rows under one heading
_INDEX_HEADING = r"[tkni#]|no\.?|(time ?)?step|time|row|index|trial|pull|round|sample|transition"
TABLE_FINDERS = (partial(find_counted_labels, is_table=True), find_wrapped_rows, find_misspelling)
_RULE = re.compile(r"[\s|:+=─-]*|\\(hline|\w+rule|(begin|end)\{.*)\s*")
_MAX_TITLE_COUNT = 3
_MAX_HEADING_TOKEN_COUNT = 80
_BARS = (TokenKind.BAR,)
_LISTS = (TokenKind.COMMA, TokenKind.SEMICOLON)
# Each rule has the tokens and the least gap that separate cells. The least ambiguous is first.
_SEPARATOR_RULES = (
    (_BARS, None),
    ((), TAB_WIDTH),
    ((TokenKind.SEMICOLON,), None),
    (_LISTS, None),
    ((), 2),
    ((), 1),
    ((*_BARS, *_LISTS, TokenKind.ARROW, TokenKind.ASSIGNMENT), 1),
)


class Cell(NamedTuple):
    text: str
    position: Position


type Row = dict[str, Cell]


def iterate_token_groups(tokens: Sequence[Token]) -> Iterator[list[list[Token]]]:
    """Yield the tokens of each cell of a row, under each kind of separator."""
    tokens = _strip_brackets(tokens)
    for kinds, min_gap in _SEPARATOR_RULES:
        groups: list[list[Token]] = [[]]
        depth = 0
        for token in tokens:
            is_separator = depth == 0 and token.kind in kinds
            if is_separator or (depth == 0 and min_gap is not None and token.gap >= min_gap):
                groups.append([])
            if not is_separator:
                groups[-1].append(token)
            depth += (token.kind is TokenKind.OPEN) - (token.kind is TokenKind.CLOSE)
        groups = list(filter(None, groups))
        if not any(group[-1].kind in (*_BARS, *_LISTS) for group in groups):
            yield groups


def iterate_splits(line: Line, tokens: Sequence[Token] | None = None) -> Iterator[list[Cell]]:
    """Yield the cells of `tokens`, or of the whole `line`, under each kind of separator."""
    for groups in iterate_token_groups(line.tokens if tokens is None else tokens):
        yield [Cell(line.read_name(group), group[0].position) for group in groups]


def is_rule(line: Line) -> bool:
    """Return whether `line` only draws a border of a table."""
    return bool(_RULE.fullmatch(line.text))


def read_table(
    lines: Sequence[Line], headings: Mapping[str, str], is_complete: Callable[[set[str]], bool]
) -> list[Row] | None:
    """Return the rows of the table in `lines`, or None if they hold none. Raises TextError.

    Args:
        lines: The table, after any title.
        headings: The pattern of each key's heading.
        is_complete: Returns whether a table with these keys is one that the caller reads.
    """
    lines = [line for line in lines if not is_rule(line)]
    for index, line in enumerate(lines[: _MAX_TITLE_COUNT + 1]):
        keys = _read_heading(line, headings)
        if keys and is_complete(set(keys)):
            if index == len(lines) - 1:
                raise TextError(line.position, "the table has no rows; add a line for each")
            return list(_read_rows(lines[index + 1 :], keys, headings))
        if rows_across := _read_transposed_table(lines[index:], headings, is_complete):
            return rows_across
        if not _is_title(line):
            break
    return None


def read_keyed_rows(lines: Sequence[Line], headings: Mapping[str, str]) -> list[Row]:
    """Return the rows of lines such as `state=A, reward=2`, or [] unless all have the same keys."""
    rows: list[Row] = []
    section = None
    for labelled in lines:
        line = (
            labelled.include_label() if labelled.text[: labelled.start].endswith("=") else labelled
        )
        sign = "=" if "=" in line.text.strip("= ") else ":"
        triples = zip(line.tokens, line.tokens[1:], line.tokens[2:], strict=False)
        pairs = [
            (key, value)
            for key, own, value in triples
            if own.text == sign and key.kind in NAME_KINDS
        ]
        keys = [_match_heading(key.text, headings, True) for key, _ in pairs]
        if not pairs and re.search(r"(?i)episode\W*\d+\W*$", line.text):
            section = Cell(line.text, line.position)
            continue
        row = {
            key: Cell(value.text, value.position)
            for key, (_, value) in zip(keys, pairs, strict=True)
            if key
        }
        data = [token for token in line.values if pairs and token.start >= pairs[0][0].start]
        is_whole = len(data) == 2 * len(row) and not line.has_title
        if not (row and is_whole) or (rows and row.keys() != rows[0].keys() - {SECTION_KEY}):
            return []
        rows.append({SECTION_KEY: section or Cell("", line.position)} | row)
    return rows


def has_table(read_rows: Callable[[Sequence[Line]], object], lines: Sequence[Line]) -> bool:
    """Return whether `read_rows` finds its kind of table in `lines`, valid or not."""
    try:
        return bool(read_rows(lines))
    except TextError:
        return True


def read_reward(cell: Cell) -> float:
    """Return the number in `cell`. Raises TextError."""
    if len(rewards := list_number_readings(cell.text)) != 1:
        raise TextError(cell.position, f"{quote_value(cell.text)} is not a reward; write a number")
    return rewards[0]


def _is_title(line: Line) -> bool:
    """A title has no number, except one such as that of "Table 2: The model"."""
    numbers = [token for token in line.values if token.kind is TokenKind.NUMBER]
    return not numbers or (numbers == line.values[1:2] and "=" not in line.text)


def _strip_brackets(tokens: Sequence[Token]) -> Sequence[Token]:
    """Remove the brackets around a whole row, and a LaTeX line end or a comma after it."""
    while tokens and (
        tokens[-1].text == "\\\\" or tokens[-1].kind in (*_LISTS, TokenKind.FULL_STOP)
    ):
        tokens = tokens[:-1]
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.kind is TokenKind.OPEN) - (token.kind is TokenKind.CLOSE)
        if depth == 0:
            return tokens[1:-1] if 0 < index == len(tokens) - 1 else tokens
    return tokens


def _match_heading(text: str, headings: Mapping[str, str], is_first: bool) -> str | None:
    patterns = {INDEX_KEY: _INDEX_HEADING, **headings} if is_first else headings
    text = text.strip("*:$ ")
    return next((key for key, each in patterns.items() if re.fullmatch(f"(?i){each}", text)), None)


def _read_heading(line: Line, headings: Mapping[str, str]) -> list[str]:
    is_data = any(token.kind is TokenKind.NUMBER for token in line.tokens)
    for cells in (
        () if is_data or len(line.tokens) > _MAX_HEADING_TOKEN_COUNT else iterate_splits(line)
    ):
        keys = [_match_heading(cell.text, headings, index == 0) for index, cell in enumerate(cells)]
        keys = [
            key or _match_heading(cell.text, {}, True)
            for key, cell in zip(keys, cells, strict=True)
        ]
        if len(set(keys) - {None}) == len(cells) > 1:
            return list(filter(None, keys))
    return []


def _read_rows(
    lines: Sequence[Line], keys: list[str], headings: Mapping[str, str]
) -> Iterator[Row]:
    """A heading such as "Episode 2", or the table's own heading again, starts another section."""
    section = Cell("", lines[0].position)
    for index, line in enumerate(lines):
        if not line.tokens or _read_heading(line, headings) == keys:
            section = Cell(str(index), line.position)
        else:
            yield {SECTION_KEY: section} | _read_row(line, keys)


def _read_row(line: Line, keys: Sequence[str]) -> Row:
    """A label such as "2." may stand in the column that numbers the rows."""
    if line.has_label and keys[0] == INDEX_KEY:
        keys = keys[1:]
    for cells in iterate_splits(line):
        if len(cells) == len(keys):
            return dict(zip(keys, cells, strict=True))
    cause = f"{quote_value(line.text.strip())} must have {len(keys)} cells ({', '.join(keys)})"
    raise TextError(line.position, f"{cause}; put commas between them if a name has several words")


def _read_transposed_table(
    lines: Sequence[Line], headings: Mapping[str, str], is_complete: Callable[[set[str]], bool]
) -> list[Row] | None:
    """Read `Arm: 1 2 2` above `Reward: 0 1 1`."""
    splits_by_key = {}
    for line in lines:
        tokens = line.tokens
        colon_index = next((i for i, each in enumerate(tokens[:3]) if each.text in "=:"), None)
        heading = tokens[: colon_index or 1]
        key = _match_heading(line.read_name(heading), headings, True) if heading else INDEX_KEY
        if line.has_title:  # such as "Trial:", which was read as a label
            continue
        if key is None or key in splits_by_key:
            return None
        splits_by_key[key] = list(iterate_splits(line, tokens[len(heading) + bool(colon_index) :]))
    if len(splits_by_key) < 2 or not is_complete(set(splits_by_key)):
        return None
    counts = set.intersection(*({len(cells) for cells in each} for each in splits_by_key.values()))
    longest = [max(map(len, each), default=0) for each in splits_by_key.values()]
    if min(longest) < 2:
        return None
    if max(counts, default=0) < min(longest):
        cause = f"these rows have {' and '.join(map(str, longest))} entries"
        raise TextError(lines[-1].position, f"{cause}; give each the same number")
    columns = {
        key: next(cells for cells in splits if len(cells) == max(counts))
        for key, splits in splits_by_key.items()
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
