"""One study a module or package, each with a `StudySettings` class and `run_study(request) -> Findings`."""
