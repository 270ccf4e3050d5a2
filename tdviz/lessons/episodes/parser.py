"""Parse the `episodes` key. Text with two equally plausible readings is rejected."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from tdviz.core.errors import (
    create_unknown_error,
    quote_value,
)
from tdviz.lessons.episodes.blocks import Block, split_blocks
from tdviz.lessons.episodes.grammar import (
    FORMS,
    FormMismatchError,
    Reading,
    connect_paths,
    create_numeric_state_error,
    is_form_applicable,
    read_form,
)
from tdviz.lessons.episodes.items import (
    Item,
    detach_rewards,
    extract_items,
    has_doubtful_phrase,
    has_reward_in_every_run,
    join_declared_names,
    join_phrases,
)
from tdviz.lessons.episodes.records import (
    AmbiguousEndError,
    Declarations,
    Episode,
    EpisodeError,
    is_end_word,
)
from tdviz.lessons.episodes.tokenizer import NameIndex, TokenKind
from tdviz.lessons.episodes.writer import format_episode

_MAX_EXAMPLE_LENGTH = 90


@dataclass(frozen=True)
class _Candidate:
    """A reading, the items that it was made from, and the rank of that split (0 is best)."""

    reading: Reading
    items: Sequence[Item]
    split_rank: int

    @property
    def states(self) -> set[str]:
        return {item.text for item in self.reading.state_items}


def parse_episodes(
    texts: Sequence[str], declarations: Declarations, *, truncate_ambiguous: bool = False
) -> list[Episode]:
    """Return the episodes that `texts` describe. Raises LessonError with the position and cure.

    Args:
        texts: The strings of the `episodes` key.
        declarations: What the lesson's other keys say about the states.
        truncate_ambiguous: Whether an ambiguous last state means "cut off" and not an error,
            and a missing comma never starts an episode, as in format 1.
    """
    try:
        blocks = split_blocks(texts, NameIndex(declarations.names), not truncate_ambiguous)
        candidates_by_block = [_list_candidates(block, declarations) for block in blocks]
        known_states = set(declarations.names)
        for candidates in candidates_by_block:
            known_states |= set.intersection(*(candidate.states for candidate in candidates))
        selected = [_select_candidate(each, known_states) for each in candidates_by_block]
        _check_states(selected, declarations)
        episodes = _join_samples(blocks, selected)
        return list(_resolve_endings(episodes, declarations, truncate_ambiguous))
    except EpisodeError as error:
        raise error.add_context(texts) from None


def _join_samples(blocks: Sequence[Block], candidates: Sequence[_Candidate]) -> list[Episode]:
    """Return the episodes. Lines of one transition each form one, as far as they connect."""

    def get_sample_source(pair: tuple[Block, _Candidate]) -> int | None:
        """Return the index of the line's string, if it is a lone transition with an action."""
        block, candidate = pair
        first, *others = candidate.reading.episodes
        is_lone = len(first.rewards) == len(first.actions) == 1 and not (others or first.truncated)
        is_titled = block.has_heading or block.has_title
        return block.position.text_index if is_lone and not is_titled else None

    episodes: list[Episode] = []
    for source, pairs in groupby(zip(blocks, candidates, strict=True), get_sample_source):
        paths = [*candidate.reading.episodes for _, candidate in pairs]
        episodes += paths if source is None else connect_paths(paths)
    return episodes


def _list_splits(items: list[Item], declared: Collection[str]) -> Iterator[tuple[list[Item], int]]:
    """Yield each distinct way to join words into names, with its rank."""
    words = join_declared_names(items, declared)
    phrases = join_phrases(items, include_numbers=True)
    if phrases != words and not has_reward_in_every_run(items):
        yield phrases, int(has_doubtful_phrase(phrases))
    yield words, 1
    word_phrases = join_phrases(items, include_numbers=False)
    if word_phrases not in (words, phrases):
        yield word_phrases, 2


def _list_candidates(block: Block, declarations: Declarations) -> list[_Candidate]:
    """Return the block's most plausible readings, judged without the other blocks."""
    block_items, truncated = extract_items(block.tokens)
    block_items = detach_rewards(block_items)
    candidates = []
    errors = []
    for items, split_rank in _list_splits(block_items, declarations.names):
        for form in FORMS:
            if is_form_applicable(form, items):
                try:
                    reading = read_form(form, items, truncated)
                except FormMismatchError as error:
                    error.__traceback__ = None  # or this frame would wait for a garbage collection
                    errors.append((error.matched_count / len(items), error))
                else:
                    candidates.append(_Candidate(reading, items, split_rank))
    if not candidates:
        raise max(errors, key=lambda pair: pair[0])[1]

    def compute_penalty(candidate: _Candidate) -> tuple[bool, bool, int]:
        has_unknown_state = declarations.is_complete and any(
            state not in declarations.names and not is_end_word(state) for state in candidate.states
        )
        has_stray_number = _find_stray_number([candidate], declarations) is not None
        return has_unknown_state, has_stray_number, candidate.split_rank

    return _keep_minima(candidates, compute_penalty)


