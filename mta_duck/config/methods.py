"""The registry of attribution methods. Settings, SQL, the fits, the terminal and the report all read it."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Grain(StrEnum):
    """What a method's weights depend on, and therefore which model computes them."""

    POSITION = auto()  # a touch's position in its path; SQL, in the macro get_<name>_weight
    JOURNEY = auto()  # the times of a journey's touches; SQL, in mta_journey_weights
    COHORT = auto()  # the set of channels; Python
    MIXTURE = auto()  # the weights of other methods; SQL, in mta_credit_weights
    TOTAL = auto()  # no weights: the credit cannot be split over conversions; Python


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    grain: Grain
    module: str | None  # of mta_duck.methods, which mta_fits calls; None if the method has its own model
    lead_priority: int  # the run's highest leads the report and, by default, the terminal
    comparison_priority: int = 0  # if not all methods fit beside the lead method, the highest values are shown
    requires_events: bool = False
    is_default: bool = True

    @property
    def is_rule(self) -> bool:
        """Whether SQL computes the credit, and Python only the bootstrap replicates."""
        return self.module == "rules"


METHODS = {
    method.name: method
    for method in (
        Method(
            "first_touch",
            "First touch",
            "All credit goes to the touch that opened the journey.",
            Grain.POSITION,
            module="rules",
            lead_priority=30,
            comparison_priority=30,
        ),
        Method(
            "last_touch",
            "Last touch",
            "All credit goes to the last touch before the conversion.",
            Grain.POSITION,
            module="rules",
            lead_priority=40,
            comparison_priority=50,
        ),
        Method(
            "last_non_direct",
            "Last non-direct",
            "All credit goes to the last touch that is neither direct nor unknown.",
            Grain.POSITION,
            module="rules",
            lead_priority=50,
        ),
        Method(
            "linear",
            "Linear",
            "Every touch gets the same credit.",
            Grain.POSITION,
            module="rules",
            lead_priority=70,
            comparison_priority=10,
        ),
        Method(
            "position_based",
            "Position based",
            "The first and last touches get fixed parts; the others share the rest.",
            Grain.POSITION,
            module="rules",
            lead_priority=80,
        ),
        Method(
            "time_decay",
            "Time decay",
            "The closer a touch is to the conversion, the more credit it gets.",
            Grain.JOURNEY,
            module="rules",
            lead_priority=60,
            requires_events=True,
        ),
        Method(
            "markov",
            "Markov",
            "Credit follows the conversions lost if a channel is removed. It mostly measures reach.",
            Grain.TOTAL,
            module="markov",
            lead_priority=10,
            comparison_priority=20,
        ),
        Method(
            "markov_journey",
            "Markov by journey",
            "Splits each conversion among its own channels by their Markov effects.",
            Grain.COHORT,
            module="markov",
            lead_priority=20,
        ),
        Method(
            "probabilistic",
            "Probabilistic",
            "Credit follows the conversion rates of channels, alone and in pairs.",
            Grain.COHORT,
            module="probabilistic",
            lead_priority=90,
        ),
        Method(
            "logistic",
            "Logistic",
            "Credit follows a logistic regression of converting on the channels seen.",
            Grain.COHORT,
            module="logistic",
            lead_priority=100,
        ),
        Method(
            "bagged_logistic",
            "Bagged logistic",
            "The same regression, averaged over many samples to steady it.",
            Grain.COHORT,
            module="bagged_logistic",
            lead_priority=110,
        ),
        Method(
            "shapley",
            "Shapley",
            "Splits a conversion by how much each of its channels adds to the chance of converting.",
            Grain.COHORT,
            module="shapley",
            lead_priority=130,
            comparison_priority=60,
        ),
        Method(
            "causal",
            "Causal",
            "The lift from each exposure, provided that the confounders explain who saw it.",
            Grain.JOURNEY,
            module=None,
            lead_priority=120,
            comparison_priority=40,
            requires_events=True,
            is_default=False,
        ),
        Method(
            "hawkes",
            "Hawkes",
            "Credit goes to the touch that started the chain of visits which led to the conversion.",
            Grain.JOURNEY,
            module=None,
            lead_priority=140,
            comparison_priority=55,
            requires_events=True,
        ),
        Method(
            "consensus",
            "Consensus",
            "A weighted mean of rival models, calibrated to any lift tests. Its interval includes their disagreement.",
            Grain.MIXTURE,
            module=None,
            lead_priority=150,
            comparison_priority=70,
        ),
    )
}


def get_methods(names: list[str], *grains: Grain) -> list[Method]:
    """Return the methods in `names`, in registry order, limited to `grains` if any are given."""
    return [method for method in METHODS.values() if method.name in names and (not grains or method.grain in grains)]


def get_consensus_members(names: list[str], has_events: bool) -> list[str]:
    """Return the models that `consensus` averages in a run of the methods `names`. Not all are methods."""
    timed_models = ["causal"] if "causal" in names else ["hawkes", "hawkes_redirected"] if has_events else []
    return [*timed_models, "shapley", "first_touch"]
