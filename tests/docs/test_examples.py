"""The code blocks of the README and docs/ are executed or validated, and their links resolve.

A page's `sh`, `python` and `sql` blocks are executed in order, in a working directory that initially holds events.csv,
paths.csv, spend.csv, users.csv and a run in mta_output. Other blocks, such as `console` and `yaml`, are only validated.
"""

import ast
import doctest
import importlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import duckdb
import jinja2
import pytest
import yaml
from markdown_it import MarkdownIt

import mta_duck
from mta_duck import cli
from mta_duck.cli.options import INPUT_DESCRIPTIONS, parse_settings
from mta_duck.config.project import PROJECT_DIR
from mta_duck.config.settings import Settings
from mta_duck.simulate import Shop, write_shop

TOKENS_BY_PAGE = {
    page.relative_to(PROJECT_DIR).as_posix(): MarkdownIt().enable("table").parse(page.read_text())
    for page in [PROJECT_DIR / "README.md", *sorted(PROJECT_DIR.glob("docs/**/*.md"))]
}
CODE_BLOCKS_BY_PAGE = {
    page: blocks
    for page, tokens in TOKENS_BY_PAGE.items()
    if (blocks := [token for token in tokens if token.type in ("fence", "code_block")])
}
PATH_TABLE_SQL = """
    select path, conversions as total_conversions, revenue as total_conversion_value,
        journeys - converting_journeys as total_null
    from mta_paths where direct_variant = 'recorded' and touches > 0 order by path
"""


def is_executable(block):
    is_dbt_sql = block.info == "sql" and re.search(r"\{[{%]", block.content)
    return block.info in ("sh", "python", "sql") and not is_dbt_sql


