"""What an analyst would write instead: peer_columnar.py polars|calamine FILE."""

import json
import sys


def count_with_polars(path: str) -> list[list[int]]:
    """Group equal ballots, then count the pairs of the distinct ones in numpy."""
    import numpy as np
    import polars as pl

    frame = pl.scan_parquet(path) if path.endswith(".parquet") else pl.scan_csv(path)
    columns = [name for name in frame.collect_schema() if name.startswith("rank")]
    groups = frame.group_by(columns).len().collect()
    names = sorted({name for column in columns for name in groups[column].drop_nulls().unique()})
    ranks = np.full((len(names) + 1, len(groups)), len(columns), np.int8)
    for rank in reversed(range(len(columns))):
        codes = groups[columns[rank]].cast(pl.Enum(names)).to_physical().fill_null(len(names))
        ranks[codes.to_numpy(), np.arange(len(groups))] = rank
    counts = groups["len"].to_numpy().astype(np.int64)
    wins = np.array([(row < ranks[:-1]) @ counts for row in ranks[:-1]])
    return (wins - wins.T).tolist()


def load_with_calamine(path: str) -> int:
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_path(path)
    return len(workbook.get_sheet_by_index(0, load_merged_cells=False).to_python())


if __name__ == "__main__":
    job = {"polars": count_with_polars, "calamine": load_with_calamine}[sys.argv[1]]
    print(json.dumps(job(sys.argv[2])))
