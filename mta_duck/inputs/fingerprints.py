"""Fingerprint a whole input, to record which data a run used."""

import hashlib
from collections.abc import Sequence

from mta_duck.inputs.readers.discovery import InputFile

_MAX_HASHED_BYTES = 16_000_000


def fingerprint_files(files: Sequence[InputFile]) -> str:
    """Hash the contents of `files`, or their sizes and modification times if they exceed _MAX_HASHED_BYTES."""
    digest = hashlib.sha256()
    is_small = sum(file.path.stat().st_size for file in files) <= _MAX_HASHED_BYTES
    for file in files:
        status = file.path.stat()
        digest.update(f"{status.st_size} {file.partition or ''}".encode())
        digest.update(file.path.read_bytes() if is_small else f"{status.st_mtime_ns} ".encode())
    return digest.hexdigest()[:16]


def fingerprint_rows(row_count: int, checksum: int | None) -> str:
    """Hash a relation's `row_count` and `checksum`, the sum of its row hashes."""
    return hashlib.sha256(f"{row_count} {checksum}".encode()).hexdigest()[:16]
