import pytest

from mta_duck.execution.dbt_compat import PARTIAL_PARSE_FILE_NAME
from mta_duck.execution.parse_cache import cache_partial_parse

CONTENT = bytes(range(256)) * 8


@pytest.fixture
def cache_file(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    with cache_partial_parse(tmp_path, "key"):
        (tmp_path / PARTIAL_PARSE_FILE_NAME).write_bytes(CONTENT)
    [file] = (tmp_path / "mta-duck").iterdir()
    return file


def restore_content(target_path, parse_key):
    file = target_path / PARTIAL_PARSE_FILE_NAME
    with cache_partial_parse(target_path, parse_key):
        return file.read_bytes() if file.exists() else None


def test_the_file_is_restored_only_for_its_own_key(cache_file, tmp_path):
    assert restore_content(tmp_path, "key") == CONTENT
    assert restore_content(tmp_path, "another key") is None


def test_a_flipped_bit_never_restores_other_content(cache_file, tmp_path):
    original, outcomes = cache_file.read_bytes(), set()
    for index in range(0, len(original), 5):
        cache_file.write_bytes(original[:index] + bytes([original[index] ^ 4]) + original[index + 1 :])
        outcomes.add(restore_content(tmp_path, "key"))
    assert None in outcomes
    assert outcomes <= {None, CONTENT}
