"""Read a Parquet file, whose columns have their own types."""

from pathlib import Path

import pyarrow as pa

from enet_path.cli.readers.layout import Columns
from enet_path.inputs.columns import refuse_duplicates
from enet_path.runtime.memory import require

BYTES_PER_CELL = 32


def read_parquet(file: Path) -> tuple[Columns, set[str], dict[str, str]]:
    """Return the columns, the names of those that were pandas' index, and any column's fault."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file, page_checksum_verification=True) as source:
        n, p = source.metadata.num_rows, source.metadata.num_columns
        require(BYTES_PER_CELL * n * p, f"{file}, with {n:,} rows and {p:,} columns,")
        table = source.read(use_threads=False)
    table.validate(full=True)
    refuse_duplicates(table.column_names)
    # An index that only counts the rows is described there, and has no column.
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    faults = {field.name: fault for field in table.schema if (fault := _fault(field))}
    columns = dict(zip(table.column_names, table.columns, strict=True))
    return columns, {name for name in index if isinstance(name, str)}, faults


def _fault(field: pa.Field) -> str | None:
    """Say what a column holds, if that is neither numbers nor labels however it is stored."""
    # Arrow knows pandas' own types only once pandas has been imported.
    stands_for = getattr(field.type, "extension_name", None)
    stands_for = stands_for or (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    if stands_for == "pandas.period":
        return "dates or times"
    if stands_for or pa.types.is_nested(field.type):
        return f"values of the type {stands_for or field.type}"
    return None
