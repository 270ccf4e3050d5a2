"""A worksheet's variants change the numbers, and keep the point of the problem."""

from itertools import islice

import numpy as np

from tdviz.teaching.worksheets.variants import iterate_variants
from tests.support.lessons import TD, make_given_chain


def test_a_chains_rewards_keep_their_signs():
    config = make_given_chain(["A -2 B 0 C 3"], TD).get_config()
    rewards = [each.environment.given.reward for each in islice(iterate_variants(config), 6)]
    assert np.sign(rewards).tolist() == [[-1, 0, 1]] * 6
    assert len(np.unique(rewards, axis=0)) > 3
