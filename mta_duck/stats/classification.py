"""Binary classification metrics. `scores` and `outcomes` are (rows,), with at least one row of each class.

scikit-learn is slow to import, so each function imports it on first use.
"""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Bools, Floats


@dataclass(frozen=True)
class ClassificationMetrics:
    f1: float
    auc: float
    precision: float
    recall: float


def find_best_f1_threshold(scores: Floats, outcomes: Bools) -> float:
    """Return the threshold that maximises F1, or the highest such threshold if several do."""
    from sklearn.metrics import confusion_matrix_at_thresholds

    _, false_positives, false_negatives, true_positives, thresholds = confusion_matrix_at_thresholds(outcomes, scores)
    return float(thresholds[np.argmax(2 * true_positives / (2 * true_positives + false_positives + false_negatives))])


def compute_classification_metrics(scores: Floats, outcomes: Bools, threshold: float) -> ClassificationMetrics:
    """Classify rows with a score of at least `threshold` as positive. Precision is 0 if there are none."""
    from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

    precision, recall, f1, _ = precision_recall_fscore_support(
        outcomes, scores >= threshold, average="binary", zero_division=0
    )
    return ClassificationMetrics(float(f1), float(roc_auc_score(outcomes, scores)), float(precision), float(recall))
