"""Table layouts, export headers, and the tables that must be rejected."""

import io
import json

import pyarrow as pa
import pytest
from pyarrow import parquet

import dpcondorcet as dpc
from ingest.support import get_margins

ABC = ["A", "B", "C"]
EXPECTED = get_margins(dpc.tally([ABC, ABC, ["B", "A"]]))
RANKS = ["1,2,3", "1,2,3", "2,1,"]
INDICATORS = ["1,0,0,0,1,0", "1,0,0,0,1,0", "0,1,0,1,0,"]


def build_table(header, rows, prefix="", suffix=""):
    return "\n".join([header, *(prefix + row + suffix for row in rows)]) + "\n"


IMPORT_IDS = ",".join(['"{""ImportId"":""x""}"'] * 7)
QUALTRICS = (
    "StartDate,EndDate,Q1_1,Q1_2,Q1_3,Q2_1,Q2_2\n"
    "Start Date,End Date,Trees - old - A,Trees - old - B,Trees - old - C,X,Y"
)
SURVEYMONKEY = (
    "Respondent ID,Collector ID,Member?,Trees,,,Why?\n,,Response,A,B,C,Open-Ended Response"
)
CLEAR_BALLOT = "RowNumber,Status," + ",".join(
    f"Choice_1_1:Tree: oak:{rank}:Vote For 1:{name}:Party" for rank in (1, 2) for name in ABC
)
DOMINION = (
    "Election,5.10\n,,Yes or no,"
    + ",".join(['"Tree (Number of positions=1, Number of ranks=2)"'] * 6)
) + "\n,,Yes,A(1),B(1),C(1),A(2),B(2),C(2)\nCvrNumber,BatchId,,x,y,z,x,y,z"
FORMS = "ID,Start time,Completion time,Email,Name,Which tree?"
LONG_ROWS = ["1,A,1", "2,B,2", "3,B,1", "1,B,2", "2,A,1", "3,A,2", "3,C,", "1,C,3"]

