def model(dbt, session):
    from mta_duck.steps.configure import prepare_run_config

    return prepare_run_config(session, dbt.ref("mta_duck", "mta_run_request"))
