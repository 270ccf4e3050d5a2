"""Find the field that an error is about, and answer a question in that field."""

from dataclasses import replace

from tdviz.core.errors import LessonError
from tdviz.lessons.form.fields import NAME_LIST_KEYS, NO_OTHER_ACTIONS, ProblemFields
from tdviz.lessons.form.problem_text import split_model
from tdviz.lessons.text.errors import Choice
from tdviz.lessons.text.source import apply_edits
from tdviz.lessons.text.tokenizer import format_name

_FIELD_KEYS = ("initial_value", "title", *NAME_LIST_KEYS)


def locate_field(fields: ProblemFields, error: LessonError) -> tuple[str, int]:
    """Return the field of `error`, and the offset in it from which the error's positions count."""
    if "episodes" in error.location:
        return "text", len(fields.text) - len(split_model(fields.text)[1])
    return next((key for key in _FIELD_KEYS if key in error.location), "text"), 0


def apply_choice(fields: ProblemFields, error: LessonError, choice: Choice) -> ProblemFields:
    """Return `fields` changed so that they have the reading `choice` of the question `error`."""
    if choice.key:
        names = [getattr(fields, choice.key).strip(" ,"), *map(format_name, choice.names)]
        changes = {choice.key: ", ".join(filter(None, names)) or NO_OTHER_ACTIONS}
    else:
        key, offset = locate_field(fields, error)
        text = getattr(fields, key)
        changes = {key: text[:offset] + apply_edits(text[offset:], choice.edits)[0]}
    return replace(fields, **changes)  # type: ignore[arg-type]
