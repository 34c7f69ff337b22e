"""Random elections, written in each format."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Rankings = list[list[int]]


def generate_rankings(n: int, m: int) -> NDArray[np.int64]:
    return np.random.default_rng(n + m).permuted(np.tile(np.arange(m), (n, 1)), axis=1)


def format_name(candidate: int) -> str:
    return f"Cand{candidate:03}"


def _join_numbers(ranking: list[int], separator: str) -> str:
    return separator.join(str(candidate + 1) for candidate in ranking)


def _convert_to_ranks(ranking: list[int]) -> list[int]:
    return [ranking.index(candidate) + 1 for candidate in range(len(ranking))]


def _format_preflib(rankings: Rankings, m: int) -> Iterator[str]:
    yield from ("# DATA TYPE: soc", f"# NUMBER ALTERNATIVES: {m}")
    yield f"# NUMBER VOTERS: {len(rankings)}"
    yield from (f"# ALTERNATIVE NAME {c + 1}: {format_name(c)}" for c in range(m))
    # The format lists each order once.
    counts: dict[str, int] = {}
    for ranking in rankings:
        order = _join_numbers(ranking, ",")
        counts[order] = counts.get(order, 0) + 1
    yield from (f"{count}: {order}" for order, count in counts.items())


def _format_blt(rankings: Rankings, m: int) -> Iterator[str]:
    yield f"{m} 1"
    yield from (f"1 {_join_numbers(ranking, ' ')} 0" for ranking in rankings)
    yield from ("0", *(f'"{format_name(c)}"' for c in range(m)), '"Title"')


def _format_scottish(rankings: Rankings, m: int) -> Iterator[str]:
    yield f"{m},1,"
    yield from (f"1,{_join_numbers(ranking, ',')}," for ranking in rankings)
    yield from (f'"Candidate {c + 1}","{format_name(c)}","Party",' for c in range(m))


def _format_typed(rankings: Rankings, m: int) -> Iterator[str]:
    return (" > ".join(map(format_name, ranking)) for ranking in rankings)


def _format_abif(rankings: Rankings, m: int) -> Iterator[str]:
    return (f"1:{line}" for line in _format_typed(rankings, m))


def _format_debian(rankings: Rankings, m: int) -> Iterator[str]:
    yield from (f"Option {c + 1}--->: {format_name(c)}" for c in range(m))
    for voter, ranking in enumerate(rankings):
        yield f"V: {''.join(f'{rank:X}' for rank in _convert_to_ranks(ranking))} {voter:032x}"


def _format_rank_columns(rankings: Rankings, m: int) -> Iterator[str]:
    yield ",".join(["id", *(f"rank{rank + 1}" for rank in range(m))])
    for voter, ranking in enumerate(rankings):
        yield ",".join([str(voter), *map(format_name, ranking)])


def _format_candidate_columns(rankings: Rankings, m: int) -> Iterator[str]:
    yield ",".join(["id", *map(format_name, range(m))])
    for voter, ranking in enumerate(rankings):
        yield ",".join(map(str, [voter, *_convert_to_ranks(ranking)]))


def _format_long(rankings: Rankings, m: int) -> Iterator[str]:
    yield "voter,candidate,rank"
    for voter, ranking in enumerate(rankings):
        yield from (f"{voter},{format_name(c)},{rank}" for rank, c in enumerate(ranking, 1))


def _format_ranking_column(rankings: Rankings, m: int) -> Iterator[str]:
    yield "ID,Start time,Completion time,Email,Name,Question"
    for voter, ranking in enumerate(rankings):
        yield f"{voter},9:00,9:05,anonymous,,{';'.join(map(format_name, ranking))};"


def _format_indicator_columns(rankings: Rankings, m: int) -> Iterator[str]:
    marks = [(rank, c) for rank in range(3) for c in range(m)]
    yield ",".join(["RowNumber", *(f"Choice_1_1:Q:{r + 1}:x:{format_name(c)}:y" for r, c in marks)])
    for voter, ranking in enumerate(rankings):
        yield ",".join([str(voter), *("01"[ranking[rank] == c] for rank, c in marks)])


def _format_problem(rankings: Rankings, m: int) -> Iterator[str]:
    ballots = [{"ranking": list(map(format_name, ranking))} for ranking in rankings]
    yield json.dumps({"candidates": list(map(format_name, range(m))), "ballots": ballots})


WRITERS: dict[str, Callable[[Rankings, int], Iterator[str]]] = {
    "preflib.soc": _format_preflib,
    "stv.blt": _format_blt,
    "scottish.csv": _format_scottish,
    "ballots.abif": _format_abif,
    "typed.txt": _format_typed,
    "debian.txt": _format_debian,
    "ranks.csv": _format_rank_columns,
    "candidates.csv": _format_candidate_columns,
    "long.csv": _format_long,
    "forms.csv": _format_ranking_column,
    "indicators.csv": _format_indicator_columns,
    "problem.json": _format_problem,
}


def write_election(directory: str, file: str, n: int, m: int = 10) -> Path:
    """n random ballots, in the format that `file` has in WRITERS, or as ranks.xlsx or .parquet."""
    path, rankings = Path(directory, file), generate_rankings(n, m).tolist()
    if path.suffix == ".xlsx":
        from openpyxl import Workbook

        workbook = Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for line in _format_rank_columns(rankings, m):
            sheet.append(line.split(","))
        workbook.save(path)
    elif path.suffix == ".parquet":
        from pyarrow import csv, parquet

        parquet.write_table(csv.read_csv(write_election(directory, "ranks.csv", n, m)), path)
    else:
        path.write_text("\n".join(WRITERS[file](rankings, m)) + "\n")
    return path
