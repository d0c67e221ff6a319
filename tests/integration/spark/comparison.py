"""Compare Arrow tables, ignoring row order."""

import duckdb
import numpy as np
import pyarrow as pa

# Columns of mta_run that differ between two runs of the same input.
_RUN_METADATA_COLUMNS = {"run_id", "started_at", "input_fingerprint", "settings"}


def assert_tables_equal(name: str, actual: pa.Table, expected: pa.Table) -> None:
    """Assert equal columns, rows and nulls, with a tolerance of 1e-9 for floating-point columns."""
    assert actual.column_names == expected.column_names, name
    assert actual.num_rows == expected.num_rows, name
    columns = [column for column in expected.column_names if name != "mta_run" or column not in _RUN_METADATA_COLUMNS]
    float_columns = [column for column in columns if pa.types.is_floating(expected[column].type)]
    sort_keys = [f'"{column}"' for column in columns if column not in float_columns]
    sort_keys += [f'round("{column}"::double, 6)' for column in float_columns]
    actual, expected = (
        duckdb.from_arrow(table).order(", ".join(sort_keys)).to_arrow_table() for table in (actual, expected)
    )
    for column in columns:
        actual_values, expected_values, label = actual[column], expected[column], f"{name}.{column}"
        if column in float_columns:
            assert actual_values.type == expected_values.type, label
            assert actual_values.is_null().equals(expected_values.is_null()), label
            np.testing.assert_allclose(
                actual_values.to_numpy(), expected_values.to_numpy(), rtol=1e-9, atol=1e-9, err_msg=label
            )
        else:
            assert actual_values.to_pylist() == expected_values.to_pylist(), label
