"""Validation of margins that were counted elsewhere."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.errors import InputError
from ..support.escaping import quote_text
from ..support.rationals import parse_rational
from .margins import MarginMatrix, check_matrix_size, compute_common_denominator, select_dtype
from .names import Candidate, NameIndex


def parse_margins(names: Sequence[Candidate], margins: Any, total: Fraction) -> MarginMatrix:
    size = len(names)
    table = _convert_to_array(margins, names)
    if table.shape != (size, size):
        raise InputError(f"margins must have {size} rows of {size} entries; got {table.shape}")
    denominator = total.denominator
    if table.dtype.kind not in "iu":
        values = [parse_rational(value, "a margin") for value in table.flat]
        denominator = compute_common_denominator({denominator, *(v.denominator for v in values)})
        check_matrix_size(size, denominator)
        units = [value.numerator * (denominator // value.denominator) for value in values]
        table = np.array(units, object).reshape(size, size)
    elif denominator != 1:
        table = table.astype(object) * denominator
    scaled_total = total.numerator * (denominator // total.denominator)
    if max(int(table.max()), -int(table.min())) > scaled_total:
        raise InputError("a margin is larger than the total, which is the weight of all ballots")
    entries = np.zeros((size + 1, size + 1), select_dtype(scaled_total))
    entries[1:, 1:] = table
    if (is_invalid := entries != -entries.T).any():
        a, b = (quote_text(names[row - 1]) for row in np.argwhere(is_invalid)[0])
        raise InputError(
            f"margins must be antisymmetric, but the margin of {a} over {b} is not minus that of "
            f"{b} over {a}"
        )
    return MarginMatrix(entries, scaled_total, denominator)


def _convert_to_array(margins: Any, names: Sequence[Candidate]) -> NDArray[Any]:
    if isinstance(margins, np.ndarray):
        return np.asarray(margins)
    if hasattr(margins, "columns"):
        margins = _align_frame(margins, names)
    try:
        # Without dtype=object, numpy converts a mix of large and negative integers to floats.
        table = np.array(margins, object)
    except ValueError:
        return np.empty(0)
    if set(map(type, table.flat)) == {int} and max(table.max(), -table.min()) < 2**63:
        return table.astype(np.int64)
    return table


def _align_frame(frame: Any, names: Sequence[Candidate]) -> list[list[Any]]:
    """Order a frame's rows and columns by their labels. An unlabelled axis follows the other."""
    is_pandas = hasattr(frame, "iloc")
    labels = list(getattr(frame, "column_names", frame.columns))
    columns = (
        frame.astype(object).to_numpy().T.tolist() if is_pandas else map(frame.__getitem__, labels)
    )
    rows = list(
        zip(*(getattr(each, "to_pylist", each.__iter__)() for each in columns), strict=True)
    )
    row_order = _match_labels(list(frame.index), names, "index") if is_pandas else None
    column_order = _match_labels(labels, names, "columns")
    default_order = row_order or column_order
    if default_order is None or len(rows) != len(names) or len(rows[0]) != len(names):
        return list(map(list, rows))
    return [
        [rows[row][column] for column in column_order or default_order]
        for row in row_order or default_order
    ]


def _match_labels(labels: list[Any], names: Sequence[Candidate], axis: str) -> list[int] | None:
    """Return the position of each name among `labels`, or None for a library's default labels."""
    index = NameIndex(names)
    matches = [index.find_index(label if label in index else str(label)) for label in labels]
    if len(labels) == len(names) and set(matches) == set(range(len(names))):
        return sorted(range(len(labels)), key=lambda position: matches[position] or 0)
    if all(label in (position, f"column_{position}") for position, label in enumerate(labels)):
        return None
    raise InputError(f"the labels in the {axis} of margins must be the candidates; relabel them")
