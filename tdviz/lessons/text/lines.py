"""A line of typed text: its conventional label, such as "2." or "Episode 2:", and its tokens."""

import re
from collections.abc import Sequence
from functools import cached_property

from tdviz.lessons.names import normalize_name
from tdviz.lessons.text.source import Position, SourceLine, TextEdit
from tdviz.lessons.text.tokenizer import VALUE_KINDS, NameIndex, Token, TokenKind, tokenize_line

_ORDINAL = r"[ ._#]{0,3}(?:[0-9₀-₉]+|(?<=[ _])[a-z]\b)"
_HEADING = re.compile(
    rf"[#*\s]*+(?:episode|ep|trajectory|trial|rollout)(?:{_ORDINAL})?[*:.)\s]*+$", re.IGNORECASE
)
_LABEL = re.compile(
    rf"""\s*+(?P<bullet>[-*•·◦▪–]\s+(?![\d.]))?
    (?P<label>
        \**(?:episode|ep|e|trajectory|traj|trial|rollout|run|game|sequence|sample|path|tau|τ)
            (?:{_ORDINAL})? \**\ ?(?::|=(?!>))\**
      | (?:episode|trajectory)[ \#]{{0,2}}\d+ (?:[.)]|\s[-–—](?=\s+\D)|(?=\s))
      | \d+(?:[):]|\.(?![\d.]))
      | \(?[a-z]\)(?=\s)
      | \(\d+\)
      | [•·◦▪]
    )?""",
    re.IGNORECASE | re.VERBOSE,
)


class Line:
    """A line that is not blank.

    Attributes:
        start: The column at which the text after the label starts.
        has_label: Whether it starts with a label or a bullet.
        has_title: Whether that label has a word, as "Episode 2:" has.
    """

    def __init__(self, source: SourceLine, names: NameIndex, reads_label: bool = True) -> None:
        self.source = source
        self.text = source.text.replace("\t", " ")
        self._names = names
        reads_label = reads_label and self.text.split(maxsplit=1)[0] not in names.names
        label = _LABEL.match(self.text) if reads_label else None
        is_heading = reads_label and _HEADING.match(self.text)
        self.start = len(self.text) if is_heading else label.end() if label else 0
        self.has_label = bool(is_heading or (label and (label["label"] or label["bullet"])))
        self.has_title = bool(label and re.search(r"[^\W\d]{2}|τ", label["label"] or ""))

    @cached_property
    def tokens(self) -> list[Token]:
        """The tokens after the label."""
        return list(tokenize_line(self.source, self.start, self._names))

    @cached_property
    def values(self) -> list[Token]:
        """The names and numbers among `tokens`."""
        return [token for token in self.tokens if token.kind in VALUE_KINDS]

    @property
    def indent(self) -> int:
        text = self.source.text.expandtabs()
        return len(text) - len(text.lstrip())

    @property
    def position(self) -> Position:
        """The position of the first character that is not a space."""
        return self.source.get_position(len(self.text) - len(self.text.lstrip()))

    def include_label(self) -> Line:
        """Return the line with its label as part of its tokens."""
        return Line(self.source, self._names, reads_label=False)

    def has_token(self, *kinds: TokenKind) -> bool:
        """Return whether one of `tokens` has one of `kinds`."""
        return any(token.kind in kinds for token in self.tokens)

    def read_name(self, tokens: Sequence[Token]) -> str:
        """Return the name that the consecutive `tokens` spell. Every kind of text shares this."""
        if len(tokens) == 1:
            return tokens[0].text
        return self._names.resolve_coordinate(
            normalize_name(self.text[tokens[0].start : tokens[-1].stop])
        )

    def replace_tokens(self, first: Token, last: Token, replacement: str) -> TextEdit:
        """Return the edit that replaces the text from `first` to `last`."""
        return self.source.create_edit(first.start, last.stop, replacement)

    def replace_text(self, replacement: str) -> TextEdit:
        """Return the edit that replaces the whole line."""
        return self.source.create_edit(0, len(self.text), replacement)
