"""Read the form's fields from a lesson, and write the changed ones back."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

from tdviz.algorithms.parameters import ALPHA
from tdviz.core.errors import LessonError, locate_errors
from tdviz.lessons.document.commands import apply_edit
from tdviz.lessons.document.serialization import serialize_state
from tdviz.lessons.document.state import DocumentState
from tdviz.lessons.form.initial_values import format_initial_values, parse_initial_values
from tdviz.lessons.form.kinds import PROBLEM_KINDS, ProblemKind
from tdviz.lessons.form.methods import MethodChoice, read_choices, write_choices
from tdviz.lessons.form.problem_text import list_mentioned_names, read_text, set_key, write_text
from tdviz.lessons.keys import RawTable
from tdviz.lessons.lesson import Lesson, create_lesson
from tdviz.lessons.loader import MAX_FILE_SIZE
from tdviz.lessons.schema.fields import validate_name, wrap_in_list
from tdviz.lessons.text.named_values import split_names
from tdviz.lessons.text.tokenizer import format_name

NEW_LESSON_NAME = "my-problem"
DEFAULT_TITLE = "My problem"
NAME_LIST_KEYS = ("states", "terminal", "actions")
NO_OTHER_ACTIONS = "(none)"  # the text of `actions = []`


@dataclass(frozen=True)
class ProblemFields:
    kind_key: str = "chain"
    text: str = ""
    methods: tuple[MethodChoice, ...] = ()
    alpha: float = 0.5
    gamma: float = 1.0
    initial_value: str = ""
    states: str = ""
    terminal: str = ""
    actions: str = ""
    title: str = ""
    notes: str = ""

    @property
    def kind(self) -> ProblemKind:
        return PROBLEM_KINDS[self.kind_key]

    def select_kind(self, key: str) -> ProblemFields:
        """Return the fields for the kind `key`, with its default methods."""
        methods = tuple(map(MethodChoice, PROBLEM_KINDS[key].default_methods))
        return replace(self, kind_key=key, methods=methods)


def read_fields(state: DocumentState, panel: str) -> ProblemFields:
    """Return the fields that describe `panel` of `state`'s own lesson."""
    table = state.lesson.get_table(panel)
    data = serialize_state(state, state.lesson.path)
    raw_table = data[panel]
    learners = state.scene.panels[panel].config.learners
    alphas = [each.alpha for each in learners if ALPHA in each.parameters]
    kind_key = "grid" if "map" in raw_table else panel
    name_lists = {key: _format_names(key, raw_table) for key in NAME_LIST_KEYS}
    return ProblemFields(
        kind_key=kind_key,
        text=read_text(PROBLEM_KINDS[kind_key], table),
        methods=read_choices(table.learner_parser, learners),
        alpha=next((each for each in alphas if each is not None), ProblemFields.alpha),
        gamma=learners[0].gamma,
        initial_value=format_initial_values(raw_table.get("initial_value", "")),
        title=data.get("title", ""),
        notes=data.get("notes", ""),
        **name_lists,
    )


def create_problem(fields: ProblemFields) -> Lesson:
    """Return the new lesson of `fields`. With no text, it is one to draw. Raises LessonError."""
    kind = fields.kind
    table = {} if fields.text.strip() else deepcopy(kind.starter)
    _write_table(fields, ProblemFields(fields.kind_key), table)
    data = {"title": DEFAULT_TITLE, kind.panel: table}
    _write_root(fields, ProblemFields(), data)
    return create_lesson(data, NEW_LESSON_NAME)


def edit_problem(state: DocumentState, fields: ProblemFields, old: ProblemFields) -> Lesson:
    """Return `state`'s lesson with each of `fields` that differs from `old`. Raises LessonError."""
    data = apply_edit(state, fields.kind.panel, partial(_write_table, fields, old), None)
    _write_root(fields, old, data)
    return state.lesson.replace_data(data)


def _write_root(fields: ProblemFields, old: ProblemFields, data: RawTable) -> None:
    for key in ("title", "notes"):
        if getattr(fields, key) != getattr(old, key):
            set_key(data, key, getattr(fields, key).strip())


def _write_table(fields: ProblemFields, old: ProblemFields, table: RawTable) -> None:
    kind = fields.kind
    if len(fields.text.encode(errors="replace")) > MAX_FILE_SIZE:
        raise LessonError("the text is over a lesson's limit of 1 MB; shorten it")
    if kind.has_key("gamma") and fields.gamma != old.gamma:
        table["gamma"] = fields.gamma
    for key in filter(kind.has_key, NAME_LIST_KEYS):
        if getattr(fields, key) != getattr(old, key):
            _write_names(key, getattr(fields, key), table)
    if fields.text != old.text:
        write_text(kind, fields.text, old.text, table)
    if kind.has_key("initial_value") and fields.initial_value != old.initial_value:
        names = partial(list_mentioned_names, kind, fields.text, table)
        with locate_errors(kind.panel, "initial_value"):
            set_key(table, "initial_value", parse_initial_values(fields.initial_value, names))
    if (fields.methods, fields.alpha) != (old.methods, old.alpha) or not fields.methods:
        has_new_alpha = fields.alpha != old.alpha
        write_choices(
            kind.table_type, fields.methods, old.methods, fields.alpha, has_new_alpha, table
        )


def _write_names(key: str, text: str, table: RawTable) -> None:
    set_key(table, key, split_names(text))
    if key == "actions" and text.strip() == NO_OTHER_ACTIONS:
        table[key] = []


def _format_names(key: str, table: RawTable) -> str:
    names = wrap_in_list(table.get(key, []))
    if key == "actions" and key in table and not names:
        return NO_OTHER_ACTIONS
    return ", ".join(format_name(validate_name(name)) for name in names)
