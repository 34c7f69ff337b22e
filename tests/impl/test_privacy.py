from fractions import Fraction
from random import Random

import pytest

import dpcondorcet as dpc
from dpcondorcet.mechanisms import MECHANISMS
from dpcondorcet_reference import (
    Table,
    compute_distribution,
    compute_floor_deviation,
    compute_floor_terms,
)
from support import LIBRARY, build_reference_problem, generate_margins, is_within


def build_two_way_tally(margin):
    return dpc.Tally(["A", "B"], [[0, margin], [-margin, 0]], abs(margin) + 2)


def test_sensitivities_match_the_documented_table():
    table = {name: [MECHANISMS[name].get_sensitivity(m) for m in (2, 3, 10)] for name in MECHANISMS}
    assert table == {
        "exp": [1, 3, 17],
        "lap": [2, 8, 36],
        "rr": [1, 4, 18],
        "maximin": [2, 2, 2],
        "permute-and-flip": [2, 2, 2],
    }


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_table_meets_the_floor_condition(mechanism):
    rng = Random(mechanism)
    for _ in range(100):
        m, r, total = rng.randint(2, 7), rng.choice((1, 2, 10, 128)), rng.choice((3, 1000))
        epsilon = Fraction(rng.randint(1, 30), 7) * Fraction(2) ** rng.choice((-200, -6, 0, 9))
        margins, parameters = (
            generate_margins(rng, m, total),
            {"mechanism": mechanism, "precision": r},
        )
        law = dpc.law(dpc.Tally(range(m), margins, total), epsilon=epsilon, **parameters)
        problem = build_reference_problem(margins, total, epsilon=epsilon, **parameters)
        gamma, eta = compute_floor_terms(r, m, epsilon)
        p = compute_distribution(problem, law.bits + 20)
        assert compute_floor_deviation(Table(law.bits, law.cells), p, gamma).high <= eta
        assert 2 <= eta * 2**law.bits < 4
        assert is_within(law, problem, r)


def test_no_private_cell_is_empty():
    for margin in (16, 18, 20, 10**30, -(10**30)):
        assert min(dpc.law(build_two_way_tally(margin), epsilon=1, precision=10).cells) >= 8


def test_bits_do_not_depend_on_the_ballots():
    assert {dpc.law(build_two_way_tally(w), epsilon="0.1").bits for w in (0, 1, -7, 10**50)} == {
        136
    }


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_max_weight_divides_lambda(mechanism):
    def compute_probability(tally, **options):
        return dpc.law(tally, epsilon=1, mechanism=mechanism, **options).probabilities[0]

    def build_weighted_tally(weight):
        return dpc.tally([["A", "B"]], weights=[weight], candidates=["A", "B"])

    one_vote = compute_probability(build_two_way_tally(1))
    assert compute_probability(build_weighted_tally("7/2"), max_weight="7/2") == pytest.approx(
        one_vote, rel=1e-12
    )
    assert (
        compute_probability(build_two_way_tally(1), max_weight="1/4") == one_vote
    )  # a counted voter still weighs 1
    assert (compute_probability(build_two_way_tally(1), max_weight=4) < one_vote) == (
        mechanism != "rr"
    )


def test_weighted_ballots_require_a_valid_max_weight():
    def build_tally(**options):
        return dpc.tally([["A", "B"]], weights=[3], candidates=["A", "B"], **options)

    assert dpc.draw(build_tally(max_weight=3), epsilon=1) in "AB"
    with pytest.raises(dpc.InputError, match="--max-weight"):
        dpc.law(build_tally(), epsilon=1)
    with pytest.raises(dpc.InputError, match=r"max.weight"):
        dpc.law(build_tally(max_weight=3), epsilon=1, max_weight=2)
    with pytest.raises(dpc.InputError, match="--max-weight"):
        dpc.law(dpc.Tally(["A", "B"], [[0, "1/2"], ["-1/2", 0]], 1), epsilon=1)


def test_undeclared_candidates_are_rejected_even_in_a_sum():
    undeclared = dpc.tally([["A", "B"]])
    for tally in (undeclared, undeclared + build_two_way_tally(1)):
        with pytest.raises(dpc.InputError, match="--candidates"):
            dpc.draw(tally, epsilon=1)


def test_inferred_encoding_is_rejected(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_bytes("rank1,rank2\nZoë,Ash\n".encode("cp1252"))
    with pytest.raises(dpc.InputError, match="--encoding"):
        dpc.draw(dpc.tally(path, candidates=["Zoë", "Ash"]), epsilon=1)


def test_draws_share_the_budget():
    law = dpc.law(build_two_way_tally(5000), epsilon=Fraction(1, 5000))
    assert dpc.draw(build_two_way_tally(5000), epsilon=1, draws=5000, seed=1) == law.counts(
        5000, seed=1
    )


def test_no_repr_shows_margins_or_cells():
    tally = dpc.tally(LIBRARY)
    law = dpc.law(tally, epsilon="1/50")
    text = f"{tally!r} {law!r} {tally.provenance!r} {law.table!r}"
    for secret in ("284", "1200", str(law.cells[0])[:8], hex(law.cells[0])[:10]):
        assert secret not in text.replace(hex(id(law.table)), "").replace(
            hex(id(tally.provenance)), ""
        )


def test_invalid_max_weight_is_named():
    with pytest.raises(dpc.InputError, match=r"^max_weight is 0"):
        dpc.law(build_two_way_tally(1), epsilon=1, max_weight=0)


def test_law_repr_omits_undeclared_names():
    assert "Write-in" not in repr(dpc.law(dpc.tally([["A", "Write-in"]]), beta=1))


def test_epsilon_limit_is_inclusive():
    tally = build_two_way_tally(1)
    assert dpc.law(tally, epsilon=Fraction(1, 2**100_000), precision=1).bits == 100_006
    with pytest.raises(dpc.InputError, match=r"below the limit of 2\^-100,000"):
        dpc.law(tally, epsilon=Fraction(1, 2**100_000 + 1))
