"""Students who apply one wrong rule throughout, computed here in plain loops."""

from itertools import product

import pytest

import tdviz
from tdviz.core.errors import LessonError
from tdviz.lessons.loader import list_built_in_names, parse_lesson
from tdviz.teaching.answers import parse_answers
from tdviz.teaching.homework.marking import Mark, check_answers
from tdviz.teaching.homework.pasting import distribute_text
from tdviz.teaching.homework.rivals import find_rival
from tdviz.teaching.homework.sheet import AnswerSheet
from tdviz.teaching.misconceptions import Misconception

EPISODES = [[("A", 3), ("B", -1), ("A", 5), ("C", 2)], [("B", 4), ("A", 1), ("B", 7)]]
ALPHA = 0.3
GAMMA = 0.8
TEXTS = [" ".join(f"{state} {reward}" for state, reward in each) for each in EPISODES]
LESSON = f"""[chain]
gamma = {GAMMA}
initial_value = 2
episodes = {TEXTS}
learners = [{{ method = "td", alpha = {ALPHA} }}]"""


def create_sheet():
    return AnswerSheet.from_config(parse_lesson(LESSON, "homework").get_config(), "step")


def work_by_hand(rule, terminal_value=0, initial_value=2, is_stale=False):
    values = dict.fromkeys("ABC", initial_value)
    texts = {}
    for row, episode in enumerate(EPISODES):
        source = dict(values) if is_stale else values
        next_states = [state for state, _ in episode[1:]] + [None]
        for (state, reward), next_state in zip(episode, next_states, strict=True):
            values[state] = rule(values[state], reward, source.get(next_state, terminal_value))
        texts |= {(row, column): f"{value:.3f}" for column, value in enumerate(values.values())}
    return texts


def apply_td(old, reward, next_value):
    return old + ALPHA * (reward + GAMMA * next_value - old)


@pytest.mark.parametrize(
    ("misconception", "step", "texts"),
    [
        (Misconception.OMITTED_ALPHA, 1, work_by_hand(lambda v, r, n: r + GAMMA * n)),
        (Misconception.OMITTED_GAMMA, 1, work_by_hand(lambda v, r, n: v + ALPHA * (r + n - v))),
        (Misconception.REWARD_ONLY, 1, work_by_hand(lambda v, r, n: v + ALPHA * (r - v))),
        (Misconception.OMITTED_OLD, 1, work_by_hand(lambda v, r, n: v + ALPHA * (r + GAMMA * n))),
        (Misconception.REVERSED_SIGN, 1, work_by_hand(lambda v, r, n: 2 * v - apply_td(v, r, n))),
        (
            Misconception.SWAPPED_WEIGHTS,
            1,
            work_by_hand(lambda v, r, n: 0.3 * v + 0.7 * (r + GAMMA * n)),
        ),
        (Misconception.IGNORED_INITIAL_VALUE, 1, work_by_hand(apply_td, initial_value=0)),
        (Misconception.STALE_VALUE, 2, work_by_hand(apply_td, is_stale=True)),
        (Misconception.VALUED_TERMINAL, 4, work_by_hand(apply_td, terminal_value=2)),
    ],
)
def test_a_misconception_is_named_at_its_first_update(misconception, step, texts):
    verdict = check_answers(create_sheet(), texts)
    assert misconception in verdict.message
    assert verdict.step == step


@pytest.mark.parametrize("decimal_count", [2, 12])
def test_correct_answers_may_carry_their_rounding(decimal_count):
    texts = work_by_hand(lambda *terms: round(apply_td(*terms), decimal_count))
    assert set(check_answers(create_sheet(), texts).marks.values()) == {Mark.CORRECT}


def test_an_arithmetic_error_gets_no_diagnosis():
    verdict = check_answers(create_sheet(), work_by_hand(apply_td) | {(1, 0): "9.87"})
    assert [cell for cell, mark in verdict.marks.items() if mark is Mark.WRONG] == [(1, 0)]
    assert verdict.step == 6 and "It looks" not in verdict.message


