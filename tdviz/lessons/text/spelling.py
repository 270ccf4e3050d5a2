"""Words that are not what they seem: a misspelled name, and a setting among the data."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise

from tdviz.core.errors import quote_value
from tdviz.lessons.text.errors import Choice, TextError
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.readings import Doubt, Page
from tdviz.lessons.text.tokenizer import Token, TokenKind, quote_name
from tdviz.lessons.text.vocabulary import is_end_word

_MIN_LETTER_COUNT = 4
_MAX_NAME_LENGTH = 40
_MAX_NAME_COUNT = 2000
_MAX_PAIR_COUNT = 200
_MAX_NAME_TOKEN_COUNT = 8
_LETTERED_NAME = re.compile(r"(.*(?:[ _-]|[a-z](?=[A-Z])))[^\W\d_]")  # Room A, StateB
_SETTING = re.compile(r"(?i)\s*(?:[αγελ]|alpha|gamma|epsilon|lambda|discount) ?=")


def find_misspelling(page: Page) -> Doubt | None:
    """A name that occurs once and is one letter from another, or differs only in letter case."""
    result = page.literal_outcome
    if isinstance(result, TextError):
        return None
    subjects, *other_groups = map(Counter, page.grammar.group_names(result))
    pairs = [*_iterate_similar_names(subjects, page.names.names)]
    pairs += [*_iterate_similar_names(counts, ()) for counts in other_groups]
    for name, other in pairs[:_MAX_PAIR_COUNT]:
        if name in page.names.names:
            continue
        spans = list(_locate_name(name, page))
        is_other_quoted = other not in page.names.names and not any(_locate_name(other, page))
        is_suspect = len(spans) == 1 or (spans and name.lower() == other.lower())
        if is_suspect and not is_other_quoted:
            shown, other_shown = quote_value(name), quote_value(other)
            written = other if re.fullmatch(r"\w+", other) else quote_name(other)
            corrections = [line.replace_tokens(first, last, written) for line, first, last in spans]
            quotes = [
                line.replace_tokens(first, last, quote_name(name)) for line, first, last in spans
            ]
            choices = [
                Choice(f"Yes, {other_shown}", "If so, correct it", corrections),
                Choice(f"No, {shown}", "if not, put it in quotes", quotes, is_literal=True),
            ]
            question = f"is {shown} meant as {other_shown}?"
            return Doubt(spans[0][1].position, question, choices, needs_confirmation=True)
    return None


def check_settings(lines: Collection[Line], tag_pattern: re.Pattern[str]) -> None:
    """Raise TextError for a line such as `γ = 0.9`, which would be read as a name and a reward."""
    has_other_style = any(
        line.tokens and not line.has_token(TokenKind.ASSIGNMENT) for line in lines
    )
    for line in lines:
        kinds = [token.kind for token in line.tokens]
        is_assignment = kinds == [TokenKind.WORD, TokenKind.ASSIGNMENT, TokenKind.NUMBER]
        is_lone = is_assignment and has_other_style and line.tokens[1].text == "="
        is_tag = is_assignment and tag_pattern.fullmatch(f"{line.tokens[0].text}=")
        if _SETTING.match(line.text, line.start) or (is_lone and not is_tag):
            cause = f"{quote_value(line.text.strip())} looks like a setting"
            raise TextError(
                line.position, f"{cause}; remove it, and give it in its own field or key"
            )


def _iterate_similar_names(
    counts: Counter[str], declared: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yield each suspect name, the rarest and latest first, with the name that it resembles."""
    names = [name for name in dict.fromkeys([*declared, *counts]) if len(name) <= _MAX_NAME_LENGTH]
    if len(names) > _MAX_NAME_COUNT:
        return  # the lesson is past its limit of states
    names_by_key = defaultdict(list)
    for name in names:
        for key in _list_keys(name):
            names_by_key[key].append(name)
    names.reverse()
    for name in sorted(names, key=counts.__getitem__):
        if name in declared or is_end_word(name):
            continue
        others = dict.fromkeys(other for key in _list_keys(name) for other in names_by_key[key])
        for other in sorted(others, key=counts.__getitem__, reverse=True):
            is_case_variant = name != other and len(name) > 1 and name.lower() == other.lower()
            if is_case_variant or (counts[name] == 1 and _is_one_letter_apart(name, other)):
                yield name, other


def _list_keys(name: str) -> list[str]:
    """Return `name` without each one of its letters. Names one letter apart share a key."""
    name = name.lower()
    return [name, *(name[:i] + name[i + 1 :] for i, char in enumerate(name) if char.isalpha())]


def _is_one_letter_apart(name: str, other: str) -> bool:
    """A letter is added, removed, replaced or swapped. That of "Room A" is a counter instead."""
    if sum(map(str.isalpha, name)) < _MIN_LETTER_COUNT or name == other:
        return False
    stems = [
        match[1] if (match := _LETTERED_NAME.fullmatch(each)) else each for each in (name, other)
    ]
    if stems[0].rstrip(" _-") == stems[1].rstrip(" _-"):
        return False
    pairs = zip(name.lower(), other.lower(), strict=False)
    differences = [index for index, (left, right) in enumerate(pairs) if left != right]
    is_adjacent = all(second == first + 1 for first, second in pairwise(differences))
    is_swap = len(differences) == 2 and is_adjacent and sorted(name) == sorted(other)
    return len(name) != len(other) or len(differences) == 1 or is_swap


def _locate_name(name: str, page: Page) -> Iterator[tuple[Line, Token, Token]]:
    """Yield the first and last token of each occurrence of `name` that is not in quotes."""
    first_word = re.split(r"[\s&=:|]", name)[0]
    for line in page.lines:
        for index, token in enumerate(line.tokens):
            if token.kind is TokenKind.WORD and token.text == first_word:
                tokens = line.tokens[index : index + _MAX_NAME_TOKEN_COUNT]
                for count in range(1, len(tokens) + 1):
                    if line.read_name(tokens[:count]) == name:
                        yield line, token, tokens[count - 1]
