"""Numbers in input fields, where a comma may mark decimals or thousands."""

import math
import re

from tdviz.core.validators import parse_number

_SIGN = r"[-+−–]?"
_COMMA_GROUPED = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}(?:,\d{{3}})+(?:\.\d*)?")
_POINT_GROUPED = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}(?:\.\d{{3}})+,\d+")


def list_number_spellings(text: str) -> list[str]:
    """Return each valid reading of `text` without commas: "2,500" gives "2.500" and "2500"."""
    text = text.strip()
    spellings = [text.replace(",", ".")]
    if _COMMA_GROUPED.fullmatch(text):
        spellings.append(text.replace(",", ""))
    if _POINT_GROUPED.fullmatch(text):
        spellings.append(text.replace(".", "").replace(",", "."))
    return [each for each in spellings if parse_number(each) is not None]


def list_number_readings(text: str) -> list[float]:
    """Return each finite value that `text` can mean. Two values mean that it is ambiguous."""
    values = map(parse_number, list_number_spellings(text))
    return [value for value in values if value is not None and math.isfinite(value)]


def format_exact_number(value: float) -> str:
    """Return `value` with all of its digits, and no decimal point if it is whole."""
    return repr(value).removesuffix(".0")
