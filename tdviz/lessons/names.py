"""Normalize the names of states, actions and arms, so that names that look equal are equal."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from tdviz.core.errors import find_closest_match, locate_error, quote_value

# Zero-width and directional marks, as pasted from a PDF. A joiner between two non-ASCII
# characters is kept, because Persian, Indic scripts and emoji need it.
INVISIBLE_CHARACTER = re.compile(
    r"[\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff]"
    r"|(?<![^\0-\x7f])[\u200c\u200d\ufe0e\ufe0f]|[\u200c\u200d](?![^\0-\x7f])"
)
_COMPONENT = r"\ *[-−]?\d+(?:\.\d+)?\ *"
NUMBER_PAIR = rf"(?:\({_COMPONENT},{_COMPONENT}\)|\[{_COMPONENT},{_COMPONENT}\])"
_COORDINATE = re.compile(rf"(\w*)[(\[]({_COMPONENT}(?:,{_COMPONENT})+)[)\]]")
_DIGITS = re.compile(r"\d+")
_MAX_CHECKED_COUNT = 100
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def normalize_name(name: str) -> str:
    """Return `name` in NFC, without invisible characters, ligatures or unusual spaces."""
    visible = INVISIBLE_CHARACTER.sub("", name)
    visible = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), visible)
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def normalize_coordinate(name: str) -> str:
    """Return a coordinate such as "(1, 3)" as "(1,3)". Any other name is returned unchanged."""
    match = _COORDINATE.fullmatch(name)
    if match is None:
        return name
    return f"{match[1]}({match[2].replace(' ', '').replace('−', '-')})"


def find_misspelled_name(name: str, names: Iterable[str]) -> str | None:
    """Return the one of `names` that `name` seems to misspell. Room 4 does not misspell Room 1."""
    digits = _DIGITS.findall(name)
    return find_closest_match(name, (each for each in names if _DIGITS.findall(each) == digits))


def merge_declared_names(
    noun: str, visited: Sequence[str], declared: Mapping[str, Sequence[str]]
) -> tuple[str, ...]:
    """Return the names that `states` declares, then the `visited`, then the other `declared`.

    Args:
        noun: What the names are of.
        visited: The names in the given experience.
        declared: The names that each key of the lesson mentions.

    Raises:
        LessonError: If a declared name is not visited, and seems to misspell one that is.
    """
    all_declared = {*names for names in declared.values()}
    undeclared = [name for name in visited if name not in all_declared]
    unvisited = all_declared.difference(visited)
    for key, names in declared.items():
        for name in filter(unvisited.__contains__, names[:_MAX_CHECKED_COUNT]):
            if match := find_misspelled_name(name, undeclared):
                cause = f"unknown {noun} {quote_value(name)}; did you mean {quote_value(match)}?"
                raise locate_error(key, error=f"{cause} If not, list {quote_value(match)} here too")
    return tuple(dict.fromkeys([*declared.get("states", ()), *visited, *chain(*declared.values())]))
