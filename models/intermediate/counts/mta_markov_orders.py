def model(dbt, session):
    from mta_duck.steps.markov_order import choose_markov_order

    return choose_markov_order(
        session,
        config=dbt.ref("mta_duck", "mta_run_config"),
        channels=dbt.ref("mta_duck", "mta_channels"),
        partitions=dbt.ref("mta_duck", "mta_draw_partitions"),
        paths=dbt.ref("mta_duck", "mta_variant_paths"),
    )