EXPORTS = {
    "qualtrics": (
        build_table(f"{QUALTRICS}\n{IMPORT_IDS}", RANKS, "s,e,", ",1,2"),
        {"columns": "Q1"},
    ),
    "qualtrics by text": (build_table(QUALTRICS, RANKS, "s,e,", ",1,2"), {"columns": "trees"}),
    "qualtrics by names": (build_table(QUALTRICS, RANKS, "s,e,", ",1,2"), {"candidates": ABC}),
    "surveymonkey": (build_table(SURVEYMONKEY, RANKS, "1,2,Yes,", ",text"), {}),
    "clear ballot": (build_table(CLEAR_BALLOT, INDICATORS, "1,0,"), {}),
    "dominion": (build_table(DOMINION, INDICATORS, '="1",2,1,'), {}),
    "bettervoting": (
        build_table(
            "ballot_id,precinct,A,B,C,overvote_rank,has_duplicate_rank", RANKS, "x,,", ",,FALSE"
        ),
        {},
    ),
    "bettervoting races": (
        build_table("ballot_id,T!!A,T!!B,T!!C,T!!overvote_rank,TT!!A,TT!!X", RANKS, "x,", ",,1,2"),
        {"columns": "T"},
    ),
    "forms": (build_table(FORMS, ["A;B;C;", "A;B;C;", "B;A;"], "1,s,e,x,,"), {"candidates": ABC}),
    "forms questions": (
        build_table(f"{FORMS},Why", ["A;B;C;", "A;B;C;", "B;A;"], "1,s,e,x,,", ",a;b"),
        {"candidates": ABC, "columns": "which tree"},
    ),
    "ranking": ("Email,Ranking,Count\na@x,A > B > C,1\nb@x,A;B,1\nc@x,B>A,1", {"candidates": ABC}),
    "long": (build_table("voter_id,candidate,rank", LONG_ROWS), {"candidates": ABC}),
    "long metadata": (
        build_table("Judge,Item,Position,Count", LONG_ROWS, "", ",7"),
        {"candidates": ABC},
    ),
    "long columns": (
        build_table("who,what,where", LONG_ROWS),
        {"candidates": ABC, "format": "long", "columns": "who,what,where"},
    ),
    "headerless ranks": (
        "A;B;C\nA;B\nB;A\n",
        {"candidates": ABC, "no_header": True, "format": "rank-columns"},
    ),
    "headerless candidates": (
        build_table("", RANKS),
        {"candidates": ABC, "no_header": True, "format": "candidate-columns"},
    ),
    "headerless count": (
        "x,2,1,2,3\ny,1,2,1,\n",
        {
            "candidates": ABC,
            "no_header": True,
            "format": "candidate-columns",
            "columns": "3-5",
            "count_column": 2,
        },
    ),
    "headerless long": (
        build_table("", LONG_ROWS),
        {"candidates": ABC, "no_header": True, "format": "long"},
    ),
    "top choice": ("Top choice,2nd choice\nA,B\nA,B\nB,A", {"candidates": ABC}),
    "last choice": (
        "1st choice,Next choice\nA,B\nA,B\nB,A",
        {"candidates": ABC, "columns": "choice"},
    ),
    "two questions": (
        build_table(
            "Mayor choice 1,Mayor choice 2,Deputy Mayor choice 1", ["A,B", "A,B", "B,A"], "", ",C"
        ),
        {"candidates": ABC, "columns": "Mayor"},
    ),
    "bettervoting shared markers": (
        build_table("ballot_id,T!!A,T!!B,T!!C,U!!A,U!!X,overvote_rank", RANKS, "x,", ",1,2,"),
        {"columns": "T"},
    ),
    "forms quiz": (
        build_table(f"{FORMS},Points - Which tree?", ["A;B;", "A;B;", "B;A;"], "1,s,e,x,,", ",0"),
        {"candidates": ABC, "columns": "tree"},
    ),
    "long with similar metadata": (
        build_table("voter_id,candidate,rank,voter_email,candidate_party", LONG_ROWS, "", ",x,y"),
        {"candidates": ABC},
    ),
    "markers": ("rank1,rank2,rank3\nA,B,under\nA,over,B\nB,A,NA", {"candidates": ABC}),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_export_gives_expected_margins_and_allows_epsilon(name, read_tally):
    text, options = EXPORTS[name]
    tally = read_tally(text, "x.csv", **options)
    assert get_margins(tally) == EXPECTED
    assert dpc.draw(tally, epsilon=999) == "A"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (build_table(QUALTRICS, RANKS, "s,e,", ",1,2"), {}, "several questions"),
        (build_table(f"{FORMS},Why", ["A;B;"], "1,s,e,x,,", ",no"), {}, "several questions"),
        ("Ward,Lee,Smith\n1st,2nd,3rd\n1st,3rd,2nd", {}, "'Ward' may or may not"),
        ("Photo ID,Lee,Smith\n3,1,2\n3,2,1", {}, "'Photo ID' may or may not"),
        ("Price,Weight,Comfort\n3,1,2\n1,2,3", {}, "'Weight' may or may not"),
        ("A,B,Team\n5,0,3\n4,4,1", {"scores": True}, "'Team' may or may not"),
        ("A,B,\n1,2,3\n2,3,1", {}, "'column 3' may or may not"),
        ("2nd choice,3rd choice\nA,B", {}, "do not run 1, 2, 3"),
        ("rank1,rank2,rank4\nA,B,C", {}, "do not run 1, 2, 3"),
        ("1st choice,2nd choice,Last choice\nA,B,C", {}, "'Last choice' is not recognised"),
        ("rank1,rank2,Worst\nA,B,C\nC,A,B", {}, "'Worst' holds candidates' names"),
        ("rank1,rank2\nA,B\nrank2,rank1\nA,B", {}, "line 3: .* also a column header"),
        ("rank1,rank2,Ward\nA,Ward,3", {"candidates": ["A", "Ward"]}, "declared candidate"),
        ("#,rank1,rank2\n1,A,B", {}, "--count-column"),
        ("rank1,rank2,#\n" + "".join(f"A,B,{n}\n" for n in range(1, 7)), {}, "row numbers"),
        ("rank1,rank2,n\nA,B,9", {"columns": "rank"}, "--count-column"),
        ("rank1,rank2,Count,sample_weight\nA,B,9,2", {}, "--weight-column"),
        ("A,B,size\n1,2,1", {}, "'size' may hold"),
        ("A,B,n\n1,2,3", {"count_column": "n", "weight_column": "n"}, "two roles"),
        ("A,B,C\n1,2,3", {"count_column": "C", "candidates": ABC}, "declared candidate"),
        ("A,B\n1,2", {"count_column": "n"}, "'n' matches no column"),
        ("v,A,B,Count\na,1,2,6\nTotal votes,1,2,6\nb,1,2,1", {"columns": "A,B"}, "line 3: .*total"),
        ("A,B\n5,1\n4,2\n3,3\n12,6", {"scores": True}, "line 5: .*total"),
        ("rank1,rank2,Count\nA,B,1\nB,A,2\nA,,3\n,,6", {}, "line 5: .*total"),
        ("id,A,B, Jr,C\nx,1,2,3\ny,3,2,1", {}, "header has 5 cells but no row has more than 4"),
        ("A,B\n5,1", {}, "--ranks .* --scores"),
        ("voter,item,rank\n1,A,5\n1,B,1", {}, "--ranks .* --scores"),
        ("voter,item,rank\n1,A,1\n,B,2", {}, "line 3: the voter's id is missing"),
        ("voter,ballot,item,rank\n1,1,A,1", {}, "both 'voter' and 'ballot'"),
        ("contest,voter,item,rank\nx,1,A,1\ny,1,B,1", {}, "several contests"),
        ("rank1,rank2\nA,#REF!", {}, "line 2: .*'#REF!'"),
        ("A,B\n1,#N/A", {}, "line 2: .*'#N/A'"),
        ("rank1,rank2,rank3\nA,B,NA\nB,NA,NA", {}, "'NA' may be a candidate or an unused"),
        ("rank1,rank2\n\"['A', 'B']\",C", {}, "Python list"),
        ('ranking\n"A, B"\n"B, A"', {}, "may be one name"),
        ("1,2,3\n2,1,3", {"format": "candidate-columns"}, "--no-header"),
        ("5,0,3\n2,1,3", {"scores": True}, "--no-header"),
        ("A,B\nrank1,rank2\nB,A", {"columns": "rank1,rank2"}, "above it could be a ballot"),
        ("rank1,rank2\nX,Y", {"candidates": ABC, "ignore_unlisted": True}, "every name"),
        ('rank1,rank2\nA,B\n"A, B",', {"candidates": ABC, "ignore_unlisted": True}, "listed names"),
        (
            "1,2,3,4\n",
            {"candidates": ABC, "no_header": True, "format": "candidate-columns"},
            "more cells",
        ),
        ("A,B,C\n1,2,3", {"candidates": ABC, "columns": "1-2"}, "'C' .* is not selected"),
        ("North Precinct,1,2\nx,2,1", {"format": "candidate-columns"}, "could be a ballot"),
        ("rank1,rank2,0\nA,B,7", {}, "'0' may hold"),
        ("Lee,Kim,Vote by mail\n3,1,2\n2,3,1", {"ranks": True}, "'Vote by mail' may or may not"),
        ("1st choice,2nd choice,3rd chioce\nA,B,C", {}, "'3rd chioce' is not recognised"),
        ("rank1,rank2,Backup\n" + "A,B,\n" * 200 + "A,B,C", {"candidates": ABC}, "'Backup' holds"),
        ("A,B\n1,2\n2,1\n1,2\n1.33,1.67", {}, "line 5: .*average"),
        ("person,item,rank\n1,1,1\n1,2,2", {}, "--format long"),
        ('A,B\n"1,000",500', {"scores": True}, "thousands or a decimal"),
        ("rank1,rank2\nA=B,C\nA,B", {}, "'A=B' looks like more"),
        ("rank1,rank2,rank3\n0,1,0\n1,0,0", {}, "indicator-columns"),
        ("rank1,rank2\na@x.org,A", {"candidates": ABC}, "line 2: a ballot cell holds an e-mail"),
        ("A,B", {"no_header": True}, "needs --candidates"),
        ("A,B\n1,2", {"ranks": True, "scores": True}, "does not apply"),
        ("model_a,model_b,winner\nA,B,tie", {}, "pairwise comparisons"),
        ("A=1&B=2\nB=1&A=2", {}, "nameq"),
        (json.dumps({"Sessions": []}), {}, "Dominion JSON"),
        ("<?xml version='1.0'?>\n<CastVoteRecordReport/>", {}, "XML"),
    ],
)
def test_ambiguous_table_is_rejected_with_its_cause(text, options, message, read_tally):
    with pytest.raises(dpc.InputError, match=message):
        read_tally(text, "x.csv", **options)


