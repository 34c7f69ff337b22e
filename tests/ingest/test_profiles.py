"""Other libraries' profiles. Each test runs where its library is installed."""

import pytest

import dpcondorcet as dpc

TIED = dpc.tally([["A", ["B", "C"]], ["C"]], counts=[2, 1], candidates=["A", "B", "C", "D"])


def test_pref_voting_profile_matches_lists():
    strict = pytest.importorskip("pref_voting.profiles").Profile([[0, 1, 2], [2, 0, 1]], [3, 1])
    assert dpc.tally(strict).margins == [[strict.margin(a, b) for b in range(3)] for a in range(3)]
    assert dpc.tally(strict).provenance.is_declared
    tied = pytest.importorskip("pref_voting.profiles_with_ties").ProfileWithTies(
        [{2: 5, 0: 1, 1: 5}, {2: 1}], [2, 1], range(4), dict(enumerate("ABCD"))
    )
    assert dpc.tally(tied) == TIED
    assert not dpc.tally(tied).provenance.is_declared


def test_votekit_profile_matches_lists():
    votekit = pytest.importorskip("votekit")
    ballots = [
        votekit.RankBallot(ranking=[{"A"}, {"B", "C"}], weight=2),
        votekit.RankBallot(ranking=[{"C"}]),
    ]
    profile = votekit.RankProfile(ballots=ballots, candidates=list("ABCD"), max_ranking_length=4)
    assert dpc.tally(profile) == TIED
    assert dpc.tally(profile).provenance.largest_weight == 2
    assert dpc.tally(profile, counts="weight").provenance.largest_weight is None


def test_preflibtools_instance_matches_lists(write_file):
    instances = pytest.importorskip("preflibtools.instances")
    names = "".join(f"# ALTERNATIVE NAME {i}: {name}\n" for i, name in enumerate("ABCD", 1))
    instance = instances.OrdinalInstance(write_file(names + "2: 1,{2,3}\n1: 3\n", "x.toi"))
    assert dpc.tally(instance) == TIED
    assert dpc.tally(instance).provenance.is_declared
    instance.append_order_list([((9,),)])
    assert not dpc.tally(instance).provenance.is_declared
