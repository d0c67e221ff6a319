"""The named visit worlds."""

from dataclasses import replace
from typing import Any

from mta_duck.simulate.worlds.click_log import DAY_COUNT, DIRECT
from mta_duck.simulate.worlds.visit_parameters import VisitChannel, VisitWorld

_BASE_CHANNELS = {
    DIRECT: VisitChannel(0.45, 0.040),
    "Organic Search": VisitChannel(0.40, 0.020, 0.10, 0.3, 3.0),
    "Paid Search": VisitChannel(0.30, 0.045, 0.10, 0.3, 1.0, cost_per_click=1.8),
    "Paid Social": VisitChannel(0.40, 0.006, 0.25, 0.8, 5.0, cost_per_click=1.0),
    "Display": VisitChannel(0.35, 0.002, 0.03, 0.1, 2.0, cost_per_click=0.7),
    "Video": VisitChannel(0.12, 0.004, 0.45, 1.2, 8.0, cost_per_click=1.6),
    "Email": VisitChannel(0.15, 0.035, 0.15, 0.5, 1.5, cost_per_click=0.3),
}
_INTENT_CHANNELS = {
    "Brand Search": VisitChannel(substitution=0.90, cost_per_click=1.5),
    "Retargeting": VisitChannel(substitution=0.85, cost_per_click=2.5),
    "Affiliates": VisitChannel(substitution=0.95, cost_per_click=4.0),
}
_INTENT_MIX = {
    DIRECT: (0.30, 0.15),
    "Brand Search": (0.33, 0.18),
    "Retargeting": (0.25, 0.12),
    "Affiliates": (0.12, 0.45),
}
_FUNNEL_CHANNELS = {
    **_BASE_CHANNELS,
    "Paid Social": VisitChannel(0.40, 0.003, 0.45, 0.0, 5.0, cost_per_click=1.0),
    "Video": VisitChannel(0.12, 0.002, 0.80, 0.0, 8.0, cost_per_click=1.6),
    "Brand Search": VisitChannel(0.04, 0.040, substitution=0.9, cost_per_click=1.5),
}
_FUNNEL_MIX = {DIRECT: 0.25, "Organic Search": 0.25, "Paid Search": 0.15, "Brand Search": 0.35}
_CUSTOMER_EMAIL = VisitChannel(3.0, 0.020, 0.04, 0.1, 1.5, cost_per_click=0.3, requires_order=True)
_CUSTOMER_OPTIONS: dict[str, Any] = {
    "allows_repeat_orders": True,
    "customer_visit_rate": 1.6,
    "existing_customer_share": 0.08,
}


def _update_channels(channels: dict[str, VisitChannel], **changes: Any) -> dict[str, VisitChannel]:
    """Apply `changes` to every channel except Direct."""
    return {name: channel if name == DIRECT else replace(channel, **changes) for name, channel in channels.items()}


_NAVIGATION = VisitWorld(
    _update_channels(_BASE_CHANNELS, session_hazard=0.04, return_visits=0, carryover=0, substitution=1),
    activity_shape=0.5,
    fatigue=0,
)
_FUNNEL = VisitWorld(_FUNNEL_CHANNELS, return_mix=_FUNNEL_MIX)

VISIT_WORLDS = {
    # The assumptions of `shapley` hold. This is the positive control of the evaluation.
    "control": VisitWorld(
        {
            name: replace(channel, session_hazard=hazard, return_visits=0, carryover=0)
            for (name, channel), hazard in zip(
                _BASE_CHANNELS.items(), (0.01, 0.03, 0.06, 0.035, 0.005, 0.06, 0.05), strict=True
            )
        },
        fatigue=0,
        is_set_based=True,
    ),
    "decay": VisitWorld(_BASE_CHANNELS),
    # Ads only multiply the order hazard of later visits, and cause no visits.
    "multiplicative": VisitWorld(
        {
            name: replace(channel, return_visits=0, carryover=5 * channel.carryover)
            if name != DIRECT
            else VisitChannel(1.5, 0.03)
            for name, channel in _BASE_CHANNELS.items()
        }
    ),
    # Ad clicks have no effect and carry no order. Active users click more and also visit directly more.
    "null_activity": VisitWorld(
        {
            **_update_channels(_BASE_CHANNELS, session_hazard=0, return_visits=0, carryover=0),
            DIRECT: VisitChannel(0.8, 0.08),
        },
        activity_shape=0.5,
    ),
    # As null_activity, but ad clicks and Direct visits also share a latent in-market period.
    "null_in_market": VisitWorld(
        {
            **_update_channels(_BASE_CHANNELS, session_hazard=0, return_visits=0, carryover=0),
            DIRECT: VisitChannel(0.8, 0.08),
        },
        episode_days=14.0,
    ),
    # The channel only labels a visit that would have happened anyway.
    "null_navigation": _NAVIGATION,
    # The same log as null_navigation, but every click is incremental.
    "null_navigation_twin": replace(_NAVIGATION, channels=_update_channels(_NAVIGATION.channels, substitution=0)),
    "intent": VisitWorld({**_BASE_CHANNELS, **_INTENT_CHANNELS}, intent_rate=0.12, intent_mix=_INTENT_MIX),
    # The same log as intent, but the three intent channels are fully incremental.
    "intent_twin": VisitWorld(
        {**_BASE_CHANNELS, **_update_channels(_INTENT_CHANNELS, substitution=0)},
        intent_rate=0.12,
        intent_mix=_INTENT_MIX,
    ),
    "late_launch": VisitWorld(
        {**_BASE_CHANNELS, "Video": replace(_BASE_CHANNELS["Video"], click_rate=1.2, launch_day=DAY_COUNT - 14)}
    ),
    "repeat_email": VisitWorld({**_BASE_CHANNELS, "Email": _CUSTOMER_EMAIL}, **_CUSTOMER_OPTIONS),
    "funnel": _FUNNEL,
    # The same log as funnel, but a return visit is lost when its channel is disabled.
    "funnel_twin": replace(_FUNNEL, return_substitution=0.0),
    # Time-varying confounding: ad clicks and Direct visits share a latent in-market period.
    "in_market": VisitWorld(_BASE_CHANNELS, episode_days=14.0),
    "combined": VisitWorld(
        {**_FUNNEL_CHANNELS, **_INTENT_CHANNELS, "Email": _CUSTOMER_EMAIL},
        activity_shape=1.0,
        return_mix=_FUNNEL_MIX,
        intent_rate=0.12,
        intent_mix=_INTENT_MIX,
        **_CUSTOMER_OPTIONS,
    ),
}
