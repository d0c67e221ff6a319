"""Stitching devices to logins."""

import pytest

from tests.integration.formats.runs import (
    build_events_frame,
    get_credited_channels,
    get_diagnostics,
    get_touches,
    run_last_touch,
)


def build_click(hour, channel, login=None):
    return {"hour": hour, "channel": channel, "login_id": login}


DEVICES = {
    "phone": [build_click(0, "Social"), build_click(1, "Email", "ann")],
    "laptop": [build_click(2, "Search"), build_click(3, "Video", "ann"), build_click(4, "Display")],
    "family": [
        build_click(0, "Social"),
        build_click(1, "Email", "bob"),
        build_click(1.2, "Video"),
        build_click(9, "Search"),
        build_click(10, "Display", "cat"),
        build_click(20, "Audio"),
    ],
    "kiosk": [build_click(0, "Social"), *(build_click(hour, "Email", f"guest {hour}") for hour in range(1, 12))],
    "ann": [build_click(5, "Audio")],
    "first": [build_click(0, "Social", "undefined")],
    "second": [build_click(1, "Email", "undefined")],
    None: [build_click(6, "Email", "dan")],
}
ORDERS = {"ann": [{"hour": 2.5}], "phone": [{"hour": 30}], "family": [{"hour": 9.5}], "first": [{"hour": 30}]}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    events, orders = (build_events_frame(rows).drop(columns="conversion") for rows in (DEVICES, ORDERS))
    return run_last_touch(tmp_path_factory.mktemp("logins"), events=events, conversions=orders)


def test_login_includes_all_rows_of_its_devices(results):
    assert get_touches(results)["ann"] == ["Social", "Email", "Search", "Video", "Display"]
    assert get_touches(results)["dan"] == ["Email"]


def test_two_logins_on_one_device_are_not_merged(results):
    assert get_touches(results)["bob"] == ["Social", "Email", "Video"]
    assert get_touches(results)["cat"] == ["Search", "Display", "Audio"]


def test_anonymous_rows_of_a_public_device_are_not_stitched(results):
    assert get_touches(results)["kiosk"] == ["Social"]
    assert get_touches(results)["guest 1"] == ["Email"]


def test_placeholders_and_colliding_ids_are_not_stitched(results):
    touches = get_touches(results)
    assert (touches["first"], touches["second"], touches["device ann"]) == (["Social"], ["Email"], ["Audio"])


def test_a_table_of_conversions_may_name_logins_or_devices(results):
    assert get_credited_channels(results) == {"ann": ["Search", "Display"], "cat": ["Search"], "first": ["Social"]}


def test_stitching_is_reported(results):
    counts = get_diagnostics(results)["count"]
    assert counts[["stitched_devices", "shared_devices", "public_devices"]].tolist() == [2, 1, 1]
