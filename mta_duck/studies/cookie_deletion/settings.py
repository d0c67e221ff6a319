"""The settings of the cookie-deletion study."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from mta_duck.config.declaration import declare_setting
from mta_duck.config.settings import Settings

# The first of each is the regression's reference level, as in Lim (2021), Table 6.
type Pattern = Literal["light", "uniform", "heavy"]
type Intensity = Literal["low", "moderate", "high"]
PATTERNS, INTENSITIES = list(get_args(Pattern.__value__)), list(get_args(Intensity.__value__))


def _validate_distinct[T](items: list[T]) -> list[T]:
    if not items or len(set(items)) < len(items):
        raise ValueError
    return items


_DISTINCT = AfterValidator(_validate_distinct)


class StudySettings(Settings):
    grid: Literal["quick", "full"] = declare_setting("quick", "The default `rates` and `seeds`")
    rates: Annotated[list[Annotated[float, Field(ge=0, le=1)]], _DISTINCT] | None = declare_setting(
        None, "The adoption rates", "a list of different rates from 0 to 1, such as [0.1, 0.5]"
    )
    seeds: int | None = declare_setting(None, "The number of seeds for each cell", ge=1, le=1000)
    patterns: Annotated[list[Pattern], _DISTINCT] = declare_setting(
        PATTERNS, "Who adopts", "a list of different patterns"
    )
    intensities: Annotated[list[Intensity], _DISTINCT] = declare_setting(
        INTENSITIES, "How often adopters delete cookies", "a list of different intensities"
    )
    intensity_seconds: (
        Annotated[list[Annotated[float, Field(gt=0, le=1e9)]], _DISTINCT, Field(min_length=3, max_length=3)] | None
    ) = declare_setting(
        None,
        "The cookie lifetime of each intensity",
        "three different lifetimes above 0, for low, moderate and high intensity",
    )
    purchase_label: Literal["last_click", "all_fragments"] = declare_setting(
        "last_click", "Which fragments keep the purchase"
    )
    fragment_test_set: bool = declare_setting(False, "Whether the test set is fragmented too", "true or false")
    click_clock_shift_seconds: float | None = declare_setting(
        None, "Added to the time of each click", "a number of seconds, such as 7200", gt=-1e9, le=1e9
    )
    trees: int = declare_setting(100, "CatBoost's iterations", ge=1, le=100_000)
    tree_depth: int = declare_setting(4, "CatBoost's depth", ge=1, le=16)
    learning_rate: float = declare_setting(
        0.1, "CatBoost's learning rate", "a number above 0 and at most 1", gt=0, le=1
    )
    cookie_lifetimes_days: Annotated[list[Annotated[float, Field(gt=0, le=36_500)]], _DISTINCT] = declare_setting(
        [1, 7, 30], "The lifetimes to attribute with", "a list of different numbers of days above 0 and up to 36500"
    )
    deleting_share: float = declare_setting(
        1, "The share of users whose cookies expire", "a share of users from 0 to 1", ge=0, le=1
    )
