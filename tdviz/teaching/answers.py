"""Parse a student's answer, and compare it with an expected value."""

import math
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal

from tdviz.core.validators import parse_number
from tdviz.lessons.typed_numbers import list_number_spellings

_MIN_DECIMAL_COUNT = 2
_MAX_DECIMAL_COUNT = 330
_DECIMAL_CONTEXT = Context(prec=700)


@dataclass(frozen=True)
class Answer:
    """A typed number. `decimal_count` is its precision, or None for a fraction."""

    value: float
    decimal_count: int | None

    def is_correct_for(self, expected: float) -> bool:
        """Return whether this is `expected`, exactly or rounded to at least two decimals.

        Trailing zeros may be omitted, so 0.2 is correct for 0.199. A tie may go either way.
        """
        if math.isclose(self.value, expected, rel_tol=1e-12):
            return True
        if self.decimal_count is None or (self.value == 0 and self.decimal_count == 0):
            return False
        return self._is_rounding(expected, max(_MIN_DECIMAL_COUNT, self.decimal_count))

    def is_coarse_rounding_of(self, expected: float) -> bool:
        """Return whether this is `expected` rounded to fewer than two decimals.

        A whole number below 100 must match to one decimal: 1 is not taken as a rounding of 0.5.
        """
        if self.decimal_count is None or self.decimal_count >= _MIN_DECIMAL_COUNT:
            return False
        return self._is_rounding(expected, max(self.decimal_count, abs(self.value) < 100))

    def _is_rounding(self, expected: float, decimal_count: int) -> bool:
        if not math.isfinite(expected) or abs(decimal_count) > _MAX_DECIMAL_COUNT:
            return False
        unit = Decimal(10) ** -decimal_count
        exact = Decimal(f"{expected:.13g}")
        return any(
            self.value == float(exact.quantize(unit, rounding, _DECIMAL_CONTEXT))
            for rounding in (ROUND_HALF_UP, ROUND_HALF_DOWN)
        )


def parse_answers(text: str) -> list[Answer]:
    """Return each reading of `text`: none if it is not a number, and two for "1,000"."""
    text = re.sub(r"^\s*([−–+-])\s+", r"\1", text.strip().lstrip("=≈"))
    answers = []
    for spelling in list_number_spellings(text):
        value = parse_number(spelling)
        if value is not None and math.isfinite(value):
            answers.append(Answer(value, _count_decimals(spelling)))
    return answers


def _count_decimals(spelling: str) -> int | None:
    match = re.fullmatch(r"[-+]?\d*\.?(\d*)(?:[eE]([-+]?\d{1,4}))?", re.sub("[−–]", "-", spelling))
    return None if match is None else len(match[1]) - int(match[2] or 0)
