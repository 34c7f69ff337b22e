"""Each format's details. The expected result is given as the intended plain rankings."""

from fractions import Fraction

import pytest

import dpcondorcet as dpc
from ingest.support import get_margins

AB_BA = [["A", "B", "C"], ["A", "B", "C"], ["B", "A"]]
NAMES = "# ALTERNATIVE NAME 1: A\n# ALTERNATIVE NAME 2: B\n# ALTERNATIVE NAME 3: C\n"
BLT = "3 1\n2 1 2 3 0\n1 2 1 0\n0\n"

SAME_AS_CLEAN = [
    NAMES + "2: 1, 2, 3\n 1 : 2,1 \n0: 3\n",
    NAMES + "2: {1},{},2,03\n1: 2,1,2\n",
    "# ALTERNATIVE NAME 0: A\n# ALTERNATIVE NAME 5: B\n# ALTERNATIVE NAME 2: C\n2: 0,5\n1: 5,0",
    BLT + '"A" "B" "C" "Title"',
    BLT + '"A" "Red"\n"B"\n"C" "Blue"\nTitle\nmore text',
    BLT + "A\nB\nC\nTitle",
    BLT + '"A" "Red" "x"\n"B" "Blue" "y"\n"C" "Red" "z"\n"Title"',
    BLT + '"A" (Red)\n"B" (Blue)\n"C" (Red)\n"Title"',
    BLT + '"A",,\n"""B"" ""Blue""",\nC "Green"\n"Title"',
    BLT + "# ALTERNATIVE NAME 1: A\n# ALTERNATIVE NAME 2: B\n# ALTERNATIVE NAME 3: C\nTitle",
    '/* a\nb */ 3 1\n(x) 1 2 /* c */ 0\n(y z) 1 2 3 0\n(z) 2 1 0\n0\n"A" "B" "C" "/* T"',
    'x:[A]\ny:[B]\n2:x>y>"C"\n1:y>x',
    '4 1 # two\n-4\n2 4 1 - 2 3 0\n1 2 1 0,,\n0 3 0\n0 # end\n"A" # one\n"B"\n"C"\n"#D"\n"T"',
    '4 1\n[nick a b c d]\n[withdrawn d] [tie a b]\n2 a = d b c 0\n1 b 1 0\n0\n"A" "B" "C" "D" "T"',
    '3\t1\n2\t1\t2\t3\t0\n1\t2\t1\t0\n0\n"A"\n"B"\n"C"\nTitle',
    'sep=;\n3;1;\n2;1;2;3;\n1;2;1;\n"Candidate 1";"A";\nCandidate 2;B\nCandidate 3;C\n""""T"""";',
    '{title: "x"}\n=a:[A]\n2: a/3 > "B"/2 > [C]/0 # why\n1: A/05,B/10',
    "[A]: x\n[B]: y\n2 * x>y>C\n1 * y>x",
    "2:x>y>C\n1:y>x\n=x:[A]\n=y:[B]",
    "A>B>C\n\n a  >  b>c # again\nB > A > B\n",
    "```\nA -> B -> C * 2\nB → A,,\n,,\n```",
    '"A > B > C"\n"A > B > C"\n"B > A"',
    "#/candidates: A;B;C\n#/Number of Seats: 2\nt, u || A > X > B ^9 * 2\nB > A",
    "rank1,rank2,rank3\nA,B,C\n a ,b,c\nB,undervote,A",
    "Third choice;First choice;Second choice\nC;A;B\nC;A;B\n;B;A",
    "Vote, 2026\n\n1st|2nd|3rd|COUNT\nA|B|C|2.0\n|||\nB|A||1",
    "Made:,today\nid,Rank 1,Rank 2,Rank 3\n1,A,B,C\n2,A,B,C\n3,B,A",
    "Mayor Choice 2 (45),Mayor Choice 1 (40),Mayor Choice 3 (50)\nB,A,C\nB,A,C\nA,B,overvote",
    "2ND CHOICE WARD 5,1ST CHOICE WARD 5,3RD CHOICE WARD 5,#\nB,A,C,2\nA,B,-,1",
    'Q [First],Q [Second],Q [Third],Why?\nA,B,C,"a,\nb"\nA,B,C,\nB,A,,',
    "id,rank1,rank2,rank3\n# 1,A,B,C\n# 2,A,B,C\n# a note,,,\n# 3,B,A,",
    "rank1,rank2,rank3\nA,B,C\n# second box\nrank1,rank2,rank3\nA,B,C\nB,A",
    "| A | B | C |\n|---|:-:|--:|\n| 1 | 2 | 3 |\n| 1 | 2 | 3 |\n| 2 | 1 | |",
    "rank1 | rank2 | rank3\n:--- | --- | ---\nA | B | C\nA | B | C\nB | A |",
    "rank1,rank2,rank3,Count,Total\nA,B,C,2,2\nB,A,,1,3",
    "Q1_2,Q1_1,Q1_3\nB,A,C\nB,A,C\nA,B,",
    "1,2,3\nA,B,C\nA,B,C\nB,A,",
    "rank1,rank2,Votes\nA,B,2\nB,A,1\nC,,0",
    "Ward,A,B,C\nNorth,1,2,3\nNorth,1,2,3\nEast,2,1,",
    ",A,B,C\n0,1.0,2.0,3.0\n1,1,2,3\n2,2,1,n/a",
    "A;B;C\n1,0;2,0;3,0\n1;2;3\n2;1;-",
    "Made,today\nVoter ID,Email,A,B,C,Comments\n1,a@x,1,2,3,hi\n2,,1,2,3,\n3,,2,1,,",
    "Time,Rank; best first [A],Rank; best first [B],Rank; best first [C],Job\n"
    "1,1st,2nd,3rd,x\n2,First choice,2 (fine),3,y\n3,Rank 2,#1,,z",
    "Option 1--->: A\nOption 2-->: B\nOption 3->: C\nV: 12A x\nV: 123 y\nV: 21- z\nThe end",
    '{"problem": {"candidates": ["A", "B", "C"], "title": "x", "ballots": '
    '[{"ranking": ["a", "B"], "count": 2}, {"ranking": ["B", ["A"]]}]}}',
]


