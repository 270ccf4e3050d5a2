"""Lines that hold several episodes: between semicolons, or in the columns of a printed page."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.tokenizer import NAME_KINDS, Token, TokenKind


def split_at_semicolons(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """Return the episodes of `A, 0, B, 0; B, 1`, or `tokens` alone if it may be a single one.

    A group that has two rewards is no single transition, so the semicolons separate episodes.
    """
    groups: list[Sequence[Token]] = [
        list(group)
        for is_separator, group in groupby(
            tokens, lambda token: token.kind in (TokenKind.SEMICOLON, TokenKind.FULL_STOP)
        )
        if not is_separator
    ]
    are_complete = all(
        group[0].kind in NAME_KINDS and group[-1].kind is TokenKind.NUMBER for group in groups
    )
    has_semicolon = any(token.kind is TokenKind.SEMICOLON for token in tokens)
    is_split = has_semicolon and are_complete and any(_count_rewards(each) > 1 for each in groups)
    return groups if is_split else [tokens]


def check_single_column(tokens: Sequence[Token]) -> None:
    """Reject `A, 0, B, 0  B, 1`: two columns of episodes may be meant across or down."""
    gap = None
    has_comma_before_state = False
    for before, reward, after, following in zip(
        tokens, tokens[1:], tokens[2:], tokens[3:], strict=False
    ):
        if before.kind is TokenKind.COMMA and reward.kind is TokenKind.NUMBER:
            if after.kind in NAME_KINDS and following.kind is TokenKind.COMMA:
                gap = gap or after
            has_comma_before_state |= after.kind is TokenKind.COMMA
    if gap and has_comma_before_state:
        remedy = "start a new line here if it does, or else add a comma"
        raise TextError(gap.position, f"another episode may start here; {remedy}")


def _count_rewards(tokens: Sequence[Token]) -> int:
    kinds = [token.kind for token in tokens]
    return list(pairwise(kinds)).count((TokenKind.COMMA, TokenKind.NUMBER))
