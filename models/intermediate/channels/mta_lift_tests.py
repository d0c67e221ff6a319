def model(dbt, session):
    from mta_duck.steps.lift_tests import validate_experiments

    return validate_experiments(
        session,
        config=dbt.ref("mta_duck", "mta_run_config"),
        rows=dbt.ref("mta_duck", "mta_experiment_rows"),
        channels=dbt.ref("mta_duck", "mta_channels"),
    )
