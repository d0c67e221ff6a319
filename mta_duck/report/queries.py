"""Read the data of a run's report from its database. No query selects a user id."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

import duckdb
import pandas as pd

from mta_duck.config.methods import get_methods
from mta_duck.report.evidence import read_evidence
from mta_duck.report.formatting import CONSENSUS
from mta_duck.report.page import MAX_TABLE_ROWS
from mta_duck.report.work_tables import CHANNELS_SQL, RECORDED_PATHS_SQL

BASELINE, UNATTRIBUTED = "(baseline)", "(unattributed)"
SHAPLEY, LAST_TOUCH = "shapley", "last_touch"
TOP_PATH_COUNT = 10

_TREND_SQL = """
select time_bucket(('1 ' || $unit)::interval, date, $origin::date) as period, channel, sum(conversions) as conversions
from mta_attribution_daily
where method = $method
group by all
order by all
"""

_CAMPAIGNS_SQL = f"""
select *, count(*) over () as campaign_count
from mta_attribution_campaigns
where method = $method and campaign not in ('(not set)', '(imputed)')
order by round(conversions, 6) desc, channel, campaign
limit {MAX_TABLE_ROWS}
"""

_TOP_PATHS_SQL = f"""
with paths as not materialized ({RECORDED_PATHS_SQL}),

converting_paths as (
    select
        channel_ids,
        list_min(channel_ids) < list_max(channel_ids) as is_multi_channel,
        round(sum(conversions), 6) as conversions,
        min(path_id) as min_path_id
    from paths
    where conversions > 0
    group by channel_ids
),

top_paths as (
    (from converting_paths order by conversions desc, min_path_id limit {TOP_PATH_COUNT})
    union
    (from converting_paths where is_multi_channel order by conversions desc, min_path_id limit {TOP_PATH_COUNT})
)

select
    channel_ids,
    is_multi_channel,
    top_paths.conversions,
    sum(converting_count) / sum(converting_count + non_converting_count) as conversion_rate,
    sum(revenue) as revenue
from paths
inner join top_paths using (channel_ids)
group by channel_ids, is_multi_channel, top_paths.conversions, min_path_id
order by top_paths.conversions desc, min_path_id
"""

_FLOWS_SQL = f"""
select first_channel_id, last_channel_id, touch_count > 1 as is_multi_touch, sum(conversions) as conversions
from ({RECORDED_PATHS_SQL})
where conversions > 0
group by all
order by all
"""


@dataclass(frozen=True)
class RunData:
    settings: dict[str, Any]
    inputs: dict[str, Any]
    markov_order: int
    first_date: date | None
    last_date: date | None
    journey_count: float
    conversions: float
    revenue: float
    lead_method: str  # the run's method with the highest lead_priority; "" if none has credit
    reference_method: str  # which the verdict compares last touch with: CONSENSUS if it was run, else SHAPLEY
    channels: pd.DataFrame  # indexed by channel_id
    credit: pd.DataFrame  # mta_attribution, in descending order of conversions
    variant_credit: pd.DataFrame  # of lead_method
    trend: pd.DataFrame  # of lead_method
    trend_unit: str
    campaigns: pd.DataFrame  # of lead_method
    gaps: pd.DataFrame  # of reference_method, indexed by channel
    evidence: pd.DataFrame  # indexed by channel, in order of test_priority
    consensus_models: pd.DataFrame
    experiments: pd.DataFrame  # mta_experiment_results
    effect_durations: pd.DataFrame  # indexed by channel
    channel_triggers: pd.DataFrame  # in descending order of visits_per_touch
    returns: pd.DataFrame
    top_paths: pd.DataFrame
    flows: pd.DataFrame  # conversions by first and last channel
    hidden_traffic: pd.DataFrame  # indexed by channel
    diagnostics: pd.DataFrame

    def get_credit(self, method: str) -> pd.DataFrame:
        """Return the credit of `method`, indexed by channel, in descending order of conversions."""
        return self.credit[self.credit["method"] == method].set_index("channel")

    def get_observed_channels(self) -> pd.Series:
        """Return the names of the channels that occur in the input, without pseudo-channels such as (baseline)."""
        return self.channels.loc[self.channels["is_observed"], "channel"]

    def has_diagnostic(self, check_name: str) -> bool:
        return check_name in set(self.diagnostics["check_name"])


def read_run_data(connection: duckdb.DuckDBPyConnection) -> RunData:
    def read_frame(query: str, **parameters: object) -> pd.DataFrame:
        return connection.execute(query, parameters).df()

    [(settings, inputs, markov_order, first_date, last_date, journey_count, conversions, revenue)] = connection.execute(
        "select settings, inputs, markov_order, first_date, last_date, journeys, conversions, revenue from mta_run"
    ).fetchall()
    credit = read_frame("from mta_attribution order by round(conversions, 6) desc, channel, method")
    methods = get_methods(list(credit["method"].unique()))
    lead_method = max(methods, key=lambda method: method.lead_priority).name if methods else ""
    reference_method = CONSENSUS if CONSENSUS in set(credit["method"]) else SHAPLEY
    day_count = (last_date - first_date).days if first_date and last_date else 0
    trend_unit = "day" if day_count < 45 else "week" if day_count < 450 else "month"
    return RunData(
        settings=json.loads(settings),
        inputs=json.loads(inputs),
        markov_order=markov_order,
        first_date=first_date,
        last_date=last_date,
        journey_count=journey_count,
        conversions=conversions,
        revenue=revenue,
        lead_method=lead_method,
        reference_method=reference_method,
        channels=read_frame(CHANNELS_SQL).set_index("channel_id"),
        credit=credit,
        variant_credit=read_frame(
            "from mta_attribution_variants where method = $method order by all", method=lead_method
        ),
        trend=read_frame(_TREND_SQL, unit=trend_unit, origin=first_date, method=lead_method),
        trend_unit=trend_unit,
        campaigns=read_frame(_CAMPAIGNS_SQL, method=lead_method),
        gaps=read_frame(
            "from mta_last_touch_gaps where method = $method order by channel", method=reference_method
        ).set_index("channel"),
        evidence=read_evidence(connection),
        consensus_models=read_frame("from mta_consensus_models order by round(weight, 6) desc, model"),
        experiments=read_frame("from mta_experiment_results order by experiment, method"),
        effect_durations=read_frame(
            "from mta_effect_durations order by round(visits_per_touch, 6) desc, channel"
        ).set_index("channel"),
        channel_triggers=read_frame(
            "from mta_channel_triggers order by round(visits_per_touch, 6) desc, from_channel, to_channel"
        ),
        returns=read_frame("from mta_channel_returns order by round(spend, 6) desc, channel, method"),
        top_paths=read_frame(_TOP_PATHS_SQL),
        flows=read_frame(_FLOWS_SQL),
        hidden_traffic=read_frame(
            "from mta_hidden_traffic order by round(recovered_touches, 6) desc, channel"
        ).set_index("channel"),
        diagnostics=read_frame("from mta_diagnostics order by count desc nulls first, check_name, advice, example"),
    )
