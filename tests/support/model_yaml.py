"""Reads the YAML properties of the dbt models."""

import yaml

from mta_duck.config.project import PROJECT_DIR

MODELS_DIRECTORY = PROJECT_DIR / "models"


def read_model_properties(directory=MODELS_DIRECTORY):
    """Return each model's entry by name, from every YAML file under `directory`."""
    files = (yaml.safe_load(file.read_text()) for file in sorted(directory.rglob("*.yml")))
    return {model["name"]: model for file in files for model in file.get("models", [])}


def read_mart_properties():
    return read_model_properties(MODELS_DIRECTORY / "marts")


def get_model_names(directory=MODELS_DIRECTORY):
    return {file.stem for file in directory.rglob("*") if file.suffix in (".sql", ".py")}


def get_primary_key(mart):
    return mart["data_tests"][0]["mta_duck.mta_primary_key"]["arguments"]["columns"]
