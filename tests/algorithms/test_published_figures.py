"""Sutton and Barto's figures, against the means and standard errors of independent plain loops."""

from decimal import Decimal
from functools import cache

import numpy as np
import pytest
from pytest import approx

import tdviz
from tdviz.lessons.experiments import create_lesson_request
from tdviz.simulation.experiment import create_recorder, iterate_averages
from tests.support.lessons import get_curve_means, vary_lesson


def assert_agrees(mean, stderr, reference):
    expected, its_stderr = reference
    assert mean == approx(expected, abs=4 * np.hypot(stderr, its_stderr))


def assert_average_agrees(curve, reference):
    """Of one learner's [point, run]. Points of a run are correlated, so each is averaged first."""
    by_run = curve.mean(axis=0)
    assert_agrees(by_run.mean(), by_run.std(ddof=1) / len(by_run) ** 0.5, reference)


@cache
def run_cached_experiment(name, runs=None):
    return tdviz.experiment(tdviz.load(name), runs=runs)


def measure_each_run(lesson, runs):
    return create_recorder(create_lesson_request(lesson, None, runs)).measure_runs(range(runs))


@pytest.mark.parametrize(
    ("name", "learner", "references"),
    [
        ("random-walk", 0, [(0.1746, 0.0001), (0.1098, 0.0001), (0.0350, 0.0002)]),
        ("random-walk", 1, [(0.1283, 0.0001), (0.0569, 0.0003), (0.0548, 0.0003)]),
        ("random-walk", 2, [(0.0953, 0.0003), (0.0583, 0.0004), (0.0694, 0.0004)]),
        ("random-walk", 3, [(0.2126, 0.0001), (0.1831, 0.0002), (0.0969, 0.0003)]),
        ("random-walk", 6, [(0.1815, 0.0006), (0.1326, 0.0007), (0.1073, 0.0008)]),
        ("batch", 0, [(0.1225, 0.0011), (0.0753, 0.0007), (0.0373, 0.0003)]),
        ("batch", 1, [(0.1772, 0.0012), (0.1124, 0.0008), (0.0568, 0.0004)]),
    ],
)
def test_the_five_state_walk(name, learner, references):
    curve = run_cached_experiment(name, 500).learners[learner].curves["rms"]
    for episode, reference in zip((10, 25, 100), references, strict=True):
        assert_agrees(curve.mean[episode - 1], curve.stderr[episode - 1], reference)


@pytest.mark.parametrize(
    ("name", "learner", "alpha", "rms"),
    [
        ("n-step", 0, 0.8, 0.345),
        ("n-step", 1, 0.6, 0.277),
        ("n-step", 2, 0.4, 0.264),
        ("n-step", 3, 0.2, 0.279),
        ("n-step", 6, 0.1, 0.447),
        ("td-lambda", 1, 0.6, 0.279),
        ("td-lambda", 2, 0.3, 0.260),
    ],
)
def test_the_nineteen_state_walk(name, learner, alpha, rms):
    result = run_cached_experiment(name)
    curve = result.learners[learner].curves["rms"]
    point = result.alphas.tolist().index(alpha)
    assert_agrees(curve.mean[point], curve.stderr[point], (rms, 0.001))


@pytest.mark.parametrize("name", ["n-step", "td-lambda"])
def test_a_middling_method_is_best(name):
    best = np.nanmin(get_curve_means(run_cached_experiment(name), "rms"), axis=1)
    assert best[1:4].max() < min(best[0], best[-1])


def test_large_traces_diverge_and_spoil_no_other_curve():
    first, *_, last = run_cached_experiment("td-lambda").learners
    assert last.diverged_at[-1] and not last.diverged_at[:2].any()
    assert not first.diverged and first.curves["rms"].mean.max() < 1


def test_td_beats_monte_carlo_on_the_walk():
    online, batch = (
        get_curve_means(run_cached_experiment(name, 500), "rms")
        for name in ("random-walk", "batch")
    )
    assert (online[:3].max(axis=0) < online[3:].min(axis=0))[9:].all()
    assert (batch[0, 9:] < batch[1, 9:]).all()


@pytest.mark.parametrize(
    ("name", "runs", "references"),
    [
        (
            "testbed",
            2000,
            [
                ((1.041, 0.006), (0.359, 0.005)),
                ((1.322, 0.006), (0.594, 0.005)),
                ((1.359, 0.006), (0.799, 0.003)),
            ],
        ),
        ("optimistic", 2000, [((1.497, 0.006), (0.854, 0.003))]),
        (
            "drifting-testbed",
            200,
            [((1.058, 0.014), (0.461, 0.009)), ((1.338, 0.012), (0.763, 0.004))],
        ),
    ],
)
def test_the_testbeds(name, runs, references):
    curves = measure_each_run(tdviz.load(name), runs)
    late = {kind: curve[:, -curve.shape[1] // 10 :] for kind, curve in curves.items()}
    for learner, (reward, optimal) in enumerate(references):
        assert_average_agrees(late["reward"][learner], reward)
        assert_average_agrees(late["optimal"][learner], optimal)
    shares = late["optimal"].mean(axis=(1, 2))
    if name == "optimistic":
        early = curves["optimal"][:, :50].mean(axis=(1, 2))
        assert early[0] < early[1] and shares[0] > shares[1]
    else:
        assert (np.diff(shares) > 0.1).all()


def test_the_cliff():
    sarsa, q_learning, _ = measure_each_run(tdviz.load("cliff"), 100)["return"][:, 400:]
    assert_average_agrees(sarsa, (-27.3, 0.3))
    assert_average_agrees(q_learning, (-50.1, 0.3))


@pytest.mark.parametrize("seed", range(5))
def test_q_learning_finds_the_shortest_path(seed):
    cliff = vary_lesson("cliff", learners=[{"method": "q-learning"}])
    grid = cliff.get_config().environment
    result = tdviz.run(cliff, episodes=500, seed=seed, summary=True)
    path = grid.find_greedy_path(result.learners[0].estimates)
    assert (len(path) - 1, grid.cells[path[-1]]) == (13, "G")


def test_the_medians_of_the_triad():
    """The references are rounded medians of 50 runs too. They are compared on a log scale."""
    medians = [
        "5.4e2 7e6 9e52",
        "0.13 8e-7",
        "1.6 0.77 5e-4",
        "10 11 5.8",
        "4.8e2 5e6 2e52",
        "3.0e2 2e5 6e33",
        "46 40 9e-5",
    ]
    rms = measure_each_run(vary_lesson("deadly-triad", experiment={"steps": 50_000}), 50)["rms"]
    assert np.median(rms[1, -1]) < 1e-12
    for curve, written in zip(rms[:, [999, 4999, 49_999]], medians, strict=True):
        for runs, text in zip(curve, written.split(), strict=False):
            rounding = 0.5 * 10.0 ** Decimal(text).as_tuple().exponent / float(text)
            stderr = 1.2533 * np.log(runs).std(ddof=1) / 50**0.5  # of a median
            allowed = 4 * 2**0.5 * stderr - np.log1p(-rounding)
            assert np.log(np.median(runs)) == approx(np.log(float(text)), abs=allowed)


def test_which_settings_of_the_triad_diverge():
    result = next(iterate_averages(create_lesson_request(tdviz.load("deadly-triad"), None, 20)))
    diverged = [learner.name for learner in result.learners if learner.diverged]
    assert diverged == ["all three", "replay", "target every 10"]
