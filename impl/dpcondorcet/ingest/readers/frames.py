"""pandas and polars data frames and Arrow tables, read without importing pandas or polars."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...election.names import fold_name
from ...support.errors import InputError
from ...support.escaping import quote_text
from ..core.batch import BallotBatch
from ..core.context import ReadContext
from ..core.options import split_list
from ..registry import TABLE
from ..tabular import header_words
from ..tabular.arrow_rows import convert_array, convert_to_list
from .columnar import get_batch_size, read_columns
from .sequences import convert_amounts

_COUNT_HEADERS = (*header_words.COUNT_HEADERS, "#")


def read_frame(frame: Any, context: ReadContext) -> Iterator[BallotBatch]:
    """`counts` and `weights` may each name a column, or give a number for each row."""
    if context.options.format not in (None, *TABLE.names):
        raise InputError(f"a data frame is read as a table; got format={context.options.format!r}")
    context.summary.format = "data frame"
    if hasattr(type(frame), "collect"):
        frame = frame.collect()
    names, columns, index_count = _extract_columns(frame)
    index_columns = range(index_count)
    for role in "count", "weight":
        _attach_amounts(role, frame, names, columns, context)
    size = get_batch_size(len(columns))
    batches = (
        [column[start : start + size] for column in columns] for start in range(0, len(frame), size)
    )
    return read_columns(names, batches, len(frame), context, index_columns)


def _extract_columns(frame: Any) -> tuple[list[str], list[Any], int]:
    """Return the names and the arrays, and how many of them are levels of a pandas index."""
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return list(frame.column_names), list(map(convert_array, frame.columns)), 0
    if not hasattr(frame, "iloc"):
        columns = list(map(_convert_polars_column, frame.get_columns()))
        return list(frame.columns), columns, 0
    names = _flatten_labels(list(frame.columns))
    series_list = [series for _, series in frame.items()]
    # groupby and value_counts leave the ballots in the index.
    levels = [
        level
        for level, name in enumerate(frame.index.names)
        if name is not None and str(name) not in names
        if frame.index.nlevels > 1 or _has_ballot_role(str(name), names)
    ]
    names = [str(frame.index.names[level]) for level in levels] + names
    series_list = [frame.index.get_level_values(level) for level in levels] + series_list
    return names, list(map(_convert_pandas_column, series_list)), len(levels)


def _flatten_labels(labels: list[Any]) -> list[str]:
    """A pivot has its candidates in the last level. Several upper labels are several questions."""
    paths = [
        [str(part) for part in label if part != ""] if isinstance(label, tuple) else [str(label)]
        for label in labels
    ]
    has_questions = len({tuple(path[:-1]) for path in paths if len(path) > 1}) > 1
    return [
        f"{' '.join(path[:-1])} [{path[-1]}]"
        if has_questions and len(path) > 1
        else "".join(path[-1:])
        for path in paths
    ]


def _convert_polars_column(series: Any) -> Any:
    if not series.dtype.is_object():
        with suppress(pa.ArrowException):
            return convert_array(series.to_arrow())
    return series.to_list()


def _has_ballot_role(index_name: str, names: list[str]) -> bool:
    roles = {header_words.get_long_role(name, False) for name in (index_name, *names)}
    is_rank = header_words.parse_rank_label(index_name) is not None
    return is_rank or header_words.is_ranking_header(index_name) or roles >= {0, 1, 2}


def _convert_pandas_column(series: Any) -> Any:
    if series.dtype != object:
        with suppress(pa.ArrowException, TypeError):
            return convert_array(pa.array(series, from_pandas=True))
    return _convert_values(series.tolist())


def _convert_values(values: list[Any] | NDArray[Any]) -> Any:
    if isinstance(values, np.ndarray):
        return pa.array(values)
    # Arrow would coerce a mixture of types, such as a string among lists.
    value_types = set(map(type, values)) - {type(None)}
    with suppress(pa.ArrowException, UnicodeError, TypeError):
        if value_types <= {str}:
            return pa.array(values, pa.large_string())
        # pandas reads a list column of Parquet as arrays.
        if value_types == {np.ndarray} and pa.types.is_string(
            (array := pa.array(values)).type.value_type
        ):
            return array
    return list(values)


def _attach_amounts(
    role: str, frame: Any, names: list[str], columns: list[Any], context: ReadContext
) -> None:
    """Turn `counts=` or `weights=` into a column with that role."""
    parameter, options = f"{role}s", context.options
    given = getattr(options, parameter)
    if given is None:
        return
    name = given
    if not isinstance(given, str):
        values = convert_amounts(given, parameter, frame)
        assert values is not None
        if len(values) != len(frame):
            raise InputError(f"{parameter}= needs one number for each row; got {len(values):,}")
        column = _convert_values(values)
        index = _find_source_column(given, column, names, columns, context)
        if index is None:
            names.append(name := f"{parameter}=")
            columns.append(column)
        else:
            name, columns[index] = names[index], column
    replacement: Any = {parameter: None, f"{role}_column": name}
    context.options = options._replace(**replacement)


def _find_source_column(
    given: Any, values: Any, names: list[str], columns: list[Any], context: ReadContext
) -> int | None:
    """Return the frame's column that `given` was taken from, so that it gets no second role."""
    options, series_name = context.options, getattr(given, "name", None)
    ignored = options.ignore_columns or ()
    ignored = split_list(ignored, "ignore_columns") if isinstance(ignored, str) else ignored
    free = [
        index
        for index, name in enumerate(names)
        if name not in (options.candidates or ()) and name not in _get_named_columns(context)
        if name not in ignored
    ]
    named = [
        index for index in free if series_name is not None and names[index] == str(series_name)
    ]
    equal = [index for index in free if _are_equal(columns[index], values)]
    for index in named:
        if index in equal or options.candidates or _suggests_amount(names[index]):
            return index
    # Values can be derived from a column in any way, so that it would be applied twice.
    other_headers = _COUNT_HEADERS if given is options.weights else header_words.WEIGHT_HEADERS
    has_other_role = bool(_get_named_columns(context)) or (
        options.counts is not None and options.weights is not None
    )
    if not has_other_role and any(fold_name(names[index]) in other_headers for index in free):
        context.record_inference(
            "counts= or weights= may have been computed from a column that has the other role",
            "add the values to the frame, and give counts=, weights= or ignore_columns= as names",
        )
    for index in equal:
        if _suggests_amount(names[index]):
            return index
    # One or two values can equal a candidate's ranks by chance.
    ambiguous = named + (equal if len(values) > 2 else [])
    if ambiguous and not options.candidates and options.columns is None:
        raise InputError(
            f"the column {quote_text(names[ambiguous[0]])} may be a candidate, or the source of "
            "counts= or weights=; list the candidates with candidates=, or give the column's name"
        )
    return None


def _get_named_columns(context: ReadContext) -> list[str]:
    options = context.options
    values = options.counts, options.weights, options.count_column, options.weight_column
    return [value for value in values if isinstance(value, str)]


def _suggests_amount(name: str) -> bool:
    return (
        header_words.suggests_count(name)
        or header_words.suggests_weight(name)
        or header_words.weakly_suggests_amount(name)
    )


def _are_equal(left: Any, right: Any) -> bool:
    with suppress(ValueError):  # A cell that holds an array has no truth value.
        # Most columns differ within their first rows.
        return all(
            convert_to_list(left[:stop]) == convert_to_list(right[:stop]) for stop in (9, len(left))
        )
    return False
