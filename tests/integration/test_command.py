"""The command, end to end: special characters, the demo, and the input limits."""

import json
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from mta_duck import Results
from mta_duck.config.project import PROJECT_DIR
from mta_duck.simulate import demo
from tests.support.frames import build_path_table, get_credit, get_diagnostic_counts, get_time


def test_special_characters_in_inputs_are_not_interpreted(command):
    special_text = '{{ 1 % 0 }} {% raw %} o\'brien "x" $1 \\ \N{SHOPPING TROLLEY}'
    channels = [special_text, "[red]\x1b[2J", "no", "01"]
    columns = {
        "who " + special_text: "u",
        "timestamp": [get_time(day) for day in range(4)],
        special_text: channels,
        "revenue": [0, 0, 0, 8],
    }
    file, output_directory = special_text + ".csv", special_text + " out"
    pd.DataFrame(columns).to_csv(file, index=False)
    exit_code, stdout, stderr = command(
        *("run", "--events", file, "--out", output_directory),
        *("--column", f"channel={special_text}", "--column", f"user_id=who {special_text}"),
        *("--set", "direct_channels=[no, 01]", "--set", f"unknown_channels=not {special_text}"),
        *("--set", "direct_variant=recorded"),
    )
    assert exit_code == 0, stderr
    assert "[red]" in stdout and "\x1b" not in stdout
    results = Results(output_directory)
    assert get_credit(results, "linear") == dict.fromkeys(channels, 0.25)
    assert get_credit(results, "last_non_direct") == {channels[1]: 1}
    assert json.loads(results.run["settings"][0])["unknown_channels"] == [f"not {special_text}"]


def test_demo_recovers_hidden_channels_and_calibrates_brand_search_without_network_access(command, monkeypatch):
    network_calls = []
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, lambda *arguments: network_calls.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments: network_calls.append(arguments))
    exit_code, stdout, _ = command("demo")
    assert (exit_code, network_calls) == (0, [])
    assert "Paid Social" in stdout and "report.html" in stdout
    assert "consensus share" in stdout and "disagreement between models" in stdout
    assert "Lift-tested: Brand Search." in stdout
    results = Results("mta_output")
    assert f"Next lift test: {results.channel_evidence.set_index('channel')['test_priority'].idxmin()}, " in stdout
    hidden_traffic = results.hidden_traffic.set_index("channel")
    assert set(hidden_traffic["hidden_rate"].nlargest(3).index) == {"Paid Social", "Display", "Affiliates"}
    assert hidden_traffic["blocker_share"].iloc[0] == pytest.approx(0.18, abs=0.04)

    credit = results.attribution.pivot(index="channel", columns="method", values="conversions")
    true_effect = demo.INCREMENTAL_SHARE * credit.loc["Brand Search", "last_touch"]
    assert credit.loc["Brand Search", "shapley"] > 5 * true_effect
    assert credit.loc["Brand Search", "consensus"] == pytest.approx(true_effect, rel=0.75)
    assert credit.loc["Email", "consensus"] > 2 * credit.loc["Display", "consensus"]
    evidence = results.channel_evidence.set_index("channel")
    assert evidence.loc["Brand Search", ["evidence", "verdict"]].tolist() == ["experiment", "over_rated"]


def test_direct_on_deep_pages_recommends_direct_landing_pages(attribute):
    pages = ["https://shop.example/", "https://shop.example/sale?x=1", "/sale/"]
    events = pd.DataFrame({"user_id": list("abc"), "timestamp": get_time(), "channel": "Direct", "landing_page": pages})
    results = attribute(events=events, methods=["linear"])
    assert get_diagnostic_counts(results)["direct_on_deep_pages"] == 2
    assert results.diagnostics["advice"].str.contains("direct_landing_pages").any()


def build_too_many_channels():
    return pd.DataFrame({"path": [f"id{number}" for number in range(100_000)], "total_conversions": 1}), []


def build_oversized_path():
    return build_path_table((">".join("ab" * 5001), 1, 1)), []


def build_too_many_states():
    steps = np.random.default_rng(0).integers(0, 1500, (30_000, 12)).astype(str)
    return build_path_table(*((">".join(row), 1, 1) for row in steps)), [
        "--methods",
        "markov",
        "--set",
        "markov_order=3",
    ]


def build_oversized_line():
    return build_path_table(("a" * 3_000_000, 1, 1)), []


@pytest.mark.parametrize(
    ("build_input", "expected_message"),
    [
        (build_too_many_channels, "wrongly mapped column"),
        (build_oversized_path, "10,002 steps"),
        (build_too_many_states, "Choose a lower order"),
        (build_oversized_line, "2,000,000"),
    ],
)
def test_input_over_a_limit_is_rejected_within_memory_and_cpu_limits(tmp_path, build_input, expected_message):
    table, arguments = build_input()
    table.to_csv(tmp_path / "paths.csv", index=False)
    script = (
        "import resource, sys; from mta_duck.cli import main;"
        "resource.setrlimit(resource.RLIMIT_CPU, (60, 60));"
        "resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30));"
        "sys.exit(main())"
    )
    arguments += ["--paths", tmp_path / "paths.csv", "--out", tmp_path / "out", "--set", "threads=2"]
    process = subprocess.run(
        [sys.executable, "-c", script, "run", *arguments], cwd=PROJECT_DIR, capture_output=True, text=True
    )
    assert process.returncode == 2, process.stderr
    assert expected_message in process.stderr
