def model(dbt, session):
    from mta_duck.steps.intervals import pool_intervals

    return pool_intervals(
        session,
        config=dbt.ref("mta_duck", "mta_run_config"),
        credits=dbt.ref("mta_duck", "mta_draw_credits"),
        records=dbt.ref("mta_duck", "mta_fit_records"),
        design_effects=dbt.ref("mta_duck", "mta_design_effects"),
    )
