def model(dbt, session):
    from mta_duck.steps.fit import fit_methods

    return fit_methods(
        session,
        config=dbt.ref("mta_duck", "mta_run_config"),
        channels=dbt.ref("mta_duck", "mta_channels"),
        partitions=dbt.ref("mta_duck", "mta_draw_partitions"),
        markov_orders=dbt.ref("mta_duck", "mta_markov_orders"),
        totals=dbt.ref("mta_duck", "mta_totals"),
        cohorts=dbt.ref("mta_duck", "mta_cohort_counts"),
        transitions=dbt.ref("mta_duck", "mta_transition_counts"),
        state_paths=dbt.ref("mta_duck", "mta_state_paths"),
        converting_paths=dbt.ref("mta_duck", "mta_converting_paths"),
        step_credits=dbt.ref("mta_duck", "mta_step_credits"),
    )
