"""Data frames as analysts build them."""

import io
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dpcondorcet as dpc

ABC = ["A", "B", "C"]
MARGINS = [[0, 1, 3], [-1, 0, 3], [-3, -3, 0]]
for_each_library = pytest.mark.parametrize("library", [pd, pl])


@for_each_library
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,rank1,rank2,rank3\n1,A,B,C\n2,A,B,\n3,B,A,", {}),
        ("id,A,B,C,Count\n1,1,2,3,2\n2,2,1,,1", {}),
        ("A,B,C,n\n1,2,3,2\n2,1,,1", {"counts": "n"}),
        ("A,B,C\n9,8.5,1\n2,3,", {"counts": [2, 1], "scores": True}),
        ("A,B,C\n9,8,-1\n9,8,-1\n2,3,0", {"scores": True}),
        ("A,B,C\n1,2,3\n,,\n1,2,3\n2,1,", {}),
        ("voter,item,rank\n1,A,1\n1,B,2\n2,A,1\n3,B,1\n3,A,2\n2,B,2\n2,C,3", {}),
        ("id,ranking\n1,A > B\n2,A;B;C;\n3,B > A", {}),
    ],
)
def test_frame_is_read_as_a_table(library, text, options):
    tally = dpc.tally(library.read_csv(io.StringIO(text)), **options)
    assert (tally.candidates, tally.margins) == (ABC, MARGINS)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"A": [1, 1, 2], "B": [2, 2, 1], "C": [3, None, None]}, dtype="Int64"),
        pd.DataFrame([ABC, ABC, ["B", "A", None]]),
        pd.DataFrame(
            {"rank1": list("AAB"), "rank2": list("BBA"), "rank3": ["C", None, None]}
        ).astype(pd.CategoricalDtype([*ABC, "unused"])),
        pd.DataFrame({"A": [1, "1st", 2.0], "B": [2, 2, 1], "C": [3, pd.NA, None]}),
        pd.DataFrame({"ranking": [ABC, ("A", "B"), np.array(["B", "A"])]}),
        pd.DataFrame({"id": [1, 2, 3], "picks": [ABC, ABC, ["B", "A"]]}),
        pl.DataFrame({"ranking": [ABC, ABC, ["B", "A"]]}),
        pl.DataFrame({"rank1": list("AAB"), "rank2": list("BBA"), "rank3": ["C", None, None]})
        .cast(pl.Categorical)
        .lazy(),
        pa.table({"A": [1, 1, 2], "B": [2, 2, 1], "C": [None, None, None]}),
    ],
)
def test_column_types_give_the_same_margins(frame):
    tally = dpc.tally(frame)
    assert (tally.candidates, tally.margins) == (ABC, MARGINS)


@for_each_library
@pytest.mark.parametrize("name", ["Count", "Votes", "Weight", "len", "Households"])
@pytest.mark.parametrize("parameter", ["counts", "weights"])
def test_column_passed_as_a_series_has_one_role(library, name, parameter):
    frame = library.DataFrame({"A": [1, 2], "B": [2, 1], name: [20, 3]})
    for amounts in frame[name], name:
        tally = dpc.tally(frame, **{parameter: amounts})
        assert (tally.candidates, tally.total, tally.margins[0][1]) == (["A", "B"], 23, 17)
        assert tally.provenance.largest_weight == (20 if parameter == "weights" else None)


def test_unnamed_array_is_not_applied_twice():
    frame = pd.DataFrame({"rank1": ["A", "B"], "rank2": ["B", "A"], "Votes": [20, 3]})
    assert dpc.tally(frame, weights=frame["Votes"].to_numpy()).total == 23
    assert dpc.tally(frame, counts=frame["Votes"].tolist()).total == 23
    assert dpc.tally(frame, counts="Votes", weights=[2, 1]).total == 43


@pytest.mark.parametrize(
    "columns", [{"rank1": "AAB", "rank2": "BBA"}, {"A": [1, 1, 2], "B": [2, 2, 1]}]
)
def test_group_by_size_needs_a_role(columns):
    columns = {name: list(values) for name, values in columns.items()}
    grouped_frames = {
        "size": pd.DataFrame(columns).groupby(list(columns), as_index=False).size(),
        "len": pl.DataFrame(columns).group_by(list(columns)).len(),
    }
    for name, frame in grouped_frames.items():
        with pytest.raises(dpc.InputError, match=f"'{name}' .*--count-column.*counts="):
            dpc.tally(frame)
        assert dpc.tally(frame, counts=name).total == 3
    counted = pd.DataFrame(columns).value_counts().to_frame()
    assert dpc.tally(counted, candidates=["A", "B"]).margins == [[0, 1], [-1, 0]]


