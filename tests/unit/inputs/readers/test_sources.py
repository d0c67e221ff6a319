import gzip
import json

import pytest

from mta_duck.errors import InputError

CANONICAL_CSV = {
    "paths": "path,total_conversions,total_conversion_value,total_null\nCafé > b,2,10.5,3\nb,1.9,4,0\n,5,0,7\n",
    "events": "user_id,timestamp,channel,conversion,revenue\n"
    "007,2026-03-04 10:00:00,Café,0,\n7,2026-03-14 11:00:00,b,1,10.5\n",
    "conversions": "user_id,timestamp,revenue\n007,2026-03-04 10:00:00,4\n7,2026-03-14 11:00:00,10.5\n",
    "spend": "channel,date,spend\nCafé,2026-03-04,4\nb,2026-03-14,10.5\n",
}


EXPECTED = {
    "paths": {
        "path": ["Café > b", "b", None],
        "total_conversions": [2, 1.9, 5],
        "total_conversion_value": [10.5, 4, 0],
        "total_null": [3, 0, 7],
    },
    "events": {
        "user_id": ["007", "7"],
        "timestamp": ["2026-03-04 10:00:00", "2026-03-14 11:00:00"],
        "channel": ["Café", "b"],
        "conversion": [False, True],
        "revenue": [None, 10.5],
    },
    "conversions": {
        "user_id": ["007", "7"],
        "timestamp": ["2026-03-04 10:00:00", "2026-03-14 11:00:00"],
        "revenue": [4, 10.5],
    },
    "spend": {"channel": ["Café", "b"], "date": ["2026-03-04", "2026-03-14"], "spend": [4, 10.5]},
}


TOTALS = {"paths": "Total,8.9,14.5,10", "events": "Total,,,1,10.5", "conversions": ",,14.5", "spend": "Total,,14.5"}


def split_cells(text):
    return [line.split(",") for line in text.splitlines()]


def join_rows(rows, delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in rows)


VARIANTS = {
    "canonical": lambda text: text,
    "european": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "pipes": lambda text: text.replace(",", "|"),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "no-break spaces": lambda text: text.replace(" > ", "\xa0>\xa0"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "uppercase header with spaces": lambda text: (
        text.split("\n")[0].upper().replace("_", " ").replace(",", " , ") + text[text.index("\n") :]
    ),
    "titles": lambda text: '# ------\n# All users, "March"\n\nAttribution report\n' + text,
    "blank rows": lambda text: text.replace("\n", "\n\n  \n" + "," * (len(split_cells(text)[0]) - 1) + "\n"),
    "comments and a footer": lambda text: text.replace("\n", "\n# checked\n", 1) + "\nExported by Ann",
    "code fence": lambda text: f"```csv\n{text}```\n",
    "all quoted": lambda text: join_rows([f'"{cell}"' for cell in row] for row in split_cells(text)),
    "trailing delimiters": lambda text: text.replace("\n", ",\n"),
    "header twice": lambda text: text + text.split("\n")[0],
    "JSON Lines": lambda text: "\n".join(
        json.dumps({key: value for key, value in zip(split_cells(text)[0], row, strict=True) if value})
        for row in split_cells(text)[1:]
    ).encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", CANONICAL_CSV)
@pytest.mark.parametrize("variant", VARIANTS)
def test_file_variants_yield_the_same_values(read_content, name, variant):
    assert read_content(name, VARIANTS[variant](CANONICAL_CSV[name])).values == EXPECTED[name]


@pytest.mark.parametrize("name", CANONICAL_CSV)
def test_skipped_rows_are_counted(read_content, name):
    blank = "," * (len(split_cells(CANONICAL_CSV[name])[0]) - 1)
    result = read_content(name, f"My report\nMarch\n{CANONICAL_CSV[name]}{blank}\n{TOTALS[name]}\n")
    assert result.values == EXPECTED[name]
    assert result.diagnostic_counts == {"title_rows": 2, "blank_rows": 1, "totals_rows": 1}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("path,conversions\na > b >\nc,1\nd,2\n", "line 2, has 1 of the header's 2 columns: 'a > b >'. Join a row"),
        ("path,conversions\na,1\nb >", "line 3, has 1 of"),
        ("path,conversions\na,1\nb,c,2\n", "line 3, has 3"),
        ('path,conversions\n"a,1\nb,2\n', "line 2, has a quote that is not closed"),
        ('path,conversions\n"a,1\nb",2\n', "spans two lines"),
        ("a,1\npath,conversions\nb,2\n", "--set header_row=2"),
        ("path,conversions\nCafé,1\n".encode("cp1252"), "--set encoding=cp1252"),
        ("", "is empty"),
        ("path,conversions\n", "a header but no rows"),
        (b"\x89PNG\0\0\0\0", "is binary"),
        (b"PAR1 truncated", "cannot be read"),
        (b"PK\x03\x04 truncated", "cannot be read as a spreadsheet"),
        (gzip.compress(b"path,conversions\n" + b"a,1\n" * 100, mtime=0)[:-12], "cannot be read"),
        (gzip.compress(b"path,conversions\n" + b"a,1\n" * 500_000, mtime=0)[:-300], "cannot be read"),
        ('{"path": "a", "conversions": 1}\n{"path": ', "cannot be read"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_malformed_files_are_rejected(get_error_message, content, expected):
    message = get_error_message("paths", content)
    assert message.startswith("input.csv")
    assert expected in message


@pytest.mark.parametrize("setting", [{"encoding": "klingon"}, {"delimiter": "ab"}, {"date_format": "dd/mm"}])
def test_invalid_setting_is_named_in_the_error(get_error_message, setting):
    assert f"The setting {next(iter(setting))} cannot be" in get_error_message(
        "events", CANONICAL_CSV["events"], **setting
    )


def test_files_of_one_input_may_differ_in_layout(load_input, tmp_path):
    (tmp_path / "a.csv").write_text("user_id,timestamp,channel\n1,03/04/2026,a\n")
    (tmp_path / "b.csv").write_text("Title\nChannel;Time;Cookie\nb;03/14/2026;2\n")
    (tmp_path / "c.csv").write_text("user_id,timestamp,channel\n3,03/05/2026,c\n")
    (tmp_path / "_SUCCESS").touch()
    for source in (tmp_path, tmp_path / "*"):
        result = load_input("events", str(source))
        days = {user: time[:10] for user, time in zip(result["user_id"], result["timestamp"], strict=True)}
        assert days == {"1": "2026-03-04", "2": "2026-03-14", "3": "2026-03-05"}
    (tmp_path / "c.csv").write_text("user_id,timestamp,channel\n\n3,03/05/2026,c\n4,soon,c\n")
    with pytest.raises(InputError, match=r"c\.csv, line 4, column 'timestamp': 'soon'"):
        load_input("events", str(tmp_path))
    (tmp_path / "c.csv").write_text("user_id,timestamp,channel,revenue\n3,03/05/2026,c,1\n")
    with pytest.raises(InputError, match=r"a\.csv has no column for revenue, though c\.csv has"):
        load_input("events", str(tmp_path))
