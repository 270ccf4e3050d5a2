"""Split one line of typed text into tokens, in time linear in its length."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from tdviz.core.errors import quote_value
from tdviz.core.validators import parse_number
from tdviz.lessons.names import NUMBER_PAIR, normalize_coordinate, normalize_name
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.source import Position, SourceLine

TAB_WIDTH = 8


class TokenKind(Enum):
    WORD = auto()
    NUMBER = auto()
    NAME = auto()  # complete by itself: quoted, a coordinate, or declared with its punctuation
    ASSIGNMENT = auto()  # = or :
    TAG = auto()  # a word with its assignment, such as r=
    OPEN = auto()
    CLOSE = auto()
    COMMA = auto()
    SEMICOLON = auto()
    BAR = auto()  # | or &, between the cells of a table
    ARROW = auto()
    FULL_STOP = auto()
    ELLIPSIS = auto()
    LINE_BREAK = auto()
    INVALID = auto()


VALUE_KINDS = (TokenKind.WORD, TokenKind.NUMBER, TokenKind.NAME)
NAME_KINDS = (TokenKind.WORD, TokenKind.NAME)


class Token(NamedTuple):
    """`start` and `stop` are columns of its line, and `gap` is the width of the space before it."""

    kind: TokenKind
    text: str
    position: Position
    start: int = 0
    stop: int = 0
    gap: int = 1


CLOSING_BRACKETS = dict(zip("([{⟨〈（<", ")]}⟩〉）>", strict=True))
_ARROW_HEADS = "→⟶⇒⟹➔➝➞➜⇨↦"
_DELIMITERS = rf"""\s,;，、；。…—()\[\]{{}}⟨⟩〈〉（）"“”‘←{_ARROW_HEADS}"""
_PLAIN_CHARACTER = rf"[^{_DELIMITERS}\-–−=≈>.:：!?|&]"
_WORD = rf"""(?:
    <\w+>
    | {_PLAIN_CHARACTER}
    | [\-–−](?![\-–−=]{{0,3}}[>{_ARROW_HEADS}]|-)
    | [>.!?](?={_PLAIN_CHARACTER})
)++"""
_PATTERNS = {
    "ELLIPSIS": r"\.(?:\ ?\.){2,}+ | … | ⋯ | (?i:cut[\ -]off)(?=[\s.)\]]*+$)",
    "COORDINATE": rf"(?:[^\W\d]\w{{0,30}})? {NUMBER_PAIR}",
    "QUOTED": r""" "[^"]++" | “[^“”]++” | '[^']++' | ‘[^‘’]++’ """,
    "ARROW": rf"""[\-–−—=]{{1,4}}> | [\-–−—]{{0,3}}[{_ARROW_HEADS}]
                | -- | — | [\-–](?=[(\[]|[^\W\d])""",
    "OPEN": r"[(\[{⟨〈（] | <(?!\w++>)",
    "CLOSE": r"[)\]}⟩〉）] | >(?!\w)",
    "COMMA": r"[,，、]",
    "BAR": r"[|&]",
    "ASSIGNMENT": r"[=≈:：]",
    "SEMICOLON": r"[;；]",
    "WORD": rf"(?:[+\-−–]\ (?=\.?\d))? {_WORD}",
    "FULL_STOP": r"[.。]",
    "INVALID": r"\S",
}
_TOKEN = re.compile("|".join(f"(?P<{name}>{body})" for name, body in _PATTERNS.items()), re.VERBOSE)
_SPACE = re.compile(r" *")
_INTEGER_TUPLE = re.compile(r"\( *[-−]?\d+(?: *, *[-−]?\d+){2,5} *\)")
_INNERMOST_BRACKETS = re.compile(r"[(\[][^()\[\]]*+[)\]]")
_NAME_BOUNDARY = re.compile(rf"$|[{_DELIMITERS}>=:|]|[\-=]{{1,4}}>|--|\.(?!\w)")
_PLAIN_NAME = re.compile(r"[^\W\d_]\w*(?: [^\W\d_]\w*)*|\(-?\d+,-?\d+\)")
_RESERVED_NAME = re.compile(r"(?i)(?:episode|trajectory)\d* .*|cut off|\w*\d .*|true|false")
_LEADING_SYMBOLS = "#@_%"
_TRAILING_SYMBOLS = "'′″’%*_#"


