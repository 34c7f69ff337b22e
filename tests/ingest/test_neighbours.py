"""With epsilon, no voter changes the schema, the candidates, or a margin by more than 2·max_weight.

Each source is built from a list of voters. A voter is either an honest ballot, or text chosen to
be mistaken for a header, a declaration or a quote.
"""

import csv
import io
import json
import re
from collections import Counter, namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from pyarrow import parquet

import dpcondorcet as dpc
from dpcondorcet.cli import commands
from dpcondorcet.toolkit import InputFile, check_privacy_preconditions, read_files
from ingest import support

NAMES = ["A", "B", "C"]
MAX_WEIGHT = 3
HOSTILE_LINES = [
    *(
        "rank1,rank2",
        "rank2,rank1",
        "1st,2nd,3rd",
        "x;rank1;rank2",
        "A,B,C",
        "C,B,A",
        "A;B",
        "B;A;C",
    ),
    *(
        "1,2,3",
        "3,2,1",
        "5,0,3",
        "2;1;3",
        "3 1",
        "3",
        "3,1",
        "0",
        "-2",
        "1: A>B",
        "=x:[B]",
        "=A:[B]",
    ),
    *('{"a": 1} || A', "rank1,rank2 || B", "Option 1--->: A", "ranking", "voter,item,rank"),
    *(
        '"A',
        'A"',
        '1,"A',
        '1,A,B"',
        'x","A',
        '1,",B',
        "/* 1 0",
        "1 0 */",
        "\udce9",
        "a > b",
        "1,b,a",
    ),
    *("Total", "Count", "Q [A],Q [B]", "Q [X],Q [Y]", "# note", "X", "1,X,A", "A,B,Count", "NA"),
    *("#/Implicit Ranking: false", "#/Weight Allowed: true", "# ALTERNATIVE NAME 1: B", "sep=;"),
    ",".join(['"{""ImportId"":1}"'] * 3),
]
WRITE_INS = [
    "X",
    "Count",
    "Weight",
    "Votes",
    "#",
    "rank1",
    "rank2",
    "Q [A]",
    "Q [B]",
    "id",
    "ranking",
]

Voter = namedtuple("Voter", "ranking weight hostile_line write_ins")
honest_voters = st.builds(
    Voter,
    st.permutations(range(3)).flatmap(lambda order: st.sampled_from([order[:1], order[:2], order])),
    st.integers(1, MAX_WEIGHT),
    st.none(),
    st.just(()),
)
any_voters = honest_voters | st.builds(
    Voter._replace,
    honest_voters,
    hostile_line=st.sampled_from(HOSTILE_LINES),
    write_ins=st.lists(st.sampled_from(WRITE_INS), max_size=2, unique=True),
)


@st.composite
def neighbouring_electorates(draw):
    """Return lists of voters, any two of which differ in one voter."""
    # Repeated ballots make a reinterpretation move a margin by more than the bound.
    others = [draw(honest_voters)] * 9 + draw(st.lists(any_voters, max_size=2))
    index = draw(st.sampled_from([0, 0, 1, len(others)]))
    replacements = draw(st.lists(any_voters, min_size=3, max_size=3))
    return [others, *([*others[:index], voter, *others[index:]] for voter in replacements)]


def get_names(voter):
    return [NAMES[index] for index in voter.ranking] + list(voter.write_ins)


def get_ranks(voter):
    return [voter.ranking.index(c) + 1 if c in voter.ranking else None for c in range(3)]


def join_cells(cells):
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(cells)
    return text.getvalue()


def pad_names(voter):
    return [*get_names(voter), None, None][:3]


def format_numbers(voter, separator):
    return separator.join(str(index + 1) for index in voter.ranking)


def format_indicators(voter):
    return join_cells(int(rank == k) for k in (1, 2, 3) for rank in get_ranks(voter))


def format_long(voter, number):
    return "\n".join(
        join_cells([number, name, rank]) for rank, name in enumerate(get_names(voter), 1)
    )


