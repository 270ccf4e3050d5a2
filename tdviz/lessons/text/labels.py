"""Doubts about labels and headings in any word. Their edits write the conventional ones."""

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile, pairwise

from tdviz.core.errors import quote_value
from tdviz.lessons.text.counters import Prefix, find_prefix, list_counter_values
from tdviz.lessons.text.errors import Choice
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.readings import Doubt, Page
from tdviz.lessons.text.source import TextEdit
from tdviz.lessons.text.tokenizer import NAME_KINDS, Token, TokenKind, quote_name
from tdviz.lessons.text.vocabulary import (
    ARM_WORD,
    EPISODE_WORD,
    REWARD_WORD,
    STATE_WORD,
    STEP_WORD,
    SYMBOL,
    WEAK_LABEL_WORD,
    is_end_word,
)

_COLON_LABEL = re.compile(r"\s*+(?P<label>[^\W\d][^:：,;=→\"“]{0,40}+|\d+\w\w \w+)[:：]\**\s*+")
_PLURAL = re.compile(r"(?i)\b(?:episodes|trajectories|trials|runs|samples|pulls|data|experience)\b")
_NUMBERED_TITLE = re.compile(r"\s*[^\W\d]{3,}\.? \d[\d.]*[a-z]?\s*")
_LIST_KINDS = (TokenKind.COMMA, TokenKind.SEMICOLON, TokenKind.ARROW)


def find_inner_labels(page: Page) -> Doubt | None:
    """`Run 1: A 0; Run 2: B 1` has the next label in the middle of its line."""
    edits = []
    for line in page.lines:
        first = re.match(r"\s*([^\W\d_]{1,30}+[ _#]?(=)?\ ?)(\d{1,9})(?(2)\b| ?:)", line.text)
        if not first or _is_name_word(first[1].strip(" _#=")):
            continue
        pattern = rf"(?<=[^\s,;.])[\s,;.]++(?={re.escape(first[1])}(\d{{1,9}})(?: ?:|(?<==\d)|\b))"
        matches = list(re.finditer(pattern, line.text))
        counters = [int(first[3]), *(int(match[1]) for match in matches)]
        if all(after == before + 1 for before, after in pairwise(counters)):
            edits += [line.source.create_edit(*match.span(), "\n") for match in matches]
    if not edits:
        return None
    choices = [Choice("Labels", edits=edits), Choice("Names", is_literal=True)]
    return Doubt(page.lines[0].position, "", choices, is_settled=True)


def find_counted_headings(page: Page) -> Doubt | None:
    """`Run 1` and `Run 2`, each above other lines, are headings, or a state with its reward."""
    lines = page.lines
    prefixes = [each for line in lines if (each := find_prefix(line)) and not _list_rest(each)]
    if not prefixes or prefixes[0].line not in lines[:2]:
        return None
    word = prefixes[0].word
    prefixes = [each for each in prefixes if each.word == word]
    headings = {each.line for each in prefixes}
    others = [line for line in lines if line not in headings]
    is_marked = all(each.is_marked for each in prefixes)
    if (
        not list_counter_values(prefixes)
        or lines[-1] in headings
        or any(first in headings and second in headings for first, second in pairwise(lines))
        or _is_used_as_name(prefixes, page)
        or not (is_marked or len(word) > 1 or prefixes[0].is_attached)
    ):
        return None
    has_lists = any(line.has_token(*_LIST_KINDS, TokenKind.ASSIGNMENT) for line in others)
    is_unlike_data = has_lists or _has_only_symbols(
        token for line in others for token in line.values
    )
    is_known = _is_label_word(word) or WEAK_LABEL_WORD.fullmatch(word)
    if not (is_marked or is_known or is_unlike_data or len(prefixes) > 1):
        return None
    is_settled = is_marked or _is_label_word(word) or (is_known and is_unlike_data)
    is_settled = is_settled or (has_lists and len(prefixes) > 1)
    return _create_heading_doubt([each.line for each in prefixes], bool(is_settled), False)