@pytest.mark.parametrize(
    "text",
    [
        "1 -2.5 3\n4 5 6",
        "1, -2.5, 3\n4,5,6",
        "V(A)\tV(B)\tV(C)\r\n1\t-2.5\t3\r\n4\t5\t6\r\n",
        "Episode 1: (1, -2.5, 3)\nEpisode 2:\t4\t5\t6",
        "After episode 1: V(B) = -2.5, V(A) = 1; C: 3\nA 4, B 5, C 6",
    ],
)
def test_pasted_forms(text):
    _, cells = distribute_text(create_sheet(), text, (0, 0))
    assert [cells[cell] for cell in sorted(cells)] == ["1", "-2.5", "3", "4", "5", "6"]


def test_a_paste_that_does_not_fit_is_refused():
    with pytest.raises(LessonError, match="2 rows of 3 values"):
        distribute_text(create_sheet(), "1 2 3 4", (0, 0))


@pytest.mark.parametrize("name", list_built_in_names())
def test_the_engines_own_values_are_correct_in_any_lesson(name):
    lesson = tdviz.load(name)
    config = lesson.get_config()
    for index in {0, len(config.learners) - 1}:
        sheet = AnswerSheet.from_config(config.select_learner(index), "step")
        estimates = tdviz.run(lesson, steps=sheet.steps[0]).learners[index].estimates
        texts = {(0, column): str(each) for column, each in enumerate(estimates[sheet.columns])}
        assert set(check_answers(sheet, texts).marks.values()) == {Mark.CORRECT}
        assert check_answers(sheet, texts | {(0, 0): "12345.678"}).step is not None


HOMEWORK = (
    '[chain]\nepisodes = ["B, 2, A, 1", "A, 3", "B, 0, A, 1"]\nlearners = [{ method = "td" }]'
)
RIGHT_CELLS = {(0, 0): 1, (0, 1): 0.5, (1, 0): 1, (1, 1): 1.75, (2, 0): 1.375, (2, 1): 1.375}


def load_sheet(text):
    return AnswerSheet.from_config(
        parse_lesson(text, "homework").get_config().select_learner(0), "step"
    )


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("V(A) V(B)\n0.5 1\n1.75 1", [0, 1]),
        ("Episode 3: V(A) = 1.375, V(B) = 1.375", [2]),
        ("Episode 0: 0 0\nEpisode 1: 1 0.5", [0]),
        ("My answers\nAfter episode 2\nV(A) = 1,75\nV(B) = 1\nFinal: V(A) = V(B) = 11/8", [1, 2]),
        ("| Episode | A | B |\n|---|---|---|\n| 0 | 0 | 0 |\n| 2 | 1.75 | 1 |", [1]),
        ("\tV(A)\tV(B)\tV(end)\ninitial\t0\t0\t0\nEp1\t0.5\t1\t0", [0]),
        ("1 1 0.5\n2 1 1.75", [0, 1]),
        ("2) 1, 1.75\n3) 1.375, 1.375", [1, 2]),
        ("Episode 1 2 3\nV(A) 0.5 1.75 1.375\nV(B) 1 1 1.375", [0, 1, 2]),
        ("{'A': 0.5, 'B': 1.0}\n{'A': 1.75, 'B': 1.0}", [0, 1]),
        ("[1.  0.5]\n[1.   1.75]", [0, 1]),
    ],
)
def test_headings_decide_columns_and_labels_decide_rows(text, rows):
    sheet, cells = distribute_text(load_sheet(HOMEWORK), text, (0, 0))
    values = {cell: parse_answers(each)[0].value for cell, each in cells.items()}
    assert values == {cell: value for cell, value in RIGHT_CELLS.items() if cell[0] in rows}
    assert set(check_answers(sheet, cells).marks.values()) == {Mark.CORRECT}