INDICATOR_HEADER = ",".join(f"Choice_1_1:Q:{k}:x:{name}:y" for k in (1, 2, 3) for name in NAMES)
# For each text format: the header, one voter's lines, the footer, and the --format values to try.
TEXT_FORMATS = {
    "typed": ("", lambda v, n: " > ".join(get_names(v)), "", ["typed"]),
    "cvotes": (
        "#/Candidates: A;B;C\n#/Weight Allowed: true\n#/Implicit Ranking: true\n",
        lambda v, n: f"{' > '.join(get_names(v))} ^{v.weight}",
        "",
        ["cvotes"],
    ),
    "abif": ("=A:[A]\n=B:[B]\n=C:[C]\n", lambda v, n: f"1:{'>'.join(get_names(v))}", "", ["abif"]),
    "bare abif": ("", lambda v, n: f"1:{'>'.join(get_names(v))}", "", ["abif"]),
    "preflib": (
        "# NUMBER ALTERNATIVES: 3\n"
        + "".join(f"# ALTERNATIVE NAME {i}: {c}\n" for i, c in enumerate(NAMES, 1)),
        lambda v, n: f"1: {format_numbers(v, ',')}",
        "",
        ["preflib"],
    ),
    "blt": (
        "3 1\n1 0\n",
        lambda v, n: f"1 {format_numbers(v, ' ')} 0",
        '0\n"A" "B" "C" "T"',
        ["blt"],
    ),
    "scottish": (
        "3,1,\n",
        lambda v, n: f"1,{format_numbers(v, ',')},",
        "Candidate 1,A\nCandidate 2,B\nCandidate 3,C",
        ["scottish-csv"],
    ),
    "debian": (
        "".join(f"Option {i}--->: {c}\n" for i, c in enumerate(NAMES, 1)),
        lambda v, n: f"V: {''.join(str(rank or '-') for rank in get_ranks(v))} 5de2",
        "",
        ["debian"],
    ),
    "rank columns": (
        "id,rank1,rank2,rank3,Weight\n",
        lambda v, n: join_cells([n, *pad_names(v), v.weight]),
        "",
        ["rank-columns"],
    ),
    "row numbers": ("#,rank1,rank2,rank3\n", lambda v, n: join_cells([n, *pad_names(v)]), "", []),
    "numbered ranks": ("1,2,3\n", lambda v, n: join_cells(pad_names(v)), "", ["rank-columns"]),
    "headerless ranks": ("", lambda v, n: join_cells(pad_names(v)), "", ["rank-columns"]),
    "titled candidates": (
        "Title\nid,A,B,C\n",
        lambda v, n: join_cells([n, *get_ranks(v)]),
        "",
        ["csv"],
    ),
    "two-cell title": ("Made,today\nA,B,C\n", lambda v, n: join_cells(get_ranks(v)), "", ["csv"]),
    "form grid": ("Q [A],Q [B],Q [C]\n", lambda v, n: join_cells(get_ranks(v)), "", ["csv"]),
    "headerless candidates": ("", lambda v, n: join_cells(get_ranks(v)), "", ["candidate-columns"]),
    "qualtrics": (
        "StartDate,EndDate,Q1_1,Q1_2,Q1_3\nStart Date,End Date,A,B,C\n",
        lambda v, n: join_cells(["s", "e", *get_ranks(v)]),
        "",
        [],
    ),
    "indicators": (f"{INDICATOR_HEADER}\n", lambda v, n: format_indicators(v), "", []),
    "ranking column": (
        "id,ranking\n",
        lambda v, n: f"{n},{';'.join(get_names(v))};",
        "",
        ["ranking-column"],
    ),
    "long": ("voter,item,rank\n", format_long, "", ["long"]),
}


