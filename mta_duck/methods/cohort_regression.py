"""The shared steps of the cohort methods: the regression design, its diagnostics, and credit from a fitted model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mta_duck.domain.credit import CohortWeights, Credit, Fit, Statistic, allocate_credit
from mta_duck.domain.dataset import Cohorts, Dataset
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.design import Design, RateModel, Trials
from mta_duck.stats.games import CohortGames, PlayerOrderings
from mta_duck.stats.sampling import draw_sampling_weights

INTERCEPT = "(intercept)"
# The signal is weak if the channels change the odds by less than about 10%, or not significantly.
MIN_LOG_ODDS_SD, MAX_P_VALUE = 0.1, 0.01
MAX_COALITIONS_PER_REPLICATE = 2e6


@dataclass(frozen=True)
class CohortRegression:
    """A regression with one row for each cohort of `dataset`, over the channels that occur in them."""

    dataset: Dataset

    @cached_property
    def channels(self) -> tuple[str, ...]:
        return tuple(self.dataset.channels[channel] for channel in self.dataset.present_channels)

    @property
    def terms(self) -> tuple[str, ...]:
        return (INTERCEPT, *self.channels, *self.dataset.strata.terms)

    @property
    def design(self) -> Design:
        return self.dataset.design

    @property
    def trials(self) -> Trials:
        return self.dataset.trials

    def get_skip_result(self, method: str) -> Fit | None:
        """Return a Fit with only a diagnostic if exposed journeys lack either outcome, or None if `method` can run."""
        is_exposed = self.design.sizes > 0
        if not self.trials.converting_count[is_exposed].any():
            advice = f"{method} was skipped: no journey with a touch converts."
        elif not self.trials.non_converting_count[is_exposed].any():
            advice = (
                f"{method} was skipped: it compares journeys that convert with journeys that do not, and every journey"
                " here converts. Add the other users' events, or a total_null column."
            )
        else:
            return None
        return Fit(diagnostics=[Diagnostic(f"{method}_skipped", "warning", advice)])

    def get_signal_diagnostics(self) -> list[Diagnostic]:
        signal = self.dataset.signal_strength
        if signal.log_odds_sd >= MIN_LOG_ODDS_SD and signal.p_value <= MAX_P_VALUE:
            return []
        reason = (
            "chance could explain the differences between their conversion rates"
            if signal.p_value > MAX_P_VALUE
            else f"they move a journey's odds of converting by only about {np.expm1(signal.log_odds_sd):.0%}"
        )
        advice = (
            f"Channels barely predict conversion: {reason}. Every method's shares then mostly show how often a"
            " channel appears, not what it achieves. Do not move budget on them."
        )
        return [Diagnostic("weak_signal", "warning", advice, example=f"p = {signal.p_value:.2g} against no effect")]

    def get_model_diagnostics(self) -> list[Diagnostic]:
        """Return the diagnostics of the methods that compute Shapley values of a fitted model."""
        diagnostics = self.get_signal_diagnostics()
        if self.dataset.strata.terms and not self.dataset.has_unexposed:
            advice = (
                "No unexposed users are known, so the confounders are credited as if they were one more channel and"
                " (baseline) is rough. Give --users, with everyone who saw no ad, to measure it."
            )
            diagnostics.append(Diagnostic("rough_baseline", "warning", advice))
        return diagnostics

    def compute_credit(
        self, model: RateModel, refit: Callable[[Trials], RateModel], is_ordered: bool = False
    ) -> Credit:
        """Allocate credit by the Shapley values of `model`'s probability. `refit` returns the model for a resample."""
        dataset, design = self.dataset, self.design
        if is_ordered:
            assert dataset.paths is not None
            orderings = PlayerOrderings.from_paths(
                dataset.cohorts.channels, dataset.paths.touches, dataset.paths.cohorts
            )
        else:
            orderings = PlayerOrderings.from_cohorts(design, np.flatnonzero(dataset.cohorts.converting_count))
        games = CohortGames(
            design,
            self.trials,
            orderings,
            dataset.has_unexposed,
            dataset.create_rng("orderings"),
            dataset.strata.repeat_strata,
        )
        # Games with an observed ordering have few coalitions, so replicates evaluate all of them.
        is_sampled = (
            dataset.bootstrap and not is_ordered and games.coalition_counts.sum() > MAX_COALITIONS_PER_REPLICATE
        )
        sampling_weights = self._sample_cohorts(games, orderings.cohorts) if is_sampled else None
        replicate_games = (
            games if sampling_weights is None else games.select_games(sampling_weights[orderings.cohorts] > 0)
        )

        def compute_weights(cohorts: Cohorts, replicate: int) -> CohortWeights:
            frequencies = None
            if is_ordered and dataset.paths is not None:
                frequencies = (
                    dataset.resample_paths(replicate) if replicate else dataset.paths.outcomes
                ).converting_count
            if replicate:
                payoffs = replicate_games.compute_payoffs(refit(dataset.build_trials(cohorts)), frequencies)
            else:
                payoffs = games.compute_payoffs(model, frequencies)
            return CohortWeights(
                payoffs.channels, payoffs.baseline if dataset.has_unexposed or dataset.strata.terms else None
            )

        cost = 2 * replicate_games.coalition_counts.sum() + 10 * len(design.sets.values) + design.term_count**3 / 20
        return allocate_credit(dataset, compute_weights, dataset.get_replicate_count(cost), sampling_weights)

    def _sample_cohorts(self, games: CohortGames, game_cohorts: Ints) -> Floats:
        """Return (cohorts,) sampling weights of the cohorts that replicates evaluate, and 0 for the others.

        A cohort's importance is its share of its channels' credit, so that the sample includes rare channels.
        """
        cohorts, membership = self.dataset.cohorts, self.design.membership
        amounts = [amount / max(amount.sum(), 1e-9) for amount in (cohorts.conversions, np.abs(cohorts.revenue))]
        per_channel = sum(amounts) / np.maximum(self.design.sizes, 1)
        importance = per_channel * np.sqrt(membership @ np.maximum(per_channel @ membership, 1e-12) ** -2)
        sampling_weights = np.zeros(len(cohorts))
        sampling_weights[game_cohorts] = draw_sampling_weights(
            importance[game_cohorts],
            games.coalition_counts,
            MAX_COALITIONS_PER_REPLICATE,
            self.dataset.create_rng("replayed"),
        )
        return sampling_weights

    def build_coefficient_statistics(
        self, coefficients: Floats, std_errors: Floats, effects: Floats
    ) -> list[Statistic]:
        return [
            Statistic("coefficient", self.terms, coefficients, std_errors),
            Statistic("marginal_effect", self.terms[1:], effects[1:]),
        ]


@dataclass(frozen=True)
class InitialParameters:
    """The parameters of an earlier fit: a constant, one for each channel, then any others."""

    channels: tuple[str, ...]
    parameters: Floats

    def align_channels(self, regression: CohortRegression) -> Floats:
        """Return the parameters for the channels of `regression`. A new channel gets the median."""
        intercept, by_channel, remaining = np.split(self.parameters, [1, 1 + len(self.channels)])
        by_name, median = dict(zip(self.channels, by_channel, strict=True)), np.median(by_channel)
        return np.concatenate([intercept, [by_name.get(channel, median) for channel in regression.channels], remaining])
