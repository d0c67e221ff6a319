"""The change in each attribution method's channel shares when cookies expire early."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from mta_duck.domain.findings import Findings
from mta_duck.errors import InputError
from mta_duck.execution import pipeline
from mta_duck.inputs import Export, FieldPath, PreparedInput, build_parquet_scan
from mta_duck.storage.database import DATABASE_NAME, open_database
from mta_duck.studies.cookie_deletion import dbt_models
from mta_duck.studies.cookie_deletion.attribution_report import build_findings
from mta_duck.studies.cookie_deletion.settings import StudySettings
from mta_duck.studies.request import Request

_ERASED_ID_COLUMN = "mta_erased_id"


def run_attribution_study(request: Request[StudySettings]) -> Findings:
    lifetimes = sorted(map(float, request.settings.cookie_lifetimes_days))
    step_count, task = len(lifetimes) + 1, "Attributing with each cookie lifetime"
    inputs = dbt_models.prepare_inputs(request)
    dbt_models.build_models(request, inputs)
    request.progress(task, 0, step_count)
    recorded = _compute_attribution(request, inputs)
    if not recorded["conversions"].sum():
        raise InputError(
            f"{inputs['events'].label} has no conversions, so there is no credit to compare. "
            "Add a conversion column, or pass --conversions."
        )

    comparisons = []
    for step, lifetime_days in enumerate(lifetimes, start=1):
        request.progress(task, step, step_count)
        erased_inputs = {
            name: _write_erased_input(request, name, prepared, lifetime_days) for name, prepared in inputs.items()
        }
        comparisons.append(
            compare_shares(recorded, _compute_attribution(request, erased_inputs)).assign(lifetime_days=lifetime_days)
        )
    shares = pd.concat(comparisons, ignore_index=True)
    with dbt_models.open_study_database(request) as connection:
        reach = connection.table("mta_cookie_reach").order("lifetime_days").df()
    return build_findings(shares[["lifetime_days", *shares.columns.drop("lifetime_days")]], reach)


def compare_shares(recorded: pd.DataFrame, erased: pd.DataFrame) -> pd.DataFrame:
    """Join two attributions. A channel missing from one has credit 0 there; a method missing from one is dropped."""
    merged = recorded.merge(erased, "outer", ["method", "channel"], suffixes=("_recorded", "_erased")).fillna(0.0)
    merged = merged[merged["method"].isin(recorded["method"]) & merged["method"].isin(erased["method"])]
    change = merged["share_erased"] - merged["share_recorded"]
    return merged.assign(
        change=change, relative_change=change / merged["share_recorded"].where(merged["share_recorded"] > 0)
    )


def _compute_attribution(request: Request[StudySettings], inputs: Mapping[str, PreparedInput]) -> pd.DataFrame:
    database = request.scratch / "run" / DATABASE_NAME
    settings = request.get_run_settings(bootstrap=0, direct_variants=[request.settings.direct_variant])
    pipeline.build_prepared(database, inputs, settings)
    with open_database(database) as connection:
        credit = connection.sql("select method, channel, conversions, revenue, share from mta_attribution").df()
    database.unlink()
    return credit


def _write_erased_input(
    request: Request[StudySettings], name: str, prepared: PreparedInput, lifetime_days: float
) -> PreparedInput:
    """Copy `prepared` with an added column of cookie ids under `lifetime_days`, and map user_id to that column."""
    file = str(request.scratch / f"erased_{name}.parquet")
    with dbt_models.open_study_database(request) as connection:
        rows = connection.table(f"mta_cookie_erased_{name}").filter(f"mta_lifetime_days = '{lifetime_days!r}'::double")
        rows.write_parquet(file)
    erased = replace(prepared, files=(file,), relation=build_parquet_scan([file]))
    if isinstance(erased, Export):
        return replace(erased, fields=erased.fields | {"user_id": [FieldPath((_ERASED_ID_COLUMN,))]})
    return replace(erased, columns=erased.columns | {"user_id": _ERASED_ID_COLUMN})
