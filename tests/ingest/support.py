"""Random elections, a writer for each format, and the reference's margins to compare with."""

import csv
import io
import json
from collections import namedtuple

from dpcondorcet_reference import count_ballots

NAMES = ["Ash", "Zoë Birch", "NA", "007", "O'Neil", "蘇業", "Elm-Oak", "Smith, J"]

# A ballot is its groups of tied candidates' numbers, best first, and how many voters cast it.
Election = namedtuple("Election", "names ballots")


def generate_groups(rng, m, ties):
    groups = []
    for candidate in rng.sample(range(m), rng.randint(0, m)):
        if groups and ties and rng.random() < 0.3:
            groups[-1].append(candidate)
        else:
            groups.append([candidate])
    return groups


def generate_election(rng, ties=True):
    names = rng.sample(NAMES, rng.randint(2, 6))
    ballots = [
        (generate_groups(rng, len(names), ties), rng.choice([1, 1, 2, 5]))
        for _ in range(rng.randint(1, 7))
    ]
    return Election(names, ballots)


def convert_to_ranks(groups, m, unranked="last"):
    rank = {}
    for index, group in enumerate(groups):
        for candidate in group:
            rank.setdefault(candidate, index)
    return [rank.get(c, len(groups) if unranked == "last" else None) for c in range(m)]


def count_with_reference(names, ballots):
    """The reference's total and margins, keyed by name."""
    election = count_ballots(names, ballots)
    pairs = [(a, b) for a in range(len(names)) for b in range(len(names))]
    return election.total, {(names[a], names[b]): election.get_margin(a, b) for a, b in pairs}


def compute_expected_margins(election, unranked="last"):
    m = len(election.names)
    return count_with_reference(
        election.names, [(convert_to_ranks(g, m, unranked), n) for g, n in election.ballots]
    )


def get_margins(tally):
    names = tally.candidates
    rows = zip(names, tally.margins, strict=True)
    return tally.total, {(a, b): w for a, row in rows for b, w in zip(names, row, strict=True)}


def _join_groups(groups, label, tie_separator, separator):
    return separator.join(tie_separator.join(map(label, group)) for group in groups)


def _format_number(candidate):
    return str(candidate + 1)


def _format_braces(groups):
    parts = [_join_groups([group], _format_number, ",", "") for group in groups]
    return ",".join(f"{{{part}}}" if "," in part else part for part in parts)


def _format_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().splitlines()


def write_preflib(names, ballots):
    yield from ("# DATA TYPE: toi", f"# NUMBER VOTERS: {sum(n for _, n in ballots)}")
    yield from (f"# ALTERNATIVE NAME {i}: {name}" for i, name in enumerate(names, 1))
    yield from (f"{n}: {_format_braces(groups)}" for groups, n in ballots)


def write_old_preflib(names, ballots):
    voters = sum(n for _, n in ballots)
    yield str(len(names))
    yield from (f"{i},{name} " for i, name in enumerate(names, 1))
    yield f"{voters},{voters},{len(ballots)}"
    yield from (f"{n},{_format_braces(groups)}" for groups, n in ballots)


def write_blt(names, ballots):
    yield f"{len(names)} 1"
    yield from (f"{n} {_join_groups(groups, _format_number, '=', ' ')} 0" for groups, n in ballots)
    yield from ("0", *(f'"{name}"' for name in names), '"Title"')


def write_scottish(names, ballots):
    yield f"{len(names)},1,"
    yield from (f"{n},{_join_groups(groups, _format_number, '', ',')}," for groups, n in ballots)
    yield from (f'"Candidate {i}","{name}","Party",' for i, name in enumerate(names, 1))
    yield '"Title",'


def write_abif(names, ballots):
    yield from (f"=c{i}:[{name}]" for i, name in enumerate(names))
    yield from (f"{n}:{_join_groups(groups, 'c{}'.format, '=', '>')}" for groups, n in ballots)


def write_abif_scores(names, ballots):
    yield from (f"=c{i}:[{name}]" for i, name in enumerate(names))
    for groups, n in ballots:
        scored = [f"[{names[c]}]/{9 - index}" for index, g in enumerate(groups) for c in g]
        yield f"{n}: {', '.join(sorted(scored))}"


def write_typed(names, ballots):
    for groups, n in ballots:
        yield from [_join_groups(groups, names.__getitem__, " = ", " > ") or "/EMPTY_RANKING/"] * n


def write_cvotes(names, ballots):
    yield f"#/Candidates: {' ; '.join(names)}"
    for groups, n in ballots:
        yield f"tag || {next(write_typed(names, [(groups, 1)]))} * {n} # comment"


def write_debian(names, ballots):
    yield "Tally Sheet for the votes cast."
    yield from (f"  |/ Option {i}--->: {name}" for i, name in enumerate(names, 1))
    for groups, n in ballots:
        ranks = convert_to_ranks(groups, len(names), "ignored")
        yield from [f"V: {''.join('-' if r is None else str(r + 1) for r in ranks)} 5de2"] * n


def build_rank_rows(names, ballots):
    yield ["Ballot ID", *(f"Choice {rank + 1}" for rank in range(len(names))), "Count"]
    for voter, (groups, n) in enumerate(ballots):
        cells = ["|".join(names[c] for c in group) for group in groups]
        yield [voter, *cells, *[""] * (len(names) - len(cells)), n]


def build_candidate_rows(names, ballots):
    yield ["id", *names, "#"]
    for voter, (groups, n) in enumerate(ballots):
        ranks = convert_to_ranks(groups, len(names), "ignored")
        yield [voter, *("" if rank is None else rank + 1 for rank in ranks), n]


def write_problem(names, ballots):
    listed = [
        {"ranking": [[names[c] for c in group] for group in groups], "count": n}
        for groups, n in ballots
    ]
    return json.dumps({"candidates": names, "ballots": listed}, indent=1).splitlines()


WRITERS = {
    "preflib": write_preflib,
    "old preflib": write_old_preflib,
    "blt": write_blt,
    "scottish": write_scottish,
    "abif": write_abif,
    "abif scores": write_abif_scores,
    "typed": write_typed,
    "cvotes": write_cvotes,
    "debian": write_debian,
    "rank columns": lambda *election: _format_csv(build_rank_rows(*election)),
    "rank columns, tabs": lambda *election: _format_csv(build_rank_rows(*election), "\t"),
    "candidate columns": lambda *election: _format_csv(build_candidate_rows(*election)),
    "candidate columns, semicolons": lambda *election: _format_csv(
        build_candidate_rows(*election), ";"
    ),
    "problem": write_problem,
}
UNDECLARED = ("typed", *(name for name in WRITERS if "columns" in name))


def generate_case(format_name, rng):
    """An election that the format can hold, and the options that it needs."""
    election = generate_election(rng, ties=format_name != "scottish")
    return election, {"candidates": election.names} if format_name in UNDECLARED else {}


def format_election(format_name, election):
    return "\n".join(WRITERS[format_name](*election)) + "\n"
