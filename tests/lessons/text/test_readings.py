"""Ordinary text is read as it was meant, or raises a question whose answers give each reading."""

import pytest

import tdviz
from tdviz.core.errors import LessonError
from tdviz.lessons.form.fields import create_problem
from tdviz.lessons.form.methods import MethodChoice
from tdviz.lessons.loader import parse_lesson
from tests.support.typed_text import (
    MEAN_RETURN,
    compute_values,
    create_fields,
    list_answers,
    list_steps,
)

Q_LEARNING = (MethodChoice("Q-learning"),)
SAMPLES = "(A, Right, B, 2)\n(C, Left, B, 2)\n(B, Right, C, -2)\n(A, Right, B, 4)"


def compute_mean_returns(text, **changes):
    return compute_values(create_fields(text, methods=MEAN_RETURN, **changes))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Episode 1: A, 0, B, 0,\nC, 1, end", {"A": 1, "B": 1, "C": 1}),
        ("A, 0, B, 0,\nC, 1, end", {"A": 1, "B": 1, "C": 1}),
        ("1. A 0 B 0\nC 1\n2. B 3", {"A": 1, "B": 2, "C": 1}),
        ("A 1 B\n2 C 3", {"A": 6, "B": 5, "C": 3}),
        ("(A, 1, B)\n(B, 2, C)\n(C, 3, end)", {"A": 6, "B": 5, "C": 3}),
        ("t=0: A, 1\nt=1: B, 2\nt=0: B, 4", {"A": 3, "B": 3}),
        ("Step 1: A, 1, B\nStep 2: B, 2, end", {"A": 3, "B": 2}),
        ("A 1 → B 2 → end 0\nA 5 → end", {"A": 4, "B": 2}),
        ("(A, 1), (B, 2), (T, 0)\nA 5 T", {"A": 4, "B": 2}),
        ("A 1 B 2 end A 5 end", {"A": 4, "B": 2}),
        ("(i) A, 0, B, 0\n(ii) B, 1", {"A": 0, "B": 0.5}),
        ("#1 A 0 B 0\n#2 B 1", {"A": 0, "B": 0.5}),
        ("[1] A 0 B 0\n[2] B 1", {"A": 0, "B": 0.5}),
        ("Monday: A, 0, B, 0\nTuesday: B, 1", {"A": 0, "B": 0.5}),
        ("Run 1: A 0 B 0; Run 2: B 1", {"A": 0, "B": 0.5}),
        ("Observed episodes:\nA, 0, B, 0\nB, 1", {"A": 0, "B": 0.5}),
        ("First episode\nA, 0\nB, 0\nSecond episode\nB, 1", {"A": 0, "B": 0.5}),
        ("A: 0 → B: 0\nB: 1", {"A": 0, "B": 0.5}),
        ("episode,state,reward\n1,A,0\n1,B,0\n2,B,1", {"A": 0, "B": 0.5}),
        ("[[('A', 0), ('B', 0)], [('B', 1)]]", {"A": 0, "B": 0.5}),
        ("[\n  [('A', 0), ('B', 0)],\n  [('B', 1)],\n]", {"A": 0, "B": 0.5}),
        ("A, 0, B, 0\nB, 1 (×6)\nB, 0", {"A": 0, "B": 0.75}),
        (
            "Episode 1    Episode 2\nA, 6         A, 2\n             B, 4\nEpisode 3\nB, 0",
            {"A": 6, "B": 2},
        ),
        ("ep=0 t=0 s=A r=0\nep=0 t=1 s=B r=0\nep=1 t=0 s=B r=1", {"A": 0, "B": 0.5}),
        (
            "Step 0: obs=0, reward=1, next_obs=4, done=False\n"
            "Step 1: obs=4, reward=2, next_obs=5, done=True",
            {"0": 3, "4": 2},
        ),
        ('{"state": "A", "reward": 2, "next_state": "B", "done": true}', {"A": 2}),
        (
            "=== Episode 1 ===\nstate=A reward=2 next_state=end\n"
            "=== Episode 2 ===\nstate=A reward=4 next_state=end",
            {"A": 3},
        ),
        ("Ep1 A, 1\nEp2 A, 3", {"A": 2}),
        ("Day 1   A, 1\nDay 2   A, 3", {"A": 2}),
        ("Versuch 1 A, 1\nVersuch 2 A, 3", {"A": 2}),
        ("Run 1\nA, 1\nRun 2\nA, 3", {"A": 2}),
        ("Run 1\nA 1\nRun 2\nA 3", {"A": 2}),
        ("s1 0 s2 1\ns2 3", {"s1": 1, "s2": 2}),
        ("A 1 B 0\nA 2 B 4", {"A": 3.5, "B": 2}),
        ("Class 1, -2, Pub, 1\nClass 2, -2", {"Class 1": -1, "Pub": 1, "Class 2": -2}),
        ("Room A, 1, Room B, 2", {"Room A": 3, "Room B": 2}),
        ("H 1 T 0\nT 2", {"H": 1, "T": 1}),
        ("A   0   B   1\nB   3", {"A": 1, "B": 2}),
    ],
)
def test_episodes_that_a_person_reads_without_doubt(text, expected):
    assert compute_mean_returns(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A 0 B 0      B 1\nB 2          B 0",
            {
                "Columns, read across": {"A": 0, "B": 0.75},
                "Columns, read down": {"A": 0, "B": 0.75},
                "One line": {"A": 1, "B": 1.5},
            },
        ),
        (
            "A, 1,\nB, 2",
            {"It continues": {"A": 3, "B": 2}, "A new episode": {"A": 1, "B": 2}},
        ),
        (
            "A 1 → end 5",
            {
                "An ordinary state": {"A": 6, "end": 5},
                "Terminal; the last move pays this too": {"A": 6},
            },
        ),
        (
            "Class 1 Pub 2\nClas 5",
            {
                "Yes, 'Class'": {"Class": 4, "Pub": 2},
                "No, 'Clas'": {"Class": 3, "Pub": 2, "Clas": 5},
            },
        ),
        (
            "Episode 1\nA 2\nReturn 2\nEpisode 2\nA 4\nReturn 4",
            {"A remark; leave it out": {"A": 3}, "Part of the data": {"A": 6, "Return": 3}},
        ),
        (
            "A, 2\nPage 2",
            {"A remark; leave it out": {"A": 2}, "Part of the data": {"A": 2, "Page": 2}},
        ),
        ("Trial 1 Rest 2", {"A label": {"Rest": 2}, "Part of the data": {"Trial": 3, "Rest": 2}}),
        ("x=1 5 x=3 2", {"It is a name": {"x=1": 7, "x=3": 2}}),
        (
            "Exercise 3.2\nA, 1\nB, 2",
            {
                "A heading of one episode": {"A": 3, "B": 2},
                "A title": {"A": 1, "B": 2},
                "Part of the data": {"Exercise": 3.2, "A": 1, "B": 2},
            },
        ),
        (
            "Home 1 Work 2\nHome 2 Work 4",
            {"A label": {"Work": 3}, "Part of the data": {"Home": 4.5, "Work": 3}},
        ),
    ],
)
def test_each_answer_gives_its_reading(text, expected):
    answers = list_answers(create_fields(text, methods=MEAN_RETURN))
    assert {label: compute_values(fields) for label, fields in answers.items()} == expected


