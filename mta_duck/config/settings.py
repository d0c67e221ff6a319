"""Every setting of a run: its type, default, constraints and description. docs/settings.md is generated from this."""

import datetime
import zoneinfo
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from mta_duck.config.declaration import SettingsModel, declare_setting
from mta_duck.config.methods import METHODS

type DirectVariant = Literal["recorded", "dropped", "mice", "imputed"]
DIRECT_VARIANTS: tuple[DirectVariant, ...] = get_args(DirectVariant.__value__)

_SHARE_RULE = "a number above 0 and at most 1"
_DATE_RULE = "a date such as 2026-03-31"


def _validate_bootstrap(replicate_count: int) -> int:
    if 0 < replicate_count < 10:
        raise ValueError
    return replicate_count


def _validate_timezone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, OSError) as error:
        raise ValueError from error
    return name


def _validate_date(text: str) -> str:
    if datetime.date.fromisoformat(text).isoformat() != text:
        raise ValueError
    return text


type _IsoDate = Annotated[str, AfterValidator(_validate_date)]


class MethodSettings(SettingsModel):
    """What to compute"""

    methods: list[Literal[*METHODS]] = declare_setting(  # type: ignore[valid-type]
        [], "The [methods](methods.md) to run. Empty is all that the input supports, except `causal`"
    )
    markov_order: Literal[1, 2, 3, 4, 5, 6, "auto"] = declare_setting(
        1,
        "The touches in a Markov state: 1 to 6, or `auto` to choose by held-out likelihood",
        "a whole number from 1 to 6 or auto",
    )
    half_life_days: float = declare_setting(
        7, "The age at which `time_decay` halves a touch's weight", "a number of days above 0", gt=0
    )
    position_weights: list[Annotated[float, Field(ge=0)]] = declare_setting(
        [0.4, 0.2, 0.4],
        "What `position_based` gives the first touch, all middle touches together, and the last. They are scaled to add"
        " up to 1",
        "three numbers above 0 or equal to it, for the first, middle and last touches, such as [0.4, 0.2, 0.4]",
        min_length=3,
        max_length=3,
    )
    bags: int = declare_setting(1000, "The number of regressions in `bagged_logistic`", ge=1, le=100_000)
    bag_journey_share: float = declare_setting(0.5, "The part of the journeys in each bag", _SHARE_RULE, gt=0, le=1)
    bag_channel_share: float = declare_setting(0.5, "The part of the channels in each bag", _SHARE_RULE, gt=0, le=1)
    shapley_estimator: Literal["auto", "logistic", "elastic_net", "noisy_or", "smoothed"] = declare_setting(
        "auto",
        "The model of a channel set's conversion probability: `logistic`, `elastic_net`, `noisy_or`, `smoothed`, or"
        " `auto` to choose by held-out likelihood",
    )
    shapley_orderings: Literal["uniform", "observed"] = declare_setting(
        "uniform", "Average over all orders of a journey's channels alike (`uniform`), or as they were `observed`"
    )
    confounders: list[str] = declare_setting(
        [],
        "Columns that describe a user before any ad, such as being a customer already. They give"
        " [a baseline](methods.md#confounders-and-the-baseline)",
        "a list of column names",
    )
    bootstrap: Annotated[int, AfterValidator(_validate_bootstrap)] = declare_setting(
        200,
        "The replicates behind the intervals, 10 to 10,000; a large input uses fewer. 0 turns intervals off",
        "0 for no intervals, or a whole number from 10 to 10000",
        ge=0,
        le=10_000,
    )
    seed: int = declare_setting(0, "The seed of every random draw. The same input and seed give the same output", ge=0)


class JourneySettings(SettingsModel):
    """Journeys

    Of these, only `exclude_channels` applies to a path table.
    """

    session_gap_minutes: float = declare_setting(
        30,
        "A longer silence starts a new session, and so a new touch. 0 makes every row a touch, as an impression log"
        " needs",
        "a number of minutes from 0 to 1000000",
        ge=0,
        le=1_000_000,
    )
    lookback_days: float = declare_setting(
        30,
        "Touches older than this at a journey's end get no credit, and a longer silence ends a journey",
        "a number of days above 0 and up to 36500",
        gt=0,
        le=36_500,
    )
    timezone: Annotated[str, AfterValidator(_validate_timezone)] = declare_setting(
        "UTC",
        "The zone of timestamps without an offset, and of the dates and times in the results, such as `Europe/Berlin`",
        "a time zone name such as Europe/Berlin",
    )
    start_date: _IsoDate | None = declare_setting(
        None,
        "The first day whose conversions and spend count, such as `2026-03-01`. Earlier touches still earn credit. Any"
        " spend needs a date column",
        _DATE_RULE,
    )
    end_date: _IsoDate | None = declare_setting(None, "The last such day, inclusive", _DATE_RULE)
    exclude_channels: list[str] = declare_setting(
        [],
        "Channels whose clicks and spend are left out. Their conversions go to the other touches",
        "a list of channels",
    )
    conversion_events: list[str] = declare_setting(
        [],
        "The event names that are conversions. Empty is the `conversion` column, or the format's purchases",
        "a list of event names",
    )