def find_plain_headings(page: Page) -> Doubt | None:
    """A line of words that the data never uses is a heading, or the title of the whole text."""
    lines = page.lines
    candidates = [line for line in lines[:-1] if _has_no_data(line)]
    data_tokens = [*line.values for line in lines if line not in set(candidates[:100])]
    used_names = page.names.names | {token.text for token in data_tokens}
    has_named_states = any(
        token.kind in NAME_KINDS and not is_end_word(token.text) for token in data_tokens
    )
    headings = []
    for line, following in pairwise(lines) if candidates else ():
        is_cut_line = (
            has_named_states and not following.has_label and _starts_with_number(following)
        )
        names = [token.text for token in line.values if token.kind in NAME_KINDS]
        has_name = any(name in used_names or is_end_word(name) for name in names)
        if _has_no_data(line) and (_ends_with_colon(line) or not (has_name or is_cut_line)):
            headings.append(line)
    if not headings:
        return _find_numbered_title(page)
    if headings[0] is not lines[0] and lines[0].tokens:
        return None  # the first episode has no heading, so these words are something else
    following = lines[lines.index(headings[0]) + 1]
    is_title = headings[0] is lines[0] and (
        following.has_label or following in headings or bool(find_prefix(following))
    )
    is_title = is_title and (len(headings) == 1 or following in headings)
    if is_title or (headings == lines[:1] and _PLURAL.search(headings[0].text)):
        edits = [headings[0].replace_text(""), *_write_headings(headings[1:])]
        return Doubt(headings[0].position, "", [Choice("A title", edits=edits)], is_settled=True)
    is_settled = headings != lines[:1] or EPISODE_WORD.fullmatch(headings[0].text.strip(" :*#"))
    return _create_heading_doubt(headings, bool(is_settled), not is_settled)


def find_counted_labels(page: Page, is_table: bool = False) -> Doubt | None:
    """A prefix that counts up from line to line, before text that is complete without it."""
    lines = [*dropwhile(_has_only_words, (line for line in page.lines if line.tokens))]
    if not lines or not (first := find_prefix(lines[0])):
        return None
    word = first.word
    prefixes = [
        prefix
        for line in lines
        if (prefix := find_prefix(line))
        and (prefix.word, prefix.is_marked) == (word, first.is_marked)
        if first.is_marked or prefix.counter.isdecimal() == first.counter.isdecimal()
    ]
    values = list_counter_values(prefixes, may_restart=bool(word))
    is_conventional = all(prefix.line.has_label for prefix in prefixes)
    if is_conventional or not values or _is_name_word(word) or _is_used_as_name(prefixes, page):
        return None
    rests = list(map(_list_rest, prefixes))
    data = [*rest for rest in rests]
    is_known = _is_label_word(word) and (len(word) > 1 or first.is_attached or first.is_marked)
    is_symbolic = _has_only_symbols(data)
    is_fused = not first.has_comma and any(token.kind is TokenKind.COMMA for token in data)
    allows_number = bool(word) or first.is_marked
    if not (is_table or all(_starts_like_data(rest, allows_number) for rest in rests)):
        return None
    if not (first.is_marked or is_known):
        is_plain = len(word) == 1 and not first.is_attached  # as in A 1 B 0 ⏎ A 2 B 4
        has_evidence = len(prefixes) > 1 or is_symbolic or is_fused
        if is_plain or not has_evidence or not (first.counter.isdecimal() or len(word) > 2):
            return None
    is_weak = bool(WEAK_LABEL_WORD.fullmatch(word))
    evidence_count = is_weak + is_fused + (is_symbolic and len(prefixes) > 1)
    is_plain_line = len(prefixes) == 1 and not (is_fused or is_symbolic or first.is_attached)
    is_settled = first.is_marked or (is_known and not is_plain_line) or evidence_count > 1
    is_step = is_known and bool(STEP_WORD.fullmatch(word))
    # Lines that stop at a state may be the steps of one episode, under a word that we do not know.
    may_be_step = bool(word) and not (is_known or is_weak) and _is_step_sequence(rests)
    shown = quote_value(first.text)
    has_headings = is_table or any(not line.tokens for line in page.lines)
    choices = [
        Choice(
            "A label of a step" if is_step else "A label",
            "If so, write it as 'Episode 1:'",
            _write_labels(prefixes, values, is_step, has_headings),
        ),
        Choice(
            "Part of the data",
            "if it is a name, put it in quotes",
            [_quote_first_name(prefix) for prefix in prefixes],
            is_literal=True,
        ),
    ]
    if may_be_step:
        edits = _write_labels(prefixes, values, True, has_headings)
        step_choice = Choice("A label of a step", "if it labels a step, write 'Step 1:'", edits)
        choices[1 : 1 + is_settled] = [step_choice]
    return Doubt(
        first.line.position, f"is {shown} a label?", choices, is_settled and not may_be_step
    )


