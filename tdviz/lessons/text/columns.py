"""Doubts about text that stands in columns, side by side."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from tdviz.lessons.names import NUMBER_PAIR
from tdviz.lessons.text.errors import Choice
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.readings import Doubt, Page
from tdviz.lessons.text.source import TextEdit
from tdviz.lessons.text.tokenizer import VALUE_KINDS, Token, TokenKind
from tdviz.lessons.text.vocabulary import EPISODE_WORD, STEP_WORD, WEAK_LABEL_WORD

_MAX_HEADING_LENGTH = 300
_COLUMN_HEADING = re.compile(r"(?i)\b(?:episode|trajectory|trial|rollout) ?#?(\d{1,9}):?")
_LABEL_WORDS = (EPISODE_WORD, STEP_WORD, WEAK_LABEL_WORD)
_CELL = re.compile(r"\S+(?: \S+)*")
_CONNECTING_KINDS = (TokenKind.COMMA, TokenKind.ARROW, TokenKind.ASSIGNMENT, TokenKind.OPEN)


def find_columns(page: Page) -> Doubt | None:
    """A gap that is much wider than the others, or lines up across rows, may separate columns."""
    lines = page.lines
    gaps = [[*_list_wide_gaps(line)] for line in lines]
    counts = Counter(token.start for each in gaps for _, token in each)
    gaps = [
        [pair for pair in each if pair[1].gap > 2 or counts[pair[1].start] > 1] for each in gaps
    ]
    located = [(line, *pair) for line, each in zip(lines, gaps, strict=True) for pair in each]
    if not located:
        return None

    def replace_gaps(text: str) -> list[TextEdit]:
        return [
            line.source.create_edit(left.stop, right.start, text) for line, left, right in located
        ]

    rows = []
    for line, line_gaps in zip(lines, gaps, strict=True):
        columns = [0, *(token.start for _, token in line_gaps), len(line.text)]
        rows.append([line.text[start:stop].strip() for start, stop in pairwise(columns)])
    cells_down = [*filter(None, column) for column in zip_longest(*rows)]
    down = [
        lines[0].replace_text("\n".join(cells_down)),
        *(each.replace_text("") for each in lines[1:]),
    ]
    remedy = "write each column's entries on lines of their own"
    choices = [
        Choice("Columns, read across", f"For columns, {remedy}", replace_gaps("\n")),
        Choice("Columns, read down", "they are then read from the top", down, moves_text=True),
        Choice(
            "One line",
            "for one line, narrow the gap to one space",
            replace_gaps(" "),
            is_literal=True,
        ),
    ]
    return Doubt(located[0][2].position, "how is this wide gap meant?", choices)


def find_headed_columns(page: Page) -> Doubt | None:
    """Under `Episode 1    Episode 2`, each column is an episode. Their numbers give the order."""
    if not page.lines or len(_list_column_headings(page.lines[0])) < 2:
        return None
    blocks: list[tuple[int, list[str]]] = []
    starts: list[int] = []
    for line in page.lines:
        if headings := _list_column_headings(line):
            starts = [match.start() for match in headings]
            blocks += [(int(match[1]), []) for match in headings]
            continue
        cells = list(_CELL.finditer(line.source.text.expandtabs()))
        for index, cell in enumerate(cells):
            distances = [abs(cell.start() - start) for start in starts]
            column = index if len(cells) == len(starts) else distances.index(min(distances))
            if len(cells) > len(starts):
                return None
            blocks[column - len(starts)][1].append(cell[0])
    blocks.sort(key=lambda block: block[0])
    text = "\n".join([*(f"Episode {number}", *cells) for number, cells in blocks])
    edits = [line.replace_text("" if index else text) for index, line in enumerate(page.lines)]
    choices = [Choice("Columns", edits=edits, moves_text=True), Choice("Lines", is_literal=True)]
    return Doubt(page.lines[0].position, "", choices, is_settled=True)


def _list_column_headings(line: Line) -> list[re.Match[str]]:
    """Return the headings in `line`, if it has nothing else."""
    text = line.source.text.expandtabs()
    headings = [] if len(text) > _MAX_HEADING_LENGTH else list(_COLUMN_HEADING.finditer(text))
    return [] if not headings or _COLUMN_HEADING.sub("", text).strip() else headings


def _ends_with_label(text: str) -> bool:
    match = re.search(r"([^\W\d]{2,}) \d+$", text)
    return bool(match and any(each.fullmatch(match[1]) for each in _LABEL_WORDS))


def _list_wide_gaps(line: Line) -> Iterator[tuple[Token, Token]]:
    """Yield the tokens on both sides of each gap that is at least twice the line's narrowest."""
    tokens = line.tokens
    narrowest = min((token.gap for token in tokens[1:] if token.kind in VALUE_KINDS), default=0)
    has_pairs = bool(tokens) and re.fullmatch(NUMBER_PAIR, tokens[-1].text)  # pulls, as (1, 5)
    value_count = 0
    for left, right in pairwise(tokens):
        value_count += 2 if has_pairs and left.kind is TokenKind.NAME else left.kind in VALUE_KINDS
        is_between_entries = left.kind not in _CONNECTING_KINDS and right.kind not in (
            TokenKind.ARROW,
            TokenKind.ELLIPSIS,
            TokenKind.BAR,
        )
        is_reward = right.kind is TokenKind.NUMBER and right is tokens[-1]
        is_wide = right.gap >= 2 * (1 if has_pairs else max(1, narrowest))
        if (
            is_wide
            and value_count == 2
            and _ends_with_label(line.text[max(0, left.start - 20) : left.stop])
        ):
            value_count = 0
        elif is_wide and is_between_entries and value_count > 1 and not is_reward:
            value_count = 0
            yield left, right