@pytest.mark.parametrize("text", SAME_AS_CLEAN)
def test_variant_matches_the_clean_election(text, read_tally):
    assert get_margins(read_tally(text)) == get_margins(dpc.tally(AB_BA))


def test_scores_may_be_high_for_one_candidate_alone(read_tally):
    assert read_tally("A,B,C\n9,2,1\n8,2,1\n7,1,2", scores=True).condorcet_winner == "A"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Email,Mood\nann@x.org,good\nbob@x.org,bad", "no header was recognised"),
        ("ann@x.org,A,B\nbob@x.org,1,2", "line 2: the cell in column 1 is not a number"),
        ("ann@x.org,A,B\nbob@x.org,B,A", "no header was recognised"),
    ],
)
def test_a_ballot_taken_for_the_header_does_not_show_its_address(text, message, read_tally):
    with pytest.raises(dpc.InputError, match=message) as error_info:
        read_tally(text, "x.csv")
    assert "@" not in str(error_info.value)


TWO_CONTESTS = "Chair [A],Chair [B],Chair [C],Clerk [X],Clerk [Y]\n1,2,3,1,2\n1,2,3,1,2\n2,1,,1,2"
ABC = ["A", "B", "C"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("A,B,C\n9,5,0\n2.5,-1,-2\n1,3,", {"scores": True}),
        ("A,B,C\n1,2,99\n10,20,30\n22,12,", {"ranks": True}),
        ("rank1,rank2,rank3,Total votes\nA,B,C,2\nB,A,,1", {"count_column": "total votes"}),
        ("Number of people,A,B,C\n2,1,2,3\n1,2,1,", {"count_column": 1}),
        ("#,A,B,C\n2,1,2,3\n1,2,1,", {"count_column": "#"}),
        ("#,A,B,C\n1,1,2,3\n2,1,2,3\n3,2,1,", {"ignore_columns": "#"}),
        (BLT + "A\nB\nC", {"candidates": ABC}),
        (BLT + '"A ""Red"""\n"Blue ""B"" "\nC\nTitle', {"candidates": ABC}),
        ("rank1,rank2,Total\nA,B,9\nA,B,9\nB,A,9", {"columns": "rank", "candidates": ABC}),
        (TWO_CONTESTS, {"columns": "chair"}),
        (TWO_CONTESTS, {"columns": "1-3"}),
        ("Shoe,A,B,C\n41,1,2,3\n42,1,2,3\n43,2,1,", {"columns": "A,B,C"}),
        ("Who,A,B,C\nx,1,2,3\ny,1,2,3\nz,2,1,", {"candidates": ABC, "ignore_unlisted": True}),
        ("Best,Next,Worst\nA,B,C\nA,B,C\nB,A,", {"columns": "Best,Next,Worst"}),
        ("A > X > B * 2\nB > A = Y", {"candidates": ABC, "ignore_unlisted": True}),
        (BLT.replace("3 0", "0") + "a\nb\nX\nTitle", {"candidates": ABC, "ignore_unlisted": True}),
        ("#/Implicit Ranking: false\nA > B > C * 2\nB > A", {"unranked": "last"}),
    ],
)
def test_flag_resolves_ambiguity(text, options, read_tally):
    assert get_margins(read_tally(text, **options)) == get_margins(dpc.tally(AB_BA))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no ballots"),
        ("rank1,rank2\n", "no ballots"),
        ("Ash > Birch\nBirch > As\0h\n", "line 2: this is not text"),
        ("A > A", "fewer than two"),
        ("Ash\nBirch", "--format"),
        ("# NUMBER VOTERS: 9\n" + NAMES + "2: 1\n", "line 1: the header says 9 voters"),
        ("# NUMBER ALTERNATIVES: 4\n" + NAMES, "says 4 alternatives but names 3"),
        ("# DATA TYPE: soc\n" + NAMES + "2: 1,2", "line 5: the last ballot is truncated"),
        ("# DATA TYPE: cat\n" + NAMES, "line 1: .* no rankings"),
        (NAMES + "1: 1\n1: 1\n1: 4\n1: 5", "line 6: '4' is not the number"),
        (NAMES + "1: {1,2\n1: 3}", "line 4: the braces"),
        (NAMES + "1: 1,2\n1: 1:2", "line 5: '1:2' is not the number"),
        (NAMES + "1: 1 2", "line 4: '1 2' is not the number"),
        (NAMES + "1,2", "line 4: the line is truncated"),
        (NAMES + "1: 4294967297", "line 4: '4294967297' is not"),
        (NAMES + "-1: 1", "line 4: the count must be at least 0; got -1"),
        ("3 1\n2 1 2", "line 2: the ballot does not end in 0"),
        (BLT + '"A" "Red"\n"B" "Blue"', "line 5: 3 names should follow"),
        (BLT + '"A"\n"B"\n"C', "no closing quote"),
        (BLT + '"A"\n"B"\n"Title"', "could be the title"),
        (BLT + '"A" "B"\n"C"\n"Title"', "a party or the next name"),
        (BLT + '"A" "B" "C" "T"\n' + BLT, "line 6: a ballot or a BLT header follows"),
        ("3 1\n0\n1 2 0\n0\nA\nB\nC\nT", "line 3: a ballot or a BLT header follows"),
        ("3 1\n/* 1 2 0\n0\nA\nB\nC\nT", "not closed"),
        ("2 1 5 2 1 0 0 A B Title", "line breaks"),
        ("2,1\n1,1\nCandidate 1,A\nCandidate 2,B\nT\n2,1\n1,2", "line 6: a ballot or another"),
        (NAMES + "1: 1\n# ALTERNATIVE NAME 1: B\n1: 1", "line 5: the names change"),
        ("Option 1->: A\nOption 2->: B\nV: 12 x\nOption 1->: B", "line 4: the options change"),
        ("Option 1->: A\nOption 2->: B\nV: 12 x\nv 21 5de2", "line 4: .* does not start with V:"),
        ("#/Candidates: A; B, C; D\nA > B > D", "line 2: 'B' is only part .* semicolons"),
        ("#/Candidates: A, B\nA > B", "line 1: .* semicolons"),
        ("#/Candidates: A;B\n1: A > B", "line 2: '1: A' contains listed names"),
        ("#/Candidates: A;B\na > B", "line 2: .* letter case"),
        ("#/Candidates: A;B\nX > Y", "every name"),
        ("#/Candidates: A;B\nbob,A > B", "line 2: 'bob,A' contains listed names"),
        ("C# > Java\nJava > C#", "line 1: a # may be part of a name"),
        ("Plan #1 > Plan #2", "line 1: a # may be part of a name"),
        ("3: A,B", "line 1: commas give no order"),
        ("3: A/1>B/2,C/0", "different orders"),
        ("A > B\n#/Implicit Ranking: false", "line 2: implicit ranking is set too late"),
        ("A > B\nA, B", "more than a name"),
        ("A > B\n3 x A > B", "more than a name"),
        ("A > B\nB < A", "contains <"),
        ("#/Weight Allowed: true\nA > B ^0", "line 2: the weight is 0"),
        ("Option 1->: A\nOption 2->: B\nV: 12 x\nV: 1", "line 4: the vote does not have 2"),
        ('rank1,rank2,Why?\nA,B,"x\ny"\n"A,B\nB,A', "line 4: a quote is not closed"),
        ('rank1,rank2,Why?\nA,B,"x\ny"\nA,B,C,D', "line 4: the row has more cells"),
        ("rank1,rank2,Count\nA,B,2\nTotal,,2", "line 3: the row is a total"),
        ("rank1;rank2;Count\nA;B;1.200", "thousands or a decimal"),
        ("rank1,rank2,Count,#\nA,B,1,1", "both 'Count' and '#'"),
        ("Chair 1st choice,Chair 2nd choice,Clerk 1st choice\nA,B,C", "--columns"),
        (TWO_CONTESTS, "several questions"),
        ("1,2,3\n2,1,3", "--format rank-columns"),
        ("A,B,Ward\n1,2,3", "'Ward' may or may not"),
        ("Slack,Email,Post\n1,2,3", "'Email' may or may not"),
        ("Zettel,A,B\n" + "".join(f"{n},1,2\n" for n in range(1, 7)), "'Zettel' may or may not"),
        ("A,B,Shoe,Alter\n1,2,41,30\n2,1,42,55\n1,,38,19", "'Shoe' may or may not"),
        ("rank1,rank2,Total\nA,B,30\nB,A,2", "'Total' may hold the number of voters"),
        ("Shares,rank1,rank2\n30,A,B\n2,B,A", "'Shares' may hold the number of voters"),
        ("id,A,B\n1,1,2\n2,2,1\nAverage,1.5,1.5", "line 4: the last row equals .* the average"),
        ("A > B (3)\nB > A (2)", "'B \\(3\\)' looks like more than a name"),
        ("A > B ~ C\nC > B > A", "'B ~ C' looks like more than a name"),
        ("A > (B = C)\nC > B > A", "'\\(B' looks like more than a name"),
        ("A > {B, C}\nC > B > A", "'{B, C}' looks like more than a name"),
        ("A > B // mine\nB > A", "'B // mine' looks like more than a name"),
        ("A > B.\nB > A.", "'B.' looks like more than a name"),
        ("A,B\n0,1", "--scores"),
        ("Born,A,B\n1987,1,2", "under 'Born' exceeds the number"),
        ("# note\nBoard vote\nA > B", "line 2: this may be a title"),
        ('{"candidates": ["A", "B"], "ballots": [{"ranking": [true]}]}', "True or False"),
        ("A,A\n1,2", "two candidates are named 'A'"),
        ("A,B,C\nB,A,C", "one ballot in an unsupported notation"),
        ("Who,A,B\nx,1st,2nd\ny,2nd,1st\nz,1st,2nd", "line 2: the cell under 'Who'"),
        ("Zoë > A\n".encode() + b"B > \xff", "line 2: this is not utf-8"),
        ('{"candidates": ["A", "B"],\n"ballots": [', "line 2: the JSON is malformed"),
        ('{"ballots": [{"ranking": []},\n{"ranking": [], "weight": 0}]}', "line 2: the weight"),
        ('{"ballots": [{"ranking": [], "wieght": 2}]}', "no field 'wieght'"),
        ('{"ballots": [],\n"mechanism": "x"}', "line 2: .*mechanism"),
        ('{"ballots": [],\n"beta": 1,\n"epsilon": 1}', "line 3: both beta and epsilon"),
        ('{"ballots": [], "mechansim": "rr"}', "write 'mechanism'"),
        ('{"ballots": [], "beta": 1, "beta": 2}', "given twice"),
    ],
)
def test_invalid_input_is_rejected_with_its_location_and_cause(text, message, read_tally):
    with pytest.raises(dpc.InputError, match=message):
        read_tally(text)


