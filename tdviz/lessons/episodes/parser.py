"""Parse the `episodes` key."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from tdviz.lessons.episodes import doubts
from tdviz.lessons.episodes.blocks import TAG, split_blocks
from tdviz.lessons.episodes.candidates import read_blocks
from tdviz.lessons.episodes.endings import check_episodes, resolve_endings
from tdviz.lessons.episodes.records import Declarations, Episode
from tdviz.lessons.episodes.step_tables import read_step_table
from tdviz.lessons.episodes.writer import format_episode
from tdviz.lessons.text import columns, layout
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.finders import LAYOUT_FINDERS
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.readings import Grammar, Page
from tdviz.lessons.text.spelling import check_settings, find_misspelling
from tdviz.lessons.text.tables import TABLE_FINDERS, has_table
from tdviz.lessons.text.tokenizer import NameIndex, quote_name

_FINDERS = (
    columns.find_headed_columns,
    layout.find_nested_lists,
    *LAYOUT_FINDERS,
    doubts.find_signs,
    doubts.find_inner_ends,
    doubts.find_left_terminal_states,
    find_misspelling,
)


def parse_episodes(texts: Sequence[str], declarations: Declarations) -> list[Episode]:
    """Return the episodes that `texts` describe. Raises LessonError with the position and cure.

    Args:
        texts: The strings of the `episodes` key.
        declarations: What the lesson's other keys say about the states.
    """
    return list(_parse_cached(tuple(texts), declarations))


@lru_cache(maxsize=2)  # a lesson is validated again after each change, mostly of its other keys
def _parse_cached(texts: tuple[str, ...], declarations: Declarations) -> list[Episode]:
    grammar = Grammar(
        partial(_read_lines, declarations),
        _FINDERS,
        partial(_group_names, declarations),
        _write_episodes,
    )
    page = Page(grammar, texts, NameIndex(declarations.names))
    try:
        if has_table(read_step_table, page.lines):
            page = replace(
                page, grammar=replace(grammar, parse=read_step_table, finders=TABLE_FINDERS)
            )
        else:
            check_settings(page.lines, TAG)
        episodes = page.read_result()
        check_episodes(episodes, declarations)
        return list(resolve_endings(episodes, declarations, texts, truncates_ambiguous=False))
    except TextError as error:
        raise error.add_context(texts, "episodes") from None


def _read_lines(declarations: Declarations, lines: Sequence[Line]) -> list[Episode]:
    blocks = split_blocks(lines, checks_columns=True)
    episodes = read_blocks(blocks, declarations, joins_all_samples=True)
    check_episodes(episodes, declarations)
    return episodes


def _write_episodes(episodes: list[Episode]) -> str:
    return "\n".join(f"Episode: {format_episode(each, write_name=quote_name)}" for each in episodes)


def _group_names(declarations: Declarations, episodes: list[Episode]) -> list[list[str]]:
    """A chain ignores actions, and a model checks them."""
    defines_actions = declarations.needs_actions and not declarations.is_complete
    actions = [*episode.actions for episode in episodes if defines_actions]
    return [[*episode.states for episode in episodes], actions]