@pytest.mark.parametrize(
    "text",
    [
        "(0, 1, 2.0, 1, False)\n(1, 0, 5.0, 2, True)",
        "[(0, 1, 2.0, 1, False), (1, 0, 5.0, 2, True)]",
        "(0, 1, 1, 2.0, False, False)\n(1, 0, 2, 5.0, True, False)",
        "state action next_state reward done\n0 1 1 2 0\n1 0 2 5 1",
    ],
)
def test_a_programs_log(text):
    fields = create_fields(text, "control", methods=Q_LEARNING, initial_value="1")
    assert list_steps(create_problem(fields)) == [("0", 2, "1", False), ("1", 5, None, True)]
    assert compute_values(fields) == {"0 1": 2, "1 0": 3}


def test_an_untried_action_is_asked_about_where_it_changes_a_value():
    answers = list_answers(create_fields(SAMPLES, "control", methods=Q_LEARNING))
    values = {label: compute_values(fields)["A Right"] for label, fields in answers.items()}
    assert values == {"Every state has every action": 2.5, "Only those shown": 2.25}
    positive = SAMPLES.replace("-2", "2")
    assert not list_answers(create_fields(positive, "control", methods=Q_LEARNING))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a1: 5, a2: 3, a1: 4, a2: 0", [("a1", 5), ("a2", 3), ("a1", 4), ("a2", 0)]),
        ("R1 = 1, R2 = 0, R3 = 1, R4 = 5", [("A", 1), ("A", 0), ("A", 1), ("A", 5)]),
        ("Rewards: 1, 0, 1, 5", [("A", 1), ("A", 0), ("A", 1), ("A", 5)]),
        ("Arm: 1 2 2 3\nReward: -1 1 -2 0", [("1", -1), ("2", 1), ("2", -2), ("3", 0)]),
        ("| t | Arm | Reward |\n|--|--|--|\n| 1 | A | 5 |\n| 2 | B | 3 |", [("A", 5), ("B", 3)]),
        ("Trial 1: A, 5\nTrial 2: B, 3", [("A", 5), ("B", 3)]),
        ("t=1, A, 1\nt=2, B, 0", [("A", 1), ("B", 0)]),
        ("t=1, A, 1, t=2, B, 0", [("A", 1), ("B", 0)]),
        ("t=1: A=1, R=-1\nt=2: A=2, R=1", [("1", -1), ("2", 1)]),
        ("(1, 5), (2, 3)", [("1", 5), ("2", 3)]),
        ("1 5, 2 3", [("1", 5), ("2", 3)]),
        ("L: 1, R: 0", [("L", 1), ("R", 0)]),
        ("Arm 1: 1, 0\nArm 2: 3, 4", [("Arm 1", 1), ("Arm 1", 0), ("Arm 2", 3), ("Arm 2", 4)]),
        ("Tea 1\nJam 3\nTea 4\nJam 0", [("Tea", 1), ("Jam", 3), ("Tea", 4), ("Jam", 0)]),
    ],
)
def test_pulls(text, expected):
    assert list(create_problem(create_fields(text, "bandit")).get_table("bandit").pulls) == expected


