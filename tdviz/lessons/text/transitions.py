"""Read a model as courses print it: a table with a heading, and a transition on each line."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from tdviz.core.errors import quote_value
from tdviz.lessons.edits.base import parse_typed_value
from tdviz.lessons.keys import RawTable
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.readings import Grammar, Page
from tdviz.lessons.text.source import split_lines
from tdviz.lessons.text.tables import TABLE_FINDERS, Cell, has_table, read_table
from tdviz.lessons.text.tokenizer import NameIndex, format_name, quote_name
from tdviz.lessons.text.vocabulary import STEP_HEADINGS
from tdviz.lessons.typed_numbers import list_number_readings

_HEADINGS = STEP_HEADINGS | {
    "probability": r"[pt] ?(\(.*\))?|(transition )?prob(ability|\.)?|pr",
    "noise": r"noise",
}
_MAX_PREAMBLE_LINE_COUNT = 12
_NAME_KEYS = ("from", "action", "to")


def has_model_heading(text: str) -> bool:
    """Return whether `text` starts with the heading of a table of transitions."""
    index = NameIndex(())
    lines = [Line(each, index) for each in islice(split_lines([text]), _MAX_PREAMBLE_LINE_COUNT)]
    return has_table(_read_rows, lines)


def parse_transitions(text: str, declared: Sequence[str] = ()) -> list[RawTable]:
    """Return the transitions of `text`. `declared` names raise no doubt. Raises LessonError."""
    grammar = Grammar(
        _read_rows, TABLE_FINDERS, _group_names, partial(format_transitions, write_name=quote_name)
    )
    try:
        return Page(grammar, [text], NameIndex(declared)).read_result()
    except TextError as error:
        raise error.add_context([text]) from None


def format_transitions(
    rows: Sequence[RawTable], write_name: Callable[[str], str] = format_name
) -> str:
    """Return `rows` as a table that `parse_transitions` reads back. Each needs a probability."""
    keys = [key for key in (*_NAME_KEYS, "probability", "reward", "noise") if key in rows[0]]
    lines = [
        ", ".join(write_name(row[key]) if key in _NAME_KEYS else str(row[key]) for key in keys)
        for row in rows
    ]
    return "\n".join([", ".join(keys), *lines])


def _read_rows(lines: Sequence[Line]) -> list[RawTable]:
    rows = read_table(lines, _HEADINGS, {"from", "to", "probability"}.issubset)
    return [
        {
            key: cell.text if key in _NAME_KEYS else _read_number(cell)
            for key, cell in row.items()
            if key in _HEADINGS
        }
        for row in rows or ()
    ]


def _read_number(cell: Cell) -> str | float:
    number = cell.text.removesuffix("%")
    if len(list_number_readings(number)) != 1:
        raise TextError(
            cell.position, f"{quote_value(cell.text)} is not a number; write one such as 0.5"
        )
    value = parse_typed_value(number)
    return value if number == cell.text else f"{value}/100"


def _group_names(rows: list[RawTable]) -> list[list[str]]:
    states = [row[key] for row in rows for key in ("from", "to")]
    return [states, [row["action"] for row in rows if "action" in row]]
