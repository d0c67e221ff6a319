"""A cell's training, validation and test sets, selected from the features that dbt built."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from scipy import sparse

from mta_duck.stats.arrays import Bools
from mta_duck.studies.cookie_deletion.grid import Cell
from mta_duck.studies.cookie_deletion.settings import StudySettings

CATEGORICAL_PREFIXES = ("top_", "first_item_", "last_item_")
_SPARSE_COLUMN_LAYOUTS = {"popular_items": ("popular_item", 50), "popular_categories": ("popular_category", 20)}

# An adopter's session is replaced by its fragments. CatBoost depends on row order, so the order is fixed.
_DATASET_QUERY = """
    select
        features.* exclude (intensity, session_key, fragment_id, has_purchase),
        case when $labels_all_fragments then sessions.is_buying else features.has_purchase end as outcome
    from mta_cookie_features as features
    join mta_cookie_sessions as sessions using (session_key)
    join mta_cookie_adopters as adopters using (session_key)
    where
        adopters.split = $split and adopters.pattern = $pattern and adopters.seed = $seed
        and features.intensity in ('none', $intensity)
        and features.intensity = case when $rate > adopters.adopts_above_rate then $intensity else 'none' end
    order by sessions.ended_us, features.fragment_id
"""


@dataclass(frozen=True)
class Dataset:
    features: pd.DataFrame
    outcomes: Bools


def load_dataset(connection: DuckDBPyConnection, cell: Cell, split: str, settings: StudySettings) -> Dataset:
    if split == "test" and not settings.fragment_test_set:
        cell = Cell(cell.seed)
    parameters = asdict(cell) | {"split": split, "labels_all_fragments": settings.purchase_label == "all_fragments"}
    with connection.cursor() as cursor:
        rows = cursor.sql(_DATASET_QUERY, params=parameters).to_arrow_table()
    dense_features = rows.drop_columns(["outcome", *_SPARSE_COLUMN_LAYOUTS]).to_pandas()
    sparse_features = [
        _build_sparse_columns(rows[column], *layout) for column, layout in _SPARSE_COLUMN_LAYOUTS.items()
    ]
    return Dataset(pd.concat([dense_features, *sparse_features], axis=1), rows["outcome"].to_numpy())


def _build_sparse_columns(entries: pa.ChunkedArray, prefix: str, rank_count: int) -> pd.DataFrame:
    """Expand each row's `entries` into two columns per rank: clicks and seconds."""
    flat_entries = pc.list_flatten(entries)
    coordinates = pc.list_parent_indices(entries).to_numpy(), pc.struct_field(flat_entries, "rank").to_numpy() - 1
    columns = {}
    for measure in ("clicks", "seconds"):
        values = pc.struct_field(flat_entries, measure).to_numpy().astype(np.float32)
        matrix = sparse.csc_array((values, coordinates), shape=(len(entries), rank_count))
        for rank in range(rank_count):
            columns[f"{prefix}_{rank + 1}_{measure}"] = pd.arrays.SparseArray.from_spmatrix(matrix[:, [rank]])
    return pd.DataFrame(columns)