def _select_candidate(candidates: Sequence[_Candidate], known_states: set[str]) -> _Candidate:
    """Return the best reading. Raises EpisodeError if two different ones are equally good."""
    best = _keep_minima(candidates, lambda candidate: _rank_candidate(candidate, known_states))
    for other in best[1:]:
        if other.reading.episodes != best[0].reading.episodes:
            examples = " or ".join(_format_example(each.reading) for each in (best[0], other))
            raise EpisodeError(best[0].items[0].position, f"this is ambiguous; write {examples}")
    return best[0]


def _rank_candidate(candidate: _Candidate, known_states: set[str]) -> tuple[int, ...]:
    """Return the penalties of a reading, most significant first."""
    reading = candidate.reading
    is_tuple = TokenKind.OPEN in candidate.items[0].separators or any(
        item.starts_group or item.starts_line for item in candidate.items
    )
    has_state_as_action = any(
        action in known_states or is_end_word(action)
        for episode in reading.episodes
        for action in episode.actions
    )
    has_signed_state = any(
        item.kind is TokenKind.NUMBER and not item.text.isdigit() for item in reading.state_items
    )
    # The middle of (A, B, 2) is an action, unless it names a state. A bare "A B 2" may also lack a
    # reward, so there a state in the middle leaves the two readings tied.
    form_penalty = 2 * has_state_as_action
    if reading.form.repeats_state and reading.form.is_reward_last:
        if not is_tuple:
            form_penalty += 2
        elif reading.form.step == "SR" and candidate.items[1].kind is not TokenKind.NUMBER:
            form_penalty += 1
    is_disconnected = len(reading.episodes) > 1
    has_new_state = not candidate.states <= known_states
    if form_penalty == 2 and not is_tuple:
        has_new_state = False
    return has_signed_state, form_penalty, is_disconnected, has_new_state


def _keep_minima(
    candidates: Sequence[_Candidate], compute_penalty: Callable[[_Candidate], Any]
) -> list[_Candidate]:
    penalties = [compute_penalty(candidate) for candidate in candidates]
    lowest = min(penalties)
    return [each for each, own in zip(candidates, penalties, strict=True) if own == lowest]


def _format_example(reading: Reading) -> str:
    text = " ⏎ ".join(format_episode(episode, tag_rewards=True) for episode in reading.episodes)
    return f"'{text}'" if len(text) <= _MAX_EXAMPLE_LENGTH else f"'{text[:_MAX_EXAMPLE_LENGTH]}…'"


def _find_stray_number(
    candidates: Sequence[_Candidate], declarations: Declarations
) -> tuple[_Candidate, Item] | None:
    """Return an undeclared number that is read as a state although other states have names."""
    state_items = [(each, item) for each in candidates for item in each.reading.state_items]
    has_named_state = any(
        item.kind is not TokenKind.NUMBER
        and not item.text.isdigit()
        and item.text not in declarations.terminal
        and not is_end_word(item.text)
        for _, item in state_items
    )
    for candidate, item in state_items if has_named_state else ():
        is_declared = item.role is not None or item.text in declarations.names
        if item.kind is TokenKind.NUMBER and not is_declared:
            return candidate, item
    return None


def _check_states(candidates: Sequence[_Candidate], declarations: Declarations) -> None:
    if stray := _find_stray_number(candidates, declarations):
        candidate, item = stray
        raise create_numeric_state_error(candidate.items, item)
    for episode in (episode for each in candidates for episode in each.reading.episodes):
        for index, state in enumerate(episode.states):
            position = episode.positions[index]
            is_last = index == len(episode.rewards)
            if state in declarations.terminal and not is_last:
                remedy = "start a new line after it, or remove it from terminal"
                message = f"{quote_value(state)} is terminal, so nothing can follow it; {remedy}"
                raise EpisodeError(position, message)
            means_end = is_last and is_end_word(state) and not episode.truncated
            if declarations.is_complete and state not in declarations.names and not means_end:
                error = create_unknown_error("state", state, sorted(declarations.names))
                raise EpisodeError(position, str(error))


def _resolve_endings(
    episodes: Sequence[Episode], declarations: Declarations, truncate_ambiguous: bool
) -> Iterator[Episode]:
    """Decide from each episode's last state whether it terminated or was cut off."""
    non_terminal = declarations.non_terminal.union(*(each.source_states for each in episodes))
    terminal = set(declarations.terminal)
    for episode in episodes:
        state = episode.last_state
        if state and not episode.truncated and state not in non_terminal and is_end_word(state):
            terminal.add(state)
    for episode in episodes:
        state = episode.last_state
        position = episode.positions[-1]
        if state is None:
            yield episode
        elif state in terminal:
            if episode.truncated:
                message = (
                    f"{quote_value(state)} is terminal, so the episode was not cut off; remove '…'"
                )
                raise EpisodeError(position, message)
            yield episode
        elif episode.truncated or state in non_terminal or truncate_ambiguous:
            yield replace(episode, truncated=True)
        else:
            raise AmbiguousEndError(position, state, non_terminal | terminal)
