"""docs/tables.md and docs/settings.md say what the code declares."""

import re

import pytest

from mta_duck.config.project import PROJECT_DIR
from mta_duck.config.reference import render_generated_files
from tests.support.model_yaml import get_primary_key, read_mart_properties

# The ways in which Python and SQL name a diagnostic.
CHECK_NAMES = re.compile(
    r"""(?:Diagnostic|\.add_diagnostic)\(\s*"(\w+)"|'(\w+)',\s+(?:'severity': )?'(?:info|warning)'"""
)


def read_table_rows(page, heading):
    """The cells of each row of the page's tables whose first column has this heading."""
    text = (PROJECT_DIR / "docs" / page).read_text()
    tables = re.findall(rf"^\| {heading} \|.*\n\|[-|]+\n((?:\|.*\n)+)", text, re.MULTILINE)
    return [line[2:-2].split(" | ") for table in tables for line in table.splitlines()]


def find_code_names(cell):
    return re.findall(r"`([^`]+)`", cell)


def test_tables_page_has_each_marts_grain_and_columns():
    documented = {
        find_code_names(table)[0]: (find_code_names(grain), find_code_names(others))
        for table, grain, others in read_table_rows("tables.md", "Table")
    }
    declared = {}
    for name, mart in read_mart_properties().items():
        grain = get_primary_key(mart)
        declared[name] = (grain, [column["name"] for column in mart["columns"] if column["name"] not in grain])
    assert documented == declared


def test_tables_page_names_each_diagnostic():
    files = [*PROJECT_DIR.glob("mta_duck/**/*.py"), *PROJECT_DIR.glob("macros/**/*.sql")]
    source = "".join(file.read_text() for file in files if "studies" not in file.relative_to(PROJECT_DIR).parts)
    declared = {"".join(groups) for groups in CHECK_NAMES.findall(source)}
    documented = {
        name for row in read_table_rows("tables.md", "About") for cell in row for name in find_code_names(cell)
    }
    assert {"weak_signal", "null_words", "expired_touches"} <= declared
    assert {name for name in declared - documented if not name.startswith("empty_")} == set()
    # The names with <...>, and those of skipped rows, are built at run time.
    assert {
        name for name in documented if name not in source and "<" not in name and not name.endswith("_rows")
    } == set()


def test_tables_page_links_each_query():
    linked = {re.search(r"\.\./sql/(.*)\)", query)[1] for query, _ in read_table_rows("tables.md", "Query")}
    assert linked == {file.name for file in (PROJECT_DIR / "sql").glob("*.sql")}


@pytest.mark.parametrize("file", render_generated_files())
def test_generated_file_is_current(file):
    assert file.read_text() == render_generated_files()[file], "Run `make generate`."
