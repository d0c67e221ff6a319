"""Conversions between Arrow columns and the array types of `mta_duck.stats`."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mta_duck.stats.arrays import Floats, Ints, Ragged


def read_floats(table: pa.Table, column: str) -> Floats:
    """Read `column` as float64, with nulls as NaN."""
    return table[column].cast(pa.float64()).to_numpy()


def read_integers(table: pa.Table, column: str) -> Ints:
    return table[column].to_numpy()


def read_ragged(table: pa.Table, column: str) -> Ragged:
    lists = table[column]
    return Ragged.from_lengths(pc.list_flatten(lists).to_numpy(), pc.list_value_length(lists).to_numpy())


def to_list_array(rows: Ragged) -> pa.Array:
    return pa.ListArray.from_arrays(rows.offsets.astype(np.int32), rows.values.astype(np.int32))


def factorize_json_lists(table: pa.Table, column: str, width: int) -> tuple[Ints, list[list[str]]]:
    """Return each row's index into the sorted distinct JSON lists of `column`, and those lists."""
    texts = table[column].cast(pa.string()).fill_null(json.dumps([""] * width))
    distinct = sorted(pc.unique(texts).to_pylist(), key=json.loads)
    return pc.index_in(texts, pa.array(distinct, pa.string())).to_numpy(), [json.loads(text) for text in distinct]


def group_rows_by_partition(table: pa.Table) -> dict[str, Ints]:
    """Return the row indexes of each partition."""
    partitions = table["draw_partition"].combine_chunks().dictionary_encode()
    codes = partitions.indices.to_numpy().astype(np.int16)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(partitions.dictionary.to_pylist(), rows, strict=False))


def build_table(schema: pa.Schema, row_count: int, columns: Mapping[str, Any]) -> pa.Table:
    """Build a table of `schema`. A scalar in `columns` is broadcast, and an absent column is null."""

    def to_column(value: Any, data_type: pa.DataType) -> pa.Array:
        if isinstance(value, pa.Array | pa.ChunkedArray):
            return value.cast(data_type)
        if isinstance(value, np.ndarray | list | tuple):
            return pa.array(value, data_type, from_pandas=True)
        return pa.repeat(pa.scalar(value, data_type), row_count)

    return pa.table([to_column(columns.get(field.name), field.type) for field in schema], schema=schema)
