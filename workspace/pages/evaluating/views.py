"""Writing a spec, seeing what it would cost, running it and watching it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.errors import BadInput, Conflict
from core.figures import money
from core.forms import errors_on
from evaluations.models import Evaluation, Study
from evaluations.runs import services, states
from evaluations.runs.calling.journal import commonest_failures
from evaluations.runs.spec import Spec, overridden
from evaluations.runs.starting import was_capped
from evaluations.scoring.caveats import failed_verdicts
from evaluations.selectors import evaluation_result, find_evaluation
from evaluations.studies import find_study
from teams.access import member_view, require_form_methods
from teams.models import Member
from workspace import saved_specs
from workspace.pages.evaluating.forms import (
    SpecForm,
    read_bar,
    read_cap,
    with_rows_changed,
    without_spec_paths,
)
from workspace.pages.evaluating.summaries import describe_spec, standings

EVALUATIONS_PER_PAGE = 25


@require_safe
@member_view()
def evaluations(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    newest_first = (
        study.evaluations.defer("result", "caveats").prefetch_related("tags").order_by("-created_at")
    )
    page = Paginator(newest_first, EVALUATIONS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "page": page,
        "rows": [(one, describe_spec(services.spec_of(one))) for one in page],
        "is_live": any(one.state in states.UNFINISHED for one in page),
        "specs": [
            (one, describe_spec(saved_specs.load_spec(one))) for one in study.saved_specs.order_by("name")
        ],
    }
    return render(request, "workspace/evaluating/list.html", context)


@require_form_methods
@member_view("member")
def evaluate(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    sent = with_rows_changed(request.POST)
    form = SpecForm(sent or None, study)
    if not {"add", "remove", "change"} & set(sent) and form.is_valid():
        with errors_on(form), without_spec_paths():
            spec = form.spec()
            response = _confirm(request, study, spec, can_change=True)
            if not response and form.cleaned_data["name"]:
                saved_specs.save_spec(study=study, name=form.cleaned_data["name"], spec=spec)
            return response or _start(study, spec)
    return render(request, "workspace/evaluating/new.html", {"study": study, "form": form})


@require_safe
@member_view()
def evaluation(request: HttpRequest, member: Member, evaluation_id: str) -> HttpResponse:
    found = find_evaluation(team=member.team, evaluation_id=evaluation_id)
    is_interrupted = states.is_interrupted(found)
    spec, last = services.spec_of(found), services.last_carried_on(found)
    is_capped = was_capped(found)
    context = {
        "study": found.study,
        "evaluation": found,
        "spec": spec,
        "method": describe_spec(spec),
        "progress": states.progress_of(found),
        "is_interrupted": is_interrupted,
        "is_capped": is_capped,
        "carried_on_by": None if last is found else last,
        "can_retry": found.calls_failed or is_capped or found.result is None or _lacks_verdicts(found),
        "is_live": found.state in states.UNFINISHED and not is_interrupted,
        "failures": commonest_failures(found) if found.calls_failed else [],
    }
    if found.result is not None:
        result = evaluation_result(found)
        try:
            if (bar := read_bar(request.GET)) is not None:
                result = services.at_bar(evaluation=found, bar=bar).result
        except BadInput as refusal:
            context["bar_refusal"] = str(refusal)
        newer = found.study.evaluations.filter(result__isnull=False, created_at__gt=found.created_at)
        context |= {
            "result": result,
            "standings": standings(result),
            "message": found.message or failed_verdicts(result),
            "is_latest": not newer.exists(),
            "can_keep_bar": result.bar != found.method["quality_bar"]
            and last is found
            and _is_current(found),
        }
    return render(request, "workspace/evaluating/evaluation.html", context)


@require_POST
@member_view("member")
def cancel(request: HttpRequest, member: Member, evaluation_id: str) -> HttpResponse:
    found = find_evaluation(team=member.team, evaluation_id=evaluation_id)
    try:
        states.cancel_evaluation(evaluation=found)
    except Conflict:
        messages.info(request, "The evaluation had already ended.")
    return _show(found)


@require_POST
@member_view("member")
def retry(request: HttpRequest, member: Member, evaluation_id: str) -> HttpResponse:
    found = find_evaluation(team=member.team, evaluation_id=evaluation_id)
    if (last := services.last_carried_on(found)) is not found:
        messages.info(request, "That evaluation was already carried on, by this one.")
        return _show(last)
    cap_usd = read_cap(request.POST)
    # Nobody has seen the cost of what was added to the study since, or of what a cap held back.
    if not _is_current(found) or was_capped(found):
        spec = services.retry_spec(found, cap_usd)
        if asking := _confirm(request, found.study, spec, retries=found):
            return asking
    return _show(services.retry_evaluation(evaluation=found, cap_usd=cap_usd))


@require_POST
@member_view("member")
def keep_bar(request: HttpRequest, member: Member, evaluation_id: str) -> HttpResponse:
    found = find_evaluation(team=member.team, evaluation_id=evaluation_id)
    return _show(services.keep_bar(evaluation=found, bar=read_bar(request.POST)))


@require_POST
@member_view("member")
def run_again(request: HttpRequest, member: Member, evaluation_id: str) -> HttpResponse:
    found = find_evaluation(team=member.team, evaluation_id=evaluation_id)
    spec = overridden(services.spec_of(found), {"fresh": "fresh" in request.POST})
    return _confirm(request, found.study, spec) or _start(found.study, spec)


@require_POST
@member_view("member")
def save_spec(request: HttpRequest, member: Member, evaluation_id: str) -> HttpResponse:
    found = find_evaluation(team=member.team, evaluation_id=evaluation_id)
    spec = overridden(services.spec_of(found), {"quality_bar": read_bar(request.POST)})
    kept = saved_specs.save_spec(study=found.study, name=request.POST.get("name", ""), spec=spec)
    messages.success(request, f"Saved as “{kept.name}”.")
    return redirect("workspace:evaluations", found.study_id)


@require_POST
@member_view("member")
def run_spec(request: HttpRequest, member: Member, study_id: str, spec_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    spec = saved_specs.load_spec(saved_specs.find_saved_spec(study=study, spec_id=spec_id))
    return _confirm(request, study, spec) or _start(study, spec)


@require_POST
@member_view("member")
def delete_spec(request: HttpRequest, member: Member, study_id: str, spec_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    saved_specs.delete_saved_spec(saved_specs.find_saved_spec(study=study, spec_id=spec_id))
    messages.success(request, "The spec is deleted. Its evaluations stay.")
    return redirect("workspace:evaluations", study.id)


def _confirm(
    request: HttpRequest,
    study: Study,
    spec: Spec,
    *,
    can_change: bool = False,
    retries: Evaluation | None = None,
) -> HttpResponse | None:
    """The page that shows the cost and sends the same form again. `None` when the spec may now run."""
    is_free = not (spec.judges or spec.launches)
    # An import since the estimate may have made the run far dearer.
    if is_free or request.POST.get("confirmed") == str(study.dataset_version):
        return None
    estimate = services.dry_run(study=study, spec=spec, retries=retries)
    own_fields = ("confirmed", "csrfmiddlewaretoken")
    context = {
        "study": study,
        "estimate": estimate,
        "cost": None if estimate.estimated_cost_usd is None else money(estimate.estimated_cost_usd),
        "method": describe_spec(spec),
        "sent": [(name, values) for name, values in request.POST.lists() if name not in own_fields],
        "can_change": can_change,
    }
    return render(request, "workspace/evaluating/confirm.html", context)


def _start(study: Study, spec: Spec) -> HttpResponse:
    return _show(services.start_in_background(study=study, spec=spec))


def _show(evaluation: Evaluation) -> HttpResponse:
    return redirect("workspace:evaluation", evaluation.id)


def _is_current(evaluation: Evaluation) -> bool:
    return evaluation.dataset_version == evaluation.study.dataset_version


def _lacks_verdicts(evaluation: Evaluation) -> bool:
    return evaluation.result is not None and failed_verdicts(evaluation_result(evaluation)) is not None
