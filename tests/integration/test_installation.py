"""Three ways to use mta-duck from outside its checkout."""

import os
import shutil
import subprocess
import sys

import duckdb
import pytest

from mta_duck import Results
from mta_duck.config.project import PROJECT_DIR
from tests.support.dbt_project import DbtProject
from tests.support.frames import get_credit

PIP = [sys.executable, "-m", "pip"]
OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]


def run_command(*command, cwd, site=None, check=True):
    """Run a command that finds the package in `site` before anywhere else."""
    environment = os.environ | {"PYTHONPATH": str(site or "")}
    process = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert not check or process.returncode == 0, process.stdout + process.stderr
    return process


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own."""
    directory = tmp_path_factory.mktemp("repository")
    for name in ("mta_duck", "models", "macros", "tests/dbt"):
        shutil.copytree(PROJECT_DIR / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "dbt_project.yml", "profiles.yml", "README.md", "LICENSE"):
        shutil.copy(PROJECT_DIR / name, directory)
    run_command("git", "init", "--initial-branch", "main", cwd=directory)
    run_command("git", "add", ".", cwd=directory)
    run_command(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "test", cwd=directory
    )
    return directory


@pytest.fixture(scope="module")
def git_installation(repository, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    run_command(*PIP, "install", *OFFLINE, "--target", site, f"git+{repository.as_uri()}", cwd=site)
    return site


def assert_command_works(site, directory):
    process = run_command(
        sys.executable,
        "-c",
        "from mta_duck.config.project import PROJECT_DIR; print(PROJECT_DIR)",
        cwd=directory,
        site=site,
    )
    assert process.stdout.strip() == str(site / "mta_duck/dbt")
    (directory / "paths.csv").write_text("path,total_conversions,total_null\na > b,4,1\nb,2,6\n")
    run_command(site / "bin/mta-duck", "run", "--paths", "paths.csv", cwd=directory, site=site)
    assert get_credit(Results(directory / "mta_output"), "linear") == {"a": 2, "b": 4}
    assert "<h2>Credit by method</h2>" in (directory / "mta_output/report.html").read_text()


def test_a_built_wheel(repository, tmp_path):
    run_command(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, cwd=repository)
    run_command(*PIP, "install", *OFFLINE, "--target", tmp_path / "site", *tmp_path.glob("*.whl"), cwd=tmp_path)
    assert_command_works(tmp_path / "site", tmp_path)


def test_pip_from_a_git_url(git_installation, tmp_path):
    assert_command_works(git_installation, tmp_path)


def test_dbt_deps_from_a_git_url(repository, git_installation, tmp_path):
    project = DbtProject(tmp_path, tmp_path / "shop.duckdb", (git_installation,))
    project.write_files(
        {
            "dbt_project.yml": """{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false},
                vars: {mta_paths: "{{ source('raw', 'paths') }}", mta_methods: [linear]}}""",
            "profiles.yml": "shop: {target: a, outputs: {a: {type: duckdb, path: shop.duckdb, schema: analytics}}}",
            "packages.yml": f"packages: [{{git: '{repository.as_uri()}', revision: main, warn-unpinned: false}}]",
            "models/sources.yml": "sources: [{name: raw, schema: main, tables: [{name: paths}]}]",
        }
    )
    with duckdb.connect(project.database) as connection:
        connection.execute("create table paths as select 'a > b' as path, 4 as total_conversions")
    project.invoke("deps")
    project.invoke("run")
    assert project.query("select channel, conversions from analytics.mta_attribution") == [("a", 2), ("b", 2)]


def test_pip_refuses_another_python_version(repository, tmp_path):
    command = [*PIP, "download", *OFFLINE, "--python-version", "3.15", "--dest", tmp_path, repository]
    assert "requires a different Python" in run_command(*command, cwd=tmp_path, check=False).stderr
