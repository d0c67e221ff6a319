import random

import pytest


def build_spend_csv(*cells, delimiter=";"):
    return f"channel{delimiter}spend\n" + "".join(f'a{delimiter}"{cell}"\n' for cell in cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.50", "1,234", "12,34,567", "1e3", " 2 "], [1234.5, 1234, 1234567, 1000, 2]),
        (["1.234,50", "1.234", "1,234", "1.234.567"], [1234.5, 1234, 1.234, 1234567]),
        (["0.244", "3.195"], [0.244, 3.195]),
        (["1 234,5", "1\u202f234", "1'234.5"], [1234.5, 1234, 1234.5]),
        (["$5", "-$5", "$-5", "($1,200.50)", "5-", "\u22125", "$ -"], [5, -5, -5, -1200.5, -5, -5, None]),
        (["12,50 €", "€ 3"], [12.5, 3]),
        (["USD 12.50", "3 USD"], [12.5, 3]),
        (["1", "", "NULL", "NaN", "--"], [1, None, None, None, None]),
    ],
)
def test_number_formats(read_content, cells, expected):
    assert read_content("spend", build_spend_csv(*cells))["spend"] == expected


@pytest.mark.parametrize("cell", ["many", "5%", "inf", "1e999", "1,23,4", "1 2", "#N/A", "1.2.3", "5 kg", "1.2K", "."])
def test_non_numeric_text_is_rejected(get_error_message, cell):
    assert f"input.csv, line 3, column 'spend': {cell!r} is not a number" in get_error_message(
        "spend", build_spend_csv("1", cell)
    )


@pytest.mark.parametrize("separators", [",.", ".,", " ,", "'."])
def test_random_numbers_round_trip(read_content, separators):
    rng = random.Random(0)
    expected = [round(rng.uniform(-1, 1) * 10 ** rng.randrange(9), rng.randrange(4)) for _ in range(500)]
    cells = [f"{number:,}".removesuffix(".0").translate(str.maketrans(",.", separators)) for number in expected]
    assert read_content("spend", build_spend_csv(*cells))["spend"] == expected


def test_negative_counts_and_mixed_currencies_are_rejected(get_error_message):
    assert "line 4, column 'Nulls': '-1' is negative" in get_error_message(
        "paths", "path,conversions,Nulls\na,1,1\n\nb,1,-1\n"
    )
    assert "another currency" in get_error_message("spend", build_spend_csv("$1", "2 €"))


def test_decimal_separator_is_configured_or_inferred(read_content, get_error_message):
    for text in (
        build_spend_csv("1,234", "5"),
        build_spend_csv("1.234"),
        build_spend_csv("1,234", delimiter=","),
        build_spend_csv("1,234", "1.5", "1,5"),
    ):
        assert "--set decimal_separator" in get_error_message("spend", text)
    assert read_content("spend", build_spend_csv("1,234", "1.234"), decimal_separator=",")["spend"] == [1.234, 1234]
    assert read_content("spend", build_spend_csv("1,234", "1.234"), decimal_separator=".")["spend"] == [1234, 1.234]
    assert read_content("spend", build_spend_csv("1.234", delimiter=","))["spend"] == [1.234]
    assert read_content("paths", 'path,conversions,value\na,1.234,"5,50"\n')["total_conversions"] == [1234]
    assert "'1.5' does not have" in get_error_message("spend", build_spend_csv("1.234", "1.5"), decimal_separator=",")
