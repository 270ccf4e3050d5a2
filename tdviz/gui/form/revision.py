"""Changes to an open lesson that were typed into the form and are not yet applied."""

from dataclasses import dataclass, replace
from typing import Any

from tdviz.lessons.document.commands import replace_displayed_lesson, set_root_texts
from tdviz.lessons.document.state import DocumentState
from tdviz.lessons.form.fields import ProblemFields, edit_problem, read_fields
from tdviz.lessons.lesson import Lesson

_ROOT_KEYS = {"title", "notes"}  # not part of the problem, so never temporary


@dataclass(frozen=True)
class Revision:
    base: DocumentState
    base_fields: ProblemFields  # as read from `base`
    fields: ProblemFields
    seen_lesson: Lesson  # the version that the changes were typed against

    @classmethod
    def from_state(cls, state: DocumentState, panel: str) -> Revision:
        """Return a revision of the displayed `panel` that has no changes."""
        fields = read_fields(state.detach_displayed(), panel)
        if state.tour is not None:
            fields = replace(fields, title=state.lesson.root.title, notes=state.notes)
        return cls(state, fields, fields, state.displayed_lesson)

    @property
    def changes(self) -> dict[str, Any]:
        base_values = vars(self.base_fields)
        return {key: value for key, value in vars(self.fields).items() if value != base_values[key]}

    def rebase_onto(self, state: DocumentState) -> Revision:
        """Return the same changes to `state`, or `self` if it has no problem of this kind."""
        panel = self.fields.kind.panel
        if panel not in state.displayed_lesson.panels:
            return self
        rebased = Revision.from_state(state, panel)
        if rebased.fields.kind_key != self.fields.kind_key:
            return self
        fields = replace(rebased.fields, **self.changes)
        return replace(rebased, fields=fields, seen_lesson=self.seen_lesson)

    def create_lesson(self) -> Lesson:
        """Return the displayed lesson of `base` with the changes. Raises LessonError."""
        return edit_problem(self.base.detach_displayed(), self.fields, self.base_fields)

    def apply_to(self, state: DocumentState, lesson: Lesson) -> DocumentState:
        """Return `state` with the changes. `lesson` is the result of `create_lesson`."""
        changes = self.changes
        if state.tour is None or changes.keys() - _ROOT_KEYS:
            state = replace_displayed_lesson(state, lesson)
        if state.tour is not None and (keys := changes.keys() & _ROOT_KEYS):
            state = set_root_texts(state, {key: changes[key].strip() for key in keys})
        return state
