"""Every method against the true effects of simulated click logs."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Literal

import pandas as pd

from mta_duck.config.declaration import declare_setting
from mta_duck.config.resources import get_thread_count
from mta_duck.config.settings import Settings
from mta_duck.domain.findings import Findings
from mta_duck.errors import InputError
from mta_duck.simulate.worlds.registry import FAMILIES
from mta_duck.studies.request import Request
from mta_duck.studies.validation.runs import attribute_world
from mta_duck.studies.validation.scores import compare_with_targets, compute_shares, score_methods, score_verdicts
from mta_duck.studies.validation.sections import build_sections, format_answer

DEFAULT_BAG_COUNT = 100
MAX_PROCESS_COUNT = 4  # bounds the memory
SCORED_METHODS = ("last_touch", "hawkes", "consensus")  # the targets refer to these


class StudySettings(Settings):
    families: list[Literal[*FAMILIES]] = declare_setting(  # type: ignore[valid-type]
        [], "The families of worlds. Empty is all"
    )
    simulations: int = declare_setting(1, "Worlds of each family, with seeds from `seed` up", ge=1, le=100)
    simulated_users: int = declare_setting(100_000, "Users in a world", ge=2_000, le=2_000_000)


def run_study(request: Request[StudySettings]) -> Findings:
    if request.inputs:
        raise InputError(
            f"validation simulates its data and accepts no input. Leave out --{next(iter(request.inputs))}."
        )
    settings = request.settings
    credit, evidence = (
        pd.concat(tables, ignore_index=True) for tables in zip(*_attribute_worlds(request), strict=True)
    )
    shares = compute_shares(credit)
    scores, evidence = score_methods(shares), score_verdicts(evidence, shares)
    targets = compare_with_targets(shares, scores, evidence)
    return Findings(
        title="Simulated click logs with known effects",
        answer=format_answer(scores, targets, settings.simulated_users),
        sections=build_sections(scores, evidence, targets),
        tables={
            "mta_study_validation": shares,
            "mta_study_validation_scores": scores,
            "mta_study_validation_evidence": evidence,
            "mta_study_validation_targets": targets,
        },
    )


def _attribute_worlds(request: Request[StudySettings]) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """A small run uses about one core, and a process runs one dbt invocation at a time, so worlds get processes."""
    settings, thread_count = request.settings, get_thread_count(request.settings)
    families = [FAMILIES[name] for name in dict.fromkeys(settings.families or FAMILIES)]
    worlds = list(product(families, range(settings.seed, settings.seed + settings.simulations)))
    process_count = min(thread_count, len(worlds), MAX_PROCESS_COUNT)
    run_settings = _get_run_settings(request, thread_count // process_count)
    attribute = partial(
        attribute_world, user_count=settings.simulated_users, settings=run_settings, scratch=request.scratch
    )
    with ProcessPoolExecutor(process_count) as executor:
        results = executor.map(attribute, *zip(*worlds, strict=True), buffersize=2 * process_count)
        for index in range(len(worlds)):
            request.progress("Attributing worlds", index, len(worlds))
            yield next(results)


def _get_run_settings(request: Request[StudySettings], thread_count: int) -> Settings:
    """The worlds have no unknown touches, so every direct variant would give the same credit."""
    settings = request.settings
    return request.get_run_settings(
        methods=list(dict.fromkeys([*settings.methods, *SCORED_METHODS])) if settings.methods else [],
        bags=settings.bags if "bags" in settings.model_fields_set else DEFAULT_BAG_COUNT,
        direct_variant="recorded",
        direct_variants=["recorded"],
        threads=thread_count,
    )
