"""Episodes saved in formats 1 and 2 keep their meaning."""

import pytest

import tdviz
from tdviz.lessons.loader import parse_lesson
from tests.support.lessons import save_lesson


@pytest.mark.parametrize(
    ("episode", "td_values", "mc_values"),
    [
        ("A 2 B 4", {"A": 1, "B": 2}, {"A": 6, "B": 4}),
        ("A 2 B 4 Z", {"A": 1, "B": 2, "Z": 0}, {"A": 0, "B": 0, "Z": 0}),
        ("a(1 2 b! 4", {"a(1": 1, "b!": 2}, {"a(1": 6, "b!": 4}),
    ],
)
def test_format_1_opens_and_saves_with_the_same_values(tmp_path, episode, td_values, mc_values):
    opened = parse_lesson(f'# week 3\nformat = 1\n[chain]\nepisodes = ["{episode}"]', "old")
    save_lesson(opened, tmp_path / "new.toml")
    reopened = tdviz.load(tmp_path / "new.toml")
    assert reopened.text.startswith("# week 3\nformat = 3\n")
    for lesson in (opened, reopened):
        assert [each.values for each in tdviz.run(lesson).learners] == [td_values, mc_values]


def test_an_ambiguous_last_state_needs_format_1():
    with pytest.raises(tdviz.LessonError, match="'Z' is ambiguous"):
        parse_lesson('[chain]\nepisodes = ["A 2 B 4 Z"]', "new")


@pytest.mark.parametrize(
    ("panel", "text", "values"),
    [
        ("chain", "A, 1,\\nB, 2", {"A": 1, "B": 2}),
        ("chain", "Ep1 A, 1\\nEp2 A, 3", {"Ep1 A": 1, "Ep2 A": 3}),
        ("chain", "A 1 → end 5", {"A": 6, "end": 5}),
        ("chain", "A 0 B 2      B 1", {"A": 3, "B": 3}),
        ("chain", "Class 1 Clas 2", {"Class": 3, "Clas": 2}),
        ("chain", "x=1, 5", {"x=1": 5}),
        ("chain", "(A, 1, B)\\n(B, 2, end)", {"A": 0, "B": 2}),
        ("control", "B go -4 A go 0 B go 0 A stop 2", {"B go": -1, "A go": -1, "A stop": 1}),
    ],
)
def test_format_2_raises_no_question_and_keeps_its_numbers(tmp_path, panel, text, values):
    method = "mc" if panel == "chain" else "q-learning"
    body = (
        f'[{panel}]\nepisodes = "{text}"  # from the exam\nlearners = [{{ method = "{method}" }}]'
    )
    if panel == "control":
        with pytest.raises(tdviz.LessonError, match="have 'stop' too"):
            parse_lesson(body, "new")
    opened = parse_lesson(f"format = 2\n{body}", "old")
    save_lesson(opened, tmp_path / "new.toml")
    reopened = tdviz.load(tmp_path / "new.toml")
    assert "format = 3" in reopened.text and "# from the exam" in reopened.text
    for lesson in (opened, reopened):
        assert tdviz.run(lesson).learners[0].values == values
