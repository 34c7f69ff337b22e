"""Signs that one voter shaped the columns of a pivot table whose empty cells were filled.

A bare header may come from a pivot of long data, which has a column for each name that some voter
wrote. If its empty cells stay empty, a missing column is equivalent to an unranked candidate, and
a write-in such as "Count" is an error. If they were filled with a number, neither holds.
"""

from collections import Counter

import numpy as np

from ...support.escaping import quote_text
from ..core.batch import BallotBatch, RankBatch
from ..core.context import ReadContext
from .cells import parse_number
from .rows import RowBatch
from .schema import TableSchema


class PivotGuard:
    def __init__(self, schema: TableSchema, context: ReadContext) -> None:
        self._schema, self._context = schema, context
        self._may_be_filled = schema.layout.has_bare_names and not context.options.header
        columns = schema.implicit_columns if self._may_be_filled else ()
        self._value_counts = {column: Counter[str]() for column in columns}

    def observe_rows(self, rows: RowBatch, batch: BallotBatch) -> None:
        if not self._may_be_filled:
            return
        assert isinstance(batch, RankBatch)
        has_all_columns = len(batch.codes) == len(self._schema.layout.columns)
        if not has_all_columns or batch.ranks.max() == np.iinfo(batch.ranks.dtype).max:
            self._may_be_filled = False
        for column, value_counts in self._value_counts.items():
            if len(value_counts) <= 2:
                values, indices = rows[:3].encode_columns([column])
                if len(values) < 3:
                    values, indices = rows.encode_columns([column])
                for value, count in zip(values, np.bincount(indices[0]).tolist(), strict=True):
                    value_counts[str(value).strip()] += count

    def finish_table(self) -> None:
        schema, context = self._schema, self._context
        for column, value_counts in self._value_counts.items():
            if context.options.ignore_unlisted or self._is_filled_write_in(value_counts):
                role = "count" if column == schema.count_column else "weight"
                context.record_inference(
                    f"the column {quote_text(schema.get_label(column))} could be a write-in",
                    f"if it holds the {role}, name it with --{role}-column ({role}s= in Python)",
                )
        names = context.candidates.names
        if self._may_be_filled and len(schema.layout.names) < len(names):
            present = set(map(names.find_index, schema.layout.names))
            missing = next(name for name, index in names.indices.items() if index not in present)
            context.record_inference(
                f"{quote_text(missing)} has no column, which one voter's mark could add",
                "add a column for every candidate, or give --header if the columns were fixed",
            )

    def _is_filled_write_in(self, value_counts: Counter[str]) -> bool:
        """Return whether all rows but at most one hold a value that means unranked."""
        if not self._may_be_filled or value_counts.total() < 2:
            return False
        min_fill = 0 if self._context.options.scores else len(self._schema.layout.columns)
        return any(
            count >= value_counts.total() - 1
            and (fill := parse_number(value) or 0) != 1
            and (fill == 0 or (fill >= min_fill and count > 1))
            for value, count in value_counts.items()
        )
