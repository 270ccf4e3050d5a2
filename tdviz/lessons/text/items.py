"""Reduce a block's tokens to items (names and numbers), each with the separators before it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise, takewhile

from tdviz.core.errors import quote_value
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.source import Position
from tdviz.lessons.text.tokenizer import (
    CLOSING_BRACKETS,
    VALUE_KINDS,
    Token,
    TokenKind,
    check_tokens,
)

_MAX_NAME_WORD_COUNT = 8
_LIST_SEPARATORS = frozenset({TokenKind.COMMA, TokenKind.SEMICOLON, TokenKind.BAR, TokenKind.ARROW})
_GROUP_OPENERS = frozenset({TokenKind.OPEN, TokenKind.COMMA, TokenKind.BAR})


class Role(StrEnum):
    STATE = "S"
    ACTION = "A"
    REWARD = "R"


@dataclass(frozen=True)
class Item:
    """A name or a number.

    Attributes:
        separators: The kinds of token between the previous item and this one.
        role: The role that a tag such as `r=` assigns, if any.
    """

    kind: TokenKind
    text: str
    position: Position
    separators: frozenset[TokenKind]
    role: Role | None

    @property
    def starts_group(self) -> bool:
        """Whether a semicolon precedes the item, or `)` and then a comma or `(`."""
        if TokenKind.CLOSE in self.separators and self.separators & _GROUP_OPENERS:
            return True
        return TokenKind.SEMICOLON in self.separators

    @property
    def starts_line(self) -> bool:
        return TokenKind.LINE_BREAK in self.separators


def extract_items(tokens: Sequence[Token]) -> tuple[list[Item], bool]:
    """Return a block's items, and whether it ends in an ellipsis. Raises TextError."""
    check_tokens(tokens)
    _check_brackets(tokens)
    _check_numbers(tokens)
    items: list[Item] = []
    separators: list[Token] = []
    for token in tokens:
        if token.kind in VALUE_KINDS:
            items.append(_create_item(token, separators))
            separators = []
        else:
            separators.append(token)
    if not items:
        message = 'a name and a reward are missing; write, for example, "A, 0, B, 1"'
        raise TextError(tokens[0].position, message)
    truncated = any(token.kind is TokenKind.ELLIPSIS for token in separators)
    for token in separators:
        if token.kind is TokenKind.TAG or (token.kind is TokenKind.ARROW and not truncated):
            message = f"nothing follows {quote_value(token.text)}; complete it, or remove it"
            raise TextError(token.position, message)
    return items, truncated


def _create_item(token: Token, separators: Sequence[Token]) -> Item:
    kinds = frozenset(separator.kind for separator in separators)
    role = None
    for separator in separators:
        if separator.kind is TokenKind.ELLIPSIS:
            remedy = "write out the omitted steps, or start a new line after it"
            raise TextError(separator.position, f"'…' can only end an episode; {remedy}")
        if separator.kind is TokenKind.FULL_STOP and TokenKind.LINE_BREAK not in kinds:
            remedy = "start a new line for another episode, or remove it to continue this one"
            raise TextError(separator.position, f"this full stop is ambiguous; {remedy}")
        if separator.kind is TokenKind.TAG:
            role = {"r": Role.REWARD, "a": Role.ACTION}.get(separator.text[0].lower(), Role.STATE)
    for first, second in pairwise(separators):
        if first.kind is second.kind is TokenKind.COMMA:
            remedy = "write the missing item, or remove one comma"
            raise TextError(second.position, f"nothing is between these commas; {remedy}")
    return Item(token.kind, token.text, token.position, kinds, role)


def _check_brackets(tokens: Sequence[Token]) -> None:
    stack: list[Token] = []
    for token in tokens:
        if token.kind is TokenKind.OPEN:
            stack.append(token)
        elif token.kind is TokenKind.CLOSE:
            expected = CLOSING_BRACKETS[stack.pop().text] if stack else None
            if token.text != expected:
                message = f"{quote_value(token.text)} has no opening bracket; add one, or remove it"
                raise TextError(token.position, message)
    if stack:
        bracket = stack[-1]
        remedy = f"add {quote_value(CLOSING_BRACKETS[bracket.text])}, or remove it"
        raise TextError(bracket.position, f"{quote_value(bracket.text)} is never closed; {remedy}")


