"""Which hue each learner of a panel gets."""

import pytest

import tdviz
from tdviz.algorithms.base import Hue
from tdviz.algorithms.monte_carlo import MonteCarlo
from tdviz.algorithms.n_step import NStepTD
from tdviz.algorithms.naming import assign_hues
from tdviz.algorithms.td import TD0
from tdviz.lessons.loader import list_built_in_names


def list_colored_indices(learners, selected_index):
    hues = assign_hues(tuple(learners), selected_index)
    return [index for index, hue in enumerate(hues) if hue is not None]


@pytest.mark.parametrize("name", list_built_in_names())
def test_rivals_have_different_hues_whichever_is_selected(name):
    for state in tdviz.load(name).panel_states.values():
        learners = state.config.learners
        for index in range(len(learners)):
            hues = assign_hues(learners, index)
            used_hues = [hue for hue in hues if hue is not None]
            assert len(set(used_hues)) == len(used_hues)
            assert hues[index] is not None
            assert hues[index] is not Hue.SLATE or learners[index].hue is Hue.SLATE
            assert len(learners) > 4 or None not in hues


def test_a_further_learner_leaves_a_later_algorithm_its_hue():
    learners = (TD0(alpha=0.1), TD0(alpha=0.5), MonteCarlo())
    assert assign_hues(learners, 0) == (Hue.BLUE, Hue.VIOLET, Hue.ORANGE)


def test_beyond_four_the_first_the_extremes_and_the_selected_are_colored():
    learners = [NStepTD(n=n, alpha=1 / n) for n in (4, 64, 1, 8, 16, 2)]
    assert list_colored_indices(learners, 4) == [0, 1, 2, 4]
    assert list_colored_indices([TD0(alpha=a) for a in (0.1, 0.9, 0.2, 0.3, 0.4)], 0) == [0, 1]


def test_selecting_a_learner_changes_no_other_hue():
    learners = tuple(NStepTD(n=n) for n in range(1, 8))
    assert len({assign_hues(learners, index)[::6] for index in range(7)}) == 1
