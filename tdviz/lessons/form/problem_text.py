"""The form's main text: a map, pulls, or a table of transitions followed by episodes."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction

from tdviz.core.errors import LessonError
from tdviz.lessons.edits.arms import get_names_by_entry
from tdviz.lessons.edits.grid import DEFAULT_EXITS, list_exits
from tdviz.lessons.form.kinds import PROBLEM_KINDS, ProblemKind
from tdviz.lessons.keys import RawTable
from tdviz.lessons.schema.chain import GraphTable, TransitionTable
from tdviz.lessons.schema.fields import validate_name, wrap_in_list
from tdviz.lessons.schema.panel import PanelTable
from tdviz.lessons.text.named_values import read_plain_lines
from tdviz.lessons.text.pulls import format_pulls, parse_pulls
from tdviz.lessons.text.tokenizer import VALUE_KINDS, TokenKind, merge_tags
from tdviz.lessons.text.transitions import format_transitions, has_model_heading, parse_transitions
from tdviz.lessons.typed_numbers import format_exact_number

_EPISODES_HEADING = re.compile(r"(?im)^[ \t]*episodes\b[ \t]*:?\n?")
_FIRST_EPISODE = re.compile(r"(?i)(?<=[\d%|])[ \t\r]*\n\s*\n(?=(?:episode|trajectory|trial)\W*1\b)")
_TAG = re.compile(r"(?i)[sar]\d*['′]?=")
_MAX_NAME_TOKEN_COUNT = 8


def read_text(kind: ProblemKind, table: PanelTable) -> str:
    """Return the text that describes `table`."""
    given = getattr(table, kind.text_key, ())
    if kind.text_key == "pulls":
        return format_pulls(given)
    text = "\n".join(given).strip("\n")
    if isinstance(table, GraphTable) and table.transitions and kind.text_key == "episodes":
        return f"{format_transitions(_list_rows(table.transitions))}\n\nEpisodes:\n{text}"
    return text


def split_model(text: str) -> tuple[str, str]:
    """Return the start of `text` that is a table of transitions, and the episodes after it."""
    match = _EPISODES_HEADING.search(text) or _FIRST_EPISODE.search(text)
    model = text[: match.start()] if match else text
    if not has_model_heading(model):
        return "", text
    return model, text[match.end() :] if match else ""


def write_text(kind: ProblemKind, text: str, old_text: str, table: RawTable) -> None:
    """Change `table` from `old_text` to `text`. Raises LessonError."""
    given: object = text if text.strip() else ""
    if kind.text_key == "pulls":
        arms = [*names for names in get_names_by_entry(table)]
        arms = arms or [validate_name(arm) for arm, _ in table.get("pulls", ())]
        given = [list(pull) for pull in parse_pulls(text, arms)]
    elif kind.text_key == "episodes":
        (model, episodes), (old_model, old_episodes) = map(split_model, (text, old_text))
        if model.strip() != old_model.strip():
            _write_model(kind, model, table)
        given = episodes if episodes.strip() else ""
        if episodes.strip() == old_episodes.strip():
            given = table.get("episodes", "")
    elif letters := DEFAULT_EXITS.keys() & set(text.upper()):
        table["exits"] = {each: DEFAULT_EXITS[each] for each in sorted(letters)} | list_exits(table)
    set_key(table, kind.text_key, given)
    table.pop("position", None)


def list_mentioned_names(kind: ProblemKind, text: str, table: RawTable) -> Collection[str] | None:
    """Return the names that initial values may have, or None if the problem's model decides."""
    if kind.text_key == "map":
        return None
    names = [*wrap_in_list(table.get(key, [])) for key in ("states", "terminal")]
    names += table["initial_value"] if isinstance(table.get("initial_value"), dict) else ()
    if kind.text_key == "pulls":
        names += [arm for arm, _ in table.get("pulls", ())]
        return {*map(validate_name, names), *(*each for each in get_names_by_entry(table))}
    names += [row[key] for row in table.get("transitions", ()) for key in ("from", "to")]
    mentioned = set(map(validate_name, names))
    for line in read_plain_lines(split_model(text)[1], mentioned):  # any run of words may be a name
        tokens = merge_tags(line.tokens, _TAG)
        for start, token in enumerate(tokens):
            if token.kind not in VALUE_KINDS:
                continue
            mentioned |= {token.text, re.split(r"[-+−–]", token.text)[0]}
            for stop in range(start + 1, min(len(tokens), start + _MAX_NAME_TOKEN_COUNT)):
                if token.kind is not TokenKind.WORD or tokens[stop].kind not in VALUE_KINDS:
                    break
                mentioned.add(line.read_name(tokens[start : stop + 1]))
    return mentioned


def set_key(table: RawTable, key: str, value: object) -> None:
    """Set `key` of `table`. An empty `value` removes the key."""
    if value in ("", []):
        table.pop(key, None)
    else:
        table[key] = value


def _list_rows(transitions: Sequence[TransitionTable]) -> list[RawTable]:
    """Return `transitions` as text, each with the probability that it has by default."""
    rows = [each.model_dump(by_alias=True) for each in transitions]
    has_noise = any(row["noise"] for row in rows)
    siblings = defaultdict(list)
    for row in rows:
        siblings[row["from"], row.get("action")].append(row["probability"])
    for row in rows:
        probabilities = siblings[row["from"], row.get("action")]
        if row["probability"] is None:
            row["probability"] = (1 - sum(filter(None, probabilities))) / probabilities.count(None)
        for key in ("probability", "reward", "noise"):
            row[key] = _format_number(row[key])
        if not has_noise:
            del row["noise"]
    return rows


def _format_number(value: float) -> str:
    """Return `value` as a decimal, or as a fraction such as 1/3 if that is exact and shorter."""
    fraction = Fraction(value).limit_denominator(1000)
    decimal = format_exact_number(float(value))
    return str(fraction) if len(decimal) > 12 and abs(fraction - value) < 1e-15 else decimal


def _write_model(kind: ProblemKind, text: str, table: RawTable) -> None:
    """A state that no row leaves is terminal."""
    old_names = [row[key] for row in table.get("transitions", ()) for key in ("from", "to")]
    old_names += [row["action"] for row in table.get("transitions", ()) if "action" in row]
    rows = parse_transitions(text, list(map(validate_name, old_names))) if text else []
    if rows and ("action" in rows[0]) != kind.has_key("actions"):
        other = PROBLEM_KINDS["chain" if kind.has_key("actions") else "control"]
        cause = "has a" if "action" in rows[0] else "has no"
        raise LessonError(f"this table {cause} column of actions; choose {other.label} above")
    set_key(table, "transitions", rows)
    if not rows:
        table.pop("start", None)  # each episode names its own
        return
    sources = {row["from"] for row in rows}
    set_key(
        table,
        "terminal",
        list(dict.fromkeys(row["to"] for row in rows if row["to"] not in sources)),
    )
