"""Memory does not grow with the length of a run, or with the number of runs."""

import tracemalloc
from collections import deque

import pytest

import tdviz
from tdviz.reports.replay import Replay
from tdviz.reports.run_data import format_run_csv
from tdviz.simulation import metric_recorder
from tdviz.simulation.config import RunLength
from tests.support.lessons import vary_lesson


def measure_peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["ads", "continuing"])
def test_a_longer_report_takes_no_more_memory(name):
    def measure_report(steps):
        replay = Replay(tdviz.load(name).get_config(), RunLength(steps=steps), block_size=256)
        return measure_peak_memory(lambda: deque(format_run_csv(replay, is_summary=True), 0))

    short = measure_report(2000)
    assert measure_report(20_000) < 1.5 * short


@pytest.mark.parametrize("name", ["first-guess", "noisy-rewards"])
def test_more_runs_take_no_more_memory(name, monkeypatch):
    monkeypatch.setattr(metric_recorder, "_MAX_AGENT_COUNT", 100)
    short = vary_lesson(name, experiment={"steps": 100})
    few = measure_peak_memory(lambda: tdviz.experiment(short, runs=200))
    assert measure_peak_memory(lambda: tdviz.experiment(short, runs=1000)) < 1.5 * few
