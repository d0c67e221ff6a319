"""The output database: opening, atomic publication, export and results."""
