import datetime

import openpyxl
import pytest

from mta_duck.errors import InputError


def test_sheet_selection_and_cell_types(load_input, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes about this workbook"])
    sheet = workbook.create_sheet("March")
    for row in (["Orders"], [], ["User ID", "Time", "Revenue"], [17.0, datetime.datetime(2026, 3, 4, 10), 1.234]):
        sheet.append(row)
    sheet.append(["007", datetime.date(2026, 3, 5), 2])
    sheet.append(["Total", None, 3.234])
    workbook.save(path := str(tmp_path / "orders.xlsx"))
    assert load_input("conversions", path, decimal_separator=",").values == {
        "user_id": ["17", "007"],
        "timestamp": ["2026-03-04 10:00:00", "2026-03-05 00:00:00"],
        "revenue": [1.234, 2],
    }
    workbook.copy_worksheet(sheet)["A4"] = 1234567890123456789
    workbook.save(path)
    with pytest.raises(InputError, match="--set sheet=NAME"):
        load_input("conversions", path)
    with pytest.raises(InputError, match=r"row 4, column 'User ID'.*lost digits"):
        load_input("conversions", path, sheet="March Copy")
    assert load_input("conversions", path, sheet="March").prepared.rows == 2
