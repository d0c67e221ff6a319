models:
  - name: mta_diagnostics
    description: "One row per finding. What was dropped, merged or repaired, and what makes the results doubtful."
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [check_name, example, advice], nullable: [example]}
    columns:
      - name: check_name
        data_type: string
        description: The check. One that reads files has a row for each input or column.
      - {name: severity, data_type: string, description: "warning if the results may mislead, else info."}
      - name: count
        data_type: double
        description: "How many rows, touches or journeys it concerns, where that can be counted."
      - {name: example, data_type: string, description: A value or figure that shows it.}
      - {name: advice, data_type: string, description: What was done and what to do.}

  - name: mta_run
    description: One row. The run that built these tables.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [run_id]}
    columns:
      - {name: run_id, data_type: string, description: dbt's id for the invocation.}
      - name: format_version
        data_type: int
        description: The layout of the stored tables. It rises when a reader would notice.
      - {name: is_complete, data_type: boolean, description: Whether all the tables come from this one whole run.}
      - {name: started_at, data_type: timestamp, description: "When the run started, in UTC."}
      - {name: input_kind, data_type: string, description: events or paths.}
      - name: inputs
        data_type: string
        description: "JSON with each input's name, its rows and the column that has each role."
      - {name: input_fingerprint, data_type: string, description: A short digest that identifies the inputs.}
      - {name: settings, data_type: string, description: "JSON with every setting, defaults included."}
      - {name: versions, data_type: string, description: JSON with the versions of mta-duck and its main dependencies.}
      - name: direct_variant
        data_type: string
        description: "The headline variant, which tables without this column show."
      - {name: markov_order, data_type: int, description: The order that was set or chosen.}
      - name: first_date
        data_type: date
        description: "The first day of the data, or start_date if later. Null for a path table."
      - {name: last_date, data_type: date, description: "The last day of the data, or end_date if earlier."}
      - name: journeys
        data_type: double
        description: "All journeys, including those without a touch and unexposed users."
      - {name: conversions, data_type: double, description: All conversions. Every method's credit adds up to this.}
      - {name: revenue, data_type: double, description: "All revenue, likewise."}
