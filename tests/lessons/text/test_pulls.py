"""A bandit's pulls as courses print them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdviz.core.errors import LessonError
from tdviz.lessons.text.pulls import format_pulls, parse_pulls


@pytest.mark.parametrize(
    ("text", "arms"),
    [
        ("A 1, B -0.5", "AB"),
        ("A, 1, B, −1/2", "AB"),
        ("A: 1\nB: -0.5", "AB"),
        ("A = 1; B = -0.5", "AB"),
        ("(A, 1) (B, -0.5)", "AB"),
        ('[["A", 1], ["B", -0.5]]', "AB"),
        ("A (+1), B (−0.5)", "AB"),
        ("Pull 1: A, r = 1\nPull 2: B, r = -0.5", "AB"),
        ("A1 = 2, R1 = 1, A2 = 3, R2 = −0.5", "23"),
        ("Ad 1, 1\nAd 2, -0.5", ["Ad 1", "Ad 2"]),
        ("Left lever 1\nRight lever -0.5", ["Left lever", "Right lever"]),
        ("arm 1: 1\narm 2: -0.5", ["arm 1", "arm 2"]),
    ],
)
def test_printed_forms(text, arms):
    assert parse_pulls(text, ()) == [(arms[0], 1), (arms[1], -0.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A 1, B", "column 6.*'B' has no reward"),
        ("A 1 2", "column 5.*has no arm"),
        ("A 0,5", "0.5"),
    ],
)
def test_an_error_names_its_position(text, message):
    with pytest.raises(LessonError, match=message):
        parse_pulls(text, ())


NAMES = st.sampled_from(["A", "7", "Ad 1", "a<b", "x: y", "r = 1", "pull 1:", "(0,1)"])


@given(st.lists(st.tuples(NAMES, st.floats(-1e9, 1e9)), min_size=1, max_size=5))
def test_formatted_pulls_are_read_back(pulls):
    assert parse_pulls(format_pulls(pulls), ()) == pulls
