"""Errors at a position in typed text, and questions about text that has several readings."""

from collections.abc import Sequence
from typing import NamedTuple

from tdviz.core.errors import LessonError, locate_error, quote_value
from tdviz.lessons.text.source import Position, TextEdit

_EXCERPT_RADIUS = 25


class Choice(NamedTuple):
    """One reading of a text, and the change that leaves no other.

    Attributes:
        label: The reading as an answer to the question, such as "It ended there".
        remedy: The change in words, for the author of a file.
        edits: The change, if it is to the text.
        key: The list that the change adds `names` to, if it is to another key.
        is_literal: Whether the grammar gives this reading even without `edits`.
        moves_text: Whether `edits` reorder the text, so that no source position holds after them.
    """

    label: str
    remedy: str = ""
    edits: Sequence[TextEdit] = ()
    key: str = ""
    names: Sequence[str] = ()
    is_literal: bool = False
    moves_text: bool = False


class TextError(LessonError):
    """Invalid text at `position`."""

    def __init__(self, position: Position, message: str) -> None:
        super().__init__(message)
        self.position = position

    def add_context(self, texts: Sequence[str], *keys: str) -> LessonError:
        """Return the error with `keys`, its line and column, and an excerpt of the source text."""
        text_index, offset = self.position
        text = texts[text_index]
        line_start = text.rfind("\n", 0, offset) + 1
        line = text[line_start:].partition("\n")[0].rstrip()
        column = offset - line_start
        start = max(0, column - _EXCERPT_RADIUS)
        stop = column + _EXCERPT_RADIUS
        excerpt = "…" * (start > 0) + line[start:stop].lstrip() + "…" * (stop < len(line))
        excerpt = "".join(char for char in " ".join(excerpt.split()) if char.isprintable())
        location = f"column {column + 1} of {quote_value(excerpt)}"
        if "\n" in text.strip():
            location = f"line {text.count('\n', 0, offset) + 1}, {location}"
        error = locate_error(*keys, *[text_index] * bool(keys), error=f"{location}: {self}")
        error.origin = self
        return error


class AmbiguityError(TextError):
    """The text at `position` has readings with different results. The message has each remedy."""

    def __init__(self, position: Position, question: str, choices: Sequence[Choice]) -> None:
        remedies = [each.remedy for each in choices] + ["otherwise correct it"] * (len(choices) < 2)
        super().__init__(position, f"{question} {'; '.join(remedies)}")
        self.question = question
        self.choices = choices
