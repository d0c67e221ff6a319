"""Quote names and values, so that a user's text stays text in SQL."""

import glob
from collections.abc import Iterable
from functools import lru_cache

from sqlglot import exp


@lru_cache(maxsize=4096)
def quote_identifier(name: str, dialect: str = "duckdb") -> str:
    return exp.to_identifier(name, quoted=True).sql(dialect)


def quote_literal(text: object, dialect: str = "duckdb") -> str:
    return exp.Literal.string(str(text)).sql(dialect)


def quote_literals(texts: Iterable[object]) -> str:
    """Return comma-separated string literals."""
    return ", ".join(map(quote_literal, texts))


def quote_file_list(paths: Iterable[object]) -> str:
    """Return a list of exactly these `paths`, with the characters that DuckDB reads as a glob pattern escaped."""
    return f"[{quote_literals(glob.escape(str(path)) for path in paths)}]"
