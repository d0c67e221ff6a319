def test_float_and_null_ids(read_content, get_error_message):
    assert read_content("users", "user_id\n17.0\n18.0\n")["user_id"] == ["17", "18"]
    assert read_content("users", "user_id\n17.0\n17.10\n1e5\n")["user_id"] == ["17.0", "17.10", "1e5"]
    result = read_content("conversions", "user,time\nNULL,2026-03-04\n\\N,2026-03-04\n")
    assert (result["user_id"], result.diagnostic_counts) == ([None, None], {"null_words": 2})
    assert "lost digits" in get_error_message("users", "user_id\n1\n1.23457E+18\n")
