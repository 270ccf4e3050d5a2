"""Select the form in which each block is written. Two equally plausible forms raise a question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from tdviz.lessons.episodes.blocks import Block
from tdviz.lessons.episodes.grammar import (
    FORMS,
    FormMismatchError,
    Reading,
    connect_paths,
    create_numeric_state_error,
    is_form_applicable,
    read_form,
)
from tdviz.lessons.episodes.phrases import list_splits
from tdviz.lessons.episodes.records import Declarations, Episode
from tdviz.lessons.episodes.writer import format_episode
from tdviz.lessons.text.errors import AmbiguityError, Choice
from tdviz.lessons.text.items import Item, extract_items
from tdviz.lessons.text.source import TextEdit
from tdviz.lessons.text.tokenizer import TokenKind, quote_name
from tdviz.lessons.text.vocabulary import is_end_word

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


def read_blocks(
    blocks: Sequence[Block], declarations: Declarations, joins_all_samples: bool
) -> list[Episode]:
    """Return the episodes of `blocks`, with their endings undecided. Raises TextError.

    Args:
        blocks: The tokens of each episode.
        declarations: What the lesson's other keys say about the states.
        joins_all_samples: Whether lines of one transition connect even if they name no action.
    """
    candidates_by_block = [_list_candidates(block, declarations) for block in blocks]
    known_states = set(declarations.names)
    for candidates in candidates_by_block:
        known_states |= set.intersection(*(candidate.states for candidate in candidates))
    selected = [
        _select_candidate(block, candidates, known_states)
        for block, candidates in zip(blocks, candidates_by_block, strict=True)
    ]
    if stray := _find_stray_number(selected, declarations):
        candidate, item = stray
        raise create_numeric_state_error(candidate.items, item)
    return _join_samples(blocks, selected, joins_all_samples)


def _join_samples(
    blocks: Sequence[Block], candidates: Sequence[_Candidate], joins_all: bool
) -> list[Episode]:
    """Return the episodes. Lines of one transition each form one, as far as they connect."""

    def get_sample_source(pair: tuple[Block, _Candidate]) -> int | None:
        """Return the index of the line's string, if it is a lone transition."""
        block, candidate = pair
        first, *others = candidate.reading.episodes
        is_lone = len(first.rewards) == 1 and not (others or first.truncated)
        is_lone = is_lone and bool(first.actions or (joins_all and first.last_state))
        is_titled = block.has_heading or block.has_title
        return block.position.text_index if is_lone and not is_titled else None

    episodes: list[Episode] = []
    for source, pairs in groupby(zip(blocks, candidates, strict=True), get_sample_source):
        paths = [*candidate.reading.episodes for _, candidate in pairs]
        episodes += paths if source is None else connect_paths(paths)
    return episodes


def _list_candidates(block: Block, declarations: Declarations) -> list[_Candidate]:
    """Return the block's most plausible readings, judged without the other blocks."""
    block_items, truncated = extract_items(block.tokens)
    candidates = []
    errors = []
    for items, split_rank in list_splits(block_items, declarations.names):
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


def _select_candidate(
    block: Block, candidates: Sequence[_Candidate], known_states: set[str]
) -> _Candidate:
    """Return the best reading. Raises AmbiguityError if two different ones are equally good."""
    best = _keep_minima(candidates, lambda candidate: _rank_candidate(candidate, known_states))
    for other in best[1:]:
        if other.reading.episodes != best[0].reading.episodes:
            choices = [
                _create_choice(block, best[0].reading, "Write"),
                _create_choice(block, other.reading, "or write"),
            ]
            raise AmbiguityError(best[0].items[0].position, "which reading is meant?", choices)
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


def _create_choice(block: Block, reading: Reading, verb: str) -> Choice:
    """Return the choice that rewrites `block` so that it has `reading` alone."""
    example = " ⏎ ".join(format_episode(each, tag_rewards=True) for each in reading.episodes)
    if len(example) > _MAX_EXAMPLE_LENGTH:
        example = f"{example[:_MAX_EXAMPLE_LENGTH]}…"
    text = "\nEpisode: ".join(
        format_episode(each, tag_rewards=True, write_name=quote_name) for each in reading.episodes
    )
    (text_index, start), last = block.tokens[0].position, block.tokens[-1]
    stop = last.position.offset + last.stop - last.start
    return Choice(example, f"{verb} '{example}'", [TextEdit(text_index, start, stop, text)])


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
