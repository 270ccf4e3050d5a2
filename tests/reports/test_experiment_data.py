"""Each format of an experiment puts every number under its own name."""

import csv
import json

import numpy as np

from tdviz.reports.experiment_data import (
    format_experiment_csv,
    format_experiment_json,
    format_experiment_table,
)
from tdviz.simulation.experiment import Curve, ExperimentResult, LearnerCurves

CURVE = Curve(mean=np.array([3.0, 2.0]), stderr=np.array([0.5, 0.25]))
RESULT = ExperimentResult(
    7, "episode", None, (LearnerCurves("TD(0)", {"rms": CURVE}, np.array([False])),)
)


def test_csv():
    rows = csv.DictReader("".join(format_experiment_csv(RESULT)).splitlines())
    assert [(row["episode"], row["mean"], row["stderr"]) for row in rows] == [
        ("1", "3.0", "0.5"),
        ("2", "2.0", "0.25"),
    ]


def test_json():
    (learner,) = json.loads("".join(format_experiment_json(RESULT)))["learners"]
    assert learner["curves"] == {"rms": {"mean": [3, 2], "stderr": [0.5, 0.25]}}


def test_table():
    assert " ".join("".join(format_experiment_table(RESULT)).split()) == (
        "Mean RMS error ± standard error, 7 runs episode 1 2 TD(0) 3 ± 0.5 2 ± 0.25"
    )
