import gzip

import pandas as pd
import pytest

from mta_duck.errors import InputError

SERIALIZERS = {
    "parquet": lambda frame: frame.to_parquet(),
    "csv": lambda frame: frame.to_csv(index=False),
    "gzip": lambda frame: gzip.compress(frame.to_csv(index=False).encode(), mtime=0),
    "json": lambda frame: frame.to_json(orient="records", lines=True),
}


@pytest.fixture(params=SERIALIZERS)
def serialize_row(request):
    return lambda **row: SERIALIZERS[request.param](pd.DataFrame([row]))


@pytest.fixture
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("runs") / "channel=all" / "date=2026-05-02"


@pytest.mark.parametrize("pattern", ["spend", "", "sp*"])
def test_directories_of_the_root_and_workspace_are_not_columns(load_input, write_files, serialize_row, pattern):
    root = write_files({"channel=x/date=2026-01-01/spend": serialize_row(channel="Email", spend=5)})
    result = load_input("spend", str(root / "channel=x/date=2026-01-01" / pattern))
    assert result.values == {"channel": ["Email"], "spend": [5]}


@pytest.mark.parametrize("pattern", ["", "*/*/part", "**/part", "channel=*"])
def test_directories_below_the_root_are_columns(load_input, write_files, serialize_row, pattern):
    directories = ("channel=007/date=2026-03-01", "channel=Paid%20Search/date=2026-03-02")
    root = write_files({f"campaign=x/{directory}/part": serialize_row(spend=5) for directory in directories})
    result = load_input("spend", str(root / "campaign=x" / pattern))
    assert result.values == {"channel": ["007", "Paid Search"], "spend": [5, 5], "date": ["2026-03-01", "2026-03-02"]}
    assert result.diagnostic_counts == {}


def test_stored_column_takes_precedence_and_null_partition_is_null(load_input, write_files, serialize_row):
    root = write_files({"channel=x/campaign=__HIVE_DEFAULT_PARTITION__/part": serialize_row(Channel="Email", spend=5)})
    assert load_input("spend", str(root)).values == {"channel": ["Email"], "spend": [5], "campaign": [None]}


def test_partitioned_parquet_is_read_in_place_and_fingerprinted_with_its_partition(load_input, write_files):
    root = write_files({"channel=a/date=2026-03-01/part": pd.DataFrame({"spend": [5]}).to_parquet()})
    prepared = load_input("spend", str(root)).prepared
    assert prepared.files == (str(root / "channel=a/date=2026-03-01/part"),)
    (root / "channel=a").rename(root / "channel=b")
    assert load_input("spend", str(root)).prepared.fingerprint != prepared.fingerprint


def test_file_outside_the_partitions_of_a_role_is_rejected(load_input, write_files, serialize_row):
    root = write_files(
        {"date=2026-03-01/a": serialize_row(channel="A", spend=1), "b": serialize_row(channel="B", spend=2)}
    )
    with pytest.raises(InputError, match="b has no column for date"):
        load_input("spend", str(root))


def test_non_data_rows_are_detected_in_a_partitioned_file(load_input, write_files):
    root = write_files({"date=2026-03-01/spend.csv": "channel,spend\nA,1\n,\nchannel,spend\nB,2\n,3\n"})
    result = load_input("spend", str(root))
    assert result["spend"] == [1, 2]
    assert result.diagnostic_counts == {"blank_rows": 1, "header_rows": 1, "totals_rows": 1}
