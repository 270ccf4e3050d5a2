"""Accept a method under any name that the screen shows, such as "4-step TD" or "TD(0), α = 0.1"."""

import re
from collections.abc import Mapping
from typing import Any

from tdviz.algorithms.registry import get_parameters
from tdviz.core.errors import (
    LessonError,
    create_unknown_error,
    quote_value,
)
from tdviz.core.validators import NumberValidator, parse_number
from tdviz.lessons.keys import RawTable

# Each pattern's group is the value of the key beside it. Other numbers are read as names show them.
_QUALIFIERS = {
    r"(?:α|alpha) ?= ?([^\s,]+)": "alpha",
    r"(?:λ|lambda) ?= ?([^\s,]+)": "lambda",
    r"(?:ε|epsilon) ?= ?([^\s,]+)": "epsilon",
    r"\b(first|every)[ -]visit\b": "visits",
    r"\b(accumulating|replacing)(?: traces)?": "traces",
    r"\b(synchronous|in-place)": "sweep",
}
_SWITCHES: dict[str, dict[str, Any]] = {
    "no bootstrapping": {"bootstrapping": False},
    "on-policy": {"off_policy": False},
    "table": {"approximation": False},
    "replay": {"replay": True},
}
_SYMBOL_NAMES = str.maketrans({"λ": "lambda", "α": "alpha", "ε": "epsilon"})


def expand_method_name(table: RawTable, keys_by_name: Mapping[str, Mapping[str, Any]]) -> RawTable:
    """Return the learner `table` with its `method` replaced by the keys that the name implies.

    Args:
        table: One entry of `learners`, with lower-case keys.
        keys_by_name: The keys that each accepted name stands for. The name "" is the default.
    """
    written = table["method"]
    names = {_normalize_method_name(name): keys for name, keys in keys_by_name.items()}
    stem, implied = _split_qualifiers(str(written))
    if _normalize_method_name(str(written)) in names.keys() - {""} and not names.get(
        _normalize_method_name(stem)
    ):
        stem, implied = str(written).casefold(), {}  # the method's own name holds a qualifier
    if (named_keys := names.get(_normalize_method_name(stem))) is None:
        raise create_unknown_error("method", written, filter(None, keys_by_name))
    expanded = {key: value for key, value in table.items() if key != "method"}
    for key, value in (dict(named_keys) | implied).items():
        if _normalize_value(expanded.setdefault(key, value)) != _normalize_value(value):
            meaning = f"{quote_value(written)} means {key} = {quote_value(value)}"
            cause = f"{meaning}, not {quote_value(expanded[key])}"
            raise LessonError(f"{cause}; remove {quote_value(key)}, or name another method")
    if "constant" in stem and _normalize_value(expanded.setdefault("alpha", 0.1)) == "1/n":
        raise LessonError("a constant α needs a number, such as alpha = 0.1, not 1/n")
    return expanded


def _list_numeric_qualifiers() -> dict[str, str]:
    """Return the pattern of each numeric parameter in a learner's name, with its key."""
    return {
        r"(?<!\w)"
        + re.escape(each.describe_value("VALUE").casefold())
        .replace(r"\ =\ ", " ?= ?")
        .replace("value", r"([^\s,]+)"): key
        for key, each in get_parameters().items()
        if isinstance(each.validator, NumberValidator)
        and key not in (*_QUALIFIERS.values(), "gamma")
    }


def _split_qualifiers(name: str) -> tuple[str, dict[str, Any]]:
    stem = name.casefold()
    implied: dict[str, Any] = {}
    for pattern, key in (_QUALIFIERS | _list_numeric_qualifiers()).items():
        if match := re.search(pattern, stem):
            implied[key] = match[1]
            stem = stem.replace(match[0], "")
    for phrase, keys in _SWITCHES.items():
        if phrase in stem:
            implied |= keys
            stem = stem.replace(phrase, "")
    if match := re.search(r"\b(\d+)[ -]step\b", stem):
        implied["n"] = match[1]
        stem = stem.replace(match[0], "n-step")
    return stem, implied


def _normalize_method_name(name: str) -> str:
    return re.sub(r"[^\w+]|_", "", name.casefold().translate(_SYMBOL_NAMES))


def _normalize_value(value: Any) -> Any:
    text = str(value).casefold().replace(" ", "")
    return text if (parsed := parse_number(text)) is None else parsed
