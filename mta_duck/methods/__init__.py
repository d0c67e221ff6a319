"""One module for each method, with `fit(dataset: Dataset, settings: Settings, warm_start: Any = None) -> Fit`."""

import importlib
from collections.abc import Callable

from mta_duck.domain.credit import Fit


def import_fit_function(module_name: str | None) -> Callable[..., Fit]:
    """Import the `fit` of a registry entry's `Method.module`."""
    if module_name is None:
        raise ValueError("module_name is None: the method has its own dbt model.")
    return importlib.import_module(f"{__name__}.{module_name}").fit
