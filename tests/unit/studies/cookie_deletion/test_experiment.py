from dataclasses import asdict, replace

import pytest

from mta_duck.domain.progress import ignore_progress
from mta_duck.studies.cookie_deletion.experiment import get_cache_directory, run_cells
from mta_duck.studies.cookie_deletion.grid import Cell
from tests.support import cookie_shop


def test_an_interrupted_grid_resumes_where_it_stopped(tmp_path):
    cells, evaluated_seeds, reports = [Cell(seed) for seed in range(6)], [], []

    def evaluate_until_interrupt(cell):
        if cell.seed >= 3:
            raise KeyboardInterrupt
        return asdict(cell)

    def evaluate_and_record(cell):
        evaluated_seeds.append(cell.seed)
        return asdict(cell)

    with pytest.raises(KeyboardInterrupt):
        run_cells(cells, evaluate_until_interrupt, tmp_path, 1, ignore_progress, "Training")
    min(tmp_path.iterdir()).write_text("")
    results = run_cells(cells, evaluate_and_record, tmp_path, 2, lambda *report: reports.append(report[1:]), "Training")
    assert sorted(evaluated_seeds) == [0, 3, 4, 5]
    assert results == [asdict(cell) for cell in cells]
    assert reports == [(done, 4) for done in range(5)]


def test_results_are_reused_only_for_the_same_input_and_settings(tmp_path, inputs):
    def get_directory(inputs=inputs, **settings):
        return get_cache_directory(cookie_shop.create_request(tmp_path, {}, **settings), inputs)

    assert get_directory(grid="full", threads=1, rates=[0.2]) == get_directory()
    assert get_directory(trees=5) != get_directory()
    assert get_directory(inputs | {"buys": replace(inputs["buys"], fingerprint="other")}) != get_directory()