def test_an_unlisted_name_gets_its_line_and_the_nearest_name(read_tally):
    with pytest.raises(dpc.InputError, match=r"line 3: 'Brich' .* nearest is 'Birch'"):
        read_tally("rank1,rank2\nAsh,Birch\nBrich,Ash", candidates=["Ash", "Birch"])
    with pytest.raises(dpc.InputError, match="line 3: 'C' is not a listed"):
        read_tally(NAMES + "1: 1", candidates=["A", "B"])


def test_a_ballot_is_never_taken_for_a_missing_header(read_tally):
    with pytest.raises(dpc.InputError, match="the first row is a ballot"):
        read_tally("A,B\nB,A\nA,B", columns="1-2")


def test_no_opinion_is_compared_with_nobody(read_tally):
    assert read_tally("A,B,C\n1,No opinion,").margins == [[0, 0, 1], [0, 0, 0], [-1, 0, 0]]


def test_an_overvote_of_named_candidates_is_a_tie(read_tally):
    tally = read_tally('rank1,rank2\nA|B,C\n"A\nC",B')
    assert tally == dpc.tally([[["A", "B"], "C"], [["A", "C"], "B"]])


def test_numbered_candidates_may_share_a_name(read_tally):
    assert read_tally(BLT + "Lee\nLee\nKim\nTitle").candidates == ["Lee", "Lee (2)", "Kim"]


