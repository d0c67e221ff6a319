"""The V-A grids of the thesis's Tables 4 and 8 on ChannelAttribution's Data.csv, from the file to the findings."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from mta_duck.studies import stability
from mta_duck.studies.request import Request


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100)
    settings = stability.StudySettings.parse({"samples": parser.parse_args().samples})
    paths = Path(os.environ["MTA_REFERENCE_DATA"]) / "data/channelattribution/Data.csv"
    with tempfile.TemporaryDirectory() as directory:
        started = time.perf_counter()
        findings = stability.run_study(Request({"paths": paths}, settings, Path(directory), Path(directory)))
        seconds = time.perf_counter() - started
    grid = findings.tables["mta_study_stability"]
    assert (abs(grid["a_metric"] - 0.224) < 0.015).all(), "the thesis's A-metric is 0.224 in nearly every cell"
    print(grid.round(4).to_string(index=False), findings.answer, sep="\n")
    bags = (grid["method"] == "bagged_logistic").sum() * settings.samples * settings.bags
    print(f"{bags:,} bags in {seconds:.0f} s")


if __name__ == "__main__":
    main()
