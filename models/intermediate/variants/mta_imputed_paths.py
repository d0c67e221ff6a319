def model(dbt, session):
    from mta_duck.steps.impute import impute_unknown_touches

    return impute_unknown_touches(
        session,
        config=dbt.ref("mta_duck", "mta_run_config"),
        channels=dbt.ref("mta_duck", "mta_channels"),
        origins=dbt.ref("mta_duck", "mta_origins"),
        partitions=dbt.ref("mta_duck", "mta_draw_partitions"),
        paths=dbt.ref("mta_duck", "mta_recorded_paths"),
    )
