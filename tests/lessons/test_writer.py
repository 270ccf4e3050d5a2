"""A file of any layout is saved with its edit, its comments and its line ends."""

import re
from functools import partial

import pytest

import tdviz
from tdviz.lessons.edits.chain import add_state, remove_state, rename_state
from tdviz.lessons.loader import parse_lesson
from tests.support.lessons import edit_lesson, save_lesson

FIRST = '{ from = "A", to = "B", reward = 1 }'
SECOND = '{ from = "B", to = "C" }'
HEAD = '[chain]  # head\nterminal = "C"\n'

PLAIN = f"{HEAD}transitions = [{FIRST}, {SECOND}]\n"

ROWS = [f'[[chain.transitions]]\nfrom = "{a}"  # from {a}\nto = "{b}"\n' for a, b in ("AB", "BC")]

SHAPES = {
    "inline": f'chain = {{ terminal = "C", transitions = [{FIRST}, {SECOND}] }}  # all\n',
    "dotted": f'chain.terminal = "C"\ntitle = "x"  # y\nchain.transitions = [{FIRST}, {SECOND}]',
    "no last comma": f"{HEAD}transitions = [\n  {FIRST},\n  # between\n  {SECOND}\n  # end\n]\n",
    "comma first": f"{HEAD}transitions = [ {FIRST}  # one\n  , {SECOND}  # two\n]\n",
    "rows apart": f'{HEAD}{ROWS[0]}[[bookmarks]]\nname = "No. #1"\n{ROWS[1]}',
    "CRLF": f'notes = """\na\nb"""\n{PLAIN}'.replace("\n", "\r\n"),
}

EDITS = {
    "add": partial(add_state, "B"),
    "remove": partial(remove_state, "A"),
    "rename": partial(rename_state, "A", 'é "x'),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_file_of_any_shape_is_saved_with_its_edit(tmp_path, shape, edit):
    lesson = edit_lesson(parse_lesson(text := SHAPES[shape], "mine"), "chain", EDITS[edit])
    save_lesson(lesson, path := tmp_path / "saved.toml")
    assert tdviz.load(path).data == {**lesson.data, "format": 3}
    saved = path.read_bytes().decode()
    assert set(re.findall("\r?\n", saved)) == set(re.findall("\r?\n", text))
    if edit != "remove":
        assert [each for each in re.findall(r"# [\w ]+", text) if each not in saved] == []


def test_a_large_file_keeps_its_comments(tmp_path):
    padding = "# padding\n" * 6000
    lesson = edit_lesson(parse_lesson(padding + PLAIN, "mine"), "chain", EDITS["rename"])
    save_lesson(lesson, path := tmp_path / "saved.toml")
    assert path.read_text("utf-8").count("# padding") == 6000
    assert tdviz.run(tdviz.load(path)).states[0] == 'é "x'
