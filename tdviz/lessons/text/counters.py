"""Prefixes that count from line to line, such as "Ep1", "(iii)", "t=0," and "Run 2 -"."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from tdviz.lessons.text.lines import Line

_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN_NUMERALS = [tens * "x" + unit for tens in range(4) for unit in _ROMAN_UNITS][1:]
_ALPHABETS = (_ROMAN_NUMERALS, ascii_lowercase, _NUMBER_WORDS)
_PREFIX = re.compile(
    rf"""\s*+ (?P<opening>[\#*(\[]*+) \ ?
    (?P<word>[^\W\d_]{{1,30}}+\.? (?:\ [^\W\d_]{{2,30}}+\.?)?? )??
    (?P<link>[\ _\#=№]{{0,3}}+)
    (?P<counter>[0-9₀-₉]{{1,9}}+(?![./]\d)
        | (?<![^\W\d_])(?:{"|".join(_NUMBER_WORDS)}|[ivx]{{1,7}}|[a-z])(?!\w|\ +\d+\ *[:)]))
    (?P<mark>[)\]*]*+ (?:\ ?[:：]\**|\.(?![\d.])|\ +[-–—](?=\ +\D))?)
    (?:(?P<comma>\ *[,;|])|(?<=\W)|(?=\s|$)) \s*+""",
    re.IGNORECASE | re.VERBOSE,
)


class Prefix(NamedTuple):
    """A word and a counter at the start of `line`, up to the column `stop`."""

    line: Line
    word: str
    counter: str
    start: int
    stop: int
    is_attached: bool  # as in "Ep1" and "t=1"
    is_marked: bool  # by a colon, a bracket, a full stop, a dash or #
    has_comma: bool  # or another list separator after it

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.stop].rstrip(" ,;|")


def find_prefix(line: Line) -> Prefix | None:
    """Return the prefix that `line` may start with."""
    match = _PREFIX.match(line.text) if line.tokens else None
    if match is None or bool(re.search(r"[(\[]", match["opening"])) > bool(match["mark"]):
        return None
    return Prefix(
        line,
        (match["word"] or "").rstrip("."),
        unicodedata.normalize("NFKC", match["counter"]).lower(),
        match.start("opening"),
        match.end(),
        bool(match["word"]) and match["link"] != " ",
        bool(match["mark"]) or "#" in match["opening"] + match["link"],
        bool(match["comma"]),
    )


def list_counter_values(prefixes: Sequence[Prefix], may_restart: bool = False) -> list[int]:
    """Return the counters of `prefixes` if they count up from 0 or 1, and otherwise []."""
    counters = [prefix.counter for prefix in prefixes]
    candidates = [
        [alphabet.index(counter) + 1 for counter in counters]
        for alphabet in map(list, _ALPHABETS)
        if set(counters) <= set(alphabet)
    ]
    if all(map(str.isdecimal, counters)):
        candidates = [list(map(int, counters))]
    for values in filter(None, candidates):
        steps = [
            after == before + 1 or (may_restart and after == values[0])
            for before, after in pairwise(values)
        ]
        is_permuted = sorted(values) == list(
            range(values[0], values[0] + len(values))
        )  # by columns
        if (
            values[0] in (0, 1)
            and (all(steps) or is_permuted)
            and (len(set(values)) > 1 or values == [1])
        ):
            return values
    return []
