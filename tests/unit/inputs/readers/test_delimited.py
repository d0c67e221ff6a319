def test_line_numbers_and_mixed_newlines_in_a_large_file(read_content, get_error_message):
    row = "some-long-user-id-0123456789,2026-03-04 10:00:00,a,yes,1\n"
    start = "user,time,channel,conversion,revenue\n" + row * 300_000
    assert "line 300003, column 'revenue'" in get_error_message("events", f"{start}\n{row[:-2]}x\n{row * 100_000}")
    assert read_content("users", f"{start}{row[:-1]}\r\n{row * 1000}").prepared.rows == 301_001


def test_quoted_newline_is_preserved(read_content):
    assert read_content("spend", 'channel,cost,campaign\na,1,"two\nlines"\n')["campaign"] == ["two\nlines"]


def test_layout_cache_distinguishes_files_with_the_same_first_line(load_input, tmp_path):
    files = ["channel,spend\nA,1\n", "channel,spend\nB,2\n", "Report\nchannel,spend\nC,3\n"]
    files += ["Report\n\nspend,channel\n4,D\n", "channel,spend,\nE,5\n", "channel,spend,\nF,6,note\n"]
    for index, content in enumerate(files):
        (tmp_path / f"{index}.csv").write_text(content)
    result = load_input("spend", str(tmp_path / "*.csv"))
    assert dict(zip(result["channel"], result["spend"], strict=True)) == dict(zip("ABCDEF", range(1, 7), strict=True))


def test_special_characters_are_not_interpreted(read_content, tmp_path):
    (tmp_path / "o'brien 1 {{ x }}.csv").write_text("path,conversions\nwrong file,1\n")
    header = '"a""b\'); --{{ x }}",conversions,"<b>,",,\n'
    channels = ["<script>x</script>", "=1+1", "o'brien", "{{ x }}", "01", "(null)", "NA", 'Café, "new"']
    rows = "".join('"' + channel.replace('"', '""') + '",1,x,,y\n' for channel in channels)
    settings = {"columns": {"path": "a\"b'); --{{ x }}"}, "covariates": ["<b>,"]}
    result = read_content("paths", header + rows, file="o'brien [1] {{ x }}.csv", **settings)
    assert (result["path"], result["<b>,"]) == (channels, ["x"] * len(channels))
