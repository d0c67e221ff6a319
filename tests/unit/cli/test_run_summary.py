import pytest

from mta_duck.cli.run_summary import select_methods
from mta_duck.config.methods import METHODS, Grain, Method

DEFAULT_METHODS = [method.name for method in METHODS.values() if method.is_default]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (DEFAULT_METHODS, ["first_touch", "last_touch", "shapley", "hawkes", "consensus"]),
        ([*DEFAULT_METHODS, "causal"], ["last_touch", "shapley", "causal", "hawkes", "consensus"]),
        (["causal", "shapley", "last_touch"], ["last_touch", "shapley", "causal"]),
        (["linear", "markov"], ["markov", "linear"]),
        (["markov", "markov"], ["markov"]),
    ],
)
def test_last_method_is_consensus_or_else_a_non_default_method(names, expected):
    assert select_methods(names) == expected


def test_new_method_needs_only_a_registry_entry(monkeypatch):
    monkeypatch.setitem(METHODS, "new", Method("new", "New", "", Grain.COHORT, module="new", lead_priority=1_000))
    assert select_methods([*DEFAULT_METHODS, "new"]) == ["last_touch", "shapley", "hawkes", "consensus", "new"]
