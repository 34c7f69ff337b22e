"""The reference's view of one Condorcet problem, and the transformations behind the axioms."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations, permutations
from random import Random

from msgspec.structs import replace

import dpcondorcet_reference as reference
from dpcondorcet.toolkit import format_exact, quote_text
from dpcondorcet_reference import MECHANISMS, Bounds

from ...checks.interfaces import Dominance, Path, Promotion, Renaming
from ...records.problems import Ballot, CondorcetProblem, Number, Problem, parse_number
from ...strategies.condorcet.builders import decode_ranking, encode_ranking
from . import neighbours

_GUARD_BITS = 24


class CondorcetOracle:
    def __init__(self, problem: CondorcetProblem) -> None:
        self.problem = problem
        self._distributions: dict[int, list[Bounds]] = {}

    @cached_property
    def model(self) -> reference.Problem:
        return reference.parse_problem(self.problem.to_json())

    @property
    def margins(self) -> Sequence[Sequence[int]]:
        return self.model.election.scaled_margins

    @property
    def seat_count(self) -> int:
        return self.problem.seats or 1

    @cached_property
    def outcomes(self) -> list[tuple[int, ...]]:
        """Tuples of candidate indices, in lexicographic order."""
        enumerate_outcomes = permutations if self.problem.ordered else combinations
        return list(enumerate_outcomes(range(self.problem.candidate_count), self.seat_count))

    @cached_property
    def _outcome_scores(self) -> list[int]:
        return list(map(self.model.outcome_space.compute_score, self.outcomes))

    def validate_problem(self) -> None:
        _ = self.model

    def compute_distribution(self, bits: int | None = None) -> list[Bounds]:
        bits = bits or self.problem.precision + _GUARD_BITS
        if bits not in self._distributions:
            self._distributions[bits] = reference.compute_outcome_distribution(self.model, bits)
        return self._distributions[bits]

    def get_outcome_name(self, outcome: int) -> str:
        return ", ".join(quote_text(self.problem.candidates[a]) for a in self.outcomes[outcome])

    def get_word_order(self) -> Sequence[int]:
        indices = range(self.problem.outcome_count)
        if self.seat_count == 1:
            return indices
        return sorted(indices, key=lambda outcome: -self._outcome_scores[outcome])

    def get_features(self) -> set[str]:
        problem = self.problem
        fields = ("epsilon", "unranked", "max_weight", "seats")
        features = {field for field in fields if getattr(problem, field) is not None}
        if any(len(ballot.ranking) != problem.candidate_count for ballot in problem.ballots):
            features.add("ties")
        return features

    def list_numbers(self) -> Sequence[Number]:
        problem = self.problem
        amounts = [amount for ballot in problem.ballots for amount in (ballot.weight, ballot.count)]
        numbers = (problem.beta, problem.epsilon, problem.max_weight, *amounts)
        return [number for number in numbers if number is not None]

    def describe_move(self, neighbour: Problem) -> str | None:
        if not isinstance(neighbour, CondorcetProblem):
            return None
        return neighbours.describe_move(neighbour, self.problem)

    def build_path(self) -> Path:
        return neighbours.build_path(self.problem)

    def rotate_candidates(self) -> Renaming:
        """Each candidate takes the next one's name, and so its index."""
        names = self.problem.candidates
        new_names = dict(zip(names, [*names[1:], names[0]], strict=True))

        def rename_ballot(ballot: Ballot) -> Ballot:
            tiers = [[new_names[name] for name in tier] for tier in decode_ranking(ballot.ranking)]
            return replace(ballot, ranking=encode_ranking(tiers))

        def rotate_outcome(outcome: Sequence[int]) -> tuple[int, ...]:
            rotated = [(a + 1) % len(names) for a in outcome]
            return tuple(rotated if self.problem.ordered else sorted(rotated))

        indices = {outcome: index for index, outcome in enumerate(self.outcomes)}
        return Renaming(
            replace(self.problem, ballots=tuple(map(rename_ballot, self.problem.ballots))),
            [indices[rotate_outcome(outcome)] for outcome in self.outcomes],
        )

    def split_ballots(self, fraction: Fraction) -> Problem | None:
        remainders, parts = [], []
        for ballot in reversed(self.problem.ballots):
            field = "weight" if ballot.count is None else "count"
            amount = parse_number(getattr(ballot, field))
            part = amount * fraction if ballot.count is None else int(amount * fraction)
            remainders.append(replace(ballot, **{field: format_exact(amount - part)}))
            if part:
                parts.append(replace(ballot, **{field: format_exact(part)}))
        return replace(self.problem, ballots=(*remainders, *parts))

    def promote_candidate(self, rng: Random) -> Promotion | None:
        ballots = list(self.problem.ballots)
        index = rng.randrange(len(ballots))
        tiers = decode_ranking(ballots[index].ranking)
        # With several seats, a promotion also lowers the scores of the candidate's committees.
        if len(tiers) < 2 or self.seat_count > 1:
            return None
        old_rank = rng.randrange(1, len(tiers))
        name, *tiers[old_rank] = tiers[old_rank]
        tiers.insert(rng.randrange(old_rank), [name])
        ballots[index] = replace(ballots[index], ranking=encode_ranking(tiers))
        return Promotion(
            replace(self.problem, ballots=tuple(ballots)),
            self.problem.candidates.index(name),
            f"Raising {quote_text(name)} on ballot {index + 1}",
        )

    def list_dominances(self) -> Sequence[Dominance]:
        """Each event is that a candidate gets a seat."""

        def list_outcomes(a: int) -> list[int]:
            return [index for index, outcome in enumerate(self.outcomes) if a in outcome]

        names = list(map(quote_text, self.problem.candidates))
        return [
            Dominance(
                list_outcomes(a), list_outcomes(b), f"{names[a]} beats {names[b]} on every ballot"
            )
            for a, b in permutations(range(len(names)), 2)
            if self.margins[a][b] == self.model.election.scaled_total
        ]

    def find_condorcet_winner(self) -> int | None:
        """With several seats, the outcome whose members each beat all candidates after them."""
        if not MECHANISMS[self.problem.mechanism].is_condorcet_consistent:
            return None
        for index, outcome in enumerate(self.outcomes):
            if all(
                margin > 0 or b in (outcome[: rank + 1] if self.problem.ordered else outcome)
                for rank, a in enumerate(outcome)
                for b, margin in enumerate(self.margins[a])
            ):
                return index
        return None


get_oracle = lru_cache(maxsize=1 << 15)(CondorcetOracle)
