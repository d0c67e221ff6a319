"""One module for each imputing variant, with `impute(paths: IncompletePaths, settings: Settings) -> Imputation`."""
