def test_files_with_different_types(load_input, connection, tmp_path):
    connection.sql("select 17 as user_id, timestamp '2026-03-14 16:09' as ts").write_parquet(
        str(tmp_path / "a.parquet")
    )
    connection.sql("select timestamptz '2026-03-14 15:09:00+00' as ts, 17.0::double as user_id").write_parquet(
        str(tmp_path / "b.parquet")
    )
    result = load_input("conversions", str(tmp_path), timezone="Europe/Berlin")
    assert result.values == {"user_id": ["17"] * 2, "timestamp": ["2026-03-14 15:09:00"] * 2}
