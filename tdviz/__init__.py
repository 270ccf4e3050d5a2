"""Watch TD learning, Monte Carlo and bandits learn, one update at a time.

Each name is imported on first use. Only `open_window` loads Qt.
"""

lazy from tdviz.core.errors import LessonError
lazy from tdviz.gui.application import open_window
lazy from tdviz.lessons.experiments import experiment
lazy from tdviz.lessons.lesson import Lesson
lazy from tdviz.lessons.loader import load
lazy from tdviz.lessons.running import RunResult, run
lazy from tdviz.simulation.experiment import ExperimentResult

__all__ = [
    "ExperimentResult",
    "Lesson",
    "LessonError",
    "RunResult",
    "experiment",
    "load",
    "open_window",
    "run",
]
__version__ = "0.1.0"
