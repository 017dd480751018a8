"""Parquet, whose columns come typed."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from whybox.core.errors import InputError, describe
from whybox.data.reading.grid import Grid
from whybox.data.schema import check_width

MAX_CELLS = 2_000_000_000


def read_parquet(path: Path) -> Grid:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            shape = file.metadata
            check_width(shape.num_columns)
            if shape.num_rows * shape.num_columns > MAX_CELLS:
                raise InputError(f"It has over {MAX_CELLS:,} cells, the limit. Take a sample.")
            table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"It is not a whole Parquet file ({describe(error)}).") from error
    names, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not name.startswith("__index_level_"):  # pandas' unnamed index
            names.append(name)
            columns.append(_with_floats(column))
    return Grid(names, columns, lambda row: f"row {row}", text=set(names))


def _with_floats(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
        return column.cast(pa.float64())
    return column
