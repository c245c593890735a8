"""Sealing a new evaluation, or finding the interrupted one that a command should carry on."""

import hashlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pydantic_core import to_json

from core.db import write
from core.errors import BadInput, Conflict
from core.figures import listed
from evaluations.deletion_marks import lock_study
from evaluations.judging import Panel
from evaluations.models import Evaluation, Study, Tag
from evaluations.readers.rows import Batch
from evaluations.runs.given_scores import GivenScores, store_handed
from evaluations.runs.preflight import Plan, preflight
from evaluations.runs.spec import Spec, narrowed
from evaluations.runs.states import FINISHED, UNFINISHED, cancel_evaluation, is_interrupted
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.scoring.method import Method
from evaluations.versioning.importing import describe_candidates, import_outputs

WhenStored = Callable[[Evaluation], None]
"""Called in the transaction that stores the evaluation, for what must be stored with it or not at all."""


class Handed(NamedTuple):
    """What a user's scorers gave the outputs of one dataset version."""

    version: int
    scores: GivenScores


def start_evaluation(
    *,
    study: Study,
    method: Method,
    in_server: bool = False,
    retries: Evaluation | None = None,
    when_stored: WhenStored | None = None,
    handed: Handed | None = None,
) -> Evaluation:
    """Check a method or a whole spec, add its cases, and seal it. `run_evaluation` does the work."""
    spec = method if isinstance(method, Spec) else narrowed(Spec, method)
    study.refresh_from_db()
    batch = spec_cases(spec)
    if handed and (batch or spec.launches):
        raise BadInput("are of stored outputs, so they cannot come with cases or recipes", field="scores")
    plan = preflight(
        spec, StudyAfterImport(study, batch), study.team_id, scorers=handed.scores if handed else ()
    )
    if not retries:
        check_retry(study, plan)
    if batch:
        import_outputs(study=study, batch=batch)
    found_at = study.dataset_version

    def store(evaluation: Evaluation) -> None:
        if handed:
            # Notes on candidates make a version of their own.
            if handed.version != found_at or evaluation.dataset_version > found_at + bool(spec.candidates):
                raise Conflict(
                    f"The scores are of dataset version {handed.version}, and the study has changed."
                )
            store_handed(evaluation, handed.scores)
        if when_stored:
            when_stored(evaluation)

    return seal_evaluation(study=study, plan=plan, in_server=in_server, retries=retries, when_stored=store)


def spec_cases(spec: Spec, name: str = "cases") -> Batch | None:
    from evaluations.readers import outputs_from_rows

    if not spec.cases:
        return None
    batch = outputs_from_rows(spec.cases, name=name)
    is_wide = not any(key.strip().lower() == "candidate" for key in spec.cases[0])
    named = {spec.incumbent, *(one.name for one in spec.candidates)}
    # Beside recipes, a field such as `expected` or `notes` is seldom an output, and judging it costs money.
    if spec.launches and is_wide and (stray := {one.candidate for one in batch.outputs} - named):
        raise BadInput(
            f"{listed([repr(one) for one in sorted(stray)])} would be taken for a candidate's outputs. "
            "A case has id, input, context, reference and tags. "
            "If these are outputs, name each under candidates",
            field=name,
        )
    return batch


def check_retry(study: Study | None, plan: Plan) -> None:
    if plan.spec.retry_failed and not (study and _earlier(study, plan)):
        raise BadInput(
            "this study has no earlier evaluation whose calls could be retried", field="retry_failed"
        )


