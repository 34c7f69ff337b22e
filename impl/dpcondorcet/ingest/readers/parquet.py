"""Parquet files."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from ...support.limits import MAX_PIPED_PARQUET_BYTES
from ..core.batch import BallotBatch
from ..core.context import ReadContext
from ..core.streams import BinarySource
from ..tabular.arrow_rows import convert_array
from .columnar import get_batch_size, read_columns


def read_ballots(source: BinarySource, context: ReadContext) -> Iterator[BallotBatch]:
    context.summary.format = "Parquet"
    file = source.open_seekable(MAX_PIPED_PARQUET_BYTES)
    if file is None:
        raise context.make_error(
            None,
            f"piped or gzipped Parquet exceeds the limit of {MAX_PIPED_PARQUET_BYTES // 10**6:,} "
            "MB; give the path of the plain file",
        )
    try:
        with file:
            yield from _read_file(file, context)
    except (pa.ArrowException, OSError, UnicodeError, KeyError):
        raise context.make_error(None, "the Parquet file is corrupt or truncated") from None


def _read_file(file: Any, context: ReadContext) -> Iterator[BallotBatch]:
    reader = parquet.ParquetFile(file)
    schema, metadata = reader.schema_arrow, reader.metadata
    # Dictionaries are not expanded, since a few bytes could repeat a long text in every row.
    chunks = [
        metadata.row_group(0).column(i)
        for i in range(metadata.num_columns if metadata.num_row_groups else 0)
    ]
    encoded = [
        chunk.path_in_schema
        for chunk in chunks
        if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
    ]
    reader = parquet.ParquetFile(file, metadata=metadata, read_dictionary=encoded, pre_buffer=False)
    # pandas stores a frame's index as columns.
    index_names = (schema.pandas_metadata or {}).get("index_columns", [])
    index_columns = [index for index, name in enumerate(schema.names) if name in index_names]
    # A batch of nested dictionaries cannot span row groups.
    batches = chain.from_iterable(
        reader.iter_batches(get_batch_size(len(schema.names)), [group], use_threads=False)
        for group in range(metadata.num_row_groups)
    )
    columns = (list(map(convert_array, batch.columns)) for batch in batches)
    return read_columns(schema.names, columns, metadata.num_rows, context, index_columns)
