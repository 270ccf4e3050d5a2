"""Doubts about where an episode stops: lines that wrap, and lists within a line."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from tdviz.lessons.text.errors import Choice
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.readings import Doubt, Page
from tdviz.lessons.text.source import TextEdit
from tdviz.lessons.text.tokenizer import NAME_KINDS, VALUE_KINDS, TokenKind
from tdviz.lessons.text.vocabulary import is_end_word

_MIN_WRAPPED_LENGTH = 30
_BRACKET_SYMBOLS = {TokenKind.OPEN: "(", TokenKind.CLOSE: ")", TokenKind.COMMA: ","}

type _Break = tuple[Line, Line]  # the lines before and after a line break


def find_broken_steps(page: Page) -> Doubt | None:
    """A line break inside brackets, or between a comma and a reward, is certainly a wrap."""
    edits = []
    for before, after in pairwise(page.lines):
        is_number = re.match(r"\s*[-+−–]?[\d.]+\s*(?:[,)\]]|$)", after.text)
        is_after_name = [token.kind in NAME_KINDS for token in before.values[-1:]] == [True]
        is_reward = (
            is_number and _ends_with_comma(before) and (is_after_name or len(after.values) < 2)
        )
        is_same_text = before.source.text_index == after.source.text_index
        if is_same_text and (
            is_reward or (_count_open_brackets(before) > 0 and not after.has_title)
        ):
            edits.append(_join_lines(before, after, " "))
    choices = [Choice("It continues", edits=edits), Choice("A new line", is_literal=True)]
    return Doubt(page.lines[0].position, "", choices, is_settled=True) if edits else None


def find_nested_lists(page: Page) -> Doubt | None:
    """In `[[(A, 2), (B, 1)], [(B, 3)]]`, each inner list of steps is an episode."""
    located = [(line, token) for line in page.lines for token in line.tokens]
    kinds = "".join(_BRACKET_SYMBOLS.get(token.kind, "x") for _, token in located)
    boundaries = list(re.finditer(r"(?<=\)\)),?(?=\(\()", kinds))
    if not boundaries:
        return None
    removed = [match.start() for match in boundaries if match[0]]
    if (prefix := kinds[: boundaries[0].start()]).count("(") > prefix.count(")"):
        removed += [kinds.index("("), kinds.rindex(")")]
    edits = [
        line.replace_tokens(token, token, "") for line, token in map(located.__getitem__, removed)
    ]
    starts = [located[match.end()] for match in boundaries]
    edits += [
        line.replace_tokens(token, token, f"\nEpisode: {token.text}")
        for line, token in starts
        if not line.has_label or token is not line.tokens[0]
    ]
    choices = [Choice("Episodes", edits=edits), Choice("One episode", is_literal=True)]
    return Doubt(page.lines[0].position, "", choices, is_settled=True)


def find_wrapped_lines(page: Page) -> Doubt | None:
    """A line continues after a comma, before a reward, or where the next one lacks its label."""
    lines = page.lines
    has_labels = any(line.has_label for line in lines) and all(line.tokens for line in lines)
    is_list = len(lines) > 1 and not has_labels and all(map(_ends_with_comma, lines[:-1]))
    is_list = is_list and not _is_closed(lines[-1])
    breaks = []
    is_after_label = False
    for before, after in _iterate_breaks(lines):
        is_after_label = is_after_label or before.has_label
        starts_with_reward = (
            after.tokens[0].kind is TokenKind.NUMBER and before.tokens[-1].kind in NAME_KINDS
        ) and any(token.kind in NAME_KINDS for token in before.values[:1] + after.values[1:2])
        is_fragment = after.tokens[0].kind in (TokenKind.COMMA, TokenKind.ELLIPSIS) or (
            len(after.values) == 1
            and (after.values[0].kind is TokenKind.NUMBER or _is_closed(after))
        )
        has_comma = _ends_with_comma(before) and not is_list
        if has_comma or starts_with_reward or is_fragment or (has_labels and is_after_label):
            breaks.append((before, after))
    return _create_wrap_doubt(breaks, is_settled=True) if breaks else None


def find_wrapped_rows(page: Page) -> Doubt | None:
    """A row of a table continues after a comma."""
    breaks = [pair for pair in pairwise(page.lines) if _ends_with_comma(pair[0]) and pair[1].tokens]
    return _create_wrap_doubt(breaks, is_settled=True) if breaks else None


def find_possible_wraps(page: Page) -> Doubt | None:
    """Weaker evidence of a wrap: commas on every line, an indent, or a line that lacks its end."""
    lines = page.lines
    if not all(line.tokens for line in lines):
        return None  # the lines under a heading are one episode already
    open_count = sum(not _is_closed(line) for line in lines)
    breaks = []
    for before, after in _iterate_breaks(lines):
        lacks_end = _is_closed(lines[-1]) and open_count * 2 <= len(lines) + 1
        is_long = len(before.text.strip()) >= _MIN_WRAPPED_LENGTH
        lacks_state = before.tokens[-1].kind in NAME_KINDS and (
            _count_leading_names(after) < _count_leading_names(before) < len(before.values)
        )
        is_indented = after.indent > before.indent and (before is not lines[0] or len(lines) < 3)
        is_indented = is_indented or after.indent > max(before.indent, lines[-1].indent)
        if _ends_with_comma(before) or is_indented or lacks_state or (lacks_end and is_long):
            breaks.append((before, after))
    return _create_wrap_doubt(breaks, is_settled=False) if breaks else None


def _iterate_breaks(lines: Sequence[Line]) -> Iterator[_Break]:
    """Yield each line break that is inside one string, and that nothing marks as a boundary."""
    for before, after in pairwise(lines):
        is_same_text = before.source.text_index == after.source.text_index
        if is_same_text and before.tokens and not (after.has_label or _is_closed(before)):
            yield before, after


def _join_lines(before: Line, after: Line, separator: str) -> TextEdit:
    start = before.source.offsets[before.tokens[-1].stop - 1] + 1
    return TextEdit(before.source.text_index, start, after.position.offset, separator)


def _create_wrap_doubt(breaks: Sequence[_Break], is_settled: bool) -> Doubt:
    def join_lines(separators: Sequence[str]) -> list[TextEdit]:
        return [_join_lines(*pair, each) for pair, each in zip(breaks, separators, strict=True)]

    separators = [_select_separator(before, after) for before, after in breaks]
    # Transitions that restate their state need a stronger separator than their own commas.
    group_separators = [" " if _ends_with_comma(before) else "; " for before, _ in breaks]
    labels = [
        after.source.create_edit(0, after.tokens[0].start, "Episode: ") for _, after in breaks
    ]
    remedy = "If so, write both on one line"
    choices = [
        Choice("It continues", remedy, join_lines(separators)),
        Choice("It continues", remedy, join_lines(group_separators)),
        Choice("A new episode", "if not, start it with 'Episode:'", labels, is_literal=True),
    ]
    question = "does this line continue the one above?"
    return Doubt(breaks[0][1].position, question, choices, is_settled)


def _select_separator(before: Line, after: Line) -> str:
    """Return a comma if one separates the other items of the lines, and none is at the break."""
    tokens = [*before.tokens, *after.tokens]
    comma_count = sum(token.kind is TokenKind.COMMA for token in tokens)
    is_bare_break = before.tokens[-1].kind in VALUE_KINDS and after.tokens[0].kind in VALUE_KINDS
    has_commas = comma_count > 0 and comma_count * 2 > len(before.values) + len(after.values) - 2
    return ", " if is_bare_break and has_commas else " "


def _ends_with_comma(line: Line) -> bool:
    """A comma after a closing bracket separates the entries of a list, and continues nothing."""
    kinds = [token.kind for token in line.tokens[-2:]]
    return kinds[-1:] == [TokenKind.COMMA] and kinds[0] is not TokenKind.CLOSE


def _is_closed(line: Line) -> bool:
    """Return whether `line` ends in a terminal word, an ellipsis or a full stop."""
    tokens = [each for each in line.tokens if each.kind not in (TokenKind.COMMA, TokenKind.CLOSE)]
    return any(
        token.kind in (TokenKind.ELLIPSIS, TokenKind.FULL_STOP, TokenKind.SEMICOLON)
        or is_end_word(token.text)
        for token in tokens[-1:]
    )


def _count_open_brackets(line: Line) -> int:
    kinds = [token.kind for token in line.tokens]
    return kinds.count(TokenKind.OPEN) - kinds.count(TokenKind.CLOSE)


def _count_leading_names(line: Line) -> int:
    return len(list(takewhile(lambda token: token.kind in NAME_KINDS, line.values)))
