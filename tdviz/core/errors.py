"""Errors in a user's input. A message names the location, the cause and the remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
lazy from difflib import get_close_matches

_MAX_QUOTE_LENGTH = 60
_MAX_OPTION_COUNT = 20


class LessonError(ValueError):
    """A lesson, or a request made of one, is invalid. The message is written for its author."""

    location: tuple[str | int, ...] = ()  # the keys and list indices that prefix the message
    origin: LessonError | None = None  # the error to which `location` was first added

    def get_unlocated_message(self) -> str:
        """Return the message without its location."""
        return str(self).removeprefix(_format_location(self.location))


def quote_value(value: object) -> str:
    """Return `value` as a message shows it: shortened, and in quotes if it is text."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if len(text) > _MAX_QUOTE_LENGTH:
        text = text[: _MAX_QUOTE_LENGTH - 3] + "…"
    return f"'{text}'" if isinstance(value, str) else text


def find_closest_match(word: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that `word` most likely misspells, if there is one."""
    by_folded_case = {each.casefold(): each for each in candidates if each != word}
    matches = get_close_matches(word.casefold()[:100], by_folded_case, 1, 0.65)
    return by_folded_case[matches[0]] if matches else None


def create_unknown_error(noun: str, value: object, valid_values: Iterable[str]) -> LessonError:
    """Return an error such as "unknown method 'tdd'; did you mean 'td'?"."""
    options = list(valid_values)
    cause = f"unknown {noun} {quote_value(value)}"
    if match := find_closest_match(str(value), options):
        return LessonError(f"{cause}; did you mean {quote_value(match)}?")
    ellipsis = ", …" if len(options) > _MAX_OPTION_COUNT else ""
    return LessonError(f"{cause}; choose from {', '.join(options[:_MAX_OPTION_COUNT])}{ellipsis}")


def locate_error(*location: str | int, error: Exception | str) -> LessonError:
    """Return `error` with `location` prefixed. An integer is a list index, from 0."""
    inner_location = error.location if isinstance(error, LessonError) else ()
    message = str(error).removeprefix(_format_location(inner_location))
    located = LessonError(_format_location((*location, *inner_location)) + message)
    located.location = (*location, *inner_location)
    located.origin = error.origin if isinstance(error, LessonError) else None
    return located


@contextmanager
def locate_errors(*location: str | int) -> Iterator[None]:
    """Prefix `location` to any LessonError that the block raises."""
    try:
        yield
    except LessonError as error:
        raise locate_error(*location, error=error) from None


def _format_location(location: tuple[str | int, ...]) -> str:
    parts = (f" (item {part + 1})" if isinstance(part, int) else f".{part}" for part in location)
    path = "".join(parts).lstrip(".")
    return f"{path}: " if path else ""