def build_text(format_name, voters):
    header, format_voter, footer, _ = TEXT_FORMATS[format_name]
    if format_name == "scottish":  # There, a line such as "3,2,1" is three voters.
        voters = [
            v._replace(hostile_line=re.sub(r"^\d++,", "1,", v.hostile_line or "")) for v in voters
        ]
    lines = [voter.hostile_line or format_voter(voter, n) for n, voter in enumerate(voters, 10)]
    return (header + "\n".join([*lines, footer])).encode(errors="surrogateescape")


def accept_under_epsilon(read_source, *arguments):
    try:
        tally = read_source(*arguments)
        check_privacy_preconditions(tally, None)
    except dpc.InputError:
        return None
    return tally


def get_schema(tally):
    source = tally.summary.sources[0]
    return (
        tally.candidates,
        source.unranked,
        source.direction,
        source.count_column,
        source.weight_column,
    )


def check_neighbours(tallies, statistics):
    accepted = [tally for tally in tallies if tally is not None]
    statistics["pairs"] += max(len(accepted) - 1, 0)
    for index, tally in enumerate(accepted):
        for other in accepted[:index]:
            assert get_schema(tally) == get_schema(other)
            bound = 2 * (MAX_WEIGHT if tally.provenance.largest_weight else 1)
            assert np.abs(np.array(tally.margins) - np.array(other.margins)).max() <= bound


