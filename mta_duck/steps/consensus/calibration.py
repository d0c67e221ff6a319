"""Compare the methods with the lift tests, and calibrate the consensus to them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.planning.calibration import (
    calibrate_consensus,
    scale_overlapping_effects,
    solve_multipliers,
    sum_calibrated_credit,
)
from mta_duck.planning.channel_flags import ChannelFlags
from mta_duck.planning.consensus import Consensus
from mta_duck.planning.experiments import (
    ChannelEffects,
    Experiments,
    estimate_channel_effects,
    find_contradictions,
    find_overlaps,
    update_model_weights,
)
from mta_duck.planning.total_calibration import calibrate_totals
from mta_duck.stats.arrays import Bools, Floats
from mta_duck.steps.consensus.mixture import Mixture
from mta_duck.steps.consensus.records import build_records
from mta_duck.warehouse import Table
from mta_duck.warehouse.credits import JourneyWeights, MethodCredit, read_dated_credits
from mta_duck.warehouse.records import BASELINE_ID

END_DAY = 0.0  # a test's days count from the end of the data
CAPPED_RATIO = 0.98  # of the calibrated credit to its target
ROUNDING_TOLERANCE = 1e-12  # as in mta_credit_weights


@dataclass(frozen=True)
class Calibrated:
    consensus: list[Consensus]  # conversions and revenue
    multipliers: Floats  # for mta_credit_weights
    is_capped: Bools
    is_measured: Bools


@dataclass(frozen=True)
class LiftTests:
    rows: pd.DataFrame  # of mta_lift_tests
    headline: dict[str, MethodCredit]
    credits: dict[str, Floats]  # each method's credit in each test's scope and unit, under the headline variant

    def select_tested(self, amounts: Floats) -> Floats:
        """Return each test's element of (2, channels) conversions and revenue."""
        return amounts[(self.rows["unit"] == "revenue").to_numpy(int), self.rows["channel_id"].to_numpy()]

    def build_experiments(self, mixture: Mixture) -> Experiments:
        """Only the headline variant's credit is dated. Another variant's has the same distribution over dates."""
        credits = [
            self.credits[model] * self._divide_tested(mixture.credits[model].amounts, self.headline[model].amounts)
            for model in mixture.weights
        ]
        rows = self.rows
        starts, ends = (np.array(rows[column], "datetime64[D]").astype(float) for column in ("start_date", "end_date"))
        last_day = (ends + rows["days_before_end"].to_numpy()).max()
        return Experiments(
            rows["channel_id"].to_numpy(),
            starts - last_day - 1,
            ends - last_day,
            rows["effect"].to_numpy(),
            rows["standard_error"].to_numpy(),
            np.stack(credits),
            rows["spend_ratio"].to_numpy(),
        )

    def update_weights(self, mixture: Mixture, flags: ChannelFlags) -> Mixture:
        posterior = update_model_weights(mixture.model_weights, self.build_experiments(mixture), flags, END_DAY)
        return replace(mixture, weights=dict(zip(mixture.weights, posterior.tolist(), strict=True)))

    def calibrate(
        self, mixture: Mixture, flags: ChannelFlags, touched_conversions: Floats, journeys: JourneyWeights | None
    ) -> Calibrated:
        """Calibrate journey by journey if there are `journeys`, so that the finer tables agree with the totals."""
        amounts, channel_count = mixture.amounts, len(touched_conversions)
        effects = estimate_channel_effects(self.build_experiments(mixture), mixture.model_weights, flags, END_DAY)
        targets = scale_overlapping_effects(effects, amounts[0], touched_conversions, flags.is_marketing)
        multipliers = np.ones(channel_count)
        if journeys is None:
            calibrated = calibrate_totals(amounts, targets, touched_conversions, flags.is_marketing, BASELINE_ID)
        else:
            matrix = journeys.mix_models(mixture.model_weights, channel_count)
            multipliers = solve_multipliers(matrix, journeys.amounts[0], targets, flags.is_marketing).multipliers
            calibrated = np.stack([sum_calibrated_credit(matrix, row, multipliers) for row in journeys.amounts])
            remainders = 1 - matrix @ multipliers
            calibrated[:, BASELINE_ID] += journeys.amounts @ np.where(remainders > ROUNDING_TOLERANCE, remainders, 0)
        consensus = [
            _widen_baseline(calibrate_consensus(one, row, effects), effects)
            for one, row in zip(mixture.combine(flags), calibrated, strict=True)
        ]
        is_short = (calibrated[0] < CAPPED_RATIO * effects.ratios * amounts[0]) | (amounts[0] <= 0)
        return Calibrated(consensus, multipliers, effects.is_tested & is_short, effects.is_measured)

    def build_result_records(self, prior: Mixture, posterior: Mixture, calibrated: Calibrated) -> Iterator[pa.Table]:
        numbers = self.rows["experiment"].to_numpy()
        for method, credits in self.credits.items():
            yield build_records("experiment", method=method, experiment=numbers, value=credits, prior_value=credits)
        credits = self.build_experiments(prior).credits
        scales = self._divide_tested(np.stack([one.estimate for one in calibrated.consensus]), posterior.amounts)
        yield build_records(
            "experiment",
            experiment=numbers,
            value=scales * (posterior.model_weights @ credits),
            prior_value=prior.model_weights @ credits,
        )

    def get_diagnostics(self, posterior: Mixture, calibrated: Calibrated, channel_names: list[str]) -> list[Diagnostic]:
        experiments = self.build_experiments(posterior)
        checks = {
            "experiments_overlap": (
                find_overlaps(experiments).any(1),
                "Tests of one channel share dates, and so probably data. Together they count as one test.",
            ),
            "experiments_contradict": (
                find_contradictions(experiments, posterior.model_weights, END_DAY).any(1),
                "Tests of one channel disagree by more than their errors allow, so its interval is wider. Check their"
                " units, dates and spend.",
            ),
            "experiment_capped": (
                calibrated.is_capped[experiments.channels],
                "A test found more than the channel's journeys hold, so its credit stays below the test."
                " The channel may work through views, or beyond lookback_days.",
            ),
            "experiment_uninformative": (
                ~calibrated.is_measured[experiments.channels],
                "A test says less than the log does, so its channel still counts as untested. Either its error is large"
                " beside the channel's credit, or the channel has no credit in its dates and unit.",
            ),
            "experiment_dates_ignored": (
                ~self.rows["has_known_scope"].to_numpy(),
                "A path table has no dates, so these tests are taken to cover all of it. If they cover a part, give"
                " their spend and the spend input.",
            ),
        }
        labels = [
            f"{channel_names[row.channel_id]}, {row.start_date} to {row.end_date}" for row in self.rows.itertuples()
        ]
        return [
            Diagnostic(check, "warning", advice, int(is_affected.sum()), labels[is_affected.argmax()])
            for check, (is_affected, advice) in checks.items()
            if is_affected.any()
        ]

    def _divide_tested(self, numerators: Floats, denominators: Floats) -> Floats:
        divisors = self.select_tested(denominators)
        return np.divide(self.select_tested(numerators), divisors, np.ones(len(divisors)), where=divisors != 0)