@pytest.mark.parametrize("text", ["Q1_1,Q1_2,Q1_3\n1,2,3", "1,2,3\n2,1,3", "rank1,rank2\nX,Y"])
def test_ignore_unlisted_is_not_advised_where_it_would_drop_every_name(text, read_tally):
    with pytest.raises(dpc.InputError) as error_info:
        read_tally(text, "x.csv", candidates=ABC)
    assert "--ignore-unlisted" not in str(error_info.value)


def test_ignore_unlisted_is_advised_for_a_write_in(read_tally):
    with pytest.raises(dpc.InputError, match=r"line 2: .*--ignore-unlisted"):
        read_tally("rank1,rank2\nX,A\nB,A", candidates=ABC)


@pytest.mark.parametrize("name", ["Frequency", "Count", "Weight", "Ward", "id", "n", "#"])
def test_declared_candidate_has_no_other_role(name, read_tally):
    tally = read_tally(f"A,B,{name}\n2,3,1\n2,3,1\n1,2,3", candidates=["A", "B", name])
    assert (tally.total, tally.condorcet_winner) == (3, name)


def test_header_flag_accepts_a_header_of_numbers(read_tally):
    tally = read_tally("1,2\n2,1\n1,2\n2,1", header=True, format="candidate-columns")
    assert (tally.total, tally.condorcet_winner) == (3, "2")


