"""Convert a lesson saved in an earlier format to the current one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tdviz.core.errors import LessonError
from tdviz.core.validators import parse_number, validate_number
from tdviz.lessons.episodes.blocks import split_blocks
from tdviz.lessons.episodes.candidates import read_blocks
from tdviz.lessons.episodes.endings import check_episodes, resolve_endings
from tdviz.lessons.episodes.parser import parse_episodes
from tdviz.lessons.episodes.records import Declarations, Episode
from tdviz.lessons.episodes.writer import format_episode
from tdviz.lessons.keys import RawTable
from tdviz.lessons.names import normalize_name
from tdviz.lessons.schema.chain import GraphTable
from tdviz.lessons.schema.root import FORMAT, RootTable
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.source import split_lines
from tdviz.lessons.text.tokenizer import NameIndex, format_name, quote_name

_MAX_NAME_WORD_COUNT = 8


def iterate_migrations(data: RawTable, root: RootTable) -> Iterator[RawTable]:
    """Yield conversions of the lesson `data`, of format 1 or 2, best first. Use the first valid.

    Those formats read episodes literally, with no doubts. Text that would now be read otherwise,
    or would raise a question, is rewritten so that it keeps its meaning. Format 1 also took an
    ambiguous last state as cut off, and may have split episodes at spaces and commas alone.
    """
    data = data | {"format": FORMAT}
    migrated = data
    try:
        for panel in ("chain", "control"):
            if (table := getattr(root, panel)) and table.episodes:
                episodes = _parse_literally(table, is_format_1=root.format == 1)
                migrated = _write_episodes(migrated, panel, table, episodes)
    except LessonError:
        migrated = data  # the text was not valid in its format, so it has no meaning to keep
    else:
        yield migrated
    if root.format == 1 and root.chain:
        with suppress(LessonError):
            declarations = root.chain.get_declarations()
            episodes = [_parse_format_1_episode(text, declarations) for text in root.chain.episodes]
            yield _write_episodes(data, "chain", root.chain, episodes)
    yield migrated


def _parse_literally(table: GraphTable, is_format_1: bool) -> list[Episode]:
    declarations = table.get_declarations()
    names = NameIndex(declarations.names)
    lines = [Line(source, names) for source in split_lines(table.episodes)]
    blocks = split_blocks(lines, checks_columns=not is_format_1)
    episodes = read_blocks(blocks, declarations, joins_all_samples=False)
    check_episodes(episodes, declarations)
    return list(
        resolve_endings(episodes, declarations, table.episodes, truncates_ambiguous=is_format_1)
    )


def _write_episodes(
    data: RawTable, panel: str, table: GraphTable, episodes: Sequence[Episode]
) -> RawTable:
    """Return `data` with text that gives `episodes`. The text is kept if it does so already."""
    texts = table.episodes
    for write_name in (format_name, quote_name):
        with suppress(LessonError):
            if parse_episodes(texts, table.get_declarations()) == episodes:
                break
        texts = tuple(format_episode(episode, write_name=write_name) for episode in episodes)
    if texts == table.episodes:
        return data
    return data | {panel: data[panel] | {"episodes": list(texts)}}


def _parse_format_1_episode(text: str, declarations: Declarations) -> Episode:
    if re.search(r"\d,\d", text):
        raise LessonError("format 1 rejected a comma between digits")
    known = declarations.names if declarations.is_complete else declarations.terminal
    words = re.findall(r"[^\s,，、]+", normalize_name(text))
    states: list[str] = []
    rewards: list[float] = []
    index = 0
    while index < len(words):
        word_count = 1
        if len(states) > len(rewards):
            rewards.append(validate_number(words[index]))
        else:
            following = words[index : index + _MAX_NAME_WORD_COUNT]
            is_whole = following[0] in known and parse_number("".join(following[1:2])) is not None
            counts = () if is_whole else range(len(following), 1, -1)
            word_count = next((each for each in counts if " ".join(following[:each]) in known), 1)
            states.append(" ".join(following[:word_count]))
        index += word_count
    if len({parse_number(each) is None for each in states if each not in known}) > 1:
        raise LessonError("format 1 rejected a number among named states")
    truncated = len(states) > len(rewards) and states[-1] not in declarations.terminal
    return Episode(tuple(states), tuple(rewards), truncated=truncated)