def test_two_names_on_one_line_are_not_a_name_and_a_party(read_tally):
    assert read_tally('2 1\n1 1 0\n0\n"A" "B"\n"Title"').candidates == ["A", "B"]
    assert read_tally('2 1\n1 1 0\n0\n"A" "Red"\n"B" "Blue"\n"Title"').candidates == ["A", "B"]


@pytest.mark.parametrize(
    ("row", "total"),
    [(',"1,200"', 1200), (",1 200", 1200), (",1.2e3", 1200), (',"1,200.5"', Fraction(2401, 2))],
)
def test_counts_as_spreadsheets_write_them(row, total, read_tally):
    assert read_tally(f"rank1,rank2,Count\nA,B{row}").total == total


def test_counts_beyond_64_bits_stay_exact(read_tally):
    assert read_tally(f"{2**70 + 1}: A>B\n{2**70}: B>A").margins == [[0, 1], [-1, 0]]


@pytest.mark.parametrize(
    ("text", "largest_weight"),
    [
        ("7: A>B", None),
        ("7.5: A>B\n9: B>A", Fraction(15, 2)),
        ("#/Weight Allowed: true\nA > B ^3 * 7", 3),
        ("A,B,Weight\n1,2,4", 4),
    ],
)
def test_a_count_is_many_voters_and_a_weight_is_one(text, largest_weight, read_tally):
    assert read_tally(text).provenance.largest_weight == largest_weight


