"""`dbt build`, `dbt test` and `dbt docs generate`, in a copy of the project."""

import shutil
from dataclasses import replace

import duckdb
import pytest

from mta_duck.config.project import PROJECT_DIR
from tests.support.dbt_project import DbtProject, copy_package
from tests.support.model_yaml import MODELS_DIRECTORY, get_model_names, read_model_properties

DATA_TESTS = {file.stem for file in (PROJECT_DIR / "tests/dbt").glob("*.sql")}
MARTS = get_model_names(MODELS_DIRECTORY / "marts")
# A model may ref those of its own layer and of earlier layers.
LAYERS = "config staging channels sessions journeys variants days hawkes counts fits planning diagnostics marts".split()  # noqa: SIM905
PATHS = """path,total_conversions,total_conversion_value,total_null
a > b,3,30,1
b > a > a,1.5,-4,5
A > b,1,12,0
a > direct,2,20,2
b > unknown > c,1,9,7
(start) > c,1,5,3
c,0,8,4
,5,50,0
"""


def create_project(directory):
    return DbtProject(copy_package(directory), directory / "mta.duckdb")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = create_project(tmp_path_factory.mktemp("demo"))
    return project, project.invoke("build")


def test_build_runs_every_mart_data_test_and_unit_test_on_the_demo(demo):
    project, results = demo
    unit_tests = {test["name"] for test in project.read_artifact("manifest")["unit_tests"].values()}
    assert len(unit_tests) >= 5
    assert results.keys() >= DATA_TESTS | MARTS | unit_tests
    assert project.query("select is_complete from mta_run") == [(True,)]
    assert project.query("select distinct channel from mta_experiment_results") == [("Brand Search",)]


def test_a_path_table_builds_no_event_model(tmp_path):
    project = create_project(tmp_path)
    project.write_files({"paths.csv": PATHS})
    results = project.invoke("build", "--vars", "{mta_paths: paths.csv, mta_markov_order: 2, mta_bags: 20}")
    assert results.keys() >= DATA_TESTS | MARTS
    event_models = get_model_names(MODELS_DIRECTORY / "intermediate/sessions") | {"stg_mta_events", "mta_journey_paths"}
    assert results.keys().isdisjoint(event_models)
    assert project.query("select conversions, revenue from mta_run") == [(14.5, 122)]


def test_each_data_test_finds_the_faults_planted_for_it(demo, tmp_path):
    project = replace(demo[0], database=shutil.copy(demo[0].database, tmp_path))
    with duckdb.connect(project.database) as connection:
        connection.execute("""
            update mta_attribution_variants set conversions = conversions + 0.01
            where direct_variant = 'mice' and method = 'shapley' and channel = 'Email';
            update mta_attribution_variants set revenue = revenue - 0.01
            where direct_variant = 'dropped' and method = 'linear' and channel = 'Email';
            delete from mta_attribution_variants where direct_variant = 'recorded' and method = 'markov';

            update mta_attribution_variants set share_high = share / 2
            where direct_variant = 'mice' and method = 'linear' and channel = 'Email';

            update mta_attribution_daily set channel = 'Display', campaign = 'moved'
            where method = 'linear' and channel = 'Email' and campaign = 'Newsletter';

            insert into mta_removal_effects from mta_removal_effects limit 1;
            insert into mta_removal_effects values (null, 0, 0);

            update mta_run set journeys = journeys + 1;

            create table renumbered as from mta_journeys;
            update renumbered set journey_number = 0
            where rowid = (select min(rowid) from renumbered where is_converting);
            create or replace view mta_journeys as from renumbered;

            create table leaking as from mta_transitions where not (from_state = 'Email' and to_kind = 'conversion');
            create or replace view mta_transitions as from leaking;
        """)
    results = project.invoke("test", "--select", *DATA_TESTS, "mta_removal_effects", succeeds=False)
    assert {name: result["failures"] for name, result in results.items() if result["failures"]} == {
        "credit_reconciles_with_input": 3,
        "shares_are_in_their_intervals": 1,
        "details_add_up_to_attribution": 2,  # the channel that lost the credit, and the one that gained it
        "touch_credits_match_journeys": 2,  # likewise for a journey's number
        "mta_duck_mta_primary_key_mta_removal_effects_channel": 2,  # the repeated key and the null key
        "counts_add_up_to_run": 5,  # four variants and the cohorts
        "transitions_sum_to_one": 1,
    }


def test_generated_docs_describe_every_mart_and_column(demo):
    project = demo[0]
    project.invoke("docs", "generate", "--no-compile")
    manifest, catalog = map(project.read_artifact, ("manifest", "catalog"))
    for mart in MARTS:
        declared, built = (artifact["nodes"][f"model.mta_duck.{mart}"] for artifact in (manifest, catalog))
        assert declared["description"].startswith("One row"), mart
        assert declared["contract"]["enforced"], mart
        assert built["metadata"]["comment"] == declared["description"], mart
        assert [name for name, column in declared["columns"].items() if column["description"]] == list(built["columns"])


def test_refs_name_the_package_and_point_to_earlier_layers(demo):
    manifest = demo[0].read_artifact("manifest")
    nodes = [*manifest["nodes"].values(), *(versions[0] for versions in manifest["disabled"].values())]
    models = [node for node in nodes if node["resource_type"] == "model" and node["fqn"][1] != "studies"]
    layers = {node["name"]: LAYERS.index(node["fqn"][1 + (node["fqn"][1] == "intermediate")]) for node in models}
    refs = [(node["name"], ref) for node in models for ref in node["refs"]]
    assert len(refs) > 150
    assert [
        (name, ref) for name, ref in refs if ref["package"] != "mta_duck" or layers[ref["name"]] > layers[name]
    ] == []


def test_only_the_run_configuration_is_queried_while_compiling():
    files = [*PROJECT_DIR.glob("models/**/*.sql"), *PROJECT_DIR.glob("macros/**/*.sql")]
    assert {file.name for file in files if "run_query(" in file.read_text()} == {"get_run_config.sql", "run_status.sql"}


def test_every_model_is_described():
    assert get_model_names() == {name for name, model in read_model_properties().items() if model.get("description")}
