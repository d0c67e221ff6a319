"""The report's only references to the work schema, with each column under the name that `queries` uses."""

from mta_duck.storage.database import WORK_SCHEMA

CHANNELS_TABLE = f"{WORK_SCHEMA}.mta_channels"
RECORDED_PATHS_TABLE = f"{WORK_SCHEMA}.mta_recorded_paths"
UNKNOWN_CHANNEL_ID = 0  # of a touch whose source was lost

# is_observed is false for a pseudo-channel, such as (baseline) or (unattributed).
CHANNELS_SQL = f"select channel_id, channel, channel_type in ('known', 'direct') as is_observed from {CHANNELS_TABLE}"

# The report does not read the view mta_paths, which would format every path of every imputation as text.
# first_channel_id and last_channel_id avoid the cost of building channel_ids.
RECORDED_PATHS_SQL = f"""
select
    path_id,
    list_transform(touch_codes, lambda code: greatest(code, {UNKNOWN_CHANNEL_ID})) as channel_ids,
    greatest(touch_codes[1], {UNKNOWN_CHANNEL_ID}) as first_channel_id,
    greatest(touch_codes[-1], {UNKNOWN_CHANNEL_ID}) as last_channel_id,
    len(touch_codes) as touch_count,
    converting_count,
    non_converting_count,
    conversions,
    revenue
from {RECORDED_PATHS_TABLE}
where len(touch_codes) > 0
"""