def read_lift_tests(
    tests: Table, touches: Table | None, headline: dict[str, MethodCredit], total_methods: list[str]
) -> LiftTests:
    """`touches` is None for a path table. The credit of `total_methods` is spread over dates as `linear` spreads it."""
    lift_tests = LiftTests(tests.read().sort_by("experiment").to_pandas(), headline, {})
    credits = {method: lift_tests.select_tested(credit.amounts) for method, credit in headline.items()}
    if touches is not None:
        dated = read_dated_credits(touches, lift_tests.rows, [name for name in headline if name not in total_methods])
        totals = credits["linear"]
        dated_shares = np.divide(dated["linear"], totals, np.zeros(len(totals)), where=totals != 0)
        credits = {method: dated.get(method, dated_shares * total) for method, total in credits.items()}
    scales = lift_tests.rows["credit_scale"].to_numpy()
    return replace(lift_tests, credits={method: scales * values for method, values in credits.items()})


def _widen_baseline(consensus: Consensus, effects: ChannelEffects) -> Consensus:
    """The baseline receives whatever the tested channels do not earn, so it shares their uncertainty."""
    margin = np.linalg.norm(consensus.sampling_margin[effects.is_measured])
    high = consensus.high.copy()
    high[BASELINE_ID] = consensus.estimate[BASELINE_ID] + np.hypot(
        high[BASELINE_ID] - consensus.estimate[BASELINE_ID], margin
    )
    return replace(consensus, high=high)
