"""The page on which a member reads the evidence and decides."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from approvals.deciding import Snapshot, record_decision
from approvals.selectors import current_standards, study_decisions
from approvals.standards import winning_recipe
from core.errors import Conflict
from evaluations.models import Study
from evaluations.studies import find_study
from reports.build import build_report, freeze_evidence
from reports.decisions import DecisionEvidence
from teams.access import member_view, require_form_methods, require_role
from teams.models import Member
from workspace.pages.decisions.forms import WINNER, DecisionForm


@require_form_methods
@member_view()
def decision(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study = find_study(team=member.team, name_or_id=study_id)
    if request.method == "POST":
        require_role(member, "member")
    report = build_report(study, evidence=False)
    evidence = freeze_evidence(study, report)
    shown = {"evidence": evidence.digest, "after": report.decision.number if report.decision else 0}
    form = DecisionForm(request.POST or None, member=member, initial=shown)
    if form.is_valid():
        with form.refusals():
            _record(form, study, evidence)
            messages.success(request, "Your decision is recorded.")
            return redirect("workspace:decision", study.id)
    context = {
        "study": study,
        "decision": report.decision,
        "evidence": evidence,
        "round_is_open": any(review.state == "open" for review in report.reviews),
        "choices": [(WINNER + name, name) for name in report.study.candidates],
        "form": form,
        "why_no_standard": _why_no_standard(study, evidence),
        "standards": current_standards(member.team).filter(study_id=study.id),
    }
    return render(request, "workspace/decisions/decision.html", context, status=form.status)


def _record(form: DecisionForm, study: Study, evidence: DecisionEvidence) -> None:
    outcome, winner = form.outcome_and_winner()
    record_decision(
        member=form.signer(),
        study=study,
        outcome=outcome,
        winner=winner,
        reason=form.cleaned_data["reason"],
        snapshot=Snapshot(
            digest=evidence.digest,
            dataset_version=evidence.dataset_version,
            evaluation_id=evidence.evaluation_id,
            candidates=[one.candidate for one in evidence.candidates],
            content=evidence.model_dump(mode="json"),
        ),
        shown_digest=form.cleaned_data["evidence"],
        after=form.cleaned_data["after"],
    )


def _why_no_standard(study: Study, evidence: DecisionEvidence) -> str | None:
    try:
        if standing := study_decisions(study).first():
            winning_recipe(standing, evidence.digest)
    except Conflict as error:
        return str(error)
    return None
