def model(dbt, session):
    from mta_duck.steps.consensus import build_consensus

    return build_consensus(
        session,
        config=dbt.ref("mta_duck", "mta_run_config"),
        profiles=dbt.ref("mta_duck", "mta_channel_profiles"),
        partitions=dbt.ref("mta_duck", "mta_draw_partitions"),
        cohorts=dbt.ref("mta_duck", "mta_cohort_counts"),
        records=dbt.ref("mta_duck", "mta_fit_records"),
        credits=dbt.ref("mta_duck", "mta_draw_credits"),
        intervals=dbt.ref("mta_duck", "mta_intervals"),
    )
