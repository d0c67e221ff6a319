"""What a study is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mta_duck.config.settings import Settings
from mta_duck.domain.progress import ProgressCallback, ignore_progress


@dataclass(frozen=True)
class Request[S: Settings]:
    inputs: Mapping[str, Any]  # a file, glob or frame by name: events, paths, conversions, users, spend, clicks, buys
    settings: S
    scratch: Path  # an empty directory, removed afterwards
    out: Path  # the output directory, for anything that must outlive an interruption
    progress: ProgressCallback = ignore_progress

    def get_run_settings(self, **changes: Any) -> Settings:
        """Return the settings for a run of the pipeline within the study."""
        return Settings(**self.settings.model_dump(include=set(Settings.model_fields)) | changes)
