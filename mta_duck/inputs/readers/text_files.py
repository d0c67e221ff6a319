"""Decompress and transcode text files to UTF-8, and enforce the line size limit."""

import codecs
import gzip
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import IO

from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext

MAX_LINE_BYTES = 2_000_000
_GZIP_SIGNATURE = b"\x1f\x8b"


def open_text(path: Path) -> IO[str]:
    """Open `path` for layout detection. Invalid bytes are replaced here, and rejected when DuckDB reads the values."""
    return path.open(encoding="utf-8-sig", errors="replace")


def transcode_to_utf8(path: Path, context: ReadContext, label: str, force_copy: bool = False) -> Path:
    """Return `path` if it is uncompressed UTF-8, else such a copy with normalized newlines."""
    with path.open("rb") as stream:
        is_gzip = stream.read(2) == _GZIP_SIGNATURE
    # DuckDB reads gzip itself, but `validate_line_size` needs a seekable file.
    opener: Callable[..., IO] = gzip.open if is_gzip else open
    with opener(path, "rb") as stream:
        detected_encoding = json.detect_encoding(stream.read(4))
    if detected_encoding.startswith("utf-8") and not (context.settings.encoding or is_gzip or force_copy):
        return path
    copy_path = context.allocate_path(".txt")
    # The `encoding` setting applies to every input of a run, so it is tried only after Unicode.
    for encoding in filter(None, (detected_encoding, _validate_encoding(context.settings.encoding))):
        try:
            with opener(path, "rt", encoding=encoding) as source, copy_path.open("w", encoding="utf-8") as target:
                shutil.copyfileobj(source, target)
            return copy_path
        except UnicodeError:
            continue
    raise build_encoding_error(label, context.settings.encoding or "UTF-8")


def validate_line_size(path: Path, label: str) -> None:
    """Reject lines far over MAX_LINE_BYTES. DuckDB drops a line that exceeds its read buffer without reporting it."""
    with path.open("rb") as stream:
        for offset in range(0, path.stat().st_size, MAX_LINE_BYTES):
            stream.seek(offset)
            if len(line := stream.readline(MAX_LINE_BYTES)) == MAX_LINE_BYTES and b"\r" not in line:
                raise build_line_size_error(label)


def build_encoding_error(location: str, encoding: str = "UTF-8") -> InputError:
    return InputError(
        f"{location} is not {encoding} text. Name its encoding, as in --set encoding=cp1252, or save it as UTF-8."
    )


def build_line_size_error(location: str) -> InputError:
    return InputError(
        f"{location} has a line over the limit of {MAX_LINE_BYTES:,} bytes. "
        "Check for an unclosed quote or missing line endings."
    )


def _validate_encoding(encoding: str | None) -> str | None:
    try:
        if encoding:
            "".encode(codecs.lookup(encoding).name)
    except LookupError:
        raise InputError(f"The setting encoding cannot be {encoding!r}. It must be a name such as cp1252.") from None
    return encoding