def test_weight_above_max_weight_is_rejected_with_its_line(read_tally):
    with pytest.raises(dpc.InputError, match="line 3: the weight 5 exceeds"):
        read_tally("A,B,Weight\n1,2,4\n2,1,5", max_weight=4)


@pytest.mark.parametrize(
    ("content", "name", "remedy"),
    [
        ("rank1,rank2,Why?\nA,B,é".encode("cp1252"), "x.csv", {"encoding": "cp1252"}),
        ("2: A>B", "x.txt", {"format": "abif"}),
        ("Made,today\nrank1,rank2\nA,B", "x.csv", {"columns": "rank1,rank2"}),
    ],
)
def test_epsilon_rejects_an_inferred_schema_and_names_the_flag(content, name, remedy, read_tally):
    [flag] = remedy
    with pytest.raises(dpc.InputError, match=f"{name}: .*--{flag}"):
        dpc.law(read_tally(content, name, candidates=["A", "B"]), epsilon=1)
    assert dpc.draw(read_tally(content, name, candidates=["A", "B"], **remedy), epsilon=99) == "A"


def test_a_name_that_an_abif_ballot_adds_makes_the_list_undeclared(read_tally):
    text = "=a:[A]\n=b:[B]\n1: a>b\n"
    assert read_tally(text).provenance.is_declared
    assert not read_tally(text + "1: c").provenance.is_declared
    assert read_tally(text + "1: c", ignore_unlisted=True).provenance.is_declared


