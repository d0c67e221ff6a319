"""The purchase classifier (Lim 2021, 3.3.2): CatBoost, with the threshold of the best F1 on the validation set."""

from dataclasses import asdict
from types import ModuleType
from typing import Any

from duckdb import DuckDBPyConnection

from mta_duck.errors import InputError
from mta_duck.stats.classification import compute_classification_metrics, find_best_f1_threshold
from mta_duck.studies.cookie_deletion.datasets import CATEGORICAL_PREFIXES, Dataset, load_dataset
from mta_duck.studies.cookie_deletion.grid import Cell
from mta_duck.studies.cookie_deletion.settings import StudySettings

type CellResult = dict[str, Any]

# CatBoost's trees depend on its number of threads, so each model gets one, and cells run concurrently instead.
CATBOOST_THREADS = 1


def import_catboost() -> ModuleType:
    try:
        import catboost
    except ImportError as error:
        raise InputError("Purchase prediction needs CatBoost: pip install catboost") from error
    return catboost


def evaluate_cell(connection: DuckDBPyConnection, cell: Cell, settings: StudySettings) -> CellResult:
    """Train on the training set of `cell`, and return the metrics on its test set."""
    catboost = import_catboost()

    def create_pool(dataset: Dataset) -> Any:
        categorical_columns = [name for name in dataset.features if name.startswith(CATEGORICAL_PREFIXES)]
        return catboost.Pool(
            dataset.features,
            dataset.outcomes.astype(int),
            cat_features=categorical_columns,
            thread_count=CATBOOST_THREADS,
        )

    training, validation, test = (
        load_dataset(connection, cell, split, settings) for split in ("training", "validation", "test")
    )
    model = catboost.CatBoostClassifier(
        loss_function="Logloss",
        iterations=settings.trees,
        depth=settings.tree_depth,
        learning_rate=settings.learning_rate,
        border_count=32,
        random_seed=cell.seed % 2**32,
        thread_count=CATBOOST_THREADS,
        logging_level="Silent",
        allow_writing_files=False,
    ).fit(create_pool(training))
    validation_scores, test_scores = (
        model.predict_proba(create_pool(dataset), thread_count=CATBOOST_THREADS)[:, 1] for dataset in (validation, test)
    )
    threshold = find_best_f1_threshold(validation_scores, validation.outcomes)
    return {
        **asdict(cell),
        **asdict(compute_classification_metrics(test_scores, test.outcomes, threshold)),
        "threshold": threshold,
        "training_rows": len(training.outcomes),
        "importances": dict(zip(model.feature_names_, model.feature_importances_.tolist(), strict=True)),
    }