class NameIndex:
    """Finds declared names in text, whatever their punctuation or spacing."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = frozenset(names)
        self._by_coordinate = {normalize_coordinate(name): name for name in self.names}
        irregular = [name for name in self.names if not re.fullmatch(r"[\w ]*", name)]
        irregular = [name for name in irregular if parse_number(name) is None]
        irregular.sort(key=len, reverse=True)
        alternatives = "|".join(map(re.escape, irregular)) or "(?!)"
        self._irregular_pattern = re.compile(f"(?:{alternatives})(?={_NAME_BOUNDARY.pattern})")

    def match_irregular(self, text: str, column: int) -> re.Match[str] | None:
        """Match a declared name that contains punctuation, starting at `column`."""
        return self._irregular_pattern.match(text, column)

    def resolve_coordinate(self, text: str) -> str:
        """Return the declared spelling of a coordinate, or else its canonical spelling."""
        canonical = normalize_coordinate(text)
        return self._by_coordinate.get(canonical, canonical)


def tokenize_line(line: SourceLine, start: int, names: NameIndex) -> Iterator[Token]:
    """Yield the tokens of `line` from column `start`. `check_tokens` refuses the invalid ones."""
    text = line.text.replace("\t", " ")
    # (1, 0, 2) among other items is a coordinate. Among other tuples it is a transition.
    has_bare_items = bool(re.search(r"\w", _INNERMOST_BRACKETS.sub("", text[start:])))
    end = start
    while (column := _skip_space(text, end)) < len(text):
        gap = column - end + (TAB_WIDTH - 1) * line.text.count("\t", end, column)
        if match := names.match_irregular(text, column):
            kind = TokenKind.NAME
            token_text = match[0]
        elif has_bare_items and (match := _INTEGER_TUPLE.match(text, column)):
            kind = TokenKind.NAME
            token_text = names.resolve_coordinate(match[0])
        else:
            match = _TOKEN.match(text, column)
            assert match is not None  # INVALID matches any other character
            kind, token_text = _classify_match(match, names)
        position = line.get_position(column)
        yield Token(kind, token_text, position, column, match.end(), gap or int(end == start))
        end = match.end()


def check_tokens(tokens: Iterable[Token]) -> None:
    """Raise TextError for the first of `tokens` that is invalid, or is a stray = or colon."""
    for token in tokens:
        if token.kind in (TokenKind.INVALID, TokenKind.ASSIGNMENT):
            text = token.text
            shown = quote_value(text) if text.isprintable() else ascii(text[:30])
            if parse_number(text.replace(" ", "")) is not None:
                raise TextError(token.position, f"{shown} is too large; write a finite number")
            remedy = "remove the punctuation, or put a name that contains it in quotes"
            raise TextError(token.position, f"{shown} is neither a name nor a number; {remedy}")


def merge_tags(tokens: Sequence[Token], pattern: re.Pattern[str]) -> list[Token]:
    """Return `tokens` with each word and assignment that match `pattern` together as one tag."""
    merged: list[Token] = []
    for token in tokens:
        for count in (2, 1) if token.kind is TokenKind.ASSIGNMENT else ():
            words = merged[-count:]
            text = " ".join(each.text for each in words) + token.text
            if all(each.kind is TokenKind.WORD for each in words) and pattern.fullmatch(text):
                del merged[-count:]
                token = words[0]._replace(kind=TokenKind.TAG, text=text, stop=token.stop)
                break
        merged.append(token)
    return merged


def format_name(name: str) -> str:
    """Return `name`, in quotes if it would not be read back as one name without them."""
    is_plain = _PLAIN_NAME.fullmatch(name) and not _RESERVED_NAME.fullmatch(name)
    return name if is_plain else quote_name(name)


def quote_name(name: str) -> str:
    """Return `name` in a kind of quotes that it does not contain."""
    for opening, closing in ('""', "''", "“”", "‘’"):
        if opening not in name and closing not in name:
            return f"{opening}{name}{closing}"
    return name


def _skip_space(text: str, column: int) -> int:
    match = _SPACE.match(text, column)
    return match.end() if match else column


def _classify_match(match: re.Match[str], names: NameIndex) -> tuple[TokenKind, str]:
    text = match[0]
    match match.lastgroup:
        case "COORDINATE":
            return TokenKind.NAME, names.resolve_coordinate(text)
        case "QUOTED" if text[1:-1].strip():
            return TokenKind.NAME, normalize_name(text[1:-1])
        case "WORD":
            return _classify_word(text)
        case "QUOTED" | None:
            return TokenKind.INVALID, text
        case group_name:
            return TokenKind[group_name], text


@lru_cache(maxsize=4096)
def _classify_word(text: str) -> tuple[TokenKind, str]:
    number_text = text.replace(" ", "")
    if (value := parse_number(number_text)) is not None:
        return TokenKind.NUMBER if math.isfinite(value) else TokenKind.INVALID, number_text
    has_content = any(char.isalnum() or unicodedata.category(char) == "So" for char in text)
    if (
        not has_content
        or not text.isprintable()
        or (_is_punctuation(text[0]) and text[0] not in _LEADING_SYMBOLS)
        or (_is_punctuation(text[-1]) and text[-1] not in _TRAILING_SYMBOLS)
    ):
        return TokenKind.INVALID, text
    return TokenKind.WORD, normalize_name(text)


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char).startswith("P") or char == "`"
