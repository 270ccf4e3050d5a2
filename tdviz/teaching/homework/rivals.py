"""Other methods whose estimates a student may have computed, in place of the selected one's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from tdviz.algorithms.parameters import ALPHA
from tdviz.lessons.form.methods import list_presets
from tdviz.lessons.keys import RawTable
from tdviz.lessons.schema.panel import PanelTable
from tdviz.simulation.config import RunConfig
from tdviz.teaching.homework.marking import Mark, mark_answers
from tdviz.teaching.homework.sheet import AnswerSheet, Cell


@dataclass(frozen=True)
class Rival:
    """A method that gives all of a student's answers."""

    name: str
    description: str
    learner: int | RawTable  # its index in the lesson, or the entry of `learners` that adds it


def find_rival(
    sheet: AnswerSheet, texts: Mapping[Cell, str], config: RunConfig, index: int, table: PanelTable
) -> Rival | None:
    """Return the first method for which all of `texts` are right, if there is one.

    Args:
        sheet: The sheet of the selected learner.
        texts: The student's answers.
        config: The run of all the panel's learners.
        index: That of the selected learner.
        table: The panel's table.
    """
    for learner, own_config in _iterate_rivals(config, index, table):
        other = AnswerSheet.from_config(own_config, table.step_unit).select_unit(sheet.unit)
        columns = {subject: column for column, subject in enumerate(other.subjects)}
        cells = {
            (row, columns.get(sheet.subjects[column], -1)): text
            for (row, column), text in texts.items()
            if text.strip()
        }
        has_cells = all(row < len(other.steps) and column >= 0 for row, column in cells)
        if has_cells and set(mark_answers(other, cells).values()) == {Mark.CORRECT}:
            return Rival(other.exercise.name, other.exercise.describe_method(), learner)
    return None


def _iterate_rivals(
    config: RunConfig, index: int, table: PanelTable
) -> Iterator[tuple[int | RawTable, RunConfig]]:
    """Yield the lesson's other learners, then each method with the selected α and with 1/n."""
    selected = config.learners[index]
    for other_index in range(len(config.learners)):
        if other_index != index:
            yield other_index, config.select_learner(other_index)
    settings = table.get_shared_settings(config.environment)
    settings |= {key: getattr(selected, key) for key in settings if hasattr(selected, key)}
    known = {replace(learner, name="") for learner in config.learners}
    alphas = [each.alpha for each in (selected, *config.learners) if ALPHA in each.parameters]
    for preset in list_presets(table.learner_parser):
        rows = [preset.row]
        if ALPHA in preset.learner.parameters:
            rows = [preset.row | {ALPHA.key: alpha} for alpha in filter(None, alphas)][:1]
            rows += [preset.row | {ALPHA.key: "1/n"}] * preset.learner.supports_sample_average
        for row in rows if preset.learner.is_planner == selected.is_planner else ():
            learner = table.learner_parser(row).create_learner(settings)
            if learner not in known:
                known.add(learner)
                yield row, replace(config, learners=(learner,), events=())
