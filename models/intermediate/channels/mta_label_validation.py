def model(dbt, session):
    from mta_duck.steps.validate import validate_labels

    return validate_labels(
        session, config=dbt.ref("mta_duck", "mta_run_config"), labels=dbt.ref("mta_duck", "mta_labels")
    )
