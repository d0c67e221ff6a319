def test_list_valued_path_becomes_steps(read_content):
    assert read_content("paths", '{"path": ["a", "b > c"], "conversions": 1.234}').values == {
        "steps": [["a", "b > c"]],
        "total_conversions": [1.234],
    }


def test_converted_flag_becomes_counts(read_content):
    result = read_content("paths", "path,converted\na > b,True\nb,False\n")
    assert result.values == {"path": ["a > b", "b"], "total_conversions": [1, 0], "total_null": [0, 1]}


def test_formats_are_inferred_from_all_rows(read_content):
    leading_rows = "1,03/04/2026,a,1.234\n" * 50_000
    result = read_content("events", f'user,time,channel,revenue\n{leading_rows}007,13/04/2026,a,"2,5"\n')
    assert (result["user_id"][-1], result["timestamp"][0], result["revenue"][0]) == ("007", "2026-04-03 00:00:00", 1234)
