"""The pages of a study's baseline, and of two evaluations compared."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.errors import NotFound
from evaluations.dataset import candidate_names
from evaluations.models import Evaluation, Study
from evaluations.scoring.bounds import worst
from evaluations.selectors import find_evaluation, latest_evaluation
from evaluations.studies import find_study
from reports.checks.rules import Check
from teams.access import member_view, require_form_methods
from teams.models import Member
from workspace.baselines.accepting import accept_baseline
from workspace.baselines.checking import (
    check_evaluation,
    compare_evaluations,
    scored_evaluations,
    study_baselines,
)
from workspace.baselines.entrants import figures_of
from workspace.baselines.side_by_side import Side, lines, moved_cases, side_of
from workspace.models import Baseline
from workspace.pages.baselines.forms import FIRST_POLICY, BaselineForm

EVALUATIONS_PER_PAGE = 10
EVALUATIONS_OFFERED = 200


@require_safe
@member_view()
def baseline(request: HttpRequest, member: Member, study_id: str, evaluation_id: str = "") -> HttpResponse:
    """The baseline, and the check of one evaluation against it: the latest, unless another is named."""
    study = find_study(team=member.team, name_or_id=study_id)
    evaluation = _in_study(study, evaluation_id) if evaluation_id else latest_evaluation(study)
    history = list(study_baselines(study))
    pages = Paginator(scored_evaluations(study.evaluations.all()), EVALUATIONS_PER_PAGE)
    context = {
        "study": study,
        "evaluation": evaluation,
        "baseline": history[0] if history else None,
        "earlier": history[1:],
        "page": pages.get_page(request.GET.get("page")),
    }
    if evaluation and history:
        context |= _check(evaluation, history[0], request.GET.get("candidate"))
    return render(request, "workspace/baselines/baseline.html", context)


def _check(evaluation: Evaluation, baseline: Baseline, wanted: str | None) -> dict[str, Any]:
    is_own = evaluation.id == baseline.evaluation_id
    checks = {one.candidate: one for one in check_evaluation(evaluation=evaluation).checks}
    side = side_of(evaluation, wanted, baseline.candidate if is_own else _most_telling(checks, baseline))
    if is_own and side.candidate.candidate == baseline.candidate:
        return {"side": side, "checks": checks.values()}
    check = checks[side.candidate.candidate]
    moved = check.comparison and moved_cases(check.comparison, baseline.evaluation, evaluation)
    shown = {"check": check, "comparison": check.comparison, "moved": moved}
    return {"side": side, "checks": checks.values(), **shown}


def _most_telling(checks: dict[str, Check], baseline: Baseline) -> str:
    """The worst result among what is under test: the baseline's candidate, and any that came after it."""
    passed_over = {one.candidate for one in figures_of(baseline.evaluation).candidates} - {baseline.candidate}
    under_test = [one for name, one in checks.items() if name not in passed_over] or list(checks.values())
    result = worst(one.result for one in under_test)
    names = [one.candidate for one in under_test if one.result == result]
    return min(names, key=lambda name: name == baseline.candidate)


@require_form_methods
@member_view("member")
def accept(request: HttpRequest, member: Member, study_id: str, evaluation_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    side, current = side_of(_in_study(study, evaluation_id)), study_baselines(study).first()
    initial: dict[str, Any] = {"after": 0, **FIRST_POLICY}
    if current:
        initial = {"after": current.number, "candidate": current.candidate, **current.policy}
    scored = [one.candidate for one in side.figures.candidates if one.quality is not None]
    rivals = candidate_names(study.id, study.dataset_version)
    form = BaselineForm(
        request.POST or None, member=member, initial=initial, candidates=scored, rivals=rivals
    )
    if form.is_valid():
        with form.refusals():
            typed = {name: form.cleaned_data[name] for name in ("candidate", "after", "reason")}
            accept_baseline(member=form.signer(), evaluation=side.evaluation, policy=form.policy(), **typed)
            messages.success(request, "The baseline is accepted. Later evaluations are checked against it.")
            return redirect("workspace:baseline", study.id)
    context = {"study": study, "figures": side.figures, "baseline": current, "form": form, "scored": scored}
    return render(request, "workspace/baselines/accept.html", context, status=form.status)


@require_safe
@member_view()
def compare(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    """Any two of the team's evaluations. Unless they are named, the study's last two."""
    study = find_study(team=member.team, name_or_id=study_id)
    own = list(scored_evaluations(study.evaluations.all())[:EVALUATIONS_OFFERED])
    elsewhere = scored_evaluations(Evaluation.objects.filter(study__team=member.team).exclude(study=study))
    others = elsewhere.values("id", "created_at", "study__name")[:EVALUATIONS_OFFERED]
    context: dict[str, Any] = {"study": study, "own": own, "others": list(others)}
    if own:
        asked = request.GET.get
        first = find_evaluation(team=member.team, evaluation_id=asked("a") or own[:2][-1].id)
        second = find_evaluation(team=member.team, evaluation_id=asked("b") or own[0].id)
        before = side_of(first, asked("a_candidate"))
        after = side_of(second, asked("b_candidate"), *_counterparts(before, second))
        context |= _compared(before, after)
        context["offered"] = {one.id for one in own} | {one["id"] for one in others}
    return render(request, "workspace/baselines/compare.html", context)


def _counterparts(before: Side, evaluation: Evaluation) -> list[str]:
    """The same candidate in another evaluation, or its rivals in the same one."""
    name = before.candidate.candidate
    if evaluation != before.evaluation:
        return [name]
    return [one.candidate for one in before.figures.candidates if one.candidate != name]


def _compared(before: Side, after: Side) -> dict[str, Any]:
    comparison = compare_evaluations(
        evaluation=after.evaluation,
        candidate=after.candidate.candidate,
        reference=before.evaluation,
        reference_candidate=before.candidate.candidate,
    )
    return {
        "sides": {"a": before, "b": after},
        "lines": lines(before, after),
        "comparison": comparison,
        "moved": moved_cases(comparison, before.evaluation, after.evaluation),
    }


def _in_study(study: Study, evaluation_id: str) -> Evaluation:
    evaluation = study.evaluations.filter(id=evaluation_id).first()
    if evaluation is None:
        raise NotFound(f"This study has no evaluation {evaluation_id!r}.")
    return evaluation
