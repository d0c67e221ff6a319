"""The `Dataset` of each draw, with only the counts that the run's methods need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from mta_duck.config.settings import DIRECT_VARIANTS, Settings
from mta_duck.domain.dataset import Cohorts, ConvertingPaths, Dataset, Strata
from mta_duck.stats.arrays import Floats, Ints, Ragged
from mta_duck.stats.chain import Chain, StateSequences, build_chain
from mta_duck.stats.resampling import Outcomes, estimate_pooled_variance
from mta_duck.warehouse.columns import read_integers
from mta_duck.warehouse.partitions import CohortTable, KeyedCohorts, PartitionedTable
from mta_duck.warehouse.records import get_credit_channel_ids
from mta_duck.warehouse.run import Draw
from mta_duck.warehouse.table import Table

# The share of the replicate budget for a variant other than the headline.
_SECONDARY_BUDGET_SHARE = 0.15
_PATH_KEY = ("draw_partition", "path_id", "completion_number")


@dataclass(frozen=True)
class RequiredCounts:
    cohorts: bool
    markov_order: int | None
    rules: Sequence[str]  # the rule methods that need replicates


@dataclass(frozen=True)
class IndexedDataset:
    dataset: Dataset
    channel_ids: Ints
    cohort_ids: Ints


class DatasetLoader:
    def __init__(
        self,
        names: Sequence[str],
        draws: Sequence[Draw],
        settings: Settings,
        required: RequiredCounts,
        counts: dict[str, Table],
    ) -> None:
        self._names, self._settings, self._required = names, settings, required
        partitions = sorted({partition for draw in draws for partition in draw.partitions})
        first_partitions = sorted({partition for draw in draws if draw.number == 1 for partition in draw.partitions})

        def read_partitions(
            name: str, is_needed: object, *columns: str, partitions: Sequence[str] = partitions
        ) -> PartitionedTable | None:
            return PartitionedTable(counts[name].read(*columns, draw_partition=partitions)) if is_needed else None

        self._is_ordered = required.cohorts and settings.shapley_orderings == "observed"
        path_partitions = partitions if self._is_ordered else first_partitions
        self._cohorts = (
            CohortTable(counts["cohorts"].read(draw_partition=partitions), settings.confounders)
            if required.cohorts
            else None
        )
        self._paths = read_partitions(
            "converting_paths", settings.bootstrap or self._is_ordered, partitions=path_partitions
        )
        totals = counts["totals"].read_rows()[0]
        self._totals = np.array([[totals[name], totals[f"untouched_{name}"]] for name in ("conversions", "revenue")])
        self._totals[:, 0] -= self._totals[:, 1]
        self._transitions = read_partitions("transitions", required.markov_order)
        sequence_columns = (*_PATH_KEY, "states", "converting_count", "non_converting_count")
        self._state_sequences = read_partitions(
            "state_paths", required.markov_order and settings.bootstrap, *sequence_columns, partitions=first_partitions
        )
        credits = (f"{rule}_conversions" for rule in required.rules)
        self._steps = read_partitions(
            "step_credits", required.rules, *_PATH_KEY, "channel_id", *credits, partitions=first_partitions
        )

    def load(self, draw: Draw) -> IndexedDataset:
        keyed = (
            self._cohorts.get_cohorts(draw.partitions) if self._cohorts else KeyedCohorts(_NO_COHORTS, np.zeros(0, int))
        )
        sets = keyed.cohorts.channels
        channel_ids = np.flatnonzero(np.bincount(sets.values)) if self._cohorts else np.arange(1, len(self._names))
        # A negative id indexes from the end, so the pseudo-channels' ids are valid indexes too.
        column_by_id = np.full(len(self._names) + 1, -1, np.int32)
        column_by_id[get_credit_channel_ids(channel_ids)] = np.arange(len(channel_ids) + 2)

        paths = self._load_converting_paths(draw, column_by_id, keyed.keys)
        chain = self._load_chain(draw, column_by_id, len(channel_ids))
        dataset = Dataset(
            channels=tuple(self._names[id_] for id_ in channel_ids.tolist()),
            cohorts=replace(keyed.cohorts, channels=Ragged(column_by_id[sets.values], sets.offsets)),
            strata=self._cohorts.strata if self._cohorts else Strata(),
            paths=paths,
            chain=chain,
            totals=self._totals,
            state_sequences=self._load_state_sequences(draw, chain),
            rule_weights=self._load_rule_weights(draw, column_by_id, len(channel_ids) + 2),
            bootstrap=self._settings.bootstrap if draw.number == 1 else 0,
            draws=draw.draw_count,
            budget_share=1.0 if draw.is_headline else _SECONDARY_BUDGET_SHARE,
            is_headline=draw.is_headline,
            seed=(self._settings.seed, DIRECT_VARIANTS.index(draw.variant), draw.number),
        )
        return IndexedDataset(dataset, channel_ids, keyed.keys)

    def _load_converting_paths(self, draw: Draw, column_by_id: Ints, cohort_ids: Ints) -> ConvertingPaths | None:
        if (table := self._paths) is None or (draw.number > 1 and not self._is_ordered):
            return None
        rows = table.get_rows(draw.partitions)
        touches = table.take_lists("channel_ids", rows)
        outcomes = Outcomes(
            *(table.take_floats(column, rows) for column in ("converting_count", "conversions", "revenue"))
        )
        cohorts = pd.Index(cohort_ids).get_indexer(read_integers(table.table, "cohort_id")[rows])

        def get_variance(column: str, totals: Floats) -> Floats:
            recorded = table.take_floats(f"{column}_variance", rows)
            return np.where(
                np.isnan(recorded), estimate_pooled_variance(outcomes.converting_count, totals), np.maximum(recorded, 0)
            )

        variances = get_variance("conversions", outcomes.conversions), get_variance("revenue", outcomes.revenue)
        return ConvertingPaths(Ragged(column_by_id[touches.values], touches.offsets), cohorts, outcomes, *variances)

    def _load_chain(self, draw: Draw, column_by_id: Ints, channel_count: int) -> Chain | None:
        if (table := self._transitions) is None or self._required.markov_order is None:
            return None
        rows = table.get_rows(draw.partitions)
        sources, targets = (read_integers(table.table, column)[rows] for column in ("from_state", "to_state"))
        converting_count, non_converting_count, revenue = (
            table.take_floats(column, rows) for column in ("converting_count", "non_converting_count", "revenue")
        )
        digits = column_by_id[: len(self._names)]
        return build_chain(
            sources,
            targets,
            converting_count,
            non_converting_count,
            revenue,
            self._required.markov_order,
            digits,
            channel_count,
        )

    def _load_state_sequences(self, draw: Draw, chain: Chain | None) -> StateSequences | None:
        if (table := self._state_sequences) is None or chain is None or draw.number > 1:
            return None
        rows = table.get_rows(draw.partitions)
        states = table.take_lists("states", rows)
        indexes = pd.Index(chain.states).get_indexer(states.values)
        return StateSequences(
            Ragged(indexes, states.offsets),
            table.take_floats("converting_count", rows),
            table.take_floats("non_converting_count", rows),
        )

    def _load_rule_weights(self, draw: Draw, column_by_id: Ints, column_count: int) -> dict[str, sparse.csr_array]:
        if (table := self._steps) is None or self._paths is None or draw.number > 1:
            return {}
        # Steps and paths have the same sort order, so each path's steps form one row of the matrix.
        rows = table.get_rows(draw.partitions)
        starts = np.flatnonzero(np.diff(table.path_keys[rows], prepend=-1))
        steps = Ragged(column_by_id[read_integers(table.table, "channel_id")[rows]], np.append(starts, len(rows)))
        conversions = self._paths.take_floats("conversions", self._paths.get_rows(draw.partitions))[steps.rows]
        return {
            rule: steps.to_matrix(column_count, table.take_floats(f"{rule}_conversions", rows) / conversions)
            for rule in self._required.rules
        }


_NO_COHORTS = Cohorts(Ragged.from_rows([]), np.zeros(0, int), *np.zeros((4, 0)))
