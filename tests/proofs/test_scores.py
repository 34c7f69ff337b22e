"""The scores of the theorems about several seats, against the sampler's and the reference's."""

from itertools import chain
from random import Random

import numpy as np
import pytest

from dpcondorcet.selection.outcomes import build_outcome_space
from dpcondorcet_harness.certificates.proved_checker import run_checker
from support import build_reference_problem, generate_margins


@pytest.mark.parametrize("ordered", [False, True])
def test_seat_scores_equal_the_model(checker, ordered):
    rng = Random(1)
    for _ in range(60):
        m = rng.randint(3, 6)
        seats = rng.randint(2, m if ordered else m - 1)
        margins = generate_margins(rng, m, rng.choice((1, 3, 100)))
        problem = build_reference_problem(
            margins, 100, mechanism="maximin", beta=1, precision=8, seats=seats, ordered=ordered
        )
        outcomes = list(problem.iter_outcomes())
        prefix = ["sequence-score" if ordered else "set-score", m, *chain(*margins), seats]
        requests = "\n".join(" ".join(map(str, [*prefix, *outcome])) for outcome in outcomes)
        expected = [int(reply, 16) for reply in run_checker(checker, requests).split()]

        space = build_outcome_space(np.array(margins), seats, ordered)
        assert [space.scores[space.locate_outcome(each)[0]] for each in outcomes] == expected
        assert list(map(problem.outcome_space.compute_score, outcomes)) == expected
