"""The form's fields, without a window."""

from dataclasses import replace

import pytest

import tdviz
from tdviz.core.errors import LessonError
from tdviz.lessons.document.state import DocumentState
from tdviz.lessons.form.fields import ProblemFields, create_problem, edit_problem, read_fields
from tdviz.lessons.form.methods import MethodChoice
from tdviz.lessons.loader import list_built_in_names, parse_lesson

FIELDS = replace(ProblemFields().select_kind("chain"), text="(0,1) 1 Deep end 2")


@pytest.mark.parametrize(
    "text",
    ["V(0,1) = 1/2; V(Deep end) = −3", "(0, 1): 0.5, Deep end: -3", "V((0,1))=.5,Deep end -3."],
)
def test_initial_values_by_name(text):
    lesson = create_problem(replace(FIELDS, initial_value=text))
    assert tdviz.run(lesson, steps=0).learners[0].values == {"(0,1)": 0.5, "Deep end": -3}


@pytest.mark.parametrize(
    ("text", "message"),
    [("A = 0, 5", "5' is not a name with a number"), ("deep End = 1", "mean 'Deep end'")],
)
def test_invalid_initial_values(text, message):
    with pytest.raises(LessonError, match=message):
        create_problem(replace(FIELDS, text="Deep end, 1, A, 2", initial_value=text))


def test_initial_action_values_are_read_with_the_state_first():
    text = """[control]
    episodes = ["Low work 3 High rest 6"]
    initial_value = { Low = { work = 2 } }"""
    fields = read_fields(DocumentState.from_lesson(parse_lesson(text, "test")), "control")
    assert fields.initial_value == "Q(Low, work) = 2"


def test_removing_a_method_keeps_events_and_stops_on_their_learners():
    text = """[chain]
    episodes = ["A 1 B 2"]
    learners = [{ method = "td" }, { method = "4-step TD", alpha = 0.2 }]
    events = [{ step = 1, set = "alpha", value = 1, learner = 0 },
              { step = 1, set = "alpha", value = 0, learner = 1 }]
    [[bookmarks]]
    name = "Second"
    show = { learner = 1 }"""
    state = DocumentState.from_lesson(parse_lesson(text, "test"))
    old = read_fields(state, "chain")
    assert old.methods == (MethodChoice("TD(0)"), MethodChoice("n-step TD", False, 4))
    config = edit_problem(state, replace(old, methods=old.methods[1:]), old).get_config()
    assert [(each.n, each.alpha) for each in config.learners] == [(4, 0.2)]
    assert [(each.learner_index, each.value) for each in config.events] == [(0, 0)]


@pytest.mark.parametrize("name", list_built_in_names())
def test_a_lessons_text_is_read_back_as_the_same_problem(name):
    lesson = tdviz.load(name)
    state = DocumentState.from_lesson(lesson)
    for panel in set(lesson.panels) - {"triad"}:
        fields = read_fields(state, panel)
        edited = edit_problem(state, fields, replace(fields, text=""))
        expected, actual = (tdviz.run(each, panel=panel, steps=5) for each in (lesson, edited))
        assert actual.true_values == pytest.approx(expected.true_values, nan_ok=True)
        assert actual.learners[0].values == expected.learners[0].values
