"""The effect of cookie deletion on purchase prediction (Lim 2021) and on attribution."""

from mta_duck.domain.findings import Findings
from mta_duck.errors import InputError
from mta_duck.studies.cookie_deletion.attribution import run_attribution_study
from mta_duck.studies.cookie_deletion.prediction import run_prediction_study
from mta_duck.studies.cookie_deletion.settings import StudySettings
from mta_duck.studies.request import Request

__all__ = ["StudySettings", "study"]


def study(request: Request[StudySettings]) -> Findings:
    """Run the prediction study if `request.inputs` has clicks and buys, or the attribution study if it has events."""
    input_names = set(request.inputs)
    if input_names == {"clicks", "buys"}:
        return run_prediction_study(request)
    if "events" in input_names and input_names <= {"events", "conversions", "users"}:
        return run_attribution_study(request)
    options = " and ".join(f"--{name}" for name in sorted(input_names)) or "no input"
    raise InputError(
        f"The cookie-deletion study cannot run on {options}. Pass --clicks and --buys to study purchase prediction, "
        "or --events (optionally with --conversions and --users) to study attribution."
    )
