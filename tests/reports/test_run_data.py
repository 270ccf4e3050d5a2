"""Each format of a run gives every learner its own numbers."""

import csv
import json

import pytest

from tdviz.reports.replay import Replay
from tdviz.reports.run_data import format_run_csv, format_run_json
from tdviz.simulation.config import RunLength
from tests.support.lessons import MC, TD, make_given_chain

EXPECTED_VALUES = {"TD(0)": {"A": 0.5, "B": 2}, "Monte Carlo": {"A": 5, "B": 4}}


def format_run(format_data, is_summary):
    config = make_given_chain(["A 1 B 4"], TD, MC).get_config()
    return "".join(format_data(Replay(config, RunLength(steps=2)), is_summary))


@pytest.mark.parametrize(("is_summary", "column"), [(True, "value"), (False, "new")])
def test_csv(is_summary, column):
    values = {}
    for row in csv.DictReader(format_run(format_run_csv, is_summary).splitlines()):
        values.setdefault(row["learner"], {})[row["state"]] = float(row[column])
    assert values == EXPECTED_VALUES


@pytest.mark.parametrize("is_summary", [True, False])
def test_json(is_summary):
    learners = json.loads(format_run(format_run_json, is_summary))["learners"]
    assert {each["name"]: each["values"] for each in learners} == EXPECTED_VALUES
