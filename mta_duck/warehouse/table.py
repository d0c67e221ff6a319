"""A dbt ref as a table to read from. ibis compiles each query, and the model's own connection executes it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

_ALIAS = "mta_ref"


@dataclass(frozen=True)
class Table:
    """A relation whose schema is read on first use, so that an unused ref costs nothing."""

    query: str
    dialect: str
    execute: Callable[[str], pa.Table]

    @cached_property
    def expression(self) -> Any:
        import ibis

        schema = self.execute(f"select * from ({self.query}) limit 0").schema
        return ibis.table(ibis.Schema.from_pyarrow(schema), name=_ALIAS)

    def fetch(self, expression: Any) -> pa.Table:
        """Execute an ibis expression that is built from `self.expression`."""
        import ibis

        sql = ibis.to_sql(expression, self.dialect, pretty=False)
        return self.execute(f"with {_ALIAS} as ({self.query}) select * from ({sql})")

    def read(self, *columns: str, **allowed: Collection[Any]) -> pa.Table:
        """Read `columns`, or all columns, of the rows that have one of the `allowed` values in each column named."""
        if not columns and not allowed:
            return self.execute(self.query)
        expression = self.expression
        for column, values in allowed.items():
            expression = expression.filter(expression[column].isin(list(values)))
        return self.fetch(expression.select(*columns) if columns else expression)

    def read_rows(self, *columns: str, **allowed: Collection[Any]) -> list[dict[str, Any]]:
        return self.read(*columns, **allowed).to_pylist()


def wrap_refs(session: Any, refs: Mapping[str, Any]) -> dict[str, Table]:
    """Wrap the refs of a dbt Python model: DuckDB relations, or the full names of Spark tables."""
    if _is_spark(session):
        import ibis

        ibis.load_backend("pyspark")  # This registers the options that the dialect's compiler reads.
        return {
            name: Table(f"select * from {ref}", "pyspark", lambda query: session.sql(query).toArrow())
            for name, ref in refs.items()
        }
    return {
        name: Table(ref.sql_query(), "duckdb", lambda query: session.sql(query).to_arrow_table())
        for name, ref in refs.items()
    }


def wrap_result(session: Any, table: pa.Table) -> Any:
    """dbt-duckdb writes an Arrow table on another cursor, where the transaction that a pre-hook opens cannot see it."""
    return table if _is_spark(session) else session.from_arrow(table)


def _is_spark(session: Any) -> bool:
    return hasattr(session, "sparkContext")
