# For `dbt run` in a checkout. The command generates its own profile.
mta_duck:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('MTA_DATABASE', 'mta.duckdb') }}"
      threads: 4
      config_options:
        # The 1.x drivers in BI tools cannot open DuckDB 2.0's default storage version.
        storage_compatibility_version: v1.0.0
        autoinstall_known_extensions: false
