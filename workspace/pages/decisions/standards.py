"""The team's slots, their history, and confirming a change."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from approvals.models import Revision
from approvals.selectors import (
    current_standards,
    decisions_with_standing,
    find_latest_revision,
    find_revision,
    latest_revisions,
    slot_revisions,
)
from approvals.standards import roll_back, slot_name, standardise, winning_recipe, withdraw
from core.errors import NotFound
from core.forms import errors_on
from evaluations.studies import find_study
from reports.build import build_report, freeze_evidence
from teams.access import member_view, require_form_methods
from teams.models import Member
from workspace.pages.decisions.forms import RevisionForm, SlotForm

PER_PAGE = 25


@require_safe
@member_view()
def standards(request: HttpRequest, member: Member) -> HttpResponse:
    page = Paginator(current_standards(member.team), PER_PAGE).get_page(request.GET.get("page"))
    withdrawn = latest_revisions(member.team).filter(withdrawn=True).values_list("slot", flat=True)
    return render(request, "workspace/decisions/standards.html", {"page": page, "withdrawn": withdrawn})


@require_safe
@member_view()
def standard(request: HttpRequest, member: Member, slot: str) -> HttpResponse:
    current = find_latest_revision(team=member.team, slot=slot)
    context = {
        "current": current,
        "decision": decisions_with_standing().filter(id=current.decision_id).values("superseded").first(),
        "page": Paginator(slot_revisions(member.team, slot), PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "workspace/decisions/standard.html", context)


@require_form_methods
@member_view("member")
def set_standard(request: HttpRequest, member: Member, study_id: str, decision_id: str) -> HttpResponse:
    """First the slot is named, so that the confirmation can show what would be replaced."""
    study = find_study(team=member.team, name_or_id=study_id)
    decision = study.decisions.filter(id=decision_id).first()
    if decision is None:
        raise NotFound("This study has no such decision.")
    digest = freeze_evidence(study, build_report(study, evidence=False)).digest
    slot_form = SlotForm(request.GET or None)
    slot = _named_slot(slot_form)
    current = slot_revisions(member.team, slot).first()
    form = _revision_form(request, member, current)
    if slot and form.is_valid():
        with form.refusals():
            revision = standardise(
                member=form.signer(), decision=decision, evidence_digest=digest, slot=slot, **form.entry()
            )
            return _changed(request, revision)
    recipe = winning_recipe(decision, digest)
    context = {
        "study": study,
        "proposed": Revision(slot=slot, candidate=decision.winner or "", recipe=recipe),
        "current": current,
        "form": form,
        "slot_form": slot_form,
        "slots": current_standards(member.team).values_list("slot", flat=True),
    }
    return render(request, "workspace/decisions/confirm.html", context, status=form.status)


@require_form_methods
@member_view("member")
def roll_back_standard(request: HttpRequest, member: Member, slot: str, number: int) -> HttpResponse:
    current = find_latest_revision(team=member.team, slot=slot)
    proposed = find_revision(team=member.team, slot=slot, number=number)
    form = _revision_form(request, member, current)
    if form.is_valid():
        with form.refusals():
            return _changed(request, roll_back(member=form.signer(), slot=slot, to=number, **form.entry()))
    context = {"proposed": proposed, "current": current, "form": form}
    return render(request, "workspace/decisions/confirm.html", context, status=form.status)


@require_form_methods
@member_view("member")
def withdraw_standard(request: HttpRequest, member: Member, slot: str) -> HttpResponse:
    current = find_latest_revision(team=member.team, slot=slot)
    form = _revision_form(request, member, current)
    if form.is_valid():
        with form.refusals():
            withdraw(member=form.signer(), slot=slot, **form.entry())
            return redirect("workspace:standard", current.slot)
    context = {"current": current, "form": form}
    return render(request, "workspace/decisions/withdraw.html", context, status=form.status)


def _named_slot(form: SlotForm) -> str:
    if form.is_valid():
        with errors_on(form):
            return slot_name(form.cleaned_data["slot"])
    return ""


def _revision_form(request: HttpRequest, member: Member, current: Revision | None) -> RevisionForm:
    return RevisionForm(
        request.POST or None, member=member, initial={"after": current.number if current else 0}
    )


def _changed(request: HttpRequest, revision: Revision) -> HttpResponse:
    messages.success(request, f"{revision.candidate} is now the standard. Nothing was deployed.")
    return redirect("workspace:standard", revision.slot)
