"""Parse a bandit's pulls as they are printed: arms and rewards in turn, or a table of them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, groupby

from tdviz.core.errors import quote_value
from tdviz.core.validators import parse_number
from tdviz.lessons.names import NUMBER_PAIR
from tdviz.lessons.text.errors import Choice, TextError
from tdviz.lessons.text.finders import LAYOUT_FINDERS
from tdviz.lessons.text.items import Item, Role, extract_items, join_declared_names, join_phrases
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.readings import Doubt, Grammar, Page
from tdviz.lessons.text.spelling import check_settings, find_misspelling
from tdviz.lessons.text.tables import TABLE_FINDERS, has_table, read_reward, read_table
from tdviz.lessons.text.tokenizer import (
    NameIndex,
    Token,
    TokenKind,
    format_name,
    merge_tags,
    quote_name,
)
from tdviz.lessons.text.vocabulary import ARM_WORD, REWARD_WORD, SUBSCRIPT
from tdviz.lessons.typed_numbers import format_exact_number

_ONLY_ARM = "A"  # the name of the arm where the text has rewards alone
_HEADINGS = {
    "arm": rf"(?:{ARM_WORD.pattern.removeprefix('(?i)')}|ad)s?{SUBSCRIPT}( (pulled|chosen|taken))?",
    "reward": REWARD_WORD.pattern.removeprefix("(?i)"),
}
_TAG = re.compile(rf"(?i)(?:a|arm|action|r|rewards?){SUBSCRIPT}[=:]")
_EXAMPLE = "write an arm and its reward in turn, as in 'A 1, B 0.5'"

type Pull = tuple[str, float]


def parse_pulls(text: str, arms: Collection[str]) -> list[Pull]:
    """Return each pull's arm and reward. `arms` are the declared names. Raises LessonError."""
    grammar = Grammar(
        partial(_read_lines, arms=arms), _FINDERS, _group_names, _write_pulls, _group_by_arm
    )
    page = Page(grammar, [text], NameIndex(arms))
    if has_table(_read_table, page.lines):
        page = replace(page, grammar=replace(grammar, parse=_read_table, finders=TABLE_FINDERS))
    try:
        return page.read_result()
    except TextError as error:
        raise error.add_context([text]) from None


def format_pulls(pulls: Iterable[Pull]) -> str:
    """Return `pulls` as text that `parse_pulls` reads back exactly, given their arms."""
    return "\n".join(f"{format_name(arm)}, {format_exact_number(reward)}" for arm, reward in pulls)


def _write_pulls(pulls: list[Pull]) -> str:
    return "\n".join(f"{quote_name(arm)}, {format_exact_number(reward)}" for arm, reward in pulls)


def _group_names(pulls: list[Pull]) -> list[list[str]]:
    return [[arm for arm, _ in pulls]]


def _group_by_arm(pulls: list[Pull]) -> list[Pull]:
    """An estimate depends only on the order of its own arm's rewards."""
    return sorted(pulls, key=lambda pull: pull[0])


def _read_table(lines: Sequence[Line]) -> list[Pull]:
    rows = read_table(lines, _HEADINGS, {"reward"}.issubset) or ()
    return [
        (row["arm"].text if "arm" in row else _ONLY_ARM, read_reward(row["reward"])) for row in rows
    ]


def _find_bare_numbers(page: Page) -> Doubt | None:
    """`1, 0, 1, 5` holds numbered arms with their rewards, or the rewards of one arm."""
    lines = [line for line in page.lines if line.values]
    kinds = {token.kind for line in lines for token in line.tokens}
    allowed_kinds = {TokenKind.NUMBER, TokenKind.COMMA, TokenKind.OPEN, TokenKind.CLOSE}
    groups = [
        [token for token in group if token.kind is TokenKind.NUMBER]
        for line in lines
        for _, group in groupby(line.tokens, lambda token: token.kind is TokenKind.CLOSE)
    ]
    has_pairs = all(len(group) in (0, 2) for group in groups) or any(
        len({left.gap for left in group[1:]}) > 1 or _has_commas_between_pairs(line)
        for line, group in zip(lines, groups, strict=False)
    )
    has_pairs = has_pairs and not any(len(group) % 2 for group in groups)
    if (
        not lines
        or not kinds <= allowed_kinds
        or has_pairs
        or any(each.has_label for each in lines)
    ):
        return None
    numbers = [(line, token) for line in lines for token in line.values]
    tags = [line.replace_tokens(token, token, f"r={token.text}") for line, token in numbers]
    quotes = [line.replace_tokens(each, each, quote_name(each.text)) for line, each in numbers[::2]]
    choices = [
        Choice("Rewards of one arm", "If so, write each as r=1", tags),
        Choice(
            "Arms and rewards in turn", "if not, put the arms in quotes", quotes, is_literal=True
        ),
    ]
    if [each.values[0].text for each in lines] == [str(index + 1) for index in range(len(lines))]:
        counters = [line.replace_tokens(line.values[0], line.values[0], "•") for line in lines]
        choices.append(Choice("Numbered pulls", "or remove the lines' numbers", counters))
    return Doubt(lines[0].position, "are these all rewards of one arm?", choices)


