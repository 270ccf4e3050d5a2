"""Write a lesson's data as TOML, keeping the comments and layout of the text it came from."""

import re
import tomllib
from difflib import SequenceMatcher
from typing import Any

lazy import tomlkit

from tdviz.lessons.keys import NAME_KEYED_TABLES, PANEL_NAMES, RawTable, fold_data_keys

# Strings are matched too, so that a # inside one is skipped.
_STRING_OR_COMMENT = re.compile(
    r"""(?s)"{3}(?:\\.|.)*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|(#[^\n]*)"""
)


def format_lesson(data: RawTable, original_text: str) -> str:
    """Return `original_text`, changed as little as possible so that it states `data`."""
    source = original_text.replace("\r\n", "\n")
    document = tomlkit.parse(source)
    _merge_table(document, data, folds_keys=True)
    text = tomlkit.dumps(document)
    if not _parses_to(text, data):
        # tomlkit cannot edit every layout, such as a list whose rows are apart in the file.
        text = "".join(f"{comment}\n" for comment in _list_comments(source)) + tomlkit.dumps(data)
    return text.replace("\n", "\r\n") if "\r\n" in original_text else text


def _list_comments(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]


def _parses_to(text: str, data: RawTable) -> bool:
    try:
        return bool(fold_data_keys(tomllib.loads(text)) == data)
    except tomllib.TOMLDecodeError:
        return False


def _unwrap_item(item: Any, folds_keys: bool) -> Any:
    value = item.unwrap() if hasattr(item, "unwrap") else item
    return fold_data_keys(value) if folds_keys else value


def _merge_table(table: Any, data: RawTable, folds_keys: bool) -> None:
    written_keys = {key.casefold() if folds_keys else key: key for key in table}
    for key in written_keys.keys() - data.keys():
        del table[written_keys[key]]
    for key, value in data.items():
        if key in written_keys:
            _merge_item(
                table, written_keys[key], value, folds_keys and key not in NAME_KEYED_TABLES
            )
        else:
            table[key] = _create_item(key, value)


def _merge_item(container: Any, key: str | int, value: Any, folds_keys: bool) -> None:
    item = container[key]
    if _unwrap_item(item, folds_keys) == value:
        return
    if isinstance(item, dict) and isinstance(value, dict):
        _merge_table(item, value, folds_keys)
    elif isinstance(item, list) and isinstance(value, list) and item and value:
        _merge_list(item, value, folds_keys)
    else:
        container[key] = _create_item(key, value)


def _merge_list(items: Any, values: list[Any], folds_keys: bool) -> None:
    """Unchanged rows are not touched, so that their comments stay with them."""
    old_rows = [repr(_unwrap_item(item, folds_keys)) for item in items]
    new_rows = [repr(_unwrap_item(value, folds_keys)) for value in values]
    is_table_array = isinstance(items, tomlkit.items.AoT)
    if not is_table_array and len(items) != len(values) and "#" in items.as_string():
        items.multiline(True)  # in any other layout, tomlkit misplaces commas around comments
    opcodes = SequenceMatcher(None, old_rows, new_rows, autojunk=False).get_opcodes()
    for operation, old_start, old_stop, new_start, new_stop in reversed(opcodes):
        if operation == "equal":
            continue
        paired_count = min(old_stop - old_start, new_stop - new_start)
        for offset in range(paired_count):
            _merge_item(items, old_start + offset, values[new_start + offset], folds_keys)
        for index in reversed(range(old_start + paired_count, old_stop)):
            del items[index]
        for value in reversed(values[new_start + paired_count : new_stop]):
            item = _create_section(value) if is_table_array else _create_inline_item(value)
            items.insert(old_start + paired_count, item)


def _create_item(key: str | int, value: Any) -> Any:
    if key in PANEL_NAMES:
        return _create_section(value)
    if key == "bookmarks":
        sections = tomlkit.aot()
        for table in value:
            sections.append(_create_section(table))
        return sections
    return _create_inline_item(value)


def _create_section(data: RawTable) -> Any:
    section = tomlkit.table()
    section.update({key: _create_inline_item(value) for key, value in data.items()})
    return section


def _create_inline_item(value: Any, is_nested: bool = False) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _create_inline_item(item, True) for key, item in value.items()})
        return table
    if isinstance(value, list):
        rows = tomlkit.array()
        rows.extend(_create_inline_item(row, True) for row in value)
        return rows.multiline(not is_nested and any(isinstance(row, dict) for row in value))
    if isinstance(value, str) and "\n" in value and "\r" not in value:
        return tomlkit.string(value, multiline=True)
    return value
