"""mta-duck as a package of another dbt project. The tests run in order, on one project.

MTA_NEWEST_DBT may name a directory with a later dbt-core, which these tests then use.
"""

import os

import pytest
import yaml

from mta_duck.config.project import PROJECT_DIR
from tests.support.dbt_project import DbtProject, copy_package
from tests.support.model_yaml import MODELS_DIRECTORY, get_model_names

CLICKS = """
    select * from (values
        (1, timestamp '2026-03-01', 'Email', 0), (1, timestamp '2026-03-20', 'Search', 0),
        (1, timestamp '2026-03-21', null, 50), (2, timestamp '2026-03-02', 'Email', 0) {more_rows}
    ) as clicks (cookie, "Time", channel, revenue)"""
VARS = {
    "mta_events": "clicks",
    "mta_spend": "mta_spend",
    "mta_users": "users.csv",
    "mta_lookback_days": 14,
    "mta_methods": ["linear"],
    "mta_memory_limit": "1GB",
    "mta_threads": 1,
}
PROJECT = {
    "name": "shop",
    "profile": "shop",
    "flags": {"send_anonymous_usage_stats": False},
    "vars": VARS,
    "on-run-start": "create table if not exists main.hook_log (model text, hook text, threads int, memory text)",
    "models": {
        "+pre-hook": "{{ log_hook('pre') }}",
        "+post-hook": "{{ log_hook('post') }}",
        "mta_duck": {"+schema": "attribution", "+persist_docs": {"relation": True}, "+grants": {"select": ["analyst"]}},
    },
}
FILES = {
    "dbt_project.yml": yaml.safe_dump(PROJECT),
    "profiles.yml": """shop: {target: a, outputs: {a: {type: duckdb, path: shop.duckdb, schema: analytics,
        config_options: {threads: 3, memory_limit: 3GiB}}}}""",
    "packages.yml": "packages: [{local: ../package}]",
    "users.csv": "user_id\n1\n2\n3\n",
    "macros/own.sql": """
        {% macro get_run_config() %}the root project's{% endmacro %}
        {% macro quote_literal(text) %}the root project's{% endmacro %}
        {% macro generate_schema_name(custom_name, node) %}{{ custom_name or target.schema }}{% endmacro %}
        {% macro log_hook(hook) %}
            insert into main.hook_log
            select '{{ model.unique_id }}', '{{ hook }}', current_setting('threads'), current_setting('memory_limit')
        {% endmacro %}
        {# DuckDB has no grants, so this records the call. #}
        {% macro duckdb__apply_grants(relation, grant_config, should_revoke) %}
            {% if grant_config.get('select') == ['analyst'] %}{% do run_query(log_hook('grant')) %}{% endif %}
        {% endmacro %}""",
    "models/clicks.sql": CLICKS.format(more_rows=""),
    "models/mta_spend.sql": "select 'Search' as channel, 25 as spend",
    "models/mta_channels.sql": "select 'the root project''s' as channel",
    "models/my_model.sql": """{{ config(materialized='table') }}
        select channel, revenue from {{ ref('mta_attribution') }}""",
}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("consumer")
    copy_package(directory / "package")
    newest_dbt = [os.environ["MTA_NEWEST_DBT"]] if os.environ.get("MTA_NEWEST_DBT") else []
    project = DbtProject(directory / "shop", directory / "shop/shop.duckdb", (*newest_dbt, PROJECT_DIR))
    project.write_files(FILES)
    project.invoke("deps")
    results = project.invoke("run")
    built = {result["unique_id"] for result in results.values() if result["unique_id"].startswith("model.mta_duck.")}
    return project, built, project.output


@pytest.fixture
def project(first_run):
    return first_run[0]


def test_the_run_prints_no_warning(first_run):
    assert [line for line in first_run[2].splitlines() if "warn" in line.lower() and "WARN=0" not in line] == []


def test_the_root_projects_models_and_macros_replace_none_of_the_packages(project):
    assert project.query("from analytics.my_model order by channel") == [("Email", 0), ("Search", 50)]
    assert project.query("select channel, spend, roas from attribution.mta_channel_returns") == [("Search", 25, 2)]
    assert project.query("select is_complete from attribution.mta_run") == [(True,)]


@pytest.mark.parametrize("hook", ["pre", "post", "grant"])
def test_hooks_and_grants_apply_to_every_model(first_run, hook):
    project, built, _ = first_run
    logged = project.query(f"select model from hook_log where hook = '{hook}' and model like 'model.mta_duck.%'")
    assert "model.mta_duck.mta_timeline" in built
    assert sorted(model for (model,) in logged) == sorted(built)


def test_persist_docs_applies_to_a_batched_table(project):
    [(comment,)] = project.query("select comment from duckdb_tables() where table_name = 'mta_timeline'")
    assert comment.startswith("One row per row of mta_activity")


def test_the_databases_threads_and_memory_limit_never_change(project):
    assert project.query("select distinct threads, memory from hook_log") == [(3, "3.0 GiB")]


def test_a_custom_schema_holds_only_the_marts(project):
    tables = project.query("select table_schema, table_name from information_schema.tables")
    assert {name for schema, name in tables if schema == "attribution"} == get_model_names(MODELS_DIRECTORY / "marts")
    assert {schema for schema, _ in tables} == {"main", "analytics", "attribution", "attribution_mta_work"}


def test_a_run_of_other_models_keeps_the_run_complete(project):
    project.invoke("run", "--select", "clicks")
    assert project.query("select is_complete from attribution.mta_run") == [(True,)]


def test_a_partial_build_passes_after_new_data_and_keeps_one_copy_of_converted_inputs(project):
    converted_files = list(project.directory.glob("target/mta_inputs/**/*.parquet"))
    project.write_files({"models/clicks.sql": CLICKS.format(more_rows=", (2, timestamp '2026-03-03', null, 7)")})
    results = project.invoke("build", "--select", "+my_model")
    assert results["details_add_up_to_attribution"]["status"] == "pass"
    assert project.query("from analytics.my_model order by channel") == [("Email", 7), ("Search", 50)]
    assert project.query("select is_complete from attribution.mta_run") == [(False,)]
    assert len(list(project.directory.glob("target/mta_inputs/**/*.parquet"))) == len(converted_files) > 0


def test_an_empty_run_builds_every_model(first_run):
    project, built, _ = first_run
    results = project.invoke("run", "--empty")
    assert {result["unique_id"] for result in results.values()} >= built
    assert project.query("select count(*) from attribution.mta_attribution") == [(0,)]


def test_a_contract_on_a_batched_table_is_enforced(project):
    properties = project.directory / "../package/models/intermediate/sessions/_sessions.yml"
    contract = "    config: {contract: {enforced: true}}\n    columns: [{name: step_id, data_type: date}]\n"
    properties.write_text((original := properties.read_text()) + contract)
    project.invoke("run", "--select", "mta_timeline", succeeds=False)
    properties.write_text(original)
    assert "This model has an enforced contract that failed" in project.output


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (VARS | {"mta_lookback_day": 7}, "There is no setting 'lookback_day'. Did you mean lookback_days?"),
        ({"mta_duck": {"mta_event": "clicks"}}, "There is no setting 'event'. Did you mean events?"),
        ({}, "the var mta_events or mta_paths"),
    ],
)
def test_invalid_vars_are_rejected(project, variables, message):
    project.write_files({"dbt_project.yml": yaml.safe_dump(PROJECT | {"vars": variables})})
    project.invoke("run", "--select", "+mta_run_config", succeeds=False)
    assert message in project.output
