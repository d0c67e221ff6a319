"""The loss in purchase prediction accuracy when some visitors erase their cookies (Lim 2021)."""

from dataclasses import asdict, fields
from functools import partial

import pandas as pd

from mta_duck.config.resources import get_thread_count
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.domain.findings import Findings
from mta_duck.errors import InputError
from mta_duck.studies.cookie_deletion import dbt_models, effects, grid, validation
from mta_duck.studies.cookie_deletion.classifier import CellResult, evaluate_cell, import_catboost
from mta_duck.studies.cookie_deletion.experiment import compute_worker_count, get_cache_directory, run_cells
from mta_duck.studies.cookie_deletion.prediction_report import build_findings
from mta_duck.studies.cookie_deletion.settings import StudySettings
from mta_duck.studies.request import Request

_DESCRIPTIVE_TABLES = ("summary", "splits", "days", "categories", "session_lengths", "fragmentation")


def run_prediction_study(request: Request[StudySettings]) -> Findings:
    import_catboost()
    settings = request.settings
    inputs = dbt_models.prepare_inputs(request)
    dbt_models.build_models(request, inputs)
    with dbt_models.open_study_database(request) as connection:
        tables = {name: connection.table(f"mta_cookie_{name}").df() for name in _DESCRIPTIVE_TABLES}
        tables["popular"] = connection.sql(
            "select kind, popularity_rank, label, clicks from mta_cookie_popular order by all"
        ).df()
        summary = tables["summary"].iloc[0]
        validation.validate_sessions(tables, inputs)
        validation.validate_clocks(summary, inputs, settings)

        evaluate_cells = partial(
            run_cells,
            evaluate_cell=partial(evaluate_cell, connection, settings=settings),
            cache_directory=get_cache_directory(request, inputs),
            worker_count=compute_worker_count(get_thread_count(settings), int(summary["clicks"])),
            progress=request.progress,
        )
        baseline = evaluate_cells(grid.get_baseline_cells(settings), task="Training on whole sessions")
        if not all(result["f1"] and result["auc"] for result in baseline):
            raise InputError(
                f"On whole sessions, F1 or AUC is 0 in the test period of {inputs['clicks'].label}, "
                "so the relative change is undefined. Pass more clicks."
            )
        treated = evaluate_cells(grid.get_treatment_cells(settings), task="Training on fragments")

    cells = effects.compute_changes(pd.DataFrame(treated), pd.DataFrame(baseline))
    diagnostics = validation.collect_diagnostics(summary, inputs)
    tables |= {
        "baseline": _summarize_scores(baseline),
        "importances": _summarize_importances(baseline),
        "cells": cells,
        "effects": effects.compute_effects(cells),
        "regression": effects.fit_regression(cells),
        "diagnostics": pd.DataFrame(map(asdict, diagnostics), columns=[field.name for field in fields(Diagnostic)]),
    }
    return build_findings(tables)


def _summarize_scores(baseline: list[CellResult]) -> pd.DataFrame:
    rows = pd.DataFrame(baseline).melt("seed", effects.METRICS, "metric", "score")
    return effects.average_over_seeds(rows, ["metric"], "score", bounds=(0, 1))


def _summarize_importances(baseline: list[CellResult]) -> pd.DataFrame:
    rows = pd.DataFrame([result["importances"] | {"seed": result["seed"]} for result in baseline])
    rows = rows.melt("seed", var_name="feature", value_name="importance")
    means = effects.average_over_seeds(rows, ["feature"], "importance", bounds=(0, 100))
    return means.sort_values(["importance", "feature"], ascending=[False, True], ignore_index=True)
