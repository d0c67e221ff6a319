"""A finding that is stored with the results."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnostic:
    """One row of `mta_diagnostics`."""

    check: str
    severity: Literal["info", "warning"]
    advice: str
    count: float | None = None
    example: str | None = None