def _has_commas_between_pairs(line: Line) -> bool:
    comma_count = sum(token.kind is TokenKind.COMMA for token in line.tokens)
    return 0 < comma_count < len(line.values) - 1


def _read_lines(lines: Sequence[Line], arms: Collection[str]) -> list[Pull]:
    """`A1 = 2, R1 = 1` has tags, but in `a1: 5` and `L: 1, R: 0` the same words are arms."""
    check_settings(lines, _TAG)
    tagged = [_tag_line(line) for line in lines if line.tokens]
    if not tagged:
        return []
    if any(
        token.kind is TokenKind.TAG and _is_reward_tag(token) for line in tagged for token in line
    ):
        try:
            return _read_tagged_pulls(tagged, arms)
        except TextError:
            if not any(line.has_token(TokenKind.ASSIGNMENT) for line in lines):
                raise
    return [*_read_named_pulls(line, arms) for line in lines if line.tokens]


def _tag_line(line: Line) -> list[Token]:
    """The word "reward" is a tag even without its sign."""
    return [
        token._replace(kind=TokenKind.TAG)
        if token.kind is TokenKind.WORD and token.text.lower() in ("reward", "rewards")
        else token
        for token in merge_tags(line.tokens, _TAG)
    ]


def _is_reward_tag(token: Token) -> bool:
    return token.text[0] in "rR"


def _read_tagged_pulls(lines: Sequence[Sequence[Token]], arms: Collection[str]) -> list[Pull]:
    tokens = [*(*line, Token(TokenKind.LINE_BREAK, "", line[-1].position)) for line in lines]
    tokens = [
        token
        for token, following in zip(tokens, [*tokens[1:], tokens[-1]], strict=True)
        if token.kind is not TokenKind.ASSIGNMENT or following.kind is not TokenKind.TAG
    ]
    items = extract_items(tokens)[0]
    if items[0].role is Role.REWARD and all(
        item.kind is TokenKind.NUMBER and item.role in (Role.REWARD, None) for item in items
    ):
        return [(_ONLY_ARM, parse_number(item.text) or 0.0) for item in items]
    return _pair_items(items, arms)


def _read_named_pulls(line: Line, arms: Collection[str]) -> list[Pull]:
    """`A: 1, 0, 2` lists several rewards of one arm."""
    signs = [index for index, each in enumerate(line.tokens) if each.kind is TokenKind.ASSIGNMENT]
    tokens = [
        token._replace(kind=TokenKind.BAR) if token.kind is TokenKind.ASSIGNMENT else token
        for token in line.tokens
    ]
    if all(re.fullmatch(NUMBER_PAIR, token.text) for token in line.values):  # (1, 5), (2, 3)
        pairs = [token.text[1:-1].split(",") for token in line.values]
        if pairs and all(arm.isdigit() for arm, _ in pairs):
            return [(arm, float(reward)) for arm, reward in pairs]
    if len(signs) == 1 and 0 < signs[0] < len(tokens) - 1:
        name = line.read_name(tokens[: signs[0]])
        rewards = extract_items(tokens[signs[0] + 1 :])[0]
        if len(rewards) > 1 and all(item.kind is TokenKind.NUMBER for item in rewards):
            return [(name, parse_number(item.text) or 0.0) for item in rewards]
    return _pair_items(extract_items(tokens)[0], arms)


def _pair_items(items: list[Item], arms: Collection[str]) -> list[Pull]:
    """Read the first split into names that gives pairs: "Ad 1, 5" has the arm "Ad 1"."""
    words = join_declared_names(items, arms)
    splits = [
        join_phrases(items, include_numbers=True),
        words,
        join_phrases(items, include_numbers=False, needs_separators=False),
    ]
    for split in splits:
        names, rewards = split[::2], [parse_number(item.text) for item in split[1::2]]
        is_numbered = {item.kind is TokenKind.NUMBER for item in names}
        has_valid_arms = len(is_numbered) == 1 and all(map(_is_arm, names))
        if len(names) == len(rewards) and None not in rewards and has_valid_arms:
            return [(arm.text, reward or 0.0) for arm, reward in zip(names, rewards, strict=True)]
    for arm, *rest in batched(words, 2, strict=False):
        is_stray_number = arm.kind is TokenKind.NUMBER and (
            words[0].kind is not arm.kind or not rest
        )
        if is_stray_number or not _is_arm(arm):
            raise TextError(arm.position, f"the reward {arm.text} has no arm; {_EXAMPLE}")
        if not rest or rest[0].kind is not TokenKind.NUMBER:
            break
    raise TextError(arm.position, f"the arm {quote_value(arm.text)} has no reward; {_EXAMPLE}")


def _is_arm(item: Item) -> bool:
    return item.role is not Role.REWARD and (
        item.kind is not TokenKind.NUMBER or item.text.isdigit()
    )


_FINDERS = (
    *LAYOUT_FINDERS,
    _find_bare_numbers,
    find_misspelling,
)
