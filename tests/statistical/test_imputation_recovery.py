"""The imputers' recovery of planted blockers and outages, and the coverage of their intervals."""

import numpy as np
import pytest

from mta_duck.config.settings import Settings
from mta_duck.domain.incomplete_paths import UNKNOWN
from mta_duck.imputers import imputed, mice
from mta_duck.stats.arrays import Ragged
from tests.support import hidden_traffic as traffic
from tests.support.hidden_traffic import CHANNELS, SCENARIOS, THESIS_BLOCKED_CHANNELS, Scenario

_ = UNKNOWN


@pytest.fixture(scope="module")
def simulated():
    return traffic.simulate_users(40_000, 0)


def impute_and_score(users, scenario, imputer=imputed):
    """Return the imputation, and its misallocation divided by that of dropping unknown touches."""
    paths, truth = traffic.mask_touches(users, scenario, 0), traffic.compute_true_shares(users)
    imputation = imputer.impute(paths, Settings.parse({"imputations": 4}))
    errors = traffic.compute_misallocation(traffic.compute_imputed_shares(paths, imputation), truth)
    return imputation, (errors / traffic.compute_misallocation(traffic.compute_dropped_shares(paths), truth)).max()


def get_statistic(imputation, name):
    return next(
        dict(zip(entry.terms, entry.values, strict=True)) for entry in imputation.statistics if entry.name == name
    )


def get_checks(imputation):
    return {diagnostic.check: diagnostic for diagnostic in imputation.diagnostics}


@pytest.mark.parametrize("source", ["simulated", "thesis"])
@pytest.mark.parametrize("name", list(SCENARIOS)[:4])
def test_blocker_share_and_blocked_channels_are_recovered(request, source, name):
    is_thesis = source == "thesis"
    users = (
        traffic.load_thesis_users(request.getfixturevalue("reference"))
        if is_thesis
        else request.getfixturevalue(source)
    )
    imputation, ratio = impute_and_score(users, SCENARIOS[name])
    share, blocked, _rate = SCENARIOS[name].blockers[0]
    assert ratio < 0.25
    assert get_statistic(imputation, "blocker_share")["all"] == pytest.approx(share, abs=0.03)
    assert {channel for channel, rate in get_statistic(imputation, "blocker_hidden_rate").items() if rate > 0.5} == set(
        blocked
    )
    assert not get_checks(imputation)


def test_random_masking_selects_no_blocker_class(simulated):
    imputation, ratio = impute_and_score(simulated, Scenario(random_share=0.1))
    assert ratio < 1
    assert get_statistic(imputation, "blocker_share") == {"all": 0}
    assert set(get_checks(imputation)) == {"no_blockers_found"}


def test_mice_recovers_randomly_masked_touches(simulated):
    imputation, ratio = impute_and_score(simulated, Scenario(random_share=0.1), mice)
    assert ratio < 0.6
    assert set(get_statistic(imputation, "r_hat")) == set(CHANNELS)
    assert not get_checks(imputation)


def test_mice_warns_when_chains_have_not_converged():
    """Unknown runs follow a rare, repeating channel, and their initial values come from the marginal distribution."""
    rows = [[0] * 14] * 3 + [[1] * 14, [1] + [_] * 12 + [1]]
    users = traffic.Users(Ragged.from_rows(rows * 2000), np.arange(10_000) % 2 == 0)
    paths = traffic.group_paths(users, (), np.zeros((len(users.touches.values), 0), int), ("a", "b"))
    assert "mice_not_converged" in get_checks(mice.impute(paths, Settings.parse({"mice_cycles": 2})))


def test_two_blocker_classes_are_recovered(simulated):
    imputation, ratio = impute_and_score(
        simulated, Scenario(((0.15, THESIS_BLOCKED_CHANNELS, 1), (0.15, ("iota", "kappa"), 1)), 0.02)
    )
    assert ratio < 0.25
    assert get_statistic(imputation, "blocker_kinds") == {"all": 2}


def test_date_covariate_identifies_an_outage(simulated):
    imputation, ratio = impute_and_score(
        simulated, Scenario(random_share=0.01, outage_channel="eta", covariates=("day",))
    )
    assert ratio < 0.15
    assert get_checks(imputation)["tracking_outage"].example == "eta"


def test_landing_page_covariate_is_informative_and_not_an_outage(simulated):
    imputation, ratio = impute_and_score(
        simulated, Scenario(((1, ("eta",), 0.3),), 0.02, covariates=("page", "page", "day"))
    )
    assert ratio < 0.25
    assert "tracking_outage" not in get_checks(imputation)
    page, copy, day = next(entry.values for entry in imputation.statistics if entry.name == "covariate_strength")
    assert (page + copy, day) == (pytest.approx(1, abs=0.25), 0)


def test_covariate_correlated_with_blocking_does_not_bias_imputation(simulated):
    assert (
        impute_and_score(simulated, Scenario(((0.3, THESIS_BLOCKED_CHANNELS, 1),), 0.02, covariates=("device",)))[1]
        < 0.25
    )


@pytest.mark.parametrize(
    ("imputer", "scenario"),
    [(imputed, Scenario(((0.3, THESIS_BLOCKED_CHANNELS, 1),), 0.05)), (mice, Scenario(random_share=0.2))],
)
def test_pooled_intervals_cover_the_population(imputer, scenario):
    assert traffic.measure_coverage(imputer, scenario, users=4000, samples=20, settings={"imputations": 5}) >= 0.9
