def model(dbt, session):
    from mta_duck.steps.causal import fit_causal

    return fit_causal(
        session,
        config=dbt.ref("mta_duck", "mta_run_config"),
        channels=dbt.ref("mta_duck", "mta_channels"),
        day_cells=dbt.ref("mta_duck", "mta_day_cells"),
        ad_cells=dbt.ref("mta_duck", "mta_ad_cells"),
        converting_days=dbt.ref("mta_duck", "mta_converting_days"),
        user_days=dbt.ref("mta_duck", "mta_user_days"),
    )