def find_colon_labels(page: Page) -> Doubt | None:
    """A name holds no colon, so the words before one are a label unless the data uses them."""
    edits = []
    for line in page.lines:
        match = None if line.has_label else _COLON_LABEL.match(line.text)
        if match is None:
            continue
        label = match["label"].strip(" *")
        word = label.rstrip("0123456789 #")
        rest = [token for token in line.tokens if token.start >= match.end()]
        is_name = (
            SYMBOL.fullmatch(label) or label in page.names.names or page.name_counts[label] > 1
        )
        is_known = _is_label_word(word)
        if not (is_name or _is_name_word(word)) and _starts_like_data(rest, is_known):
            title = "1." if is_known and STEP_WORD.fullmatch(word) else "Episode:"
            edits.append(line.source.create_edit(match.start("label"), match.end(), f"{title} "))
    if not edits:
        return None
    return Doubt(page.lines[0].position, "", [Choice("Labels", edits=edits)], is_settled=True)


def _find_numbered_title(page: Page) -> Doubt | None:
    """`Exercise 3.2` above data of another style is a title, or a state with its reward."""
    if len(page.lines) < 2 or not _NUMBERED_TITLE.fullmatch((title := page.lines[0]).text):
        return None
    others = page.lines[1:]
    word = title.text.split()[0]
    is_unlike_data = _has_only_symbols(token for line in others for token in line.values) or all(
        line.has_label or line.has_token(*_LIST_KINDS) for line in others
    )
    if title.has_label or page.name_counts[word] > 1 or word in page.names.names:
        return None
    return _create_heading_doubt([title], False, True) if is_unlike_data else None


def _create_heading_doubt(headings: Sequence[Line], is_settled: bool, may_be_title: bool) -> Doubt:
    first = headings[0]
    quotes = [
        line.replace_tokens(line.values[0], line.values[0], quote_name(line.values[0].text))
        for line in headings
        if line.values
    ]
    choices = [
        Choice("A heading of one episode", "If so, write 'Episode 1'", _write_headings(headings)),
        Choice("Part of the data", "if it is a name, put it in quotes", quotes, is_literal=True),
    ]
    if may_be_title:
        choices.insert(
            1, Choice("A title", "if it is a title, remove it", [first.replace_text("")])
        )
    question = f"is {quote_value(first.text.strip())} a heading?"
    return Doubt(first.position, question, choices, is_settled)


def _write_headings(headings: Sequence[Line]) -> list[TextEdit]:
    return [line.replace_text(f"Episode {number}") for number, line in enumerate(headings, 1)]


def _write_labels(
    prefixes: Sequence[Prefix], values: Sequence[int], is_step: bool, has_headings: bool
) -> list[TextEdit]:
    """Steps go under a heading, which starts again wherever their counter does."""
    edits = []
    for prefix, value in zip(prefixes, values, strict=True):
        label = f"{value}. "
        if is_step and value == values[0] and not has_headings:
            label = f"Episode\n{label}"
        elif prefix.word and not (is_step or has_headings):
            label = f"Episode {value}: "
        edits.append(prefix.line.source.create_edit(prefix.start, prefix.stop, label))
    return edits


def _quote_first_name(prefix: Prefix) -> TextEdit:
    """Where commas separate the items, the name is all that precedes the first of them."""
    line = prefix.line
    tokens = line.tokens[:1]
    if prefix.is_attached or not prefix.has_comma:
        comma_index = next(
            (index for index, token in enumerate(line.tokens) if token.kind is TokenKind.COMMA), 1
        )
        is_name = line.tokens[comma_index - 1].kind in NAME_KINDS or prefix.has_comma
        tokens = line.tokens[: comma_index if is_name else 1]
    return line.replace_tokens(tokens[0], tokens[-1], quote_name(line.read_name(tokens)))


