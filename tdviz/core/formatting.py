"""Format numbers as a person would write them."""

import math
from collections.abc import Mapping
from decimal import Decimal

from tdviz.core.arrays import RELATIVE_TOLERANCE

SCREEN_DIGITS = 3
PRINT_DIGITS = 5  # on paper and in the terminal
_MAX_EXACT_DIGITS = 6
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def is_printed_exactly(value: float, digits: int = SCREEN_DIGITS) -> bool:
    """Return whether `format_number` prints `value` exactly, apart from binary rounding."""
    if not math.isfinite(value):
        return False
    printed = float(f"{value:.{max(_MAX_EXACT_DIGITS, digits + 1)}g}")
    return abs(value - printed) <= RELATIVE_TOLERANCE * abs(value)


def format_number(value: float, digits: int = SCREEN_DIGITS) -> str:
    """Return `value` exactly if that is short (1.375), and otherwise rounded (0.800)."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    magnitude = abs(value)
    if magnitude == 0:
        return "0"
    is_exact = is_printed_exactly(value, digits)
    if not 1e-4 <= magnitude < 999_999.5:
        precision = max(_MAX_EXACT_DIGITS, digits) if is_exact else digits - 1
        mantissa, exponent = f"{value:.{precision}e}".split("e")
        text = f"{mantissa.rstrip('0').rstrip('.') if is_exact else mantissa}e{int(exponent)}"
    elif is_exact:
        text = f"{value:.{max(_MAX_EXACT_DIGITS, digits + 1)}g}"
    else:
        decimal_count = digits - math.floor(math.log10(magnitude)) - (magnitude < 1)
        text = f"{value:.{max(0, decimal_count)}f}"
    return text.replace("-", "−")


def get_rounding_bound(value: float, digits: int) -> float:
    """Return the largest error of `format_number(value, digits)`: half a unit of its last digit."""
    if is_printed_exactly(value, digits) or not math.isfinite(value):
        return 0.0
    exponent = Decimal(format_number(value, digits).replace("−", "-")).as_tuple().exponent
    return 10.0 ** int(exponent) / 2


def round_as_printed(value: float, digits: int) -> float:
    """Return the number that `format_number(value, digits)` prints."""
    return float(format_number(value, digits).replace("−", "-")) if math.isfinite(value) else value


def format_signed(value: float, digits: int = SCREEN_DIGITS) -> str:
    """Return `value` with a plus sign if it is positive."""
    return ("+" if value > 0 else "") + format_number(value, digits)


def format_operand(value: float, digits: int = SCREEN_DIGITS) -> str:
    """Return `value` for use after an operator: in parentheses if it is negative."""
    text = format_number(value, digits)
    return f"({text})" if value < 0 else text


def format_superscript(number: int) -> str:
    """Return `number` in superscript digits."""
    return str(number).translate(_SUPERSCRIPTS)


def format_subscript(number: int) -> str:
    """Return `number` in subscript digits."""
    return str(number).translate(_SUBSCRIPTS)


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun` in the singular or plural: "1 step", "2,000 steps"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def format_values(values: Mapping[str, float], digits: int = SCREEN_DIGITS) -> str:
    """Return named `values` as "W 1.5, X 1.375"."""
    return ", ".join(f"{name} {format_number(value, digits)}" for name, value in values.items())
