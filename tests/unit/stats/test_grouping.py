"""Grouping and set lookups compare values, whatever their hashes are."""

import numpy as np
import pytest

from mta_duck.stats import set_index
from mta_duck.stats.arrays import Ragged
from mta_duck.stats.design import Design
from mta_duck.stats.grouping import group_by_columns, group_equal_rows
from mta_duck.stats.imputation.journeys import UNKNOWN, Journeys, merge_equal_imputations, split_paths
from mta_duck.stats.imputation.mice_flags import Flags, impute_flags
from mta_duck.stats.shapley import get_all_subsets, sample_permutations


def assert_exact_grouping(keys, representatives, labels):
    assert [keys[row] for row in representatives[labels]] == keys
    assert len(representatives) == len(set(keys))


@pytest.mark.parametrize("hash_count", [1, 3, 2**63])
def test_hash_collisions_do_not_merge_rows(hash_count):
    rng = np.random.default_rng(0)
    keys = [tuple(rng.integers(3, size=rng.integers(4))) for _ in range(500)]
    rows = Ragged.from_rows(keys)
    assert_exact_grouping(keys, *group_equal_rows(rows, rows.hash_rows() % np.uint64(hash_count)))


def test_column_groups_are_numbered_by_first_occurrence():
    representatives, labels = group_by_columns(np.array([[5, 1, 5, 1, 5], [1, 5, 1, 1, 5]]))
    assert labels.tolist() == [0, 1, 0, 2, 3]
    assert labels[representatives].tolist() == [0, 1, 2, 3]


def test_imputed_paths_with_colliding_hashes_stay_separate():
    """Adding 2^63 to two of the values leaves a linear hash unchanged if their multipliers have equal parity."""
    journeys = Journeys(
        Ragged.from_rows([[UNKNOWN] * 3]), np.array([[8.0, 0]]), np.zeros((3, 0), int), np.ones(2, bool)
    )
    values = (np.arange(8)[:, None] >> np.arange(3) & 1).astype(np.uint64) << np.uint64(63)
    first_groups, counts = merge_equal_imputations(split_paths(journeys, journeys.has_unknown_touch), values.ravel())
    assert (first_groups.tolist(), counts.tolist()) == (list(range(8)), [[1, 0]] * 8)


def test_complete_flag_rows_merge_only_if_equal():
    rng = np.random.default_rng(0)
    values, predictors = rng.integers(2, size=(300, 3)), rng.integers(3, size=(300, 2)) / 3
    values[0, 0] = UNKNOWN
    (completed,), _ = impute_flags(Flags(values, predictors, np.tile([1.0, 0], (300, 1))), 1, 1, rng)
    expected_rows, expected_counts = np.unique(np.hstack([values, predictors])[1:], axis=0, return_counts=True)
    actual = np.hstack([completed.values, completed.predictors, completed.counts[:, :1]])[:-1]
    assert sorted(actual.tolist()) == np.column_stack([expected_rows, expected_counts]).tolist()


@pytest.mark.parametrize("selected_count", [0, 5, 62, 63, 140])
def test_selecting_channels_merges_only_equal_cohorts(selected_count):
    rng = np.random.default_rng(0)
    sets = [tuple(np.unique(rng.integers(150, size=rng.integers(3)))) for _ in range(3000)]
    strata, selected = rng.integers(3, size=len(sets)), np.sort(rng.permutation(150)[:selected_count])
    _, labels = Design(Ragged.from_rows(sets), 150, strata, np.eye(3)[:, 1:]).select_channels(selected)
    keys = [(frozenset(row) & set(selected), stratum) for row, stratum in zip(sets, strata, strict=True)]
    assert_exact_grouping(keys, np.unique(labels, return_index=True)[1], labels)


@pytest.mark.parametrize("scheme", [get_all_subsets(4), sample_permutations(4, np.random.default_rng(0))])
@pytest.mark.parametrize("channel_count", [6, 100])
def test_subset_lookup_rejects_hash_collisions(monkeypatch, channel_count, scheme):
    """With a channel's index as its key, {1, 4} collides with {2, 3}, and {2} in stratum 1 with {3} in stratum 0."""
    keys = np.arange(channel_count, dtype=np.uint64), np.arange(2, dtype=np.uint64)
    monkeypatch.setattr(set_index, "_draw_keys", lambda *_: keys)
    cohorts = [((1, 4), 0), ((2,), 1), ((1, 2, 3), 0), ((), 1), ((2, 5), 0)]
    sets, strata = zip(*cohorts, strict=True)
    index = set_index.SetIndex(Ragged.from_rows(sets), channel_count, np.array(strata), 2)
    channels, strata = np.array([[4, 2, 1, 3]] * 2), np.array([[0], [1]])
    subset_keys = scheme.sum_by_coalition(index.channel_keys[channels]) + index.stratum_keys[strata]
    rows = {cohort: row for row, cohort in enumerate(cohorts)}
    expected = [[rows.get((tuple(sorted(channels[0, mask])), s), -1) for mask in scheme.is_member] for s in (0, 1)]
    assert index.find_subsets(subset_keys, channels, scheme.is_member, strata).tolist() == expected
    assert index.find_empty_sets().tolist() == [-1, 3]
