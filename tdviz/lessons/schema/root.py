"""The top-level keys of a lesson file, and its bookmarks."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError

from tdviz.core.errors import LessonError, locate_error, quote_value
from tdviz.core.validators import ChoiceValidator
from tdviz.lessons.keys import PANEL_NAMES, RawTable
from tdviz.lessons.schema.bandit import BanditTable
from tdviz.lessons.schema.chain import ChainTable
from tdviz.lessons.schema.control import ControlTable
from tdviz.lessons.schema.events import EventTable
from tdviz.lessons.schema.fields import (
    Boolean,
    Count,
    Name,
    Proportion,
    Seed,
    Step,
    Table,
    declare_key,
)
from tdviz.lessons.schema.triad import TriadTable
from tdviz.lessons.schema.view import ViewTable

FORMAT = 3
_EXPECTED_TYPES = {
    "tuple_type": "a list in square brackets",
    "string_type": "text in quotes",
    "dict_type": "a table in curly brackets",
}

_PanelName = Annotated[str, BeforeValidator(ChoiceValidator("panel", PANEL_NAMES))]


class SnapshotTable(Table):
    """One panel at a stop. A run key that it does not state is the panel's own."""

    example = '{ panel = "bandit", position = 20 }'

    panel: _PanelName | None = declare_key(None, "The default is the lesson's first.")
    position: Step = declare_key(0, "The step to go to.")
    show: ViewTable | None = declare_key(None, "What the panel shows there.")
    seed: Seed | None = declare_key(None, "The default is the panel's.")
    gamma: Proportion | None = declare_key(None, "The default is the panel's.")
    learners: tuple[Any, ...] | None = declare_key(None, "The default is the panel's.")
    events: tuple[EventTable, ...] | None = declare_key(None, "The default is the panel's.")


class BookmarkTable(SnapshotTable):
    example = '{ name = "First step", position = 1 }'

    name: Name = declare_key(..., "The stop's name.")
    caption: str = declare_key("", "Shown above the panels.")
    lesson: str | None = declare_key(
        None, "Another lesson to show: a built-in name, or a path relative to this file."
    )
    other_panels: tuple[SnapshotTable, ...] = declare_key(
        (), "The lesson's other panels, each with the keys from `panel` to `events`."
    )


class RootTable(Table):
    format: Count = declare_key(FORMAT, "The version of this format. A saved file always has it.")
    title: str = declare_key("", "The default is the file's name.")
    notes: str = declare_key("", "What to watch for.")
    seed: Seed = declare_key(0, "Decides all random draws.")
    chain: ChainTable | None = declare_key(None, "A chain panel.")
    bandit: BanditTable | None = declare_key(None, "A bandit panel.")
    control: ControlTable | None = declare_key(None, "A panel for a grid world or another MDP.")
    triad: TriadTable | None = declare_key(None, "A panel for Baird's counterexample.")
    tour: Boolean = declare_key(
        False, "Open at the first stop, as `--present` does, even outside presenter mode."
    )
    bookmarks: tuple[BookmarkTable, ...] = declare_key((), "The stops of a tour, in order.")


def validate_root(data: RawTable) -> RootTable:
    """Return `data` as a table. Raises LessonError, for the first error in it."""
    try:
        return RootTable.model_validate(data)
    except ValidationError as errors:
        details = errors.errors()[0]
    *parents, key = details["loc"] or ("",)
    error: LessonError | str = details.get("ctx", {}).get("error", details["msg"])
    if details["type"] == "missing":
        raise locate_error(*parents, error=f"{quote_value(key)} is missing; add it")
    if expected := _EXPECTED_TYPES.get(details["type"]):
        error = f"must be {expected}, not {quote_value(details['input'])}"
    raise locate_error(*details["loc"], error=error)
