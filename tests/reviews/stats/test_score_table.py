import random
from itertools import product

import numpy as np

from reviews.stats.judges.results import Scorer
from reviews.stats.judges.score_table import ScoreTable


def test_each_scorer_has_its_own_score_of_an_output_or_none():
    rng, names = random.Random(0), list("wxyz")
    outputs = list(product("123456", names))
    for _ in range(200):
        scorers = [
            Scorer("judge", scores={one: rng.random() for one in rng.sample(outputs, rng.choice([0, 2, 15]))})
            for _ in range(rng.randrange(4))
        ]
        asked = rng.choices(outputs, k=30)
        candidates = np.array([names.index(name) for _, name in asked])
        found = ScoreTable(scorers).of((case for case, _ in asked), names, candidates)
        expected = [[one.scores.get(output, np.nan) for output in asked] for one in scorers]
        np.testing.assert_array_equal(found, np.reshape(expected, (len(scorers), 30)))
