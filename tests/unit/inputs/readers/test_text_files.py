import pytest


@pytest.mark.parametrize("rows_before", [0, 20_000])
@pytest.mark.parametrize("size", [2_100_000, 40_000_000])
def test_lines_over_the_size_limit_are_rejected(get_error_message, rows_before, size):
    content = "path,conversions\n" + "a,1\n" * rows_before + "a>" * (size // 2) + "a,1\nb,1\n"
    assert "limit of 2,000,000 bytes" in get_error_message("paths", content)


def test_line_under_the_size_limit_is_read(read_content):
    assert len(read_content("paths", "path,conversions\n" + "a>" * 900_000 + "a,1\n")["path"][0]) == 1_800_001


def test_format_settings_do_not_affect_files_that_do_not_need_them(read_content):
    settings = {"encoding": "cp1252", "delimiter": "~", "header_row": 2}
    assert read_content("paths", "x,1\npath~conversions\nCafé~1\n".encode("cp1252"), **settings)["path"] == ["Café"]
    assert read_content("paths", "path,conversions\nCafé,1\n", **settings)["path"] == ["Café"]