def split_commands(script):
    lines = (line.strip().removeprefix("$ ") for line in script.replace("\\\n", " ").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def parse_cli_arguments(command):
    """Return the arguments of `command` if it calls mta-duck without shell syntax, and otherwise None."""
    unquoted = re.sub(r"""'[^']*'|"[^"$`]*"|\s#.*""", "", command)
    if command.startswith("mta-duck ") and not re.search(r"[|&;<>()$`*]", unquoted):
        return shlex.split(command, comments=True)[1:]
    return None


def execute_shell_script(script, bin_directory):
    """Call the CLI in this process if `script` needs no shell, because importing dbt again takes seconds."""
    calls = [parse_cli_arguments(command) for command in split_commands(script)]
    if None in calls:
        path = os.pathsep.join([str(bin_directory), os.environ["PATH"]])
        environment = os.environ | {"PATH": path, "PYTHONPATH": str(PROJECT_DIR)}
        subprocess.run(["bash", "-e", "-o", "pipefail", "-c", script], env=environment, check=True)
    else:
        for arguments in calls:
            assert cli.main(arguments) == 0, shlex.join(arguments)
    return len(calls)


def execute_block(block, page, namespace, bin_directory):
    """Execute `block`, and return its number of commands or statements."""
    if block.info == "sh":
        return execute_shell_script(block.content, bin_directory)
    if block.info == "python":
        module = ast.increment_lineno(ast.parse(block.content), block.map[0] + 1)
        exec(compile(module, PROJECT_DIR / page, "exec"), namespace)
        return len(module.body)
    with duckdb.connect("mta_output/mta.duckdb", read_only=True) as connection:
        assert connection.execute(block.content).fetchall(), "the query returned no rows"
    return 1


def validate_dbt_vars(variables):
    names = {name: name.removeprefix("mta_") for name in variables if name.startswith("mta_")}
    Settings.parse({setting: variables[name] for name, setting in names.items() if setting not in INPUT_DESCRIPTIONS})
    return len(names)


def validate_command(command):
    """Validate `command` against this project without executing it. Return False if there is nothing to validate."""
    program, *arguments = shlex.split(command, comments=True)
    match Path(program).name, arguments:
        case "mta-duck", _:
            parsed = cli.build_parser().parse_args(arguments)
            study = getattr(parsed, "name", "").replace("-", "_")
            model = importlib.import_module(f"mta_duck.studies.{study}").StudySettings if study else Settings
            if hasattr(parsed, "set"):
                model.parse(parse_settings(parsed))
        case "make", [target, *_]:
            assert re.search(rf"^{re.escape(target)}:", (PROJECT_DIR / "Makefile").read_text(), re.MULTILINE), command
        case "python", ["-m", module, *options] if module.startswith("benchmarks"):
            spec = importlib.util.find_spec("benchmarks.__main__" if module == "benchmarks" else module)
            assert spec, command
            source = Path(spec.origin).read_text()
            assert all(f'"{option}"' in source for option in options if option.startswith("--")), command
        case "pytest", _:
            assert all((PROJECT_DIR / path).exists() for path in arguments if path.startswith("tests")), command
        case "dbt", _ if "--vars" in arguments:
            validate_dbt_vars(yaml.safe_load(arguments[arguments.index("--vars") + 1]))
        case _:
            return False
    return True


def validate_block(block):
    """Validate a block that is not executed, and return the number of checks."""
    match block.info:
        case "console":
            return sum(map(validate_command, split_commands(block.content)))
        case "yaml":
            document = yaml.safe_load(block.content)
            return validate_dbt_vars(document.get("vars", {})) if isinstance(document, dict) else 0
        case "pycon":
            return len([ast.parse(example.source) for example in doctest.DocTestParser().get_examples(block.content)])
        case "sql":
            jinja2.Environment(extensions=["jinja2.ext.do"]).parse(block.content)
            return 1
    return 0


@pytest.fixture(scope="module")
def bin_directory(tmp_path_factory):
    """A directory for the PATH, in which `mta-duck` and `python` use this checkout."""
    directory = tmp_path_factory.mktemp("bin")
    for name, arguments in {"mta-duck": "-m mta_duck", "python": ""}.items():
        (directory / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n')
        (directory / name).chmod(0o755)
    return directory


@pytest.fixture(scope="module")
def example_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("examples")
    for name, file in write_shop(Shop(user_count=2_000), tmp_path_factory.mktemp("shop")).items():
        duckdb.read_parquet(str(file), hive_partitioning=False).write_csv(str(directory / f"{name}.csv"))
    results = mta_duck.run(events=directory / "events.csv", spend=directory / "spend.csv", out=directory / "mta_output")
    with duckdb.connect(results.database, read_only=True) as connection:
        connection.sql(PATH_TABLE_SQL).write_csv(str(directory / "paths.csv"))
    return directory


@pytest.mark.parametrize("page", CODE_BLOCKS_BY_PAGE)
def test_code_blocks_execute_or_validate(page, bin_directory, tmp_path, monkeypatch, request):
    blocks = CODE_BLOCKS_BY_PAGE[page]
    if any(map(is_executable, blocks)):
        monkeypatch.chdir(shutil.copytree(request.getfixturevalue("example_directory"), tmp_path / "examples"))
    namespace, check_count = {}, 0
    for block in blocks:
        print(f"{page}, line {block.map[0] + 1}")
        if is_executable(block):
            check_count += execute_block(block, page, namespace, bin_directory)
        else:
            check_count += validate_block(block)
    assert check_count > 0, f"No code block of {page} is executed or validated."


def get_anchors(page):
    """Return the anchors that GitHub generates from the headings of `page`."""
    tokens = TOKENS_BY_PAGE[page]
    headings = (tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_valid_link(link, page):
    path, _, anchor = unquote(link).partition("#")
    target = ((PROJECT_DIR / page).parent / path).resolve() if path else PROJECT_DIR / page
    if not target.exists() or not target.is_relative_to(PROJECT_DIR):
        return False
    target_page = target.relative_to(PROJECT_DIR).as_posix()
    return not anchor or target_page not in TOKENS_BY_PAGE or anchor in get_anchors(target_page)


def test_relative_links_resolve():
    relative_links = [
        (link, page)
        for page, tokens in TOKENS_BY_PAGE.items()
        for token in tokens
        for child in token.children or []
        if (link := child.attrs.get("href") or child.attrs.get("src")) and not re.match(r"[a-z]+:", link)
    ]
    assert relative_links
    assert [(link, page) for link, page in relative_links if not is_valid_link(link, page)] == []
