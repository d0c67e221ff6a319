from dataclasses import dataclass

import duckdb
import pytest

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.inputs import PreparedInput, prepare_input
from mta_duck.inputs.schema import ROLES
from mta_duck.storage.quoting import quote_identifier

CASTS = {"amount": "double", "count": "double", "integer": "bigint", "flag": "boolean", "date": "date::varchar"}


@dataclass
class LoadedInput:
    """A prepared input, and the values of each role as the pipeline casts them. Zoned times are in UTC."""

    prepared: PreparedInput
    values: dict

    def __getitem__(self, role):
        return self.values[role]

    @property
    def diagnostic_counts(self):
        return {
            diagnostic.check: diagnostic.count
            for diagnostic in self.prepared.diagnostics
            if "column" not in diagnostic.check
        }


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        connection.execute("set timezone = 'Asia/Tokyo'")  # nothing may depend on the session's zone
        yield connection


@pytest.fixture
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture
def load_input(connection, workspace):
    def load_input(name, source, **settings):
        prepared = prepare_input(name, source, Settings.parse(settings), connection, workspace)
        rows = connection.sql(f"from {prepared.relation}")
        values = {}
        for role, column in {**prepared.extras, **prepared.columns}.items():
            value = quote_identifier(column)
            if role == "timestamp":
                value = f"{value}::timestamp" if prepared.is_local_time else f"timezone('UTC', {value})"
            if role != "steps":
                value += "::" + CASTS.get(ROLES[name][role].kind if role in prepared.columns else "", "varchar")
            values[role] = [cell for (cell,) in rows.select(value).fetchall()]
            assert len(values[role]) == prepared.rows
        return LoadedInput(prepared, values)

    return load_input


@pytest.fixture
def read_content(load_input, tmp_path):
    """Write `content` to `file`, and prepare it."""

    def read_content(name, content, file="input.csv", **settings):
        (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_input(name, str(tmp_path / file), **settings)

    return read_content


@pytest.fixture
def get_error_message(read_content):
    def get_error_message(*arguments, **settings):
        with pytest.raises(InputError) as error:
            read_content(*arguments, **settings)
        assert "\n" not in str(error.value)
        return str(error.value)

    return get_error_message


@pytest.fixture
def write_files(tmp_path):
    """Write text or bytes by relative path, and return the root directory."""

    def write_files(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path

    return write_files
