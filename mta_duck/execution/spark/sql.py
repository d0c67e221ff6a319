"""Quote identifiers and literals for Spark SQL, write Arrow tables, and parse Spark's errors."""

import re
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from mta_duck.storage.quoting import quote_identifier, quote_literal

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_MAX_SINGLE_FILE_BYTES = 1 << 24
_MAX_MESSAGE_LENGTH = 300

quote_spark_identifier = partial(quote_identifier, dialect="spark")
quote_spark_literal = partial(quote_literal, dialect="spark")


def write_arrow_table(table: pa.Table, relation: str, session: SparkSession) -> None:
    """Save `table` as `relation`. Arrow preserves null doubles, which pandas would convert to NaN."""
    frame = session.createDataFrame(table.combine_chunks())
    if table.nbytes < _MAX_SINGLE_FILE_BYTES:
        frame = frame.coalesce(1)
    frame.write.saveAsTable(relation, format="parquet")


def extract_root_cause(error: object) -> str:
    """Return the message of the innermost Java exception in `error`, without the stack trace."""
    text = str(error).strip()
    messages = re.findall(r"^\s*(?::|Caused by:) [\w.$]+: (.+)", text, re.MULTILINE)
    return (messages[-1] if messages else text.partition("\n")[0])[:_MAX_MESSAGE_LENGTH].rstrip(". ")
