"""The configuration of a run. It is stored as JSON in mta_run_config, where SQL and the Python steps read it."""

from importlib import metadata
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, computed_field

from mta_duck.config import limits
from mta_duck.config.methods import Grain, get_consensus_members, get_methods
from mta_duck.config.project import VERSION
from mta_duck.config.settings import Settings


def _get_versions() -> dict[str, str]:
    return {"mta-duck": VERSION} | {name: metadata.version(name) for name in ("duckdb", "dbt-core", "numpy")}


class RunConfig(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    settings: Settings  # with `methods` resolved
    inputs: dict[str, dict[str, Any]]  # the fields of each PreparedInput
    channel_rules: list[dict[str, Any]]
    diagnostics: list[dict[str, Any]]
    fingerprint: str
    max_path_length: int = limits.MAX_PATH_LENGTH
    format_version: int = limits.FORMAT_VERSION
    hawkes_limits: dict[str, Any]  # the constants of mta_duck.stats.hawkes that SQL needs
    versions: dict[str, str] = Field(default_factory=_get_versions)

    @property
    def consensus_members(self) -> list[str]:
        """Empty if the run has no consensus. Experiments are evaluated through it, even if it is not shown."""
        if "consensus" not in self.settings.methods and "experiments" not in self.inputs:
            return []
        return get_consensus_members(self.settings.methods, "events" in self.inputs)

    @property
    def computed_methods(self) -> list[str]:
        """The requested methods, and those that the consensus and the experiments need but the marts do not show."""
        names = [*self.settings.methods, *self.consensus_members]
        names += ["last_touch"] if self.consensus_members else []  # for the verdicts
        names += ["linear"] if "experiments" in self.inputs else []  # to date the credit of markov
        return [method.name for method in get_methods(names)]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def methods(self) -> dict[str, list[str]]:
        """The computed methods by grain. SQL needs one position rule to pivot on, and discards it if not requested."""
        names = {grain.value: [method.name for method in get_methods(self.computed_methods, grain)] for grain in Grain}
        names[Grain.JOURNEY] += [name for name in self.consensus_members if name not in self.computed_methods]
        return names | {
            Grain.POSITION.value: names[Grain.POSITION] or ["last_touch"],
            "members": self.consensus_members,
        }
