models:
  - name: mta_data_counts
    description: One row. Counts of everything that was dropped, merged or truncated, for mta_diagnostics.
