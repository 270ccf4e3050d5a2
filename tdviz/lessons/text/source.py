"""Positions in typed text, edits of it, and its lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tdviz.lessons.names import INVISIBLE_CHARACTER

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_UNUSUAL_SPACE = re.compile(r"[^\S \t]")


class Position(NamedTuple):
    """A character in a list of strings."""

    text_index: int
    offset: int


class TextEdit(NamedTuple):
    """Replaces the characters from `start` to `stop` of one string."""

    text_index: int
    start: int
    stop: int
    replacement: str


class SourceLine(NamedTuple):
    """A line without invisible characters, and the source offset of each remaining character."""

    text: str
    text_index: int
    offsets: Sequence[int]

    def get_position(self, column: int) -> Position:
        return Position(self.text_index, self.offsets[column])

    def create_edit(self, start: int, stop: int, replacement: str) -> TextEdit:
        """Return the edit that replaces the columns from `start` to `stop`."""
        last = self.offsets[stop - 1] + 1 if stop else self.offsets[0]
        return TextEdit(
            self.text_index, self.offsets[start] if start < stop else last, last, replacement
        )


def apply_edits(text: str, edits: Iterable[TextEdit]) -> tuple[str, Sequence[int]]:
    """Return `text` after `edits`, and the source offset of each of its characters."""
    parts = []
    offsets: list[int] = []
    end = 0
    for edit in sorted(edits, key=lambda each: (each.start, each.stop)):
        parts += [text[end : edit.start], edit.replacement]
        offsets += range(end, edit.start)
        end = max(end, edit.stop)
        offsets += [max(0, min(edit.start + index, end - 1)) for index in range(len(parts[-1]))]
    if not parts:
        return text, range(len(text))
    return "".join(parts) + text[end:], [*offsets, *range(end, len(text))]


def split_lines(texts: Sequence[str], edits: Iterable[TextEdit] = ()) -> Iterator[SourceLine]:
    """Yield the lines of `texts` that are not blank after `edits`."""
    edits_by_text: dict[int, list[TextEdit]] = {}
    for edit in edits:
        edits_by_text.setdefault(edit.text_index, []).append(edit)
    for text_index, source in enumerate(texts):
        text, text_offsets = apply_edits(source, edits_by_text.get(text_index, ()))
        for match in _LINE.finditer(text):
            line = match[0]
            offsets = text_offsets[match.start() : match.end()]
            if invisible := {each.start() for each in INVISIBLE_CHARACTER.finditer(line)}:
                offsets = [each for column, each in enumerate(offsets) if column not in invisible]
                line = INVISIBLE_CHARACTER.sub("", line)
            if line.strip():
                yield SourceLine(_UNUSUAL_SPACE.sub(" ", line), text_index, offsets)
