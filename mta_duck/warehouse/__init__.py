"""The only package that uses ibis: tables of any engine in, Arrow and arrays out."""

from mta_duck.warehouse.table import Table, wrap_refs, wrap_result

__all__ = ["Table", "wrap_refs", "wrap_result"]
