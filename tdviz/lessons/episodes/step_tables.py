"""Episodes as a table with a step in each row: under a heading, or as a program logs them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from tdviz.core.errors import quote_value
from tdviz.core.validators import parse_number
from tdviz.lessons.episodes.grammar import connect_paths
from tdviz.lessons.episodes.records import Episode
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.tables import (
    INDEX_KEY,
    SECTION_KEY,
    Cell,
    Row,
    iterate_splits,
    read_keyed_rows,
    read_reward,
    read_table,
)
from tdviz.lessons.text.tokenizer import NAME_KINDS, Token, TokenKind
from tdviz.lessons.text.vocabulary import STEP_HEADINGS, is_end_word

_HEADINGS = STEP_HEADINGS | {
    "episode": r"episode|ep\.?",
    "terminated": r"done|terminal|terminated",
    "truncated": r"truncated",
}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_FLAG_KEYS = ("terminated", "truncated")
_LOG_END = re.compile(r"(?i).*\b(?:true|false)[\s)\],]*")
_LOG_ORDERS = (  # for each number of cells, the usual order is first
    ("from", "action", "reward", "to"),
    ("from", "action", "to", "reward"),
    ("from", "reward", "to"),
    ("from", "to", "reward"),
)


def read_step_table(lines: Sequence[Line]) -> list[Episode]:
    """Return the episodes of the table in `lines`, or [] if they hold none. Raises TextError."""
    rows = read_table(lines, _HEADINGS, {"from", "reward"}.issubset) or _read_log(lines)
    if not rows and (keyed := read_keyed_rows(lines, _HEADINGS)):
        keys = keyed[0].keys()  # with only s= and r=, each line is an episode
        rows = (
            keyed if keys >= {"from", "reward"} and keys & {"to", "episode", "terminated"} else []
        )
    if not rows:
        _check_unknown_heading(lines)
        return []
    sources = {row["from"].text for row in rows if not is_end_word(row["from"].text)}
    terminal = {row["to"].text for row in rows if "to" in row and _read_flag(row, "terminated")}
    episodes = []
    for group in _split_episodes(rows):
        paths = [_create_path(row) for row in group]
        if "to" not in rows[0]:  # each row leads to the next
            paths = [
                *(
                    replace(a, states=a.states + b.states, positions=a.positions + b.positions)
                    for a, b in pairwise(paths)
                ),
                paths[-1],
            ]
        elif _read_flag(group[-1], "terminated") and paths[-1].last_state in sources:
            paths[-1] = replace(paths[-1], states=paths[-1].states[:1])
        for episode in connect_paths(paths):
            has_flags = "terminated" in rows[0] and episode.last_state is not None
            is_ended = episode.last_state in terminal and episode.last_state not in sources
            episodes.append(
                replace(episode, truncated=has_flags and not is_ended, is_flagged_terminal=is_ended)
            )
    return episodes


def _read_flag(row: Row, key: str) -> bool:
    if key not in row:
        return False
    if (flag := _FLAGS.get(row[key].text.lower())) is None:
        raise TextError(
            row[key].position, f"{quote_value(row[key].text)} is no flag; write True or False"
        )
    return flag


def _split_episodes(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """An episode ends at a flag, or where its number changes or the steps count from the start."""
    group = [rows[0]]
    for before, row in pairwise(rows):
        is_new = any(
            row[key].text != before[key].text for key in row.keys() & {"episode", SECTION_KEY}
        )
        is_new |= INDEX_KEY in row and row[INDEX_KEY].text == rows[0][INDEX_KEY].text
        if is_new or any(_read_flag(before, key) for key in _FLAG_KEYS):
            yield group
            group = []
        group.append(row)
    yield group


def _create_path(row: Row) -> Episode:
    states = [row[key] for key in ("from", "to") if key in row]
    return Episode(
        states=tuple(cell.text for cell in states),
        rewards=(read_reward(row["reward"]),),
        actions=(row["action"].text,) if "action" in row else (),
        positions=tuple(cell.position for cell in states),
    )


def _read_log(lines: Sequence[Line]) -> list[Row]:
    """Read tuples that end in True or False, in the order under which most of them connect."""
    numbered = [
        (Cell(str(number), line.position), line)
        for number, (is_data, group) in enumerate(groupby(lines, lambda line: bool(line.values)))
        for line in group
        if is_data
    ]
    if not numbered or not all(_LOG_END.fullmatch(line.text) for _, line in numbered):
        return []
    records = [
        (number, max(iterate_splits(line, tokens), key=len))
        for number, line in numbered
        for tokens in _split_tuples(line)
    ]
    first = records[0][1]
    flag_count = sum(cell.text.lower() in ("true", "false") for cell in first[-2:])
    tables = []
    for order in _LOG_ORDERS:
        keys = [*order, *_FLAG_KEYS[:flag_count]]
        if all(len(cells) == len(keys) for _, cells in records):
            rows = [
                dict(zip(keys, cells, strict=True), episode=number) for number, cells in records
            ]
            tables += [rows] * all(map(_is_plausible_step, rows))
    return max(tables, key=_count_connections, default=[])


def _split_tuples(line: Line) -> Iterator[list[Token]]:
    """Yield the tokens of each tuple in `line`. A tuple ends with its last flag."""
    tokens = [each for each in line.tokens if each.kind not in (TokenKind.OPEN, TokenKind.CLOSE)]
    start = 0
    flags = [each.text.lower() in ("true", "false") for each in tokens]
    for index, is_flag in enumerate(flags):
        if is_flag and not any(flags[index + 1 : index + 3]):
            yield tokens[start : index + 1]
            start = index + 1


def _is_plausible_step(row: Row) -> bool:
    """The reward is a number, and a state that is one is a whole number of 0 or more."""
    states = [row[key].text for key in ("from", "to")]
    return parse_number(row["reward"].text) is not None and all(
        state.isdigit() or parse_number(state) is None for state in states
    )


def _count_connections(rows: Sequence[Row]) -> int:
    return sum(before["to"].text == after["from"].text for before, after in pairwise(rows))


def _check_unknown_heading(lines: Sequence[Line]) -> None:
    """Raise TextError if the first line names the columns of the others in unknown words."""
    if len(lines) < 2 or lines[0].has_label or len(lines[0].values) < 3:
        return
    heading, *rows = lines
    names = {token.text for line in rows for token in line.values}
    is_words = all(each.kind in NAME_KINDS and each.text not in names for each in heading.values)
    is_table = all(len(line.values) == len(heading.values) for line in rows)
    has_number_pairs = all(
        sum(each.kind is TokenKind.NUMBER for each in line.values[-2:]) == 2 for line in rows
    )
    if is_words and is_table and has_number_pairs:
        remedy = "name them with from, action, to, probability and reward"
        raise TextError(heading.position, f"the headings of these columns are unknown; {remedy}")
