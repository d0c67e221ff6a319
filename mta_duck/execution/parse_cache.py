"""Keep dbt's partial-parse file between runs, which otherwise start in an empty directory and parse for seconds."""

import gzip
import hashlib
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from mta_duck.config.project import PROJECT_DIR
from mta_duck.execution.dbt_compat import PARTIAL_PARSE_FILE_NAME

_MAX_CACHE_FILES = 24


@contextmanager
def cache_partial_parse(target_path: Path, parse_key: str) -> Iterator[None]:
    """Restore the file to `target_path` on entry, and store it on exit if dbt has rewritten it.

    gzip's checksum detects a damaged cache file, and dbt detects a stale one. Either costs only a full parse.
    """
    cache_file = platformdirs.user_cache_path("mta-duck") / f"{_hash_project(parse_key)}.msgpack.gz"
    parse_file, cached = target_path / PARTIAL_PARSE_FILE_NAME, b""
    parse_file.unlink(missing_ok=True)
    with suppress(OSError, EOFError, zlib.error):
        cached = gzip.decompress(cache_file.read_bytes())
        parse_file.write_bytes(cached)
    yield
    with suppress(OSError):
        if (content := parse_file.read_bytes()) != cached:
            _write_cache_file(cache_file, gzip.compress(content, compresslevel=1))


def _hash_project(parse_key: str) -> str:
    files = sorted(file for directory in ("models", "macros") for file in (PROJECT_DIR / directory).rglob("*.*"))
    signature = [(str(file), file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr([parse_key, signature]).encode()).hexdigest()[:24]


def _write_cache_file(file: Path, content: bytes) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, suffix=".part", delete=False) as temporary_file:
        temporary_file.write(content)
    Path(temporary_file.name).replace(file)
    for stale_file in sorted(file.parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-_MAX_CACHE_FILES]:
        stale_file.unlink()
