"""The card's number line is drawn to scale."""

import pytest

from tdviz.gui.theme.palette import LIGHT
from tests.support.lessons import make_given_chain
from tests.support.painting import Recording


@pytest.mark.parametrize("reward", [8, -8])
def test_the_arrow_covers_the_share_alpha_of_the_way_to_the_target(open_driver, reward):
    driver = open_driver(make_given_chain([f"A {reward}"], {"method": "td", "alpha": 0.25}))
    driver.press_keys("Right")
    driver.finish_animation()
    card = Recording(driver["chain.card"])
    (old,) = card.find_shapes(tag="circle", stroke=LIGHT.foreground)
    (target,) = card.find_shapes(tag="circle", fill=LIGHT.target)
    ((tip, _, _),) = card.find_triangles(LIGHT.learners[0])
    distance = target.center - old.center
    assert distance.real * reward > 0
    assert tip == pytest.approx(old.center + 0.25 * distance, abs=1)
