"""Experiments on several cores."""

import os
import subprocess
import sys

import numpy as np
import pytest

import tdviz
from tdviz.lessons.experiments import create_lesson_request
from tdviz.simulation import experiment


@pytest.fixture
def started_processes(monkeypatch):
    processes = []
    create_process = subprocess.Popen

    def record_process(*arguments, **options):
        processes.append(create_process(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", record_process)
    monkeypatch.setattr(experiment, "_MIN_PARALLEL_COST", 0)
    return processes


def test_any_core_count_gives_the_same_bits(monkeypatch, started_processes):
    curves = []
    for core_count in (1, 3):
        monkeypatch.setattr(os, "process_cpu_count", lambda count=core_count: count)
        curve = tdviz.experiment(tdviz.load("random-walk"), runs=1000).learners[0].curves["rms"]
        curves.append((curve.mean, curve.stderr))
        assert len(started_processes) == core_count - 1
    np.testing.assert_array_equal(*curves)


def test_cancelling_ends_the_workers(monkeypatch, started_processes):
    def cancel_once_started():
        if started_processes:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    request = create_lesson_request(tdviz.load("testbed"), None, 50_000)
    with pytest.raises(KeyboardInterrupt):
        list(experiment.iterate_averages(request, cancel_once_started))
    assert [each.poll() is None for each in started_processes] == [False]


def test_a_script_needs_no_main_guard(tmp_path):
    code = "import tdviz\nprint(tdviz.experiment(tdviz.load('testbed'), runs=3000).runs)"
    (path := tmp_path / "script.py").write_text(code)
    assert subprocess.check_output([sys.executable, path], stderr=subprocess.STDOUT).split() == [
        b"3000"
    ]