def seal_evaluation(
    *,
    study: Study,
    plan: Plan,
    in_server: bool = False,
    dataset_version: int | None = None,
    retries: Evaluation | None = None,
    when_stored: WhenStored | None = None,
) -> Evaluation:
    """Pin the study's outputs, the recipes and the method. Whatever an interrupted run paid for is kept."""
    spec = plan.spec
    if details := {one.name: one.details() for one in spec.candidates if not one.provider}:
        describe_candidates(study=study, details=details)
    study.refresh_from_db()
    evaluation = Evaluation(
        study=study,
        dataset_version=dataset_version or study.dataset_version,
        method=plan.method.model_dump(mode="json"),
        launches=[one.model_dump(mode="json", exclude_unset=True) for one in spec.launches],
        fingerprint=_fingerprint(plan),
        concurrency=spec.concurrency,
        in_server=in_server,
        fresh=spec.fresh,
    )
    if earlier := retries or _earlier(study, plan):
        if not in_server and earlier.state in UNFINISHED and _is_same(earlier, evaluation):
            evaluation, earlier.concurrency = earlier, spec.concurrency
        else:
            _carry_on(evaluation, earlier, plan)
    with write():
        lock_study(study.id)
        evaluation.save(update_fields=["concurrency"] if evaluation is earlier else None)
        if spec.tags:
            set_tags(evaluation=evaluation, tags=spec.tags)
        if when_stored:
            when_stored(evaluation)
    return evaluation


def set_tags(*, evaluation: Evaluation, tags: Iterable[str]) -> None:
    """Tags that differ only in letter case are one."""
    names: dict[str, str] = {}
    for name in tags:
        names.setdefault(name.casefold(), name)
    with write():
        evaluation.tags.all().delete()
        Tag.objects.bulk_create(
            Tag(evaluation=evaluation, name=name, folded=key) for key, name in names.items()
        )


def _fingerprint(plan: Plan) -> str:
    """Of all that decides which calls are made. Another bar, say, needs no other reply."""
    panel = plan.method.model_dump(mode="json", include={*Panel.model_fields, "repeat_n"})
    recipes = {one.name: one.recipe() for one in plan.spec.launches}
    return hashlib.sha256(to_json([panel, recipes])).hexdigest()


def _earlier(study: Study, plan: Plan) -> Evaluation | None:
    latest_first = study.evaluations.defer("result", "caveats").order_by("-created_at")
    alike = latest_first.filter(fingerprint=_fingerprint(plan)).first()
    if alike and plan.spec.fresh and not (alike.fresh or plan.spec.retry_failed):
        return None
    return alike or (latest_first.filter(calls_done__gt=0).first() if plan.spec.retry_failed else None)


def carried_on(study: Study | None, plan: Plan, retries: Evaluation | None = None) -> Evaluation | None:
    """The evaluation whose replies and spend a run of this plan would take over."""
    earlier = retries or (_earlier(study, plan) if study else None)
    return earlier if earlier and (is_interrupted(earlier) or _is_taken_over(earlier, plan)) else None


def journals_of(evaluation: Evaluation) -> list[str]:
    """A finished evaluation's journal holds every reply that it used, those it took over too."""
    return [evaluation.id, *([] if evaluation.state in FINISHED else evaluation.keeps)]


def _is_taken_over(earlier: Evaluation, plan: Plan) -> bool:
    if plan.spec.retry_failed or earlier.state in ("failed", "cancelled"):
        return True
    # A command that is run again with a higher cap means to finish what it began.
    is_current = earlier.dataset_version == earlier.study.dataset_version
    return is_current and was_capped(earlier)


def was_capped(evaluation: Evaluation) -> bool:
    return any(one["code"] == "spend_cap" for one in evaluation.caveats)


def _is_same(one: Evaluation, other: Evaluation) -> bool:
    return all(
        getattr(one, name) == getattr(other, name) for name in ("dataset_version", "method", "launches")
    )


def _carry_on(evaluation: Evaluation, earlier: Evaluation, plan: Plan) -> None:
    if is_interrupted(earlier):
        cancel_evaluation(evaluation=earlier, message=f"Interrupted, and carried on by {evaluation.id}.")
    if _is_taken_over(earlier, plan):
        evaluation.keeps = journals_of(earlier)
        evaluation.spent_usd, evaluation.in_flight_usd = earlier.spent_usd, earlier.in_flight_usd