class DirectTrafficSettings(SettingsModel):
    """Direct traffic

    Names in these lists match whatever their case.
    """

    direct_channels: list[str] = declare_setting(
        ["direct", "(direct)", "(none)", "(direct) / (none)"], "The labels of direct traffic", "a list of channels"
    )
    unknown_channels: list[str] = declare_setting(
        ["unknown", "(unknown)", "(not set)"],
        "The labels of touches whose source was lost. An empty label always counts, and one listed here is not direct",
        "a list of channels",
    )
    direct_landing_pages: list[str] = declare_setting(
        [],
        "The pages that people type or bookmark, such as `[/, /login]`. Once set, a direct click that lands elsewhere"
        " is unknown. Events only",
        "a list of pages such as [/, /login]",
    )
    direct_variant: DirectVariant = declare_setting(
        "imputed",
        "The variant that `mta_attribution` and most other tables show: `recorded`, `dropped`, `mice` or `imputed`",
    )
    direct_variants: list[DirectVariant] = declare_setting(
        list(DIRECT_VARIANTS),
        "The variants to compute besides that one: any of `recorded`, `dropped`, `mice`, `imputed`. Fewer run faster",
    )
    imputations: int = declare_setting(
        10, "The draws of the unknown touches in `mice` and `imputed`, 2 to 200", ge=2, le=200
    )
    mice_cycles: int = declare_setting(5, "The cycles of chained equations behind each draw of `mice`", ge=1, le=100)
    covariates: list[str] = declare_setting(
        [],
        "Columns that hint at an unknown touch's channel, such as device or landing page. `date` and `week` come from"
        " the timestamp",
        "a list of column names",
    )


class ChannelSettings(SettingsModel):
    """Channels from raw sources"""

    format: Literal["ga4", "snowplow"] | None = declare_setting(
        None, "`ga4` or `snowplow`, when the events are that tool's raw export"
    )
    own_domains: list[str] = declare_setting(
        [],
        "Your domains, besides those of the pages in the data. A referral from one starts no touch",
        "a list of domains",
    )
    payment_domains: list[str] = declare_setting(
        [],
        "Payment and sign-in providers, besides the built-in ones. A return from one starts no touch",
        "a list of domains",
    )
    channel_rules: str | None = declare_setting(
        None, "A YAML file of your own rules, which come before the default grouping", "the path of a file of rules"
    )


class FileSettings(SettingsModel):
    """Reading files

    Those that are `null` are read from the file. Where a file is ambiguous, the run stops and names the one to set.
    """

    columns: dict[str, str] = declare_setting(
        {}, "The column for a role, such as `{user_id: cookie}`", "a mapping from role to column name"
    )
    path_separator: str = declare_setting(
        ">", "The text between the steps of a path, of any length", "text of at least one character", min_length=1
    )
    delimiter: str | None = declare_setting(
        None, "The character between columns, or `tab`", "the character between columns", min_length=1
    )
    encoding: str | None = declare_setting(
        None,
        "The encoding of text that is not UTF-8 or UTF-16, such as `cp1252`",
        "the name of a text encoding such as cp1252",
    )
    header_row: int | None = declare_setting(None, "The line that holds the header, from 1", ge=1)
    sheet: str | None = declare_setting(None, "The worksheet of an xlsx file", "the name of a worksheet")
    decimal_separator: Literal[".", ","] | None = declare_setting(None, "`.` or `,`")
    date_format: str | None = declare_setting(
        None,
        "`day_first`, `month_first`, `year_first`, or a pattern such as `%d/%m/%Y %H:%M`",
        'day_first, month_first, year_first or a pattern such as "%d/%m/%Y %H:%M"',
    )
    timestamp_unit: Literal["s", "ms", "us", "ns"] | None = declare_setting(
        None, "The unit of epoch timestamps: `s`, `ms`, `us` or `ns`"
    )


class ResourceSettings(SettingsModel):
    """Resources

    Under plain `dbt run`, your profile limits the database, and the last two limit only file reading and the fits.
    """

    engine: Literal["duckdb", "spark"] = declare_setting(
        "duckdb",
        "`duckdb`, or `spark` for [events that outgrow one machine](spark.md). Only for `mta-duck run` and"
        " `mta_duck.run`",
    )
    master: str | None = declare_setting(
        None,
        "The Spark master, such as `local[8]`, `spark://host:7077` or `yarn`. `null` is this machine, or the session"
        " that the process already has",
        "a Spark master such as local[8] or spark://host:7077",
    )
    spark_schema: str = declare_setting(
        "mta",
        "The schema of Spark's catalog that gets the tables",
        "a name of up to 64 lower-case letters, digits and underscores",
        pattern=r"^[a-z][a-z0-9_]{0,63}$",
    )
    memory_limit: str | None = declare_setting(
        None,
        "A size such as `4GB`. DuckDB spills to disk at 85% of it, which leaves some room for Python; the fits are not"
        " bounded. `null` is DuckDB's default, 80% of the machine's memory",
        "a size such as 4GB",
        pattern=r"^\d+(\.\d+)? ?[KMGTkmgt][iI]?[Bb]$",
    )
    threads: int | None = declare_setting(
        None,
        "The threads of DuckDB and of the fits, which take turns on small inputs. `null` uses every core",
        ge=1,
        le=1024,
    )


# pydantic orders the fields from the last base class to the first.
class Settings(ResourceSettings, FileSettings, ChannelSettings, DirectTrafficSettings, JourneySettings, MethodSettings):
    """The validated settings of a run. A study subclasses this to add its own."""
