"""Check the states of episodes, and decide whether each episode terminated or was cut off."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tdviz.core.errors import create_unknown_error, find_closest_match, quote_value
from tdviz.lessons.episodes.records import Declarations, Episode
from tdviz.lessons.text.errors import AmbiguityError, Choice, TextError
from tdviz.lessons.text.source import Position, TextEdit
from tdviz.lessons.text.tokenizer import format_name
from tdviz.lessons.text.vocabulary import is_end_word


def check_episodes(episodes: Sequence[Episode], declarations: Declarations) -> None:
    """Raise TextError if one of `episodes` contradicts `declarations`."""
    for episode in episodes:
        if declarations.needs_actions and not episode.actions:
            remedy = "write each state with its action and reward, as in 'A, left, 2, B'"
            raise TextError(episode.positions[0], f"this episode has no actions; {remedy}")
        for index, state in enumerate(episode.states):
            position = episode.positions[index]
            is_last = index == len(episode.rewards)
            if state in declarations.terminal and not is_last:
                remedy = "start a new line after it, or remove it from terminal"
                message = f"{quote_value(state)} is terminal, so nothing can follow it; {remedy}"
                raise TextError(position, message)
            means_end = is_last and is_end_word(state) and not episode.truncated
            if declarations.is_complete and state not in declarations.names and not means_end:
                error = create_unknown_error("state", state, sorted(declarations.names))
                raise TextError(position, str(error))


def resolve_endings(
    episodes: Sequence[Episode],
    declarations: Declarations,
    texts: Sequence[str],
    truncates_ambiguous: bool,
) -> Iterator[Episode]:
    """Yield the `episodes` of `texts`, with `truncated` decided. Raises TextError."""
    non_terminal = declarations.non_terminal.union(*(each.source_states for each in episodes))
    terminal = set(declarations.terminal)
    for episode in episodes:
        state = episode.last_state
        is_end = state and (is_end_word(state) or episode.is_flagged_terminal)
        if state and is_end and not episode.truncated and state not in non_terminal:
            terminal.add(state)
    for episode in episodes:
        state = episode.last_state
        position = episode.positions[-1]
        if state is None:
            yield episode
        elif state in terminal:
            if episode.truncated:
                cause = f"{quote_value(state)} is terminal, so the episode was not cut off"
                raise TextError(position, f"{cause}; remove '…'")
            yield episode
        elif episode.truncated or state in non_terminal or truncates_ambiguous:
            yield replace(episode, truncated=True)
        else:
            raise _create_ending_question(texts, position, state, non_terminal | terminal)


def _create_ending_question(
    texts: Sequence[str], position: Position, state: str, other_states: Collection[str]
) -> AmbiguityError:
    choices = [
        Choice(
            "It ended there", f'If so, add terminal = ["{state[:60]}"]', (), "terminal", [state]
        ),
        Choice("It was cut off", "if it was cut off, write '...' after it", (), "states", [state]),
    ]
    is_unquoted = texts[position.text_index].startswith(state, position.offset)
    if is_unquoted and (match := find_closest_match(state, sorted(other_states))):
        edit = TextEdit(*position, position.offset + len(state), format_name(match))
        shown = quote_value(match)
        choices.append(Choice(f"I meant {shown}", f"or did you mean {shown}?", [edit]))
    question = f"the last state {quote_value(state)} is ambiguous. Did the episode end there?"
    return AmbiguityError(position, question, choices)
