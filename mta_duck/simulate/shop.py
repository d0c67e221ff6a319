"""The parameters of the simulated shop and its channels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mta_duck.stats.arrays import Floats


@dataclass(frozen=True)
class Channel:
    name: str
    first_touch_weight: float  # relative frequency as a journey's first touch
    later_touch_weight: float  # relative frequency as any later touch
    effect: float  # the probability that it causes a conversion, independently of the journey's other channels
    cost_per_click: float
    campaigns: tuple[str, ...] = ()
    landing_pages: tuple[str, ...] = ("/products", "/sale")
    is_blocked: bool = False  # whether tracking blockers hide it


_CHANNELS = (
    Channel("Organic Search", 22, 13, 0.030, 0, (), ("/", "/blog/size-guide", "/products")),
    Channel("Paid Search", 11, 19, 0.050, 1.3, ("Brand", "Running shoes", "Competitors"), ("/products", "/running")),
    Channel("Paid Social", 21, 7, 0.040, 0.8, ("Spring launch", "Lookalikes"), ("/new-in", "/sale"), is_blocked=True),
    Channel("Direct", 8, 17, 0.015, 0, (), ("/", "/account")),
    Channel("Email", 3, 14, 0.070, 0.3, ("Newsletter", "Abandoned basket", "Win-back"), ("/sale", "/basket")),
    Channel("Display", 14, 4, 0.008, 0.5, ("Prospecting", "Sponsorships"), ("/new-in", "/running"), is_blocked=True),
    Channel("Retargeting", 1, 15, 0.010, 0.9, ("Viewed product", "Left basket"), ("/products", "/basket")),
    Channel("Organic Social", 9, 4, 0.015, 0, (), ("/blog/marathon", "/new-in")),
    Channel("Affiliates", 4, 6, 0.020, 1.6, ("Vouchers", "Reviews"), ("/offers", "/products"), is_blocked=True),
    Channel("Paid Video", 7, 1, 0.045, 1.1, ("Launch film",), ("/running", "/new-in")),
)
DIRECT_INDEX = 3
# It has only return visits, so it follows the intent that other channels created.
INTENT_CHANNEL = Channel("Brand Search", 0, 0, 0, 2.4, ("Shop name", "Shop name + voucher"), ("/",))


@dataclass(frozen=True)
class Shop:
    """A journey converts with probability 1 - (1 - base rate) * product of (1 - effect) over its distinct channels.

    A return visit is an outcome of those channels, and does not change that probability.
    """

    user_count: int = 40_000
    channel_count: int = len(_CHANNELS)  # those beyond _CHANNELS are partners with decreasing weights
    day_count: int = 120
    mean_touches: float = 2.9
    customer_share: float = 0.15  # of existing customers, who have a higher base rate and more retargeting
    base_rates: tuple[float, float] = (0.003, 0.02)  # of new users, of existing customers
    return_rate: float = 0.45  # the probability that a buyer starts another journey
    return_visit_rate: float = 0.0  # the probability that an interested user visits again before ordering or leaving
    intent_share: float = 0.0  # of the return visits, which go through INTENT_CHANNEL instead of Direct
    blocker_share: float = 0.18
    blocked_rate: float = 0.85  # the probability that a blocker's touch from a blocked channel is recorded as Direct
    lost_rate: float = 0.02  # the probability that any other touch is recorded as Direct
    seed: int = 0

    @cached_property
    def channels(self) -> tuple[Channel, ...]:
        rng = np.random.default_rng(self.seed)
        partners = (
            Channel(
                f"Partner {rank}", 12 / rank**0.7, 12 / rank**0.7, float(rng.uniform(0.005, 0.05)), 0.7, ("Always on",)
            )
            for rank in range(len(_CHANNELS) + 1, self.channel_count + 1)
        )
        return (*_CHANNELS[: self.channel_count], *partners, *([INTENT_CHANNEL] if self.intent_share else []))

    def get_channel_values(self, attribute: str) -> Floats:
        """Return `attribute` of each channel."""
        return np.array([getattr(channel, attribute) for channel in self.channels], float)
