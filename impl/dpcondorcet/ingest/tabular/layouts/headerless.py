"""The layout of a table that has no header."""

from ...core.options import ReadOptions
from ..roles import ColumnRoles
from ..schema import (
    CANDIDATE_COLUMNS,
    LONG,
    RANK_COLUMNS,
    RANKING_COLUMN,
    HeaderError,
    Layout,
)


def build_headerless_layout(roles: ColumnRoles, options: ReadOptions) -> Layout:
    """Return the layout of a table whose first row is a ballot, from the flags alone."""
    assert options.candidates is not None
    names, columns = tuple(map(str, options.candidates.indices)), tuple(roles.available)
    if options.format == RANK_COLUMNS:
        return Layout(RANK_COLUMNS, columns)
    expected_count = {CANDIDATE_COLUMNS: len(names), LONG: 3, RANKING_COLUMN: 1}[
        str(options.format)
    ]
    if len(columns) != expected_count:
        raise HeaderError(
            f"--format {options.format} with --no-header needs {expected_count} ballot columns, "
            f"but the table has {len(columns)}; give their numbers with --columns"
        )
    return Layout(
        str(options.format), columns, names if options.format == CANDIDATE_COLUMNS else ()
    )
