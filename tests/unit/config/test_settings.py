import datetime
import tomllib
from pathlib import Path

import pytest

import mta_duck
from mta_duck.config.project import PROJECT_DIR
from mta_duck.config.settings import Settings
from mta_duck.errors import InputError


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("methods", "linear", ["linear"]),
        ("exclude_channels", (1, "a"), ["1", "a"]),
        ("bags", 10.0, 10),
        ("markov_order", 2.0, 2),
        ("start_date", datetime.date(2026, 3, 1), "2026-03-01"),
        ("channel_rules", Path("rules.yml"), "rules.yml"),
        ("lookback_days", None, 30),
    ],
)
def test_other_types_for_the_same_value_are_coerced(name, value, expected):
    assert getattr(Settings.parse({name: value}), name) == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"lookbak_days": 1}, "There is no setting 'lookbak_days'. Did you mean lookback_days?"),
        ({"methods": ["linear", "magic"]}, "The setting methods cannot be 'magic'. Choose from: first_touch, "),
        ({"direct_variant": "none"}, "cannot be 'none'. Choose from: recorded, dropped, mice, imputed"),
        ({"markov_order": 7}, "cannot be 7. It must be a whole number from 1 to 6 or auto."),
        ({"markov_order": True}, "It must be a whole number from 1 to 6 or auto."),
        ({"bags": 1.5}, "cannot be 1.5. It must be a whole number from 1 to 100000."),
        ({"bootstrap": 5}, "cannot be 5. It must be 0 for no intervals"),
        ({"half_life_days": float("inf")}, "cannot be inf."),
        ({"position_weights": [1, -1, 1]}, "cannot be [1, -1, 1]. It must be three numbers"),
        ({"timezone": "../Berlin"}, "It must be a time zone name"),
        ({"end_date": "20260301"}, "It must be a date such as"),
        ({"spark_schema": "mta\n"}, "It must be a name of up to 64"),
    ],
)
def test_an_invalid_setting_is_rejected_with_its_rule(values, message):
    with pytest.raises(InputError) as error:
        Settings.parse(values)
    assert message in str(error.value)


def test_help_lists_every_setting_with_its_default():
    for name, value in Settings():
        assert f"\n{name}={value!r}: " in mta_duck.run.__doc__


def test_the_libraries_group_is_the_dependencies_without_dbt():
    project = tomllib.loads((PROJECT_DIR / "pyproject.toml").read_text())
    expected = [requirement for requirement in project["project"]["dependencies"] if not requirement.startswith("dbt-")]
    assert project["dependency-groups"]["libraries"] == expected
