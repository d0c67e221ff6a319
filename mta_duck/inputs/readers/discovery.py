"""Resolve a file, directory or glob to the files to read. Each data file that is not read is reported."""

import filecmp
import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Literal, NoReturn, Self

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.readers.partitions import parse_partition
from mta_duck.inputs.roles import format_names
from mta_duck.inputs.table import Partition

_HIDDEN_PREFIXES = (".", "_")
# Written beside data files by operating systems, Excel, Git and Spark.
_METADATA_FILE = re.compile(
    r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|~\$.*|\.git(keep|ignore)|.*\.crc"
    r"|_SUCCESS|_(common_)?metadata|_(started|committed)_\d+"
)
# Documents, source code, backups and incomplete downloads.
_NON_DATA_FILE = re.compile(
    r"readme(\.txt)?|license|.*~"
    r"|.*\.(md|pdf|docx?|pptx?|html?|png|jpe?g|svg|py|sql|sh|ya?ml|toml|duckdb|bak|old|orig|tmp|part|crdownload)",
    re.IGNORECASE,
)
_BUCKET_PREFIX_BYTES = 16_384


@dataclass(frozen=True)
class InputFile:
    path: Path  # absolute
    label: str  # for messages
    directories: tuple[str, ...] = ()  # the directories between the input's root and the file

    @property
    def partition(self) -> Partition:
        return parse_partition(self.directories)


@dataclass(frozen=True)
class FileSelection:
    """The files to read, and diagnostics for those that were excluded."""

    label: str
    files: Sequence[InputFile]
    diagnostics: Sequence[Diagnostic] = ()

    def exclude_files(
        self, excluded: Sequence[InputFile], check: str, severity: Literal["info", "warning"], advice: str
    ) -> Self:
        if not excluded:
            return self
        example = format_names([str(Path(*file.directories, file.path.name)) for file in excluded], limit=8)
        diagnostic = Diagnostic(check, severity, f"{self.label}: {advice}", len(excluded), example)
        excluded_set = set(excluded)
        files = [file for file in self.files if file not in excluded_set]
        if not files:
            raise InputError(f"{self.label} matches no data file: {advice} These are {example}.")
        return replace(self, files=files, diagnostics=(*self.diagnostics, diagnostic))


def find_files(input_name: str, source: str) -> FileSelection:
    """Return the files of `source`, of any extension. Only directories below its root can be partitions."""
    if re.match(r"\w\w+://", source):
        raise InputError(f"The {input_name} input {source!r} is not a local file. Download it first.")
    path = Path(source).expanduser()
    label = path.name or source
    if path.is_file():
        return FileSelection(label, [InputFile(path.absolute(), label)])
    if path.exists() and not path.is_dir():
        raise InputError(f"The {input_name} input {source!r} is a pipe or a device. Save it as a file first.")
    root, matches = (path, [path]) if path.is_dir() else _expand_glob(path)
    matched_files = {match for match in matches if not match.is_dir()}
    nested_files = {file for match in matches if match.is_dir() for file in _walk_directory(match)} if source else set()
    paths = sorted(file for file in matched_files | nested_files if not _METADATA_FILE.fullmatch(file.name))
    if not paths:
        raise InputError(f"The {input_name} input {source!r} matches no data file. Check the path.")
    files = [InputFile(file.absolute(), file.name, file.relative_to(root).parent.parts) for file in paths]

    def is_skipped(file: Path) -> bool:
        if not file.is_file() or any(part.startswith(_HIDDEN_PREFIXES) for part in file.relative_to(root).parts):
            return True
        # A glob that matches files selects exactly those, and not the contents of the directories beside them.
        return file not in matched_files if matched_files else bool(_NON_DATA_FILE.fullmatch(file.name))

    selection = FileSelection(label, files).exclude_files(
        [file for file, file_path in zip(files, paths, strict=True) if is_skipped(file_path)],
        "skipped_files",
        "warning",
        "hidden files, documents, backups, broken links and directories beside a glob's files were not read. "
        "Rename or move any that is data.",
    )
    if len({file.label for file in selection.files}) == len(selection.files):
        return selection
    return replace(selection, files=[replace(file, label=str(file.path)) for file in selection.files])


def drop_duplicate_files(selection: FileSelection) -> FileSelection:
    """Of files with equal bytes and equal partition values, keep the one with the shortest path."""
    buckets: dict[object, list[Path]] = defaultdict(list)
    duplicates = []
    for file in sorted(selection.files, key=lambda file: len(str(file.path))):
        with file.path.open("rb") as stream:
            prefix_hash = hash(stream.read(_BUCKET_PREFIX_BYTES))
        originals = buckets[file.path.stat().st_size, prefix_hash, frozenset(file.partition.items())]
        if any(filecmp.cmp(file.path, original, shallow=False) for original in originals):
            duplicates.append(file)
        else:
            originals.append(file.path)
    advice = "files that are identical to another file were counted once. Combine them in one file if each is data."
    return selection.exclude_files(duplicates, "duplicate_files", "warning", advice)


def _expand_glob(pattern: Path) -> tuple[Path, list[Path]]:
    """Return the directory before the first wildcard, and the matches."""
    root = Path(*takewhile(lambda part: glob.escape(part) == part, pattern.parent.parts))
    return root, list(root.glob(str(pattern.relative_to(root)), recurse_symlinks=True))


def _walk_directory(directory: Path) -> Iterator[Path]:
    """Yield every file below `directory`. Symbolic links are followed, except to one of their own ancestors."""

    def raise_listing_error(error: OSError) -> NoReturn:
        raise InputError(f"The directory {error.filename} cannot be listed: {error.strerror}.") from error

    for parent, subdirectories, names in directory.walk(on_error=raise_listing_error, follow_symlinks=True):
        if parent != directory and any(
            map(parent.samefile, parent.parents[: len(parent.relative_to(directory).parts)])
        ):
            subdirectories.clear()
        else:
            yield from (parent / name for name in names)