def run_property(check, strategy, example_count):
    """Return the number of pairs in which both inputs were accepted."""
    statistics = Counter()

    @settings(
        max_examples=example_count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(neighbouring_electorates(), strategy)
    def check_example(electorates, argument):
        check_neighbours(
            [accept_under_epsilon(check, voters, argument) for voters in electorates],
            statistics,
        )

    check_example()
    return statistics["pairs"]


def generate_options(formats):
    return st.fixed_dictionaries(
        {
            "max_weight": st.just(MAX_WEIGHT),
            "candidates": st.sampled_from([NAMES, NAMES, None]),
            "ignore_unlisted": st.booleans(),
            "format": st.sampled_from([*formats, None]),
        }
    )


@pytest.mark.parametrize("format_name", TEXT_FORMATS)
def test_no_voter_changes_how_a_text_file_is_read(format_name):
    formats = TEXT_FORMATS[format_name][3]
    extra_options = [{}]
    if "headerless" in format_name:
        headerless = {"no_header": True, "format": formats[0], "candidates": NAMES}
        extra_options = [headerless, headerless, {}, {"columns": "1-3"}, {"scores": True}]
    extra_options += {
        "row numbers": [{"ignore_columns": "#"}],
        "two-cell title": [{"columns": "A,B,C"}],
    }.get(format_name, [])

    def read_text(voters, arguments):
        name, options, extra = arguments
        return read_files([InputFile(name, build_text(format_name, voters))], **options | extra)

    names = st.sampled_from(["ballots", "ballots.txt", "ballots.csv"])
    strategy = st.tuples(names, generate_options(formats), st.sampled_from(extra_options))
    assert run_property(read_text, strategy, 60) >= 5


def build_long_columns(voters):
    rows = [
        (n, name, k) for n, voter in enumerate(voters) for k, name in enumerate(get_names(voter), 1)
    ]
    return dict(zip(["voter", "item", "rank"], map(list, zip(*rows, strict=True)), strict=True))


def build_rank_columns(voters):
    columns = {f"rank{k + 1}": [pad_names(voter)[k] for voter in voters] for k in range(3)}
    return columns | {"Votes": [voter.weight for voter in voters]}


def pivot_with_pandas(voters):
    return pd.DataFrame(build_long_columns(voters)).pivot(
        index="voter", columns="item", values="rank"
    )


def save_to_file(save):
    file = io.BytesIO()
    save(file)
    return InputFile("ballots", file.getvalue())


def build_workbook(voters):
    workbook = Workbook()
    workbook.active.append(["rank1", "rank2", "rank3"])
    for voter in voters:
        workbook.active.append(
            ascii(voter.hostile_line)[1:-1].split(",") if voter.hostile_line else pad_names(voter)
        )
    return save_to_file(workbook.save)


def count_rankings(voters):
    return Counter(tuple(get_names(voter)) for voter in voters)


def build_counted_file(format_name, voters):
    counts = Counter(tuple(voter.ranking) for voter in voters)
    ballots = [([[index] for index in ranking], count) for ranking, count in counts.items()]
    return InputFile("x", support.format_election(format_name, (NAMES, ballots)).encode())


def build_weighted_frame(voters):
    frame = pd.DataFrame(build_rank_columns(voters))
    return frame, {"weights": frame["Votes"]}


OBJECT_SOURCES = {
    "lists": lambda v: (list(map(get_names, v)), {"weights": [voter.weight for voter in v]}),
    "counted lists": lambda v: (
        list(count_rankings(v)),
        {"counts": list(count_rankings(v).values())},
    ),
    "array": lambda v: (
        np.array([[*voter.ranking, 0, len(voter.write_ins) * 2][:3] for voter in v]),
        {},
    ),
    "problem": lambda v: (
        {
            "candidates": NAMES,
            "ballots": [{"ranking": get_names(x), "weight": x.weight} for x in v],
        },
        {},
    ),
    "weight column": lambda v: (pl.DataFrame(build_rank_columns(v)), {"weights": "Votes"}),
    "weight series": build_weighted_frame,
    "long frame": lambda v: (pl.DataFrame(build_long_columns(v)), {}),
    "list column": lambda v: (pl.DataFrame({"ranking": list(map(get_names, v))}), {}),
    "pandas pivot": lambda v: (pivot_with_pandas(v), {}),
    "filled pivot": lambda v: (pivot_with_pandas(v).fillna(5), {"ranks": True}),
    "polars pivot": lambda v: (
        pl.DataFrame(build_long_columns(v)).pivot("item", index="voter"),
        {},
    ),
    "pivot as csv": lambda v: (
        save_to_file(pivot_with_pandas(v).fillna(0).to_csv),
        {"scores": True},
    ),
    "parquet": lambda v: (
        save_to_file(lambda file: parquet.write_table(pa.table(build_long_columns(v)), file)),
        {},
    ),
    "workbook": lambda v: (build_workbook(v), {}),
    **{
        f"counted {name}": lambda v, name=name: (build_counted_file(name, v), {})
        for name in support.WRITERS
    },
}


@pytest.mark.parametrize("source_name", OBJECT_SOURCES)
def test_no_voter_changes_how_an_object_is_read(source_name):
    def read_object(voters, options):
        source, extra_options = OBJECT_SOURCES[source_name](voters)
        return dpc.tally(source, **options, **extra_options)

    example_count = 10 if source_name.startswith(("counted", "workbook")) else 30
    assert run_property(read_object, generate_options([]), example_count) >= 3


@pytest.mark.parametrize("format_name", ["typed", "rank columns", "form grid", "long"])
def test_no_voter_changes_a_probability_by_more_than_epsilon_in_the_cli(format_name):
    compared = []

    @settings(max_examples=10, derandomize=True, database=None, deadline=None)
    @given(neighbouring_electorates())
    def check_example(electorates):
        arguments = [
            "law",
            "-",
            "--json",
            "--epsilon",
            "1",
            "--candidates",
            "A,B,C",
            "--max-weight",
            "3",
        ]
        outcomes = [
            CliRunner().invoke(commands, arguments, build_text(format_name, v)) for v in electorates
        ]
        assert {outcome.exit_code for outcome in outcomes} <= {0, 2}
        laws = np.array(
            [json.loads(o.stdout)["probabilities"] for o in outcomes if not o.exit_code]
        )
        if len(laws) > 1:
            compared.append(laws)
            assert np.ptp(np.log(laws), axis=0).max() <= 1 + 1e-9

    check_example()
    assert compared