def test_bare_numbers_are_pairs_or_rewards():
    answers = list_answers(create_fields("1, 4, 2, 9", "bandit", alpha=1))
    assert {label: compute_values(fields) for label, fields in answers.items()} == {
        "Rewards of one arm": {"A": 9},
        "Arms and rewards in turn": {"1": 4, "2": 9},
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("V(s) = 0.5", (0.5, 0.5)),
        ("V₀(s) = 0.5 for all s, V(terminal) = 0", (0.5, 0.5)),
        ("A = B = 0.5", (0.5, 0.5)),
        ("V(A) = V(B) = 0,5", (0.5, 0.5)),
        ("A=1 B=2", (1, 2)),
        ("A 1 B 2", (1, 2)),
        ("{'A': 1, 'B': 2}", (1, 2)),
        ("V(A) = 1 and V(B) = 2.", (1, 2)),
    ],
)
def test_initial_values(text, expected):
    values = compute_values(create_fields("A 1 B 2", initial_value=text), steps=0)
    assert values == dict(zip("AB", expected, strict=True))


def test_an_initial_value_of_an_unknown_name_is_a_question():
    answers = list_answers(create_fields("A 1 B 2", initial_value="b = 3"))
    assert {label: compute_values(fields, steps=0) for label, fields in answers.items()} == {
        "I meant 'B'": {"A": 0, "B": 3},
        "All start at 3": {"A": 3, "B": 3},
    }
    answers = list_answers(create_fields("A 1 B 2", initial_value="A = 1, Z = 3"))
    assert compute_values(answers["Add 'Z'"], steps=0) == {"A": 1, "B": 0, "Z": 3}


def test_a_coordinate_is_one_state_however_it_is_spaced():
    lesson = create_problem(create_fields("from to p r\n(1,1) (1, 2) 1 1\n(1,2) end 1 5"))
    assert tdviz.run(lesson).true_values == {"(1,1)": 6, "(1,2)": 5}


def test_a_question_about_rearranged_text_corrects_that_text():
    fields = create_fields("Class, 1 (×2)\nClass, 4, Clas, 2", methods=MEAN_RETURN)
    assert list_answers(fields)["Yes, 'Class'"].text == "Class, 1\nClass, 1\nClass, 4, Class, 2"


def test_a_labelled_episode_may_follow_a_table():
    lesson = create_problem(create_fields("from to p r\nA end 1 5\n\nEpisode 1: A, 4, end"))
    assert (tdviz.run(lesson).true_values, list_steps(lesson)) == ({"A": 5}, [("A", 4, None, True)])


def test_a_misspelled_state_in_a_table_is_a_question():
    text = "from to p r\nClass Pub 1 1\nPub Clas 0.5 2\nPub Sleep 0.5 0"
    answers = list_answers(create_fields(text))
    assert {
        label: tdviz.run(create_problem(fields)).true_values["Class"]
        for label, fields in answers.items()
    } == pytest.approx({"Yes, 'Class'": 4, "No, 'Clas'": 2})


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("chain", "γ = 0.9\nA 1 B 2", "looks like a setting"),
        ("chain", "A, 0, B, 0\nB, 1\nsix times\nB, 0", "a reward should follow"),
        ("bandit", "k = 4\nA 1\nB 2", "looks like a setting"),
        ("chain", "von nach w b\n1 2 0.5 3\n1 3 0.5 0", "headings of these columns are unknown"),
        ("bandit", "Arm: 1 2 2\nReward: -1 1", "3 and 2 entries"),
        ("chain", "A, 1, B, 2\nA B\nB, 1", "a reward should follow"),
    ],
)
def test_text_that_has_no_reading_is_refused(kind, text, message):
    with pytest.raises(LessonError, match=message):
        create_problem(create_fields(text, kind))


@pytest.mark.parametrize(
    ("panel", "text", "remedies"),
    [
        ("chain", "A, 1,\nB, 2", ["on one line", "'Episode:'"]),
        ("chain", "Class 1 Pub 2\nClas 5", ["correct it", "in quotes"]),
        ("control", SAMPLES, ['actions = ["Right", "Left"]', "actions = []"]),
    ],
)
def test_a_file_is_refused_with_both_remedies(panel, text, remedies):
    with pytest.raises(LessonError) as caught:
        parse_lesson(f'[{panel}]\nepisodes = """\n{text}"""', "week 3")
    assert all(remedy in str(caught.value) for remedy in remedies)
