"""The argument and result types of `prepare_input`."""

from dataclasses import dataclass

from mta_duck.domain.diagnostics import Diagnostic


@dataclass(frozen=True)
class InputRelation:
    """A table or view in the output database."""

    sql_name: str  # quoted and qualified
    label: str


@dataclass(frozen=True)
class PreparedInput:
    """An input whose columns are matched to roles, and whose values are validated."""

    label: str  # the file or model name, for messages
    files: tuple[str, ...]  # the Parquet files that `relation` reads, if any
    relation: str  # the complete SQL that follows FROM
    columns: dict[str, str]  # role -> column, for the roles that are present
    extras: dict[str, str]  # covariate or confounder -> column, for those that are present
    is_local_time: bool  # timestamps have no offset, and are interpreted in the `timezone` setting
    rows: int
    fingerprint: str
    diagnostics: tuple[Diagnostic, ...]
    mappings: frozenset[str] = frozenset()  # the keys of the `columns` setting that applied
    trimmed_ids: tuple[str, ...] = ()  # the id roles with no empty string and no leading or trailing space
    filled_ids: tuple[str, ...] = ()  # the subset of `trimmed_ids` with no null


@dataclass(frozen=True)
class PlainEvents(PreparedInput):
    """Events with one column per role, as opposed to an `Export`."""

    has_tagged_pages: bool = False  # a landing page has a query string, which may hold UTM tags and click ids
