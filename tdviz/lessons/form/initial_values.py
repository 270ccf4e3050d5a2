"""The form's initial values: one number for all, or numbers by name."""

import re
from collections.abc import Callable, Collection, Mapping

from tdviz.core.errors import LessonError, quote_value
from tdviz.lessons.edits.base import parse_typed_value
from tdviz.lessons.keys import RawTable
from tdviz.lessons.names import find_misspelled_name
from tdviz.lessons.text.errors import AmbiguityError, Choice, TextError
from tdviz.lessons.text.named_values import NamedValue, read_named_values, read_plain_lines
from tdviz.lessons.text.source import TextEdit
from tdviz.lessons.text.tokenizer import format_name, quote_name
from tdviz.lessons.text.vocabulary import is_end_word
from tdviz.lessons.typed_numbers import list_number_readings

_PLACEHOLDER = re.compile(r"(?i)[sax·*.]|[vq][_₀-₉\d]*|all( \w+)?|every( state| arm)?")
_QUANTIFIER = re.compile(
    r"(?i)[\s,]*(?:\bfor (?:all|every|each)\b|∀|\beverywhere\b)[^=,;]*(?:, ?a\b)?"
)


def parse_initial_values(text: str, list_names: Callable[[], Collection[str] | None]) -> object:
    """Return the value of `initial_value` for `text`. Raises LessonError.

    Args:
        text: The field's text.
        list_names: Returns the states or arms, or None if the problem's model will check them.
    """
    if not text.strip() or list_number_readings(text):
        return parse_typed_value(text)
    plain_text = _QUANTIFIER.sub(lambda match: " " * len(match[0]), text)
    if list_number_readings(plain_text):
        return parse_typed_value(plain_text)
    names = list_names()
    known = names or ()
    try:
        lines = read_plain_lines(plain_text, known)
        values = [*read_named_values(line, line.tokens, known) for line in lines]
        values = [each for each in values if not _is_terminal_zero(each, known)]
        general = [each for each in values if _is_placeholder(each, known)]
        if general and len({each.number for each in values}) == 1:
            return parse_typed_value(general[0].number)
        if general:
            remedy = "give one number for all, or each number by name"
            raise TextError(general[0].tokens[0].position, f"these values conflict; {remedy}")
        for value in values if names is not None else ():
            _check_name(value, known, text, len(values))
    except TextError as error:
        raise error.add_context([text]) from None
    return _create_table(values) or ""


def format_initial_values(value: object) -> str:
    """Return the text that `parse_initial_values` reads as `value`."""
    if not isinstance(value, Mapping):
        return str(value)
    return ", ".join(
        ", ".join(
            f"Q({format_name(name)}, {format_name(action)}) = {number}"
            for action, number in entry.items()
        )
        if isinstance(entry, Mapping)
        else f"{format_name(name)} = {entry}"
        for name, entry in value.items()
    )


def _is_quoted(value: NamedValue) -> bool:
    return any(
        char in value.line.text[value.tokens[0].start : value.tokens[-1].stop] for char in '"“'
    )


def _is_terminal_zero(value: NamedValue, names: Collection[str]) -> bool:
    """Return whether `value` says that a terminal state is worth 0, as it is anyway."""
    is_terminal = is_end_word(value.key[0]) and (len(value.key[0]) > 1 or value.key[0] not in names)
    return is_terminal and list_number_readings(value.number) == [0] and not _is_quoted(value)


def _is_placeholder(value: NamedValue, names: Collection[str]) -> bool:
    """Return whether the subject is one such as V(s) or Q(s, a), which stands for all."""
    has_symbol = len(value.tokens) > 1 or value.key[0].lower() not in "sax"
    is_free = value.key[0] not in names and not _is_quoted(value) and value.key[0] != "A"
    return is_free and has_symbol and all(map(_PLACEHOLDER.fullmatch, value.key))


def _check_name(value: NamedValue, names: Collection[str], text: str, value_count: int) -> None:
    """Raise AmbiguityError if the problem lacks the name of `value`, which is not in quotes."""
    name = value.key[0]
    if name in names or _is_quoted(value):
        return

    def rename_subject(new_name: str) -> list[TextEdit]:
        subject = f"Q({new_name}, {format_name(value.key[-1])})" if value.key[1:] else new_name
        return [value.line.replace_tokens(value.tokens[0], value.tokens[-1], subject)]

    shown = quote_value(name)
    choices = [
        Choice(
            f"Add {shown}", "If it is one more, put it in quotes", rename_subject(quote_name(name))
        )
    ]
    if match := find_misspelled_name(name, names):
        label = f"I meant {quote_value(match)}"
        choices = [
            Choice(
                label,
                f"If you did mean {quote_value(match)}, correct it",
                rename_subject(format_name(match)),
            )
        ]
    if value_count == 1:
        edit = TextEdit(0, 0, len(text), value.number)
        choices.append(Choice(f"All start at {value.number}", "or write the number alone", [edit]))
    question = f"the problem has no {shown}. What is meant?"
    raise AmbiguityError(value.tokens[0].position, question, choices)


def _create_table(values: Collection[NamedValue]) -> RawTable:
    table: RawTable = {}
    for value in values:
        name, *actions = value.key
        owner = table.setdefault(name, {}) if actions else table
        if len(actions) > 1 or not isinstance(owner, dict) or value.key[-1] in owner:
            raise LessonError(
                f"give {quote_value(name)} one number, or one for each of its actions"
            )
        owner[value.key[-1]] = parse_typed_value(value.number)
    return table
