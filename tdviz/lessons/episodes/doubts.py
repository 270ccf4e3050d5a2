"""The doubts that only episodes raise: a terminal word as a state, and a sign in a name."""

import re
from collections.abc import Iterator, Sequence

from tdviz.core.errors import quote_value
from tdviz.core.validators import validate_number
from tdviz.lessons.episodes.blocks import merge_signs
from tdviz.lessons.episodes.records import Episode
from tdviz.lessons.text.errors import Choice, TextError
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.readings import Doubt, Page
from tdviz.lessons.text.source import TextEdit
from tdviz.lessons.text.tokenizer import NAME_KINDS, Token, TokenKind, quote_name
from tdviz.lessons.text.vocabulary import is_end_word


def find_signs(page: Page) -> Doubt | None:
    """The sign in `A=1` or `A: 1` separates a state from its reward, or is part of a name."""
    separations = []
    quotes = []
    position = None
    for line in page.lines:
        tokens = merge_signs(line)
        for previous, token in zip([None, *tokens], tokens, strict=False):
            start = 0 if previous and previous.kind in NAME_KINDS else 1  # else = assigns nothing
            is_name = token.kind is TokenKind.WORD and re.search(r"[=≈:：|]", token.text[start:])
            if is_name or token.kind is TokenKind.ASSIGNMENT:
                position = position or token.position
                separations.append(
                    line.replace_tokens(token, token, re.sub("[=≈:：|]", " ", token.text))
                )
                quotes += [line.replace_tokens(token, token, quote_name(token.text))] * bool(
                    is_name
                )
    if position is None:
        return None
    choices = [
        Choice("It is a name", "If so, put the name in quotes", quotes, is_literal=True),
        Choice("It separates items", "if not, write a space in its place", separations),
    ]
    is_assignment = any(re.search("[=≈:：]", edit.replacement) for edit in quotes)
    return Doubt(
        position, "is this sign part of a name?", choices, needs_confirmation=is_assignment
    )


def find_inner_ends(page: Page) -> Doubt | None:
    """A terminal word between a reward and another name ends one episode, and starts the next."""
    breaks = []
    quotes = []
    for line in page.lines:
        for reward, end, following in zip(
            line.values, line.values[1:], line.values[2:], strict=False
        ):
            if not _is_terminal_word(end, page) or reward.kind is not TokenKind.NUMBER:
                continue
            is_bracketed = re.search(r"[)\]]", line.text[end.stop : following.start])
            if following.kind in NAME_KINDS and not is_bracketed:
                breaks.append(line.source.create_edit(end.stop, following.start, "\nEpisode: "))
                quotes.append(line.replace_tokens(end, end, quote_name(end.text)))
                position = end.position
    if not breaks:
        return None
    choices = [
        Choice("It ends an episode", "If so, start a new line after it", breaks),
        Choice("It is a name", "if not, put it in quotes", quotes, is_literal=True),
    ]
    return Doubt(position, "does this word end an episode?", choices)


def find_left_terminal_states(page: Page[list[Episode]]) -> Doubt | None:
    """The 0 of `B 2 → end 0` is no step. Any other reward after a terminal word is a question."""
    episodes = page.literal_outcome
    if isinstance(episodes, TextError):
        return None
    positions = {
        position: index == len(episode.states) - 1
        for episode in episodes
        for index, (state, position) in enumerate(
            zip(episode.source_states, episode.positions, strict=False)
        )
        if is_end_word(state)
    }
    # T is also an ordinary name, unless nothing but a final 0 follows it, and it ends an episode.
    has_terminal_t = any(each.last_state in ("T", "t") for each in episodes) and all(
        positions.values()
    )
    has_terminal_t = has_terminal_t and page.names.names.isdisjoint("Tt")
    visits = [
        (line, values, index)
        for line, values, index in _iterate_values(page.lines if positions else ())
        if (token := values[index]).position in positions
        and token.kind is TokenKind.WORD
        and (_is_terminal_word(token, page) or (has_terminal_t and _has_zero_reward(values, index)))
    ]
    if not visits:
        return None
    quotes = [
        line.replace_tokens(each[i], each[i], quote_name(each[i].text)) for line, each, i in visits
    ]
    choices = [Choice("An ordinary state", "If so, put it in quotes", quotes, is_literal=True)]
    is_final = all(
        positions[values[i].position] and 0 < i == len(values) - 2 for _, values, i in visits
    )
    if is_final:
        remedy = "if it is terminal, add its reward to that of the step before it"
        edits = [*_move_reward_back(*visit) for visit in visits]
        choices.insert(0, Choice("Terminal; the last move pays this too", remedy, edits))
    is_settled = is_final and all(_has_zero_reward(values, index) for _, values, index in visits)
    end = visits[0][1][visits[0][2]]
    question = f"a reward follows {quote_value(end.text)}. Is it an ordinary state?"
    return Doubt(end.position, question, choices if is_settled else choices[::-1], is_settled, True)


def _is_terminal_word(token: Token, page: Page) -> bool:
    is_free_word = token.kind is TokenKind.WORD and token.text not in page.names.names
    return is_free_word and len(token.text) > 1 and is_end_word(token.text)


def _iterate_values(lines: Sequence[Line]) -> Iterator[tuple[Line, Sequence[Token], int]]:
    for line in lines:
        for index in range(len(line.values)):
            yield line, line.values, index


def _has_zero_reward(values: Sequence[Token], index: int) -> bool:
    rewards = [each for each in values[index + 1 :] if each.kind is TokenKind.NUMBER]
    return [validate_number(each.text) for each in rewards] == [0]


def _move_reward_back(line: Line, values: Sequence[Token], index: int) -> Iterator[TextEdit]:
    """Add the reward after the terminal word at `index` to the one before it."""
    before, end, after = values[index - 1 : index + 2]
    tail = line.text[end.stop :]
    opening_count = len(re.findall(r"[(\[]", tail))
    closings = re.findall(r"[)\]]", tail)[opening_count:]
    yield line.source.create_edit(end.stop, len(line.text), "".join(closings))
    if before.kind is after.kind is TokenKind.NUMBER and validate_number(after.text):
        total = validate_number(before.text) + validate_number(after.text)
        yield line.replace_tokens(before, before, f"{total:.12g}")
