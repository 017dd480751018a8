"""Parquet, whose columns come typed."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from whybox.core.errors import InputError, describe
from whybox.data.frames import EXACT_IN_FLOAT
from whybox.data.reading.grid import Grid
from whybox.data.schema import check_width

MAX_CELLS = 2_000_000_000
_UNNAMED_INDEX = "__index_level_"  # as pandas stores it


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
    kept = [j for j, name in enumerate(table.column_names) if not name.startswith(_UNNAMED_INDEX)]
    table = table.select(kept)
    columns = list(map(_without_decimals, table.columns))
    grid = Grid(table.column_names, columns, lambda row: f"row {row}")
    for j, stored in enumerate(table.schema.types):
        grid.declared[j] = "number" if pa.types.is_decimal(stored) else "text"
    return grid


def _without_decimals(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Databases export long identifiers as decimals. Those are read from their digits."""
    whole = pa.types.is_decimal(column.type) and column.type.scale == 0
    if whole and (pc.max(pc.abs(column)).as_py() or 0) > EXACT_IN_FLOAT:
        return column.cast(pa.string())
    if pa.types.is_decimal(column.type) or pa.types.is_null(column.type):
        return column.cast(pa.float64())
    return column
