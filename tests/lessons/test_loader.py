"""Lesson files as people save them, the messages for their errors, and the limits."""

import numpy as np
import pytest

import tdviz
from tdviz import LessonError
from tdviz.core.validators import parse_number
from tdviz.lessons.loader import MAX_FILE_SIZE, parse_lesson, read_built_in_text
from tests.support.lessons import (
    TD,
    compute_values,
    make_four_state,
    make_lesson,
    make_transition,
    vary_lesson,
)

AB = 'transitions = [{ from = "A", to = "B" }]\nterminal = "B"\n'
CHAIN = f"[chain]\n{AB}"
BANDIT = "[bandit]\narms = [{}]\n"

TABLES = """\
TITLE = "Tables"
[Chain]
Terminal = "終"
[[Chain.Transitions]]
From = "Ωμέγα"
TO = "x y"
Reward = "2/2"
[[Chain.Transitions]]
from = "x y"
to = "X Y"
reward = 1.0
[[Chain.Transitions]]
from = "X Y"
to = "終"
reward = 1
[[Chain.Learners]]
Method = "TD"
Alpha = "½"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text", [read_built_in_text("four-state"), TABLES], ids=["inline", "tables"]
)
def test_files_as_people_save_them(tmp_path, text, newline, encoding):
    path = tmp_path / "week 3 – é.toml"
    path.write_text(text, encoding, newline=newline)
    assert compute_values(tdviz.load(path)) == (1.5, 1.375, 0.875)


def test_names_keep_their_case_and_script():
    assert tdviz.run(parse_lesson(TABLES, "tables")).states == ("Ωμέγα", "x y", "X Y", "終")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CHAIN + "gama = 1", "chain: unknown key 'gama'; did you mean 'gamma'?"),
        (CHAIN + "gamma = 1.5", "chain.gamma: must be a number from 0 to 1, not 1.5"),
        (CHAIN + "gamma = nan", "chain.gamma: must be a finite number"),
        (CHAIN + "gamma = true", "chain.gamma: must be a number"),
        (CHAIN + 'gamma = "0,5"', "with a decimal point"),
        (CHAIN + "gamma = 0,5", "line 4"),
        (CHAIN + "gamma = 1\nGamma = 1", "given twice"),
        (CHAIN + "start = “A”", "straight quotes"),
        (CHAIN + 'start = "a"', "chain.start: unknown state 'a'; did you mean 'A'?"),
        (CHAIN + 'start = "B"', "'B' is terminal"),
        (CHAIN + "start = { A = 0.9 }", "add up to 0.9"),
        (CHAIN + "initial_value = { B = 1 }", "its value is always 0"),
        (CHAIN + 'learners = [{ method = "tdd" }]', "did you mean 'td'?"),
        (CHAIN + "learners = [{ alpha = 0.1 }]", "chain.learners (item 1): 'method' is missing"),
        (CHAIN + 'learners = [{ method = "td", n = 2 }]', "has no 'n'"),
        (CHAIN + 'learners = [{ method = "n-step", n = 1.5 }]', "a whole number"),
        (CHAIN + 'learners = [{ method = "td-lambda", alpha = "1/n" }]', "a constant alpha"),
        (CHAIN + "learners = []", "list from 1 to 16"),
        (CHAIN + 'episodes = ["A 0,5"]', "the comma in '0,5' is ambiguous"),
        (CHAIN + 'episodes = ["A B"]', "a reward should follow 'A'"),
        (CHAIN + 'episodes = ["A 1 A 1"]', "no transition leads from 'A' to 'A'"),
        (CHAIN + 'episodes = ["A 1 B 1"]', "'B' is terminal, so nothing can follow it"),
        (CHAIN + "experiment = { episodes = 1, steps = 1 }", "not both"),
        (CHAIN + 'events = [{ step = 1, set = "epsilon", value = 0 }]', "td has no epsilon"),
        (CHAIN + 'events = [{ step = 1, set = "alpha" }]', "'value' is missing"),
        (CHAIN + 'events = [{ step = 1, set = "move" }]', "'name' is missing"),
        (CHAIN + 'events = [{ step = 1, set = "estimate", name = "B", value = 1 }]', "terminal"),
        (CHAIN + "places = { A = [0.5] }", "chain.places.A: must be two numbers"),
        (CHAIN + "show = { learner = 2 }", "must be from 0 to 1"),
        ('[chain]\ntransitions = [{ from = "A", to = "a" }]', "did you mean 'A'?"),
        ('[chain]\ntransitions = [{ from = "A", to = "Z" }]', "list it in terminal"),
        ('[chain]\ntransitions = [{ from = "A", to = "A", probability = 0.33 }]', "add up to 0.33"),
        ('[chain]\ntransitions = [{ from = "A", to = "A", noise = -1 }]', "of 0 or more"),
        ('[chain]\nepisodes = ["A 0 1 B 1 2"]', "column 7 of 'A 0 1 B 1 2'"),
        (BANDIT + 'pulls = [["a", 1]]', "did you mean 'A'?"),
        (BANDIT + 'pulls = [["A"]]', "an arm and a reward"),
        (BANDIT + "experiment = { episodes = 1 }", "give steps"),
        ('[bandit]\narms = [{ name = "A" }, { name = "A" }]', "two are named 'A'"),
        ('[bandit]\narms = [{ mean = 2, rewards = "bernoulli" }]', "from 0 to 1"),
        ('[bandit]\narms = [{ drift = { kind = "jump", at = 1 } }]', "needs 'to'"),
        (
            '[[bandit.arms]]\nmean = 0.1\nrewards = "bernoulli"\n'
            'drift = { kind = "seasonal", amplitude = 0.2, period = 9 }',
            "would drift to -0.1",
        ),
        ('[control]\nmap = ["S..", ".G"]', "ragged at row 2, column 3"),
        ('[control]\nmap = ["S..", ".xG"]', "unknown character 'X' at row 2, column 2"),
        ('[control]\nmap = ["S#.", ".CG"]', "the goal at row 2, column 3 cannot be reached"),
        ('[control]\nmap = "S.."', "has no goal"),
        ("[triad]\nweights = [1]", "eight numbers"),
        ('[triad]\nlearners = [{ replay = "yes" }]', "true or false"),
        ("title =\xa0'x'", "invisible character U+00A0"),
        (CHAIN.replace("\n", "\r"), "LF or CRLF"),
        ("```toml\n" + CHAIN, "remove the lines of backticks"),
        ("format = 4", "update tdviz"),
        ("", "there is no panel"),
        ("x = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[-40:],
)
def test_the_error_names_its_cause(text, message):
    with pytest.raises(LessonError, match=r"^week\.toml: ") as caught:
        parse_lesson(text, "week.toml")
    assert message in str(caught.value)


def test_files_that_cannot_be_read(tmp_path):
    (wide := tmp_path / "wide.toml").write_text(CHAIN, "utf-16")
    for name, message in [
        ("random_walk", "did you mean 'random-walk'"),
        ("~draft.toml", "no such file"),
        (tmp_path, "cannot be read"),
        (wide, "save the file as UTF-8"),
    ]:
        with pytest.raises(LessonError, match=message):
            tdviz.load(name)


@pytest.mark.parametrize(
    ("text", "number"),
    [("1/4", 0.25), ("−1 / 2", -0.5), ("-½", -0.5), (".5", 0.5), ("1e3", 1000), ("１２", 12)],
)
def test_numbers_as_people_type_them(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["1/0", "1¼", "1½", "½2", "2³", "1 2", "inf", "1_0", ""])
def test_what_is_not_a_number_is_not_guessed(text):
    assert parse_number(text) is None


def test_sampling_goes_on_after_given_episodes():
    mixed = make_four_state(TD, episodes=["X 5 Y 7"])
    assert tdviz.run(mixed).steps == 2
    assert tdviz.run(mixed, episodes=2).transitions.reward.tolist() == [5, 7, 1, 1, 1]


def make_line(states):
    transitions = [make_transition(state, state + 1, 1) for state in range(states - 1)]
    return make_lesson(chain={"terminal": states - 1, "transitions": transitions})


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (make_line, 1000),
        (lambda n: make_lesson(bandit={"arms": [{"count": 50}, {"count": n - 50}]}), 100),
        (lambda n: make_four_state(*[TD] * n), 16),
        (lambda n: make_lesson(control={"map": "SG" + "." * (n - 2)}), 1000),
        (lambda n: make_four_state(TD, position=n), 2_000_000),
        (lambda n: make_four_state(TD, seed=n), 2**63 - 1),
    ],
)
def test_limits(make, limit):
    assert tdviz.run(make(limit), steps=5).steps == 5
    with pytest.raises(LessonError, match=f"{limit:,}"):
        make(limit + 1)


def test_the_limit_on_a_files_size(tmp_path):
    path = tmp_path / "large.toml"
    path.write_bytes(f"{CHAIN}#".encode().ljust(MAX_FILE_SIZE))
    assert tdviz.load(path).panels == ("chain",)
    path.write_bytes(f"{CHAIN}#".encode().ljust(MAX_FILE_SIZE + 1))
    with pytest.raises(LessonError, match="1 MB"):
        tdviz.load(path)


def test_the_longest_line_has_the_right_values():
    assert np.array_equal(
        list(tdviz.run(make_line(1000), steps=0).true_values.values()), range(999, 0, -1)
    )


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: tdviz.run(tdviz.load("continuing"), episodes=1), "may never end.*--steps"),
        (lambda: tdviz.run(tdviz.load("ads"), episodes=1), "no episodes"),
        (lambda: tdviz.run(tdviz.load("ads"), steps=10**11, summary=True), "limit"),
        (lambda: tdviz.run(tdviz.load("ads"), steps=10**8), "summary=True"),
        (lambda: tdviz.run(tdviz.load("cliff"), episodes=10**308), "limit"),
        (lambda: tdviz.run(tdviz.load("ads"), steps=-1), "steps: must be"),
        (lambda: tdviz.run(tdviz.load("ads"), panel="chain"), "it has bandit"),
        (lambda: tdviz.experiment(tdviz.load("testbed"), runs=10**7), "limit"),
        (lambda: tdviz.experiment(tdviz.load("testbed"), runs=0), "runs: must be"),
        (lambda: tdviz.experiment(tdviz.load("predictor")), "add transitions"),
        (lambda: tdviz.experiment(vary_lesson("continuing", gamma=1)), "lower γ"),
        (lambda: tdviz.experiment(vary_lesson("ads", experiment={"steps": 10**7})), "points"),
    ],
)
def test_a_request_that_could_not_finish_is_refused(work, message):
    with pytest.raises(LessonError, match=message):
        work()
