"""The inputs of the run, and the settings that affect its results."""

from collections.abc import Iterator
from typing import Any

from mta_duck.config.methods import get_methods
from mta_duck.report.formatting import CONSENSUS, format_count, format_list, truncate_text
from mta_duck.report.page import Block, DefinitionList
from mta_duck.report.queries import RunData

_VARIANT_DESCRIPTIONS = {
    "recorded": "Counted as recorded",
    "dropped": "Dropped, unless a journey has nothing else",
    "mice": "Lost sources, if any, are recovered by chained equations",
    "imputed": "Lost sources, if any, are recovered from a model of journeys and tracking blockers",
}


def build_blocks(run: RunData) -> Iterator[Block]:
    settings = run.settings
    definitions = {name.title(): _describe_input(metadata) for name, metadata in run.inputs.items()}
    if "events" in run.inputs:
        definitions["Journeys"] = (
            f"Touches count for {settings['lookback_days']:g} days. A visit ends after "
            f"{settings['session_gap_minutes']:g} idle minutes. Dates are in {settings['timezone']}."
        )
    has_markov_chain = any(method.module == "markov" for method in get_methods(list(run.credit["method"].unique())))
    definitions |= {
        "Direct traffic": _VARIANT_DESCRIPTIONS[settings["direct_variant"]],
        "Conversion events": format_list(settings["conversion_events"], 10),
        "Excluded channels": format_list(settings["exclude_channels"], 10),
        "Confounders": format_list(settings["confounders"], 10),
        "Markov order": str(run.markov_order) if has_markov_chain else "",
        "Intervals": _describe_bootstrap(run),
        "Full results": "The tables in mta.duckdb, written with this report",
    }
    yield DefinitionList([(term, definition) for term, definition in definitions.items() if definition])


def _describe_bootstrap(run: RunData) -> str:
    if not (replicate_count := run.settings["bootstrap"]):
        return "None"
    suffix = (
        ". The range of Consensus adds the disagreement between models" if run.reference_method == CONSENSUS else ""
    )
    return f"95%, from {replicate_count:,} bootstrap replicates{suffix}"


def _describe_input(metadata: dict[str, Any]) -> str:
    label = truncate_text(metadata["label"], 80)
    return f"{label}, {format_count(metadata['rows'], 'row')}" if metadata["rows"] else label