def test_na_that_precedes_a_name_is_a_name(read_tally):
    assert read_tally("rank1,rank2\nNA,007\nNA,\n007,NA").condorcet_winner == "NA"


def test_bare_header_does_not_declare_candidates(read_tally):
    with pytest.raises(dpc.InputError, match="--candidates"):
        dpc.draw(read_tally("A,B\n1,2"), epsilon=1)
    assert dpc.draw(read_tally("Q [A],Q [B]\n1,2"), epsilon=999) == "A"


def test_grid_name_may_contain_brackets(read_tally):
    assert read_tally("Q [A [old]],Q [B],Q [C]\n1,2,3").candidates == ["A [old]", "B", "C"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("v2,v1\nA,B", {"ignore_unlisted": True}),
        ("A,B,C,Count\n1,2,4,4\n2,1,4,4", {"ranks": True}),
        ("A,B\n1,2\n2,1", {}),
        ("A,B\nX; Y,C", {"no_header": True, "format": "rank-columns", "ignore_unlisted": True}),
    ],
)
def test_epsilon_rejects_a_schema_that_one_voter_could_have_caused(text, options, read_tally):
    tally = read_tally(text, "x.csv", candidates=ABC, **options)
    with pytest.raises(dpc.InputError, match="no ballot may change"):
        dpc.draw(tally, epsilon=1)


def test_long_weight_must_be_equal_on_a_voters_rows(read_tally):
    text = "voter,item,rank,w\n1,A,1,2.5\n2,B,1,1\n1,B,2,2.5"
    assert read_tally(text, weight_column="w").margins[0][1] == 1.5
    with pytest.raises(dpc.InputError, match="differs between the rows"):
        read_tally(text + "\n2,A,2,3", weight_column="w")


def test_summary_reports_format_columns_and_dropped_names(read_tally):
    text = "Email,rank1,rank2,Votes\nx,A,Z,2\ny,B,,1"
    summary = read_tally(text, candidates=ABC, ignore_unlisted=True).summary
    assert summary.format == "table, separated by commas"
    assert (summary.columns_used, summary.columns_left_out) == (["rank1", "rank2"], ["Email"])
    assert summary.dropped_names == ["Z"]
    assert summary.sources[0].count_column == "Votes"
    assert "Ballots: 3 (0 blank, 0 with a repeated candidate, 0 with an overvote, 2 with" in str(
        summary
    )


@pytest.mark.parametrize(
    "columns",
    [
        {
            "id": [1, 2, 3],
            "rank1": ["A", "A", "B"],
            "rank2": ["B", "B", "A"],
            "rank3": ["C", None, None],
        },
        {"A": [1, 2], "B": [2.0, 1.0], "C": [3, None], "Count": [2, 1]},
        {"voter": [1, 2, 3], "picks": [ABC, ABC, ["B", "A"]]},
        {"ranking": [[["A"], ["B"], ["C"]], [["B"], ["A"]]], "Count": [2, 1]},
        {
            "rank1": [["A"], ["A"], ["B"]],
            "rank2": [["B"], ["B"], ["A"]],
            "rank3": [["C"], [], None],
        },
    ],
)
@pytest.mark.parametrize("row_group_size", [1, 100])
def test_parquet_gives_expected_margins(columns, row_group_size, read_tally):
    file = io.BytesIO()
    parquet.write_table(pa.table(columns), file, row_group_size=row_group_size)
    assert get_margins(read_tally(file.getvalue())) == EXPECTED
    with pytest.raises(dpc.InputError, match="corrupt"):
        read_tally(file.getvalue()[:-9])
