"""Each built-in lesson shows what its notes say. The book's figures are in test_statistics."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tdviz
from tdviz.lessons.loader import list_built_in_names, read_built_in_text
from tests.support.lessons import compute_values

SEEDS = range(20)


def test_the_course_lists_every_lesson_file():
    files = (Path(__file__).parents[2] / "assets" / "lessons").glob("*.toml")
    assert sorted(list_built_in_names()) == sorted(file.stem for file in files)


@pytest.mark.parametrize("name", list_built_in_names())
def test_a_lesson_has_its_words_and_runs(name):
    lesson = tdviz.load(name)
    assert lesson.title != name and lesson.notes.endswith(".")
    for panel in lesson.panels:
        assert tdviz.run(lesson, panel=panel).steps > 0


def test_four_state_converges_from_the_end():
    lesson = tdviz.load("four-state")
    errors = np.array(
        [(3, 2, 1) - np.array(compute_values(lesson, episodes=n)) for n in range(1, 20)]
    )
    w, x, y = (errors < 0.01).argmax(axis=0)
    assert 0 < y < x < w
    assert compute_values(lesson, 1, episodes=1) == (3, 2, 1)


def test_noisy_rewards_scatter_monte_carlos_targets_more():
    for seed in SEEDS:
        result = tdviz.run(tdviz.load("noisy-rewards"), episodes=300, seed=seed)
        td, mc = (
            each.updates.target[each.updates.state == 0][100:] for each in result.learners[:2]
        )
        assert mc.var() > 1.5 * td.var()


def test_continuing_teaches_td_alone():
    result = tdviz.run(tdviz.load("continuing"), steps=1000)
    assert result.learners[0].values == approx(result.true_values)
    assert result.true_values["D"] == approx(1 / (1 - 0.8**4))
    assert len(result.learners[1].updates) == 0


def test_ads_keeps_the_plain_average():
    for seed in SEEDS:
        learner = tdviz.run(tdviz.load("ads"), steps=3000, seed=seed).learners[0]
        clicks = learner.updates.target
        ad = learner.updates.state
        assert set(clicks) == {0, 1}
        assert learner.estimates == approx([clicks[ad == each].mean() for each in range(3)])


@pytest.mark.parametrize("name", ["doctor", "intro"])
def test_a_constant_alpha_follows_the_winters_and_the_average_flattens(name):
    lesson = tdviz.load(name)
    for seed in SEEDS:
        learners = tdviz.run(lesson, steps=1460, seed=seed, panel="bandit").learners
        constant, average = (
            each.updates[(each.updates.state == 1) & (each.updates.step > 1095)]
            for each in learners
        )
        assert np.corrcoef(constant.new, constant.true_mean)[0, 1] > 0.7
        assert np.ptp(average.new) < 0.1 < 0.4 < np.ptp(constant.new)


def test_a_first_guess_fades_or_vanishes():
    bad = tdviz.load("first-guess")
    neutral = bad.replace_data({"bandit": bad.data["bandit"] | {"initial_value": 0}})
    for seed in SEEDS:
        runs = (tdviz.run(lesson, steps=30, seed=seed).learners for lesson in (bad, neutral))
        constant, average = (a.updates.new - b.updates.new for a, b in zip(*runs, strict=True))
        assert constant == approx(5 * 0.9 ** np.arange(1, 31))
        assert average == approx(0, abs=1e-14)


def test_the_gambler_lesson_is_what_its_script_generates():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "generate_gambler.py"))
    assert read_built_in_text("gambler").splitlines() == script["format_lesson"]().splitlines()


def test_the_gambler_does_best_by_bold_play_and_smaller_stakes_tie():
    # Bold play stakes min(s, 100 − s). Its chance of winning solves a linear system.
    system = np.eye(101)
    for capital in range(1, 100):
        stake = min(capital, 100 - capital)
        system[capital, [capital + stake, capital - stake]] -= (0.4, 0.6)
    expected = np.linalg.solve(system, np.eye(101)[100])
    values = tdviz.run(tdviz.load("gambler"), steps=60 * 99).learners[0].state_values
    assert [values[str(capital)] for capital in range(1, 100)] == approx(expected[1:100], abs=1e-12)
    assert [values[name] for name in ("25", "50", "75")] == approx([0.16, 0.4, 0.64])
    assert 0.4 * values["52"] + 0.6 * values["50"] == approx(values["51"], abs=1e-12)
    assert 0.4 * values["51"] + 0.6 * values["49"] < values["50"] - 0.01
