"""Evaluate cells concurrently, and cache each result on disk so that an interrupted study resumes."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile

from mta_duck.domain.progress import ProgressCallback
from mta_duck.inputs import PreparedInput
from mta_duck.studies.cookie_deletion.classifier import CellResult
from mta_duck.studies.cookie_deletion.grid import GRID_SETTINGS, Cell
from mta_duck.studies.cookie_deletion.settings import StudySettings
from mta_duck.studies.request import Request

# Increment this on any change to the features or the classifier, so that older results are not reused.
CACHE_VERSION = 2
# Each running cell holds its own copy of the features.
MAX_CLICKS_IN_MEMORY = 10_000_000


def get_cache_directory(request: Request[StudySettings], inputs: Mapping[str, PreparedInput]) -> Path:
    """Return a directory named by a digest of the inputs, settings and versions that a cell's result depends on."""
    ignored_settings = GRID_SETTINGS | {"threads", "memory_limit"}
    cache_key = [
        {name: prepared.fingerprint for name, prepared in inputs.items()},
        {name: value for name, value in request.settings.model_dump().items() if name not in ignored_settings},
        [CACHE_VERSION, version("catboost"), version("duckdb")],
    ]
    digest = hashlib.sha256(json.dumps(cache_key, sort_keys=True).encode()).hexdigest()
    return request.out / "cookie_deletion_cells" / digest[:16]


def compute_worker_count(thread_count: int, click_count: int) -> int:
    return max(1, min(thread_count, MAX_CLICKS_IN_MEMORY // click_count))


def run_cells(
    cells: Sequence[Cell],
    evaluate_cell: Callable[[Cell], CellResult],
    cache_directory: Path,
    worker_count: int,
    progress: ProgressCallback,
    task: str,
) -> list[CellResult]:
    """Return the result of each cell. `progress` omits cached cells, which would bias the estimated remaining time."""
    cache_directory.mkdir(parents=True, exist_ok=True)
    pending_cells = [cell for cell in cells if _read_result(cache_directory, cell) is None]
    if len(pending_cells) < len(cells):
        task = f"{task} ({len(cells) - len(pending_cells)} cached)"
    executor = ThreadPoolExecutor(worker_count)
    try:
        futures = [
            executor.submit(lambda cell: _write_result(cache_directory, cell, evaluate_cell(cell)), cell)
            for cell in pending_cells
        ]
        if futures:
            progress(task, 0, len(futures))
        for completed_count, future in enumerate(as_completed(futures), start=1):
            future.result()
            progress(task, completed_count, len(futures))
    finally:
        executor.shutdown(cancel_futures=True)
    return [json.loads(_get_result_path(cache_directory, cell).read_bytes()) for cell in cells]


def _get_result_path(cache_directory: Path, cell: Cell) -> Path:
    return cache_directory / f"{cell.seed}_{cell.pattern}_{cell.intensity}_{cell.rate}.json"


def _read_result(cache_directory: Path, cell: Cell) -> CellResult | None:
    try:
        return json.loads(_get_result_path(cache_directory, cell).read_bytes())
    except FileNotFoundError, ValueError:  # a power failure can leave even a renamed file empty
        return None


def _write_result(cache_directory: Path, cell: Cell, result: CellResult) -> None:
    with NamedTemporaryFile("w", dir=cache_directory, suffix=".part", delete=False) as file:
        json.dump(result, file)
    Path(file.name).replace(_get_result_path(cache_directory, cell))
