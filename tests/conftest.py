import os
from pathlib import Path

import pytest

import mta_duck
from mta_duck import cli


@pytest.fixture(scope="session")
def reference():
    """The directory of public data (data/) and expected values (reference/)."""
    directory = os.environ.get("MTA_REFERENCE_DATA")
    if not directory:
        pytest.skip("MTA_REFERENCE_DATA does not name the directory of public reference data")
    return Path(directory).resolve()


@pytest.fixture(scope="session")
def attribute(tmp_path_factory):
    """`mta_duck.run` into a new directory, with few bags, and no report or intervals unless requested."""

    def run(**arguments):
        fast_defaults = {"report": False, "bootstrap": 0, "bags": 50}
        return mta_duck.run(**{"out": tmp_path_factory.mktemp("run")} | fast_defaults | arguments)

    return run


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command line in this process, in an empty directory. Returns its exit code, output and error output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = cli.main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
