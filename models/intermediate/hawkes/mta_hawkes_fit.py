def model(dbt, session):
    from mta_duck.steps.hawkes import fit_hawkes_model

    return fit_hawkes_model(
        session,
        config=dbt.ref("mta_duck", "mta_run_config"),
        profiles=dbt.ref("mta_duck", "mta_channel_profiles"),
        visits=dbt.ref("mta_duck", "mta_hawkes_visits"),
        histories=dbt.ref("mta_duck", "mta_hawkes_histories"),
    )
