"""Mask part of the input, and measure the error of each direct variant against the unmasked data."""

import numpy as np

from mta_duck.config.compatibility import validate_compatibility
from mta_duck.config.declaration import declare_setting
from mta_duck.config.settings import Settings
from mta_duck.domain.findings import Findings
from mta_duck.errors import InputError
from mta_duck.stats.imputation.masking import MaskingScheme
from mta_duck.studies.direct_traffic import sections
from mta_duck.studies.direct_traffic.description import describe_channels, describe_journeys
from mta_duck.studies.direct_traffic.flags import recover_flags
from mta_duck.studies.direct_traffic.ground_truth import GroundTruth
from mta_duck.studies.direct_traffic.touches import build_ground_truth, recover_touches
from mta_duck.studies.request import Request

THESIS_CHANNELS = ["beta", "lambda", "theta"]
_SHARE_RULE = "a number from 0 to 1"


class StudySettings(Settings):
    blocker_share: float = declare_setting(0.1, "The share of users who block tracking", _SHARE_RULE, ge=0, le=1)
    blocked_channels: list[str] = declare_setting([], "The channels that those users lose", "a list of channels")
    broken_share: float = declare_setting(0.01, "The share of all touches lost at random", _SHARE_RULE, ge=0, le=1)


def run_study(request: Request[StudySettings]) -> Findings:
    settings = request.settings
    validate_compatibility(settings, request.inputs)
    truth = build_ground_truth(request)
    blocked = resolve_blocked_channels(truth, settings.blocked_channels)
    masking = MaskingScheme(settings.blocker_share, np.isin(truth.channels, blocked), settings.broken_share)
    touch_rng, flag_rng = np.random.default_rng([settings.seed, *b"hiding"]).spawn(2)

    recovery = recover_touches(request, truth, masking, touch_rng)
    journeys, channels = describe_journeys(truth), describe_channels(truth)
    report_sections = [
        *sections.build_touch_sections(recovery, settings.blocker_share),
        *sections.build_data_sections(journeys, channels),
    ]
    tables = {"errors": recovery.errors, "shares": recovery.shares, "touches": recovery.touches}
    tables |= {"journeys": journeys, "channels": channels}

    request.progress("Imputing flags", 0, 1)
    if flags := recover_flags(truth, masking, settings, flag_rng):
        report_sections += sections.build_flag_sections(flags)
        tables |= {f"flag_{name}": table for name, table in vars(flags).items()}

    scenario = (
        f"{100 * settings.blocker_share:g}% of users lose their touches of {', '.join(blocked)} and "
        f"{100 * settings.broken_share:g}% of all touches vanish at random"
    )
    return Findings(
        title="Recovering direct traffic",
        answer=sections.format_answer(recovery, scenario),
        sections=report_sections,
        tables={f"mta_study_direct_{name}": table for name, table in tables.items()},
    )


def resolve_blocked_channels(truth: GroundTruth, requested: list[str]) -> list[str]:
    """Return the `requested` channels, or else THESIS_CHANNELS, or else the second to fourth largest."""
    sources = [channel for channel in truth.channels if channel not in truth.direct_channels]
    by_lowercase = {channel.lower(): channel for channel in sources}
    if not requested and not by_lowercase.keys() >= set(THESIS_CHANNELS):
        return sources[1:4]
    for channel in requested:
        if channel.strip().lower() not in by_lowercase:
            raise InputError(
                f"The setting blocked_channels names {channel!r}, which is not a non-direct channel of any complete "
                f"journey. Choose from: {', '.join(sources[:20])}"
            )
    return [by_lowercase[channel.strip().lower()] for channel in requested or THESIS_CHANNELS]
