"""The same visits as a clean channel column, as raw URLs with logins, and as a nested GA4 export."""

import argparse
import tempfile
import time
from pathlib import Path

import duckdb
import pandas as pd

import mta_duck

# Each visit is two rows: a landing page view, then an internal page view. Every URL with a click id is unique.
_VISITS = """
create view visits as
with numbered as (
    select
        range // 10 as visitor, range % 2 = 1 as is_internal, hash(range // 2) % 6 + 1 as channel_index,
        range as event_index,
        1767225600000000 + (range // 10 % 50 + range % 10 // 2) * 86400000000 + range % 2 * 60000000 as micros,
        'https://shop.example/products/' || hash(range, 1) % 2000 as page, 'autumn_' || hash(range, 2) % 20 as campaign
    from range({events})
)
select
    visitor::varchar as user_id,
    case when visitor % 5 = 0 and event_index % 10 > 5 then 'customer ' || visitor end as login_id,
    micros,
    ['Direct', 'Organic Search', 'Paid Search', 'Email', 'Paid Social', 'Referral'][channel_index::int] as channel,
    case when is_internal then 'https://shop.example/' else [
        null, 'https://www.google.com/', 'https://www.google.com/', null, null, 'https://blog.example/' || event_index
    ][channel_index::int] end as referrer,
    page || case when is_internal then '' else [
        '', '', '?gclid=' || md5(event_index::varchar), '?utm_source=news&utm_medium=email&utm_campaign=' || campaign,
        '?utm_source=facebook&utm_medium=cpc&fbclid=' || md5(event_index::varchar), ''
    ][channel_index::int] end as url,
    case when is_internal and hash(event_index, 3) % 50 = 0 then 40.0::double end as revenue
from numbered
"""
_PARAMETERS = ", ".join(
    f"{{key: '{key}', value: {{string_value: {text}, int_value: {number}::bigint}}}}"
    for key, text, number in [
        ("ga_session_id", "null", "micros // 86400000000"),
        ("page_title", "'A product'", "null"),
        ("page_location", "url", "null"),
        ("page_referrer", "referrer", "null"),
    ]
)
_LAYOUTS = {
    "clean": "user_id, make_timestamp(micros) as timestamp, channel, revenue",
    "raw": "user_id, login_id, make_timestamp(micros) as timestamp, referrer, url as landing_page, revenue",
    "ga4": f"""user_id as user_pseudo_id, login_id as user_id, micros as event_timestamp,
        [{_PARAMETERS}] as event_params,
        if(revenue > 0, 'purchase', 'page_view') as event_name, {{purchase_revenue: revenue}} as ecommerce""",
}


def write_layouts(events: int, output_directory: Path) -> dict[str, Path]:
    files = {name: output_directory / f"{name}.parquet" for name in _LAYOUTS}
    with duckdb.connect() as connection:
        connection.execute(_VISITS.format(events=events))
        for name, columns in _LAYOUTS.items():
            connection.sql(f"select {columns} from visits").write_parquet(str(files[name]))
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000_000)
    events = parser.parse_args().events
    credits = []
    with tempfile.TemporaryDirectory() as output_directory:
        for name, file in write_layouts(events, Path(output_directory)).items():
            start_time, cpu_start_time = time.perf_counter(), time.process_time()
            results = mta_duck.run(
                events=file, format="ga4" if name == "ga4" else None, out=output_directory, report=False
            )
            seconds, cpu_seconds = time.perf_counter() - start_time, time.process_time() - cpu_start_time
            print(f"{name:6} {events:,} events: {seconds:.1f} s, {cpu_seconds:.1f} s of CPU")
            credits.append(results.attribution.set_index(["method", "channel"]).conversions.sort_index())
    for credit in credits[1:]:
        pd.testing.assert_series_equal(credit, credits[0], rtol=1e-6)
    print("Every method gives the same credit from all three.")


if __name__ == "__main__":
    main()