def test_problem_parameters_are_exact_and_flags_override_them(read_tally):
    text = (
        '{"candidates": ["a", "A", " a"], "ballots": [{"ranking": ["A"], "weight": 0.1}], '
        '"mechanism": "LAP", "epsilon": 1e-400, "precision": 9, "unranked": "ignored"}'
    )
    tally = read_tally(text)
    assert (tally.defaults.mechanism, tally.defaults.precision) == ("lap", 9)
    assert (tally.defaults.epsilon, tally.total) == (Fraction(1, 10**400), Fraction(1, 10))
    assert tally.condorcet_winner is None
    assert read_tally(text, unranked="last").condorcet_winner == "A"


def test_yes_and_no_are_candidates(read_tally):
    assert read_tally("Yes,No,Abstain\n1,2,3").candidates == ["Yes", "No", "Abstain"]


def test_numbers_as_names_in_rank_columns(read_tally):
    assert read_tally("rank1,rank2\n1,2.0\n2,\n007,1.0").candidates == ["1", "2", "007"]
    assert read_tally("rank1,rank2\n2,1", candidates=[1, 2]).condorcet_winner == 2


def test_arrow_does_not_consume_a_trailing_hyphen(read_tally):
    assert read_tally("#/Candidates: A;A-;B\nA->B").condorcet_winner == "A-"


def test_no_opinion_on_short_ballots_of_a_long_list(read_tally):
    header = ",".join(f"c{number}x" for number in range(60))
    margins = read_tally(f"{header}\n1,No opinion,2").margins
    assert [row[:4] for row in margins[:2]] == [[0, 0, 1, 1], [0, 0, 0, 0]]


def test_typed_format_is_inferred_with_ignore_unlisted(read_tally):
    options = {"candidates": ["A", "B"], "ignore_unlisted": True}
    assert "--format typed" in read_tally("A > B", "ballots", **options).provenance.inferences[0]
    assert not read_tally("A > B", "ballots.txt", **options).provenance.inferences


def test_no_ballot_chooses_the_separator_of_a_single_column(read_tally):
    tally = read_tally("rank1\nA\nB;C", candidates=["A", "B;C"], format="table")
    assert (tally.margins[0], tally.provenance.inferences) == ([0, 0], ())


@pytest.mark.parametrize("digits", range(1, 22))
def test_preflib_counts_of_every_length(digits, read_tally):
    count = int("987654321987654321987"[:digits])
    assert read_tally(NAMES + f"{count}: 3,1\n1: 01\n").margins[2] == [count - 1, count, 0]
