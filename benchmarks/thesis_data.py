"""ChannelAttribution's Data.csv, from the directory that MTA_REFERENCE_DATA names."""

import os
from pathlib import Path

from mta_duck.methods.cohort_regression import CohortRegression
from mta_duck.stats.design import Design, Trials
from tests.support.cohort_tables import load_thesis_dataset


def read_cohorts() -> tuple[Design, Trials]:
    table = CohortRegression(load_thesis_dataset(Path(os.environ["MTA_REFERENCE_DATA"])))
    return table.design, table.trials
