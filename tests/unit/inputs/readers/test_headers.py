def test_ambiguous_single_cell_first_row(read_content, get_error_message):
    assert "row 1, holds only 'March journeys'" in get_error_message("paths", "March journeys\nC1,Conversion\nC2\n")
    assert "could be a title" in get_error_message("paths", "Journeys\nC1,Conversion\nC2\n")
    assert "could be a title" in get_error_message("paths", "```csv\nC1,Conversion\nC2\n```\n")
    assert read_content("paths", "Paid search\nC1,paid search,Conversion\n")["steps"][0] == ["Paid search"]
    assert read_content("paths", "Paid search,Null\nC1,Conversion\n")["steps"][0] == ["Paid search"]


def test_single_column_in_a_code_fence(read_content):
    assert read_content("users", "```csv\nuser_id\nu1\nu2\n```\n")["user_id"] == ["u1", "u2"]
