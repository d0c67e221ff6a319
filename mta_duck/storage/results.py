"""The tables of a run, as pandas data frames."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from mta_duck.errors import InputError
from mta_duck.storage.database import DATABASE_NAME, get_table_names, open_database

if TYPE_CHECKING:
    import pandas as pd


class Results(Mapping[str, "pd.DataFrame"]):
    """`results["mta_attribution"]`, or `results.attribution`. Views, which grow with the input, are loaded lazily."""

    def __init__(self, out: str | Path) -> None:
        self.database = Path(out).resolve() / DATABASE_NAME
        with open_database(self.database) as connection:
            self._table_names = [name for name in get_table_names(connection) if name.isidentifier()]
            base_tables = set(get_table_names(connection, "BASE TABLE")).intersection(self._table_names)
            self._frames = {name: connection.table(name).df() for name in base_tables}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._table_names:
            raise KeyError(name)
        if name not in self._frames:
            with open_database(self.database) as connection:
                if connection.table("mta_run").df()["run_id"][0] != self._frames["mta_run"]["run_id"][0]:
                    raise InputError(f"A later run has replaced {self.database}. Give each run its own `out`.")
                self._frames[name] = connection.table(name).df()
        return self._frames[name]

    def __getattr__(self, name: str) -> pd.DataFrame:
        for table in (name, f"mta_{name}"):
            if table in self.__dict__.get("_table_names", ()):
                return self[table]
        raise AttributeError(name)

    def __contains__(self, name: object) -> bool:
        return name in self._table_names

    def __iter__(self) -> Iterator[str]:
        return iter(self._table_names)

    def __len__(self) -> int:
        return len(self._table_names)

    def __repr__(self) -> str:
        return f"Results({str(self.database.parent)!r}: {', '.join(self._table_names)})"
