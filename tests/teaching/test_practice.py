"""Predict mode accepts what follows from the student's own accepted numbers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdviz
from tdviz.lessons.loader import parse_lesson
from tdviz.simulation.timeline import Timeline
from tdviz.teaching.answers import parse_answers
from tdviz.teaching.practice import PracticeSession


def pose_question(lesson, step=0):
    timeline = Timeline(lesson.get_config("chain"))
    timeline.seek_step(step)
    practice = PracticeSession()
    assert practice.pose_question(timeline, 0)
    return practice


def make_two_step_lesson(reward, initial_value=0, gamma=1):
    keys = f"gamma = {gamma}\ninitial_value = {initial_value}"
    return parse_lesson(f'[chain]\n{keys}\nepisodes = ["A {reward} B 0"]', "test")


def list_feedback(practice, *answers):
    feedback = []
    for answer in answers:
        practice.submit_answer(answer)
        feedback.append(practice.feedback.message)
    return feedback


def test_an_error_computed_from_a_rounded_target_is_correct():
    practice = pose_question(tdviz.load("intro"), step=10)
    assert list_feedback(practice, "1.88", "0.505", "1.6275") == ["Right."] * 3


def test_an_error_that_follows_from_no_accepted_number_is_wrong():
    practice = pose_question(tdviz.load("intro"), step=10)
    assert list_feedback(practice, "1.875", "0.505")[1].startswith("Not 0.505")


def test_tolerance_does_not_grow_with_the_values():
    lesson = make_two_step_lesson(reward=1, initial_value=15000.123456, gamma=0.99)
    assert list_feedback(pose_question(lesson), "14851.12") == ["Right."]
    assert list_feedback(pose_question(lesson), "14852.9")[0].startswith("Not")


def test_a_rounding_is_not_diagnosed_as_a_misconception():
    lesson = make_two_step_lesson(reward=0.1, initial_value=0.1, gamma=0.99)
    assert list_feedback(pose_question(lesson), "0.2") == ["Right."]


@pytest.mark.parametrize("reward", [-1000, -1])
def test_the_correct_reading_of_an_ambiguous_comma_is_accepted(reward):
    assert list_feedback(pose_question(make_two_step_lesson(reward)), "-1,000") == ["Right."]


def is_accepted(text, expected):
    return any(answer.is_correct_for(expected) for answer in parse_answers(text))


@pytest.mark.parametrize(
    "text", ["0.875", "0,875", ".875", "7/8", " 0.88 ", "0.87", "+0.8750", "= 7 / 8"]
)
def test_answer_spellings(text):
    assert is_accepted(text, 0.875)
    assert is_accepted("−" + text.strip("=+ "), -0.875)


@pytest.mark.parametrize("text", ["0.86", "0.9", "1", "0.874", "8/9"])
def test_near_misses_are_wrong(text):
    assert not is_accepted(text, 0.875)


@given(st.text("0123456789.,/-−+e= ½x", max_size=12) | st.text(max_size=6), st.floats())
def test_any_text_is_parsed_and_compared_without_raising(text, expected):
    for answer in parse_answers(text):
        assert answer.is_correct_for(answer.value)
        answer.is_correct_for(expected)