def _check_numbers(tokens: Sequence[Token]) -> None:
    """Reject a comma that may be a decimal mark, and a minus that may be part of an arrow."""
    is_compact = _is_compact_list(tokens)
    for first, second, third in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if first.kind is not TokenKind.NUMBER or second.gap:
            continue
        is_digit_pair = third.kind is TokenKind.NUMBER and third.text[0].isdigit()
        if second.text == "," and is_digit_pair and not third.gap and not is_compact:
            raise create_comma_error(first.text, third.text, first.position)
        if second.kind is TokenKind.ARROW and first.gap and first.text[0] in "-–":
            magnitude = first.text[1:]
            remedy = (
                f"write '(-{magnitude}) →' for a negative reward or '({magnitude}) →' otherwise"
            )
            cause = quote_value(first.text + second.text)
            raise TextError(first.position, f"the dash in {cause} is ambiguous; {remedy}")


def create_comma_error(left: str, right: str, position: Position) -> TextError:
    """Return the error for the two numbers `left` and `right` joined by a comma."""
    remedy = f"write '{left}.{right}' for a decimal or '{left}, {right}' for two items"
    if len(right) == 3:
        remedy += f", or '{left}{right}' for thousands"
    return TextError(position, f"the comma in '{left},{right}' is ambiguous; {remedy}")


def _is_compact_list(tokens: Sequence[Token]) -> bool:
    """Return whether commas without spaces are the list separator, as in S1,0,S2,1."""
    commas = [
        (before, after)
        for before, comma, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if comma.kind is TokenKind.COMMA and before.kind is not TokenKind.CLOSE
    ]
    if any(after.gap for _, after in commas):
        return False
    separates_names = any(token.kind is not TokenKind.NUMBER for pair in commas for token in pair)
    return separates_names or all(
        token.kind is not TokenKind.WORD and not token.gap for token in tokens[1:]
    )


def join_declared_names(items: Sequence[Item], declared: Collection[str]) -> list[Item]:
    """Return `items` with each declared name of several words as one item."""
    joined = []
    for run in split_runs(items):
        start = 0
        while start < len(run):
            word_count = _count_name_words(run[start : start + _MAX_NAME_WORD_COUNT], declared)
            joined.append(_join_items(run[start : start + word_count]))
            start += word_count
    return joined


def join_phrases(
    items: Sequence[Item], *, include_numbers: bool, needs_separators: bool = True
) -> list[Item]:
    """Return `items` with the words between two separators as one name.

    Args:
        items: The names and numbers.
        include_numbers: Whether a whole number may be part of a name, as in "Class 1".
        needs_separators: Whether to join nothing if only spaces separate the items.
    """
    if needs_separators and not any(item.separators & _LIST_SEPARATORS for item in items):
        return list(items)

    def is_name_part(item: Item) -> bool:
        return item.kind is TokenKind.WORD or (include_numbers and item.text.isdigit())

    joined = []
    for run in split_runs(items):
        word_count = 1
        if run[0].kind is TokenKind.WORD:
            word_count = len(list(takewhile(is_name_part, run)))
        joined += [_join_items(run[:word_count]), *run[word_count:]]
    return joined


def split_runs(items: Sequence[Item]) -> Iterator[list[Item]]:
    """Yield each maximal sequence of items that only spaces separate."""
    run: list[Item] = []
    for item in items:
        if run and (item.separators or TokenKind.NAME in (item.kind, run[-1].kind)):
            yield run
            run = []
        run.append(item)
    yield run


def _count_name_words(items: Sequence[Item], declared: Collection[str]) -> int:
    words = [item.text for item in items]
    if len(items) > 1 and words[0] in declared and items[1].kind is TokenKind.NUMBER:
        # With both "Class" and "Class 1" declared, the item after the number decides.
        is_followed_by_name = len(items) > 2 and items[2].kind is not TokenKind.NUMBER
        if is_followed_by_name or " ".join(words[:2]) not in declared:
            return 1
    counts = range(len(words), 1, -1)
    return next((count for count in counts if " ".join(words[:count]) in declared), 1)


def _join_items(items: Sequence[Item]) -> Item:
    if len(items) == 1:
        return items[0]
    return replace(items[0], kind=TokenKind.WORD, text=" ".join(item.text for item in items))
