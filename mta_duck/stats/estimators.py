"""The estimators of a conversion rate, and the choice among them by cross-validated likelihood.

See Dalessandro et al. 2012, section 4.1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mta_duck.stats.arrays import Floats
from mta_duck.stats.design import Design, RateModel, Trials
from mta_duck.stats.logistic import Penalty, fit_logistic
from mta_duck.stats.noisy_or import fit_noisy_or
from mta_duck.stats.sampling import split_folds, subtract_trials
from mta_duck.stats.smoothing import SmoothedModel, compute_smoothed_ratio

FOLD_COUNT = 5
_SHRINKAGES = (0.03, 0.15, 0.75)
_SMOOTHINGS = (1.0, 4.0, 16.0, 64.0, 256.0, 1024.0)
_COHORTS_PER_TERM = 400  # sample size limit; larger samples do not change the selection


@dataclass(frozen=True)
class Estimator:
    family: str  # logistic, elastic_net or noisy_or
    shrinkage: float = 0.0  # the elastic net penalty, in units of sqrt(conversions)
    smoothing: float | None = None  # the prior strength of the family's model in each cohort's smoothed rate

    @property
    def name(self) -> str:
        return self.family if self.smoothing is None else "smoothed"

    def fit(self, design: Design, trials: Trials, start: Floats | None = None, tolerance: float = 1e-3) -> RateModel:
        model: RateModel
        if self.family == "noisy_or":
            model = fit_noisy_or(design, trials, start, tolerance)
        elif self.family == "elastic_net":
            penalty = Penalty.create_elastic_net(design, self.shrinkage * np.sqrt(trials.converting_count.sum()))
            model = fit_logistic(design, trials, penalty, start, tolerance)
        else:
            model = fit_logistic(design, trials, Penalty.create_weak_prior(design), start, tolerance)
        return model if self.smoothing is None else SmoothedModel(design, trials, model, self.smoothing)


@dataclass(frozen=True)
class Candidate:
    estimator: Estimator
    held_out_log_loss: float  # mean per journey


def cross_validate(design: Design, trials: Trials, rng: np.random.Generator) -> Mapping[str, Candidate]:
    """Return the candidate with the best hyperparameters for each estimator name."""
    design, trials = _sample_large_cohorts(design, trials, rng)
    test_folds = split_folds(trials, FOLD_COUNT, rng)
    training_folds = [subtract_trials(trials, test) for test in test_folds]

    def score_candidate(estimator: Estimator, predictions: list[Floats]) -> Candidate:
        loss = sum(test.compute_log_loss(predicted) for test, predicted in zip(test_folds, predictions, strict=True))
        return Candidate(estimator, loss / float(trials.journeys.sum()))

    elastic_nets = [Estimator("elastic_net", shrinkage) for shrinkage in _SHRINKAGES]
    predictions: dict[Estimator, list[Floats]] = {}
    for estimator in (Estimator("logistic"), *elastic_nets, Estimator("noisy_or")):
        start, predictions[estimator] = None, []
        for training in training_folds:
            model = estimator.fit(design, training, start, tolerance=0.05)
            start = model.parameters
            predictions[estimator].append(model.predict_probability(design))
    candidates = [score_candidate(estimator, predicted) for estimator, predicted in predictions.items()]

    prior = _get_best_candidate(candidates).estimator
    for strength in _SMOOTHINGS:
        pairs = zip(training_folds, predictions[prior], strict=True)
        smoothed = [rate * compute_smoothed_ratio(training, rate, strength) for training, rate in pairs]
        candidates.append(score_candidate(replace(prior, smoothing=strength), smoothed))
    names = dict.fromkeys(candidate.estimator.name for candidate in candidates)
    return {
        name: _get_best_candidate([candidate for candidate in candidates if candidate.estimator.name == name])
        for name in names
    }


def select_estimator(candidates: Mapping[str, Candidate], name: str) -> Estimator:
    """Return the estimator called `name`, or for "auto" the one with the lowest held-out log loss."""
    return (_get_best_candidate(list(candidates.values())) if name == "auto" else candidates[name]).estimator


def _get_best_candidate(candidates: list[Candidate]) -> Candidate:
    return min(candidates, key=lambda candidate: candidate.held_out_log_loss)


def _sample_large_cohorts(design: Design, trials: Trials, rng: np.random.Generator) -> tuple[Design, Trials]:
    """Draw a priority sample by cohort size. It is independent of the outcomes, so the rates stay unbiased."""
    sample_size = _COHORTS_PER_TERM * max(design.term_count, 25)
    if len(design) <= sample_size:
        return design, trials
    priority = trials.journeys / (1 - rng.random(len(design)))
    rows = np.sort(np.argpartition(-priority, sample_size)[:sample_size])
    return design.take(rows), trials.take(rows)
