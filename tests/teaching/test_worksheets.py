import numpy as np
import pytest

import tdviz
from tdviz.lessons.loader import list_built_in_names, parse_lesson
from tdviz.teaching.worksheets.worksheet import create_worksheets

CHAIN = """[chain]
terminal = ["Z"]
transitions = [
  { from = "W", to = "X", reward = 1 },
  { from = "X", to = "Y", reward = 1 },
  { from = "Y", to = "Z", reward = 1 },
]
"""


def make_sheet(name, **options):
    return create_worksheets(tdviz.load(name), **options)[0]


def join_answers(sheet):
    return " ".join(each.answer for each in sheet.questions).replace("\N{NBSP}", " ")


def test_the_four_state_sheet_asks_for_three_episodes_of_td():
    sheet = make_sheet("four-state")
    assert sheet.task == "Apply TD(0) with α = 0.5 to these 3 episodes."
    assert sheet.first.final_simulation.get_named_estimates(0) == {"W": 1.5, "X": 1.375, "Y": 0.875}
    assert sheet.second.final_simulation.get_named_estimates(0) == {"W": 3, "X": 2, "Y": 1}
    for fact in ("TD(0): after step 1", "Monte Carlo: after step 3", "V(W) = 3, V(X) = 2"):
        assert fact in join_answers(sheet)
    assert "0.941 for TD(0) and 0 for Monte Carlo, so Monte Carlo is closer" in join_answers(sheet)


def test_the_key_says_why_a_delayed_reward_moves_nothing_at_first():
    expected = "TD(0): after step 3. It updates after every step, but its earlier updates"
    assert expected in join_answers(make_sheet("delayed-reward"))


def test_a_bandit_key_gives_the_weights():
    pulls = parse_lesson('[bandit]\npulls = [["A", 1], ["B", 9], ["A", 3]]', "pulls")
    text = join_answers(create_worksheets(pulls)[0])
    assert "sample average gives the latest reward 0.5 and the initial estimate 0." in text
    assert "constant α gives the latest reward 0.1 and the initial estimate 0.81." in text


@pytest.mark.parametrize("name", sorted(set(list_built_in_names()) - {"deadly-triad"}))
def test_the_first_sheet_is_the_lesson_itself_and_its_variants_differ(name):
    lesson = tdviz.load(name)
    first, *others = sheets = create_worksheets(lesson, variants=3)
    shown = lesson.panel_states[lesson.panels[0]].view.learner_index
    expected = tdviz.run(lesson, steps=first.first.length.steps).learners[shown].updates
    np.testing.assert_array_equal(first.first.updates.state, expected.state)
    environment = first.environment
    noisy = (
        getattr(environment, "edges", getattr(environment, "outcomes", environment)).noise.any()
        and environment.has_model
    )
    # A noisy reward is rounded to two decimals, and an estimate holds at most three in full.
    np.testing.assert_allclose(first.first.updates.new, expected.new, 0, 3 * 0.005 * noisy)
    assert [sheet.variant for sheet in sheets] == [1, 2, 3]
    for other in others:
        own = first.first.updates
        theirs = other.first.updates
        assert (own.state.tolist(), own.new.tolist()) != (
            theirs.state.tolist(),
            theirs.new.tolist(),
        )


def test_fifty_variants_of_a_chain_with_one_reward_have_fifty_keys():
    sheets = create_worksheets(tdviz.load("delayed-reward"), variants=50)
    assert len({tuple(sheet.first.final_simulation.get_estimates(0)) for sheet in sheets}) == 50


def test_a_variant_has_the_true_values_of_its_own_rewards():
    for sheet in create_worksheets(tdviz.load("four-state"), variants=3):
        assert (
            sheet.first.final_simulation.true_values[0] == sheet.environment.given.reward[:3].sum()
        )


def test_the_key_uses_the_rounded_rewards_that_are_printed():
    chain = tdviz.load("noisy-rewards").data["chain"] | {"show": {"learner": 0}}
    sheet = create_worksheets(tdviz.load("intro").replace_data({"chain": chain}))[0]
    printed = sheet.episodes[0].split("(")[1].split(")")[0].replace("−", "-")
    assert len(printed.partition(".")[2]) <= 2
    assert sheet.first.updates.target[0] == float(printed)


def test_a_change_during_the_run_is_stated_and_used():
    events = 'events = [{ step = 3, set = "alpha", value = 1, learner = 0 }]'
    sheet = create_worksheets(parse_lesson(CHAIN + events, "changed"), episodes=2)[0]
    assert sheet.task.endswith("After step 3, set α to 1.")
    assert sheet.first.final_simulation.get_named_estimates(0) == {"W": 1.5, "X": 1.5, "Y": 1}


@pytest.mark.parametrize(("own", "rival"), [("td", "Monte Carlo"), ("mc", "TD(0)")])
def test_a_lone_learner_is_given_a_rival(own, rival):
    lesson = parse_lesson(CHAIN + f'learners = [{{ method = "{own}" }}]', "alone")
    assert create_worksheets(lesson)[0].second.name == rival


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("deadly-triad", {}, "has no worksheet"),
        ("four-state", {"episodes": 0}, "episodes"),
        ("four-state", {"episodes": 400}, "limit of 500 steps"),
        ("four-state", {"steps": 10**12}, "at most 500 steps"),
        ("four-state", {"variants": 0}, "variants"),
        ("four-state", {"variants": 51}, "the limit is 50"),
        ("continuing", {"episodes": 2}, "may never end"),
        ("predictor", {"episodes": 9}, "gives only 8 episodes"),
        ("doctor", {"episodes": 2}, "no episodes"),
        ("delayed-reward", {"steps": 1, "variants": 2}, "only 1 different variant"),
    ],
)
def test_what_cannot_be_made_is_refused_by_name(name, options, message):
    with pytest.raises(tdviz.LessonError, match=message):
        make_sheet(name, **options)


def test_sarsas_key_uses_the_printed_next_action_even_if_it_was_forced():
    text = """[control]
terminal = "T"
epsilon = 0
initial_value = { B = { a = 10, b = 2 } }
transitions = [
  { from = "A", action = "go", to = "B" },
  { from = "B", action = "a", to = "T" },
  { from = "B", action = "b", to = "T" },
]
learners = [{ method = "sarsa", alpha = 0.5 }]
events = [{ step = 1, set = "action", name = "B b" }]
"""
    (sheet,) = create_worksheets(parse_lesson(text, "steered"), episodes=1)
    assert sheet.first.final_estimates == {"A go": 1, "B a": 10, "B b": 1}