def _list_rest(prefix: Prefix) -> list[Token]:
    return [token for token in prefix.line.tokens if token.start >= prefix.stop]


def _is_label_word(word: str) -> bool:
    return bool(EPISODE_WORD.fullmatch(word) or STEP_WORD.fullmatch(word))


def _is_name_word(word: str) -> bool:
    return any(pattern.fullmatch(word) for pattern in (ARM_WORD, STATE_WORD, REWARD_WORD))


def _is_used_as_name(prefixes: Sequence[Prefix], page: Page) -> bool:
    """Return whether the lesson declares the prefixes' names, or the rest of the text has them."""
    first_tokens = [
        token for each in prefixes for token in each.line.values[:1] if token.start < each.stop
    ]
    names = [token.text for token in first_tokens if token.kind in NAME_KINDS]
    declared = page.names.names
    if any(token.kind is TokenKind.NAME for token in first_tokens):
        return True
    if not declared.isdisjoint([*names, *(prefix.text for prefix in prefixes)]):
        return True
    is_marked_counter = prefixes[0].is_marked and (not prefixes[0].word or names[:1] == ["t"])
    return not is_marked_counter and sum(page.name_counts[name] for name in set(names)) > len(names)


def _has_only_symbols(tokens: Iterable[Token]) -> bool:
    names = {token.text for token in tokens if token.kind in NAME_KINDS}
    return all(SYMBOL.fullmatch(name) or is_end_word(name) for name in names)


def _starts_like_data(tokens: Sequence[Token], allows_number: bool) -> bool:
    """A number can start the data only where the states or the arms are numbers."""
    values = [each for each in tokens if each.kind in (*NAME_KINDS, TokenKind.NUMBER)]
    if not values or values[0].kind is not TokenKind.NUMBER:
        return bool(values) and (allows_number or not REWARD_WORD.fullmatch(values[0].text))
    has_symbol = any(each.kind in NAME_KINDS and SYMBOL.fullmatch(each.text) for each in values)
    has_assignment = any(each.kind is TokenKind.ASSIGNMENT for each in tokens)
    return allows_number and len(values) > 1 and not (has_symbol or has_assignment)


def _is_step_sequence(rests: Sequence[Sequence[Token]]) -> bool:
    """Return whether each line has one reward, and starts at a name that the previous one has."""
    names = [[token.text for token in rest if token.kind in NAME_KINDS] for rest in rests]
    reward_counts = {sum(token.kind is TokenKind.NUMBER for token in rest) for rest in rests}
    is_connected = any(after[:1] and after[0] in before[1:] for before, after in pairwise(names))
    return reward_counts == {1} and is_connected


def _has_only_words(line: Line) -> bool:
    is_words = all(token.kind is TokenKind.WORD for token in line.values)
    return (
        is_words
        and line.tokens[-1].kind not in _LIST_KINDS
        and not line.has_token(TokenKind.ASSIGNMENT)
    )


def _ends_with_colon(line: Line) -> bool:
    return line.text.rstrip(" *").endswith((":", "："))


def _starts_with_number(line: Line) -> bool:
    return not find_prefix(line) and [each.kind for each in line.tokens[:1]] == [TokenKind.NUMBER]


def _has_no_data(line: Line) -> bool:
    """Return whether `line` has words and no reward. A number may precede its colon."""
    if line.has_label or not any(token.kind is TokenKind.WORD for token in line.tokens):
        return False
    match = _COLON_LABEL.match(line.text)
    tokens = [token for token in line.tokens if token.start >= (match.end() if match else 0)]
    has_data = any(
        token.kind in (TokenKind.NUMBER, TokenKind.NAME, *_LIST_KINDS)
        or re.search(r"\w[-+−=]\d", token.text)
        for token in tokens
    )
    return not has_data or (_ends_with_colon(line) and not line.has_token(TokenKind.ARROW))
