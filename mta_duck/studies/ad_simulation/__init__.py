"""The error of each method against the true shares of a simulated campaign (Dalessandro et al. 2012, Table 1)."""

import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from mta_duck.config.declaration import declare_setting
from mta_duck.config.settings import Settings
from mta_duck.domain.findings import Chart, Findings, Section
from mta_duck.errors import InputError
from mta_duck.execution.pipeline import build_database
from mta_duck.storage.database import DATABASE_NAME
from mta_duck.storage.results import Results
from mta_duck.studies.ad_simulation import campaign
from mta_duck.studies.request import Request


class StudySettings(Settings):
    simulated_users: int = declare_setting(50_000_000, "Users in a campaign", ge=100_000, le=1_000_000_000)
    simulations: int = declare_setting(1, "Campaigns, with seeds from `seed` up", ge=1, le=100)


PUBLISHED = {
    "paper: last touch": campaign.PUBLISHED_LAST_TOUCH,
    "paper: multi-touch": campaign.PUBLISHED_MULTI_TOUCH,
}


def run_study(request: Request[StudySettings]) -> Findings:
    if request.inputs:
        raise InputError(
            f"ad-simulation simulates its data and accepts no input. Leave out --{next(iter(request.inputs))}."
        )
    settings = request.settings
    runs = [_attribute_campaign(request, simulation_index) for simulation_index in range(settings.simulations)]
    for method, conversions in PUBLISHED.items():
        columns = {"channel": campaign.CHANNELS, "conversions": conversions, "share": conversions / conversions.sum()}
        runs.append(pd.DataFrame({"method": method, **columns}))
    truth = pd.Series(campaign.compute_true_shares(), campaign.CHANNELS)
    shares = pd.concat(runs, ignore_index=True).astype({"seed": "Int64"})
    shares["true_share"] = shares["channel"].map(truth)

    # Credit outside the channels appears as a deficit in them, so the deficits sum to the misallocated share.
    deficit = (shares["true_share"] - shares["share"]).clip(lower=0)
    by_run = deficit.groupby([shares["method"], shares["seed"]], dropna=False).sum().groupby("method")
    errors = by_run.agg(misallocated="mean", lowest="min", highest="max").sort_values("misallocated").reset_index()
    return Findings(
        title="A simulated campaign with known credit",
        answer=_format_answer(
            errors.set_index("method")["misallocated"], settings.simulated_users, settings.simulations
        ),
        sections=_build_sections(errors, shares, truth, settings.simulations),
        tables={"mta_study_ad_simulation": shares, "mta_study_ad_simulation_errors": errors},
    )


def _attribute_campaign(request: Request[StudySettings], simulation_index: int) -> pd.DataFrame:
    """Simulate one campaign and run its path table through the pipeline."""
    settings, seed = request.settings, request.settings.seed + simulation_index
    request.progress("Simulating campaigns", simulation_index, settings.simulations)
    rng = np.random.default_rng(seed)
    paths = campaign.draw_paths(campaign.draw_campaign(settings.simulated_users, rng), settings.path_separator, rng)
    directory = request.scratch / f"campaign {simulation_index}"
    directory.mkdir()
    pq.write_table(paths, directory / "paths.parquet")
    build_database(
        directory / DATABASE_NAME, {"paths": directory / "paths.parquet"}, request.get_run_settings(seed=seed)
    )
    attribution = Results(directory).attribution
    shutil.rmtree(directory)
    return attribution[attribution["channel"].isin(campaign.CHANNELS)].drop(columns="revenue").assign(seed=seed)


def _format_answer(errors: pd.Series, user_count: int, simulation_count: int) -> str:
    method_errors = errors.drop(list(PUBLISHED))
    extremes = method_errors.iloc[[0, -1]] if len(method_errors) > 1 else method_errors
    summary = " and ".join(f"{method} {share:.1%}" for method, share in extremes.items())
    campaigns = "one campaign" if simulation_count == 1 else f"{simulation_count} campaigns"
    return (
        f"Credit on the wrong channel, from the closest method to the furthest, over {campaigns} of {user_count:,}"
        f" users: {summary}. The paper's own multi-touch column has {errors['paper: multi-touch']:.1%}."
    )


def _build_sections(
    errors: pd.DataFrame, shares: pd.DataFrame, truth: pd.Series, simulation_count: int
) -> list[Section]:
    methods = list(errors["method"])
    shares_by_method = shares.pivot_table("share", "channel", "method")[methods].rename_axis(columns=None)
    shares_by_method.insert(0, "truth", truth)
    shares_by_method = shares_by_method.reset_index()
    plotted = [name for name in ("truth", "shapley", "last_touch", "markov") if name in shares_by_method]
    parameters = pd.DataFrame({"channel": campaign.CHANNELS, "reach": campaign.REACH, "own_rate": campaign.RATES})
    return [
        Section(
            "Misallocated credit",
            "The part of all credit that sits on the wrong channel: half the total distance from the true shares.",
            errors if simulation_count > 1 else errors[["method", "misallocated"]],
            Chart("bars", "method", "misallocated"),
            percent_columns=["misallocated", "lowest", "highest"][: 3 if simulation_count > 1 else 1],
        ),
        Section(
            "Shares by channel",
            "The truth is each channel's Shapley value in the formula that generated the conversions.",
            shares_by_method,
            Chart(
                "bars", "channel", "share", "method", data=shares_by_method.melt("channel", plotted, "method", "share")
            ),
            percent_columns=["truth", *methods, "share"],
        ),
        Section(
            "The campaign",
            "Each channel reaches a part of the users and has its own chance of converting one. Every channel that a"
            f" user sees multiplies the combined chance by {campaign.SATURATION}.",
            parameters,
            percent_columns=["reach", "own_rate"],
        ),
    ]
