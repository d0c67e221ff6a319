"""Write a pandas frame as Parquet, which the pipeline then reads like any other file."""

from pathlib import Path
from typing import TYPE_CHECKING

from mta_duck.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


def write_frame(frame: pd.DataFrame, path: str | Path) -> None:
    """Write `frame` to `path`. Named index levels become columns, and a column of mixed types becomes text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(level=levels) if levels else frame
    names = [str(column) for column in frame.columns]
    if not names:
        raise InputError(f"{Path(path).stem} has no columns. Pass a frame with the input's columns.")
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{Path(path).stem}: several columns are named {name!r}. Rename or drop all but one.")
    pq.write_table(pa.table([_convert_to_arrow(column) for _, column in frame.items()], names=names), path)


def _convert_to_arrow(column: pd.Series) -> pa.Array:
    import pandas as pd
    import pyarrow as pa

    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype == object:
        column = column.astype(object)
    # Arrow would give all datetime objects the first one's zone, or truncate them to dates.
    is_text = column.dtype == object and pd.api.types.infer_dtype(column) in ("datetime", "date", "mixed-integer")
    if not is_text and not isinstance(column.dtype, pd.PeriodDtype):
        try:
            return pa.array(column, from_pandas=True)
        except pa.ArrowException, OverflowError:
            pass
    return pa.array(column.map(_format_value, na_action="ignore").astype(object), pa.string(), from_pandas=True)


def _format_value(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value)
