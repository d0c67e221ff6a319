models:
  - name: mta_run_request
    description: One row. The `mta_` vars as JSON, not yet validated. Disabled when the command has prepared the run.
  - name: mta_prepared_config
    description: One row. The request after Python has validated it and read its inputs. Disabled likewise.
    config: {enabled: "{{ (var('mta_run_config', none) is none) | as_bool }}"}
  - name: mta_run_config
    description: One row. The validated settings and inputs, as JSON. SQL reads it through get_run_config().
