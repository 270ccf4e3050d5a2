"""Read numbers by name as people write them: "A = 1, B = 2", "A = B = 0" or "Q(Low, rest): 1"."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tdviz.core.errors import quote_value
from tdviz.lessons.names import NUMBER_PAIR
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.source import SourceLine, split_lines
from tdviz.lessons.text.tokenizer import NameIndex, Token, TokenKind

_SUBJECT = re.compile(r"(?P<symbol>[VvQqUu])[₀-₉_\d*π^]*\s?[(\[](?P<arguments>.+)[)\]]")
_SEPARATORS = (TokenKind.COMMA, TokenKind.SEMICOLON, TokenKind.BAR, TokenKind.FULL_STOP)


class NamedValue(NamedTuple):
    """A number's text, for a state or an arm, or a state and an action. `tokens` spell the name."""

    key: tuple[str, ...]
    number: str
    line: Line
    tokens: Sequence[Token]


def read_plain_lines(text: str, names: Collection[str]) -> list[Line]:
    """Return the lines of `text`, in which no prefix is taken for a label."""
    index = NameIndex(names)
    return [Line(source, index, reads_label=False) for source in split_lines([text])]


def split_names(text: str) -> list[str]:
    """Return the names in `text`, between commas or semicolons."""
    lines = read_plain_lines(text, ())
    return [line.read_name(item) for line in lines for item in split_items(line.tokens)]


def split_items(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """Yield the tokens between separators outside brackets."""
    item: list[Token] = []
    depth = 0
    for token in tokens:
        is_separator = depth == 0 and token.kind in _SEPARATORS
        if is_separator and token.kind is TokenKind.FULL_STOP and item:
            is_separator = item[-1].kind is TokenKind.NUMBER  # that of "St. Ives" is in a name
        if not is_separator:
            depth += (token.kind is TokenKind.OPEN) - (token.kind is TokenKind.CLOSE)
            item.append(token)
        elif item:
            yield item
            item = []
    if item:
        yield item


def _merge_decimal_commas(tokens: Sequence[Token]) -> list[Token]:
    """Return `tokens` with each pair such as 0,5 as one number, unless a name or digit follows."""
    merged: list[Token] = []
    for index, token in enumerate(tokens):
        merged.append(token)
        before = tokens[max(0, index - 3) : index - 2]
        after = tokens[index + 1 : index + 3]
        is_list = any(each.kind is TokenKind.COMMA for each in before if not tokens[index - 2].gap)
        is_list |= bool(after) and after[0].kind is TokenKind.ASSIGNMENT
        is_list |= len(after) == 2 and after[0].kind is TokenKind.COMMA and not after[1].gap
        text = "".join(" " * bool(each.gap) + each.text for each in merged[-3:]).lstrip()
        if not is_list and len(merged) > 2 and re.fullmatch(r"[-+−–]?\d+,\d+", text):
            merged[-3:] = [merged[-3]._replace(text=text, stop=token.stop)]
    return merged


def read_named_values(
    line: Line, tokens: Sequence[Token], names: Collection[str]
) -> list[NamedValue]:
    """Return the values that `tokens` of `line` assign. `names` are known. Raises TextError."""
    is_wrapped = [token.text for token in (*tokens[:1], *tokens[-1:])] in (["{", "}"], ["[", "]"])
    values = []
    for item in split_items(_merge_decimal_commas(tokens[1:-1] if is_wrapped else tokens)):
        subjects: list[list[Token]] = [[]]
        has_signs = any(token.kind is TokenKind.ASSIGNMENT for token in item)
        depth = 0
        for token, following in zip(item, [*item[1:], None], strict=True):
            depth += (token.kind is TokenKind.OPEN) - (token.kind is TokenKind.CLOSE)
            next_kind = following.kind if following else None
            if has_signs:
                is_value = len(subjects) > 1 and not subjects[-1]
                is_value = is_value and next_kind is not TokenKind.ASSIGNMENT
            else:  # in "Class 1 2", the first number is part of the name
                is_value = bool(subjects[-1]) and next_kind is not TokenKind.NUMBER
            if depth == 0 and token.kind is TokenKind.NUMBER and is_value:
                values += [
                    NamedValue(read_subject(line, each, names), token.text, line, each)
                    for each in subjects
                    if each
                ]
                subjects = [[]]
            elif depth == 0 and token.kind is TokenKind.ASSIGNMENT and subjects[-1]:
                subjects.append([])
            elif token.text != "and" or subjects[-1]:
                subjects[-1].append(token)
        if rest := [*subject for subject in subjects]:
            example = "write names and numbers, such as A = 1, B = 0.5"
            cause = f"{quote_value(line.read_name(rest))} is not a name with a number"
            raise TextError(rest[0].position, f"{cause}; {example}")
    return values


def read_subject(line: Line, tokens: Sequence[Token], names: Collection[str]) -> tuple[str, ...]:
    """Return the state or arm of "A" or "V(A)", or the state and action of "Q(A, left)"."""
    name = line.read_name(tokens)
    match = _SUBJECT.fullmatch(name)
    if match is None or name in names:
        return (name,)
    arguments = match["arguments"]
    if re.fullmatch(NUMBER_PAIR, coordinate := f"({arguments})"):
        is_pair = match["symbol"] in "Qq" and coordinate not in names
        arguments = arguments if is_pair else coordinate
    inner = Line(SourceLine(arguments, 0, range(len(arguments))), NameIndex(names), False)
    return tuple(inner.read_name(item) for item in split_items(inner.tokens)) or (name,)
