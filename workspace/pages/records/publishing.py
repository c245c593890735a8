"""The page that previews a record and publishes it. It is the only way past the gate."""

from collections.abc import Iterator
from itertools import chain

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from core import limits
from core.errors import Conflict
from core.forms import errors_on
from core.site import download_headers
from core.tokens import make_token, read_token
from evaluations.models import Study
from evaluations.selectors import latest_evaluation
from evaluations.studies import find_study
from reports.build import build_figures
from reports.decisions import digest_of
from reports.downloads import JSON, report_response
from reports.records.excerpts import excerpt_of
from reports.records.format import FrozenReport
from reports.records.freezing import freeze
from reports.records.publishing import issue_record, new_record_id, override_gate
from reports.records.pushes import find_push, standing_push
from reviews.stats.results import Review
from teams.access import member_view, require_form_methods
from teams.audit import Actor
from teams.models import Member
from workspace.pages.named_forms import SignedForm
from workspace.pages.records.showing import excerpt_context

CHANGED = "The report has changed since your preview, and nothing was published. Look again, then publish."
# Outputs and votes together. Freezing this many takes about half a second.
PREVIEWED_UNASKED = 20_000


class PublishForm(SignedForm):
    draft = forms.CharField(widget=forms.HiddenInput)
    seen = forms.CharField(widget=forms.HiddenInput)
    reason = forms.CharField(
        label="Why publish anyway?",
        help_text="Everyone with the link will see this and your name, beside the caveats.",
        max_length=limits.REASON_CHARACTERS,
        widget=forms.Textarea({"rows": 3}),
    )

    def needs_reason(self, needed: bool) -> None:
        """Only an override has a reason, and is signed."""
        if not needed:
            del self.fields["reason"]
            self.fields.pop("name", None)


@require_form_methods
@member_view("member")
def publish(request: HttpRequest, member: Member, study_id: str) -> HttpResponseBase:
    study = find_study(team=member.team, name_or_id=study_id)
    push = find_push(study, request.GET["push"]) if request.GET.get("push") else None
    # The preview names the record, so that a form sent twice publishes once.
    purpose = f"record draft {study.id}"
    record_id = read_token(purpose, request.POST.get("draft", "")) or new_record_id()
    if study.records.filter(id=record_id).exists():
        return redirect("workspace:records", study.id)
    receipts = request.GET.get("receipts") == "1"
    in_full = request.method == "POST" or receipts or push or {"preview", "format"} & request.GET.keys()
    stand_in = None if in_full else _stand_in(study)
    report = stand_in or freeze(study, record_id=record_id, show_receipts=receipts, push=push)
    if request.GET.get("format") == "json":
        return report_response(report.json_pieces(report.cases), JSON, download_headers("preview.json"))
    hidden = {"draft": make_token(purpose, record_id), "seen": _digest(report)}
    sent = request.POST.dict() | hidden if request.method == "POST" else None
    form = PublishForm(sent, member=member, initial=hidden)
    form.needs_reason(bool(report.blocking) and member.has_role("owner"))
    if form.is_valid():
        with errors_on(form):
            if request.POST.get("seen") != hidden["seen"]:
                raise Conflict(CHANGED)
            _issue(study, report, record_id, form.signer(), form.cleaned_data.get("reason", ""))
            messages.success(request, "Published. Anyone with the link can read the record.")
            return redirect("workspace:records", study.id)
    shown = (
        {"report": report, "preview_on_request": True} if stand_in else excerpt_context(excerpt_of(report))
    )
    context = {**shown, "study": study, "form": form}
    return render(request, "workspace/records/publish.html", context, status=409 if form.errors else 200)


def _stand_in(study: Study) -> FrozenReport | None:
    """For a study that is slow to freeze, its live figures: enough for the form, and never signed."""
    if standing_push(study):
        return None
    live = build_figures(study, latest_evaluation(study))
    size = sum(one.n_outputs for one in live.usage) + sum(one.n_votes for one in live.reviews)
    return FrozenReport.model_construct(**dict(live), receipts=False) if size > PREVIEWED_UNASKED else None


def _issue(study: Study, report: FrozenReport, record_id: str, member: Member, reason: str) -> None:
    override = None
    if report.blocking and member.has_role("owner"):
        override = override_gate(
            study=study, report=report, record_id=record_id, member=member, reason=reason
        )
    issue_record(
        study=study, report=report, record_id=record_id, actor=Actor.of_member(member), override=override
    )


def _digest(report: FrozenReport) -> str:
    """What the person agreed to publish. Without receipts, one more vote gives nothing away."""
    return digest_of(
        report.receipts,
        report.pushed and report.generated_at,
        report.study.dataset_version,
        report.evaluation and report.evaluation.id,
        report.decision and report.decision.id,
        [one.code for one in report.blocking],
        [review.id for review in report.reviews],
        report.receipts and _words(report),
    )


def _words(report: FrozenReport) -> list[str]:
    """The names and reasons that can reach a record's receipts without a new dataset version."""
    ballots = chain(*(one.votes for one in report.reviews), *(one.verdicts for one in report.imported_judges))
    return [
        *(one.reviewer for review in report.reviews for one in review.reviewers),
        *(one.reason for review in report.reviews for one in review.excluded),
        *(one.reason for one in ballots if one.reason),
        *(words for review in report.reviews for words in _written(review)),
    ]


def _written(review: Review) -> Iterator[str]:
    """Its marks and rewrites."""
    kinds = {one.question: one.kind for one in review.rated_questions if one.kind.needs_text}
    given = (one for one in review.given_ratings if one.question in kinds and one.value)
    return (kinds[one.question].in_words(one.value) for one in given)