@pytest.mark.parametrize(
    "text", ["Step 1: V(B) = 1\nStep 4: V(B) = 1.375", "1 0\n1 0.5\n1 1.75\n1.375 1.75"]
)
def test_answers_may_follow_each_step(text):
    sheet, cells = distribute_text(load_sheet(HOMEWORK), text, (0, 0))
    assert sheet.unit == "step" and cells[3, 0] == "1.375"
    assert set(check_answers(sheet, cells).marks.values()) == {Mark.CORRECT}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("V(A) V(Z)\n1 2", "unknown name 'Z'"),
        ("Z = 1", "unknown name 'Z'"),
        ("Episode 0: 1 0.5", "row 0 is the initial values"),
        ("V(A)\n0.5 1", "its heading has 1"),
    ],
)
def test_a_paste_with_no_sure_reading_is_refused(text, message):
    with pytest.raises(LessonError, match=message):
        distribute_text(load_sheet(HOMEWORK), text, (0, 0))


def test_final_values_in_the_first_row_are_recognized():
    verdict = check_answers(load_sheet(HOMEWORK), {(0, 0): "1.375", (0, 1): "1.375"})
    assert "right after episode 3" in verdict.message


@pytest.mark.parametrize("zero", ["0", "0.0", "0.00"])
@pytest.mark.parametrize(
    ("table", "final_values"),
    [
        (
            f"[chain]\nepisodes = {['A, -0.04, B, -0.04, end'] * 10}\n"
            'learners = [{ method = "td", alpha = 0.1 }]',
            ["-0.037", "-0.026"],
        ),
        (f"[bandit]\npulls = {[['A', 0.4]] * 100}\nlearners = [{{ alpha = 0.01 }}]", ["0.254"]),
    ],
    ids=["chain", "bandit"],
)
def test_rounding_that_loses_every_update_is_wrong(table, final_values, zero):
    sheet = load_sheet(table)
    last_cells = [(len(sheet.steps) - 1, column) for column in range(len(final_values))]
    zeros = dict.fromkeys(product(range(len(sheet.steps)), range(len(final_values))), zero)
    verdict = check_answers(sheet, zeros)
    assert {verdict.marks[cell] for cell in last_cells} == {Mark.WRONG}
    assert Misconception.ROUNDED_AWAY in verdict.message
    right = dict(zip(last_cells, final_values, strict=True))
    assert set(check_answers(sheet, right).marks.values()) == {Mark.CORRECT}


@pytest.mark.parametrize("texts", [("0.37", "0.68"), ("0.37", "0.69"), ("0.38", "0.69")])
def test_a_tie_may_be_rounded_either_way(texts):
    sheet = load_sheet('[chain]\nepisodes = ["A 0.75", "A 1"]\nlearners = [{ method = "td" }]')
    marks = check_answers(sheet, {(row, 0): text for row, text in enumerate(texts)}).marks
    assert set(marks.values()) == {Mark.CORRECT}


@pytest.mark.parametrize(
    ("text", "answer", "learner"),
    [
        (
            '[bandit]\npulls = [["A", 4], ["A", 1]]\nlearners = [{ alpha = 0.1 }]',
            "2.5",
            {"method": "epsilon-greedy", "alpha": "1/n"},
        ),
        (
            '[chain]\nepisodes = ["A 1 B 4", "B 0"]\n'
            'learners = [{ method = "td" }, { method = "mc" }]',
            "5",
            1,
        ),
        (
            '[chain]\nepisodes = ["A 1 B 4", "B 0"]\nlearners = [{ method = "td" }]',
            "2.5",
            {"method": "mc", "alpha": 0.5},
        ),
        ('[chain]\nepisodes = ["A 1 B 4", "B 0"]\nlearners = [{ method = "td" }]', "77", None),
    ],
)
def test_another_method_that_fits_is_found(text, answer, learner):
    lesson = parse_lesson(text, "homework")
    table = lesson.get_table(lesson.panels[0])
    sheet = AnswerSheet.from_config(lesson.get_config().select_learner(0), table.step_unit)
    rival = find_rival(sheet, {(1, 0): answer}, lesson.get_config(), 0, table)
    assert (rival and rival.learner) == learner
