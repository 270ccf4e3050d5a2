"""Several episodes on one line, and rewards that are printed against their states."""

import pytest

import tdviz
from tdviz.lessons.loader import parse_lesson
from tdviz.lessons.text.pulls import parse_pulls


def compute_mean_returns(episodes, header=""):
    text = f'{header}[chain]\nepisodes = """\n{episodes}"""\nlearners = [{{ method = "mc" }}]'
    return tdviz.run(parse_lesson(text, "quiz")).learners[0].values


@pytest.mark.parametrize(
    "episodes",
    [
        "P, 3, Q, -1; Q, 5; P, 4.",
        "P,3,Q,-1;Q,5;P,4",
        "P+3 → Q−1 → end\nQ+5 → end\nP+4 → end",
        "P+3 -> Q-1\nQ 5\nP 4",
    ],
)
def test_each_form_gives_the_same_returns(episodes):
    assert compute_mean_returns(episodes) == {"P": 3, "Q": 2}


def test_semicolons_between_single_steps_keep_one_episode():
    assert compute_mean_returns("P, 3; Q, -1") == {"P": 2, "Q": -1}


def test_two_columns_of_episodes_are_not_joined():
    text = "P, 3, Q, -1    Q, 5"
    assert compute_mean_returns(text) == {"P": 2, "Q": 2}
    with pytest.raises(tdviz.LessonError, match="another episode may start here"):
        compute_mean_returns("P, 3, Q, -1 Q, 5")
    assert compute_mean_returns(text, "format = 1\n") == {"P": 7, "Q": 4}


def test_connected_samples_on_their_own_lines_are_one_episode():
    samples = "(P, go, 2, Q)\n(Q, back, -4, P)\n(P, go, 2, Q)\n(Q, stop, 8, end)"
    text = f'[control]\nepisodes = """\n{samples}"""\nlearners = [{{ method = "sarsa" }}]'
    values = tdviz.run(parse_lesson(text, "quiz")).learners[0].values
    assert values == {"P go": 1.5, "Q back": -1.5, "Q stop": 4}


def test_the_word_reward_is_no_arm():
    text = "t=1: arm 1, reward 2\nt=2: arm 2, reward -1"
    assert parse_pulls(text, ()) == [("arm 1", 2), ("arm 2", -1)]
