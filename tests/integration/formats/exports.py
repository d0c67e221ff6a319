"""Events as GA4 and Snowplow export them."""

import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq

from tests.integration.formats.runs import START

_VALUE = pa.struct({"string_value": pa.string(), "int_value": pa.int64(), "double_value": pa.float64()})
_TYPES = {"event_params": pa.list_(pa.struct({"key": pa.string(), "value": _VALUE}))}
_SLOTS = {str: "string_value", int: "int_value", float: "double_value"}


def build_ga4_event(user, hour, name="page_view", columns=None, page="/", **parameters):
    parameters["page_location"] = f"https://shop.example{page}"
    return {
        "event_timestamp": START.value // 1000 + int(hour * 3600e6),
        "event_name": name,
        "event_params": [{"key": key, "value": {_SLOTS[type(value)]: value}} for key, value in parameters.items()],
        "user_pseudo_id": user,
        "traffic_source": {"source": "bing", "medium": "cpc"},
        "device": {"category": "mobile"},
    } | (columns or {})


def build_snowplow_event(user, hour, name="page_view", **columns):
    time = START.to_pydatetime() + datetime.timedelta(hours=hour)
    return {"domain_userid": user, "derived_tstamp": time, "event_name": name, "page_urlhost": "shop.example"} | columns


def write_parquet(path, events):
    names = dict.fromkeys(name for event in events for name in event)
    columns = {name: pa.array([event.get(name) for event in events], _TYPES.get(name)) for name in names}
    pq.write_table(pa.table(columns), path)
    return path


def write_json_lines(path, events):
    """BigQuery writes integers as strings."""
    path.write_text("".join(json.dumps(json.loads(json.dumps(event), parse_int=str)) + "\n" for event in events))
    return path