def test_epsilon_rejects_weights_derived_from_the_count_column():
    frame = pd.DataFrame({"rank1": ["A", "B"], "rank2": ["B", "A"], "Votes": [50, 3]})
    options = {"weights": frame["Votes"].clip(upper=20).tolist(), "candidates": ["A", "B"]}
    with pytest.raises(dpc.InputError, match="other role"):
        dpc.draw(dpc.tally(frame, **options), epsilon=1, max_weight=20)
    tally = dpc.tally(frame, ignore_columns="Votes", **options)
    assert (tally.total, tally.provenance.inferences) == (23, ())


def test_column_that_amounts_came_from_does_not_become_a_candidate():
    frame = pd.DataFrame({"A": [1, 2, 1], "B": [2, 1, 2], "Members": [3, 2, 1]})
    for options in {"counts": frame["Members"].to_numpy()}, {"weights": frame["Members"] / 2}:
        with pytest.raises(dpc.InputError, match="'Members' may be a candidate"):
            dpc.tally(frame, **options)


def test_pivot_with_several_value_columns_is_several_questions():
    frame = pd.DataFrame(
        [[1, 2, 2, 1]], columns=pd.MultiIndex.from_product([["X", "Y"], ["A", "B"]])
    )
    with pytest.raises(dpc.InputError, match="several questions"):
        dpc.tally(frame)
    assert dpc.tally(frame, columns="Y").condorcet_winner == "B"


def test_series_is_aligned_by_index():
    frame = pd.DataFrame({"A": [1, 2], "B": [2, 1]}, index=["x", "y"])
    counts = pd.Series({"y": 1, "x": 9})
    assert dpc.tally(frame, counts=counts).margins[0][1] == 8
    assert dpc.tally(pd.Series({"x": ["A", "B"], "y": ["B"]}), weights=counts).margins[0][1] == 8
    with pytest.raises(dpc.InputError, match="index"):
        dpc.tally(frame, counts=pd.Series([9, 1]))


def test_labelled_margins_are_matched_by_label():
    frame = pd.DataFrame(MARGINS, index=ABC, columns=ABC)
    assert dpc.Tally(ABC, frame.loc[["C", "A", "B"], ["B", "C", "A"]], 3).margins == MARGINS
    assert dpc.Tally(ABC[::-1], pl.DataFrame(frame.to_dict("list")), 3).condorcet_winner == "A"
    assert dpc.Tally(ABC, pd.DataFrame(MARGINS), 3).margins == MARGINS
    with pytest.raises(dpc.InputError, match="labels"):
        dpc.Tally(["A", "B", "X"], frame, 3)


def test_list_in_a_rank_column_is_a_tie():
    frame = pd.DataFrame({"rank1": [["A", "B"], frozenset("C")], "rank2": ["C", "A"]})
    assert dpc.tally(frame) == dpc.tally([[["A", "B"], "C"], ["C", "A"]])


@pytest.mark.parametrize("column", [[1, True], [True, False], [1.0, np.inf], [1, [2]]])
def test_non_numeric_rank_is_rejected(column):
    with pytest.raises(dpc.InputError, match="under 'A'"):
        dpc.tally(pd.DataFrame({"A": column, "B": [2, 1]}))


@pytest.mark.parametrize("width", [3, 70])
def test_float_scores_match_exact_comparison(width):
    rng = np.random.default_rng(width)
    scores = rng.choice([0.1, 0.1 + 2**-56, -3.0, 1e300, np.nan], (200, width))
    scores[:, 0] = 0.1
    frame = pd.DataFrame(scores, columns=[f"c{index}x" for index in range(width)])
    filled = np.nan_to_num(scores, nan=-np.inf)
    wins = (filled[:, :, None] > filled[:, None, :]).sum(axis=0)
    assert dpc.tally(frame, scores=True).margins == (wins - wins.T).tolist()
    frame[frame == 1e300] = 7.5
    assert dpc.tally(frame, scores=True).margins == (wins - wins.T).tolist()


def test_integer_scores_beyond_float_precision_stay_distinct():
    frame = pl.DataFrame({"A": [2**60 + 1, None], "B": [2**60, 1]})
    assert dpc.tally(frame, scores=True, weights=[0.3, 0.1]).margins[0][1] == Fraction(1, 5)


@pytest.mark.parametrize("headers", [["A", "B"], ["Q [A]", "Q [B]"]])
def test_frame_columns_do_not_declare_candidates(headers):
    frame = pd.DataFrame([[1, 2]], columns=headers)
    with pytest.raises(dpc.InputError, match="candidates="):
        dpc.draw(dpc.tally(frame), epsilon=1)
    assert dpc.draw(dpc.tally(frame, candidates=["A", "B"]), epsilon=999) == "A"
