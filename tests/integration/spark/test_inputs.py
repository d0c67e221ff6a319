"""Resolution and validation of inputs on Spark."""

import pandas as pd
import pytest

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.execution.spark.inputs import prepare_spark_input

EVENTS = pd.DataFrame(
    {"user_id": [1, 2], "timestamp": pd.to_datetime(["2026-03-01"] * 2).as_unit("us"), "channel": "a", "conversion": 1}
)


@pytest.fixture
def read_input(spark, tmp_path):
    return lambda source, name="events": prepare_spark_input(name, source, Settings.parse(), spark, tmp_path, "unused")


def test_every_file_is_read_regardless_of_name_or_depth(read_input, tmp_path):
    for index, name in enumerate(("a,b {1}.parquet", "a/[x] `y`.parquet", "a/b/${z}%20*.parquet")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        EVENTS.assign(channel=f"c{index}").to_parquet(tmp_path / name)
    assert read_input(tmp_path).rows == 6
    assert read_input(str(tmp_path / "*.parquet")).rows == 2
    assert read_input(f"file://{tmp_path}/a/b").rows == 2


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"timestamp": "2026-03-01"}, "column 'timestamp': its type is string.*Cast it to timestamp"),
        ({"timestamp": EVENTS["timestamp"].shift()}, "column 'timestamp': an empty cell is not a time"),
        ({"timestamp": EVENTS["timestamp"].dt.as_unit("ns")}, "Spark cannot read events.parquet.*NANOS"),
        ({"conversion": [0, 2]}, r"column 'conversion': 2 is not 0 or 1 \(1 of 2 rows\)"),
        ({"revenue": float("inf")}, "column 'revenue': Infinity is not a finite number"),
    ],
)
def test_the_error_names_an_invalid_column(read_input, tmp_path, overrides, message):
    EVENTS.assign(**overrides).to_parquet(tmp_path / "events.parquet")
    with pytest.raises(InputError, match=message):
        read_input(tmp_path / "events.parquet")


def test_a_row_of_totals_is_rejected(read_input, tmp_path):
    pd.DataFrame({"path": ["a", "Total"], "total_conversions": 1}).to_parquet(tmp_path / "paths.parquet")
    with pytest.raises(InputError, match="Total is not data"):
        read_input(tmp_path / "paths.parquet", "paths")


def test_a_file_that_lacks_a_column_is_rejected(read_input, tmp_path):
    EVENTS.to_parquet(tmp_path / "1.parquet")
    EVENTS.drop(columns="conversion").to_parquet(tmp_path / "2.parquet")
    with pytest.raises(InputError, match="has the column 'conversion'"):
        read_input(tmp_path)


def test_text_files_and_missing_tables_are_rejected(read_input, tmp_path):
    EVENTS.to_csv(tmp_path / "events.csv")
    with pytest.raises(InputError, match="is not Parquet"):
        read_input(tmp_path / "events.csv")
    with pytest.raises(InputError, match="neither a file nor a table"):
        read_input("nowhere.events")


@pytest.mark.parametrize("source", ["", "*/*/*.parquet"])
def test_partitions_below_the_root_are_columns(spark, read_input, tmp_path, source):
    root = tmp_path / "campaign=outside"
    for directory in ("channel=a+b c/day=2026-03-01", "channel=x%2Fy/day=2026-03-02"):
        (root / directory).mkdir(parents=True)
        EVENTS.drop(columns=["channel", "timestamp"]).to_parquet(root / directory / "part.parquet")
    prepared = read_input(root / source)
    assert ("campaign" in prepared.columns, prepared.columns["timestamp"]) == (False, "day")
    spark.sql(f"create or replace view partitioned_events as select * from {prepared.relation}")
    rows = spark.sql("select channel, count(*) from partitioned_events group by 1 order by 1").collect()
    spark.sql("drop view partitioned_events")
    assert list(map(tuple, rows)) == [("a+b c", 2), ("x/y", 2)]


def test_directories_above_the_root_are_not_columns_and_a_duplicate_file_is_read_once(spark, read_input, tmp_path):
    (root := tmp_path / "channel=all").mkdir()
    for name in ("jan.parquet", "jan (1).parquet"):
        EVENTS.to_parquet(root / name)
    for source in (root / "jan.parquet", root):
        prepared = read_input(source)
        assert [row.channel for row in spark.sql(f"select channel from {prepared.relation}").collect()] == ["a", "a"]
    assert [diagnostic.check for diagnostic in prepared.diagnostics] == ["duplicate_files"]
