"""Dropping a file, checking how it was read, and importing it."""

from dataclasses import replace
from itertools import count

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core import limits
from core.errors import BadInput
from core.forms import errors_on
from core.locks import hold
from evaluations.dataset import has_references
from evaluations.models import Study
from evaluations.readers.candidates import file_stem
from evaluations.readers.rows import Batch
from evaluations.runs.spec import default_judges
from evaluations.studies import find_study
from teams.access import member_view, require_form_methods
from teams.audit import Actor
from teams.models import Member, Team
from workspace import pending_uploads
from workspace.data_changes import earlier_roles
from workspace.imports import ImportPreview, ImportSummary, import_into, import_into_new, preview_import
from workspace.models import Upload
from workspace.pages.uploading.corrections import Corrections, Reading, read_corrected
from workspace.pages.uploading.data import data_page
from workspace.pages.uploading.forms import (
    ENCODINGS,
    KINDS,
    FileForm,
    NameForm,
    read_corrections,
    replacing_key,
    seen_version,
    shows_what_is_sent,
)


@require_form_methods
@member_view("member")
def new_study(request: HttpRequest, member: Member) -> HttpResponse:
    form = _file_form(request)
    return _keep(form, member, None) or render(request, "workspace/uploading/new.html", {"form": form})


@require_form_methods
@member_view("member")
def add_data(request: HttpRequest, member: Member, study_id: str) -> HttpResponse:
    study, form = find_study(team=member.team, name_or_id=study_id), _file_form(request)
    return _keep(form, member, study) or data_page(request, study, form)


@require_form_methods
@member_view("member")
def check(request: HttpRequest, member: Member, upload_id: str) -> HttpResponse:
    upload = pending_uploads.find_upload(member=member, upload_id=upload_id)
    is_sent = request.method == "POST"
    corrections = read_corrections(request.POST) if is_sent else Corrections()
    corrections = replace(corrections, earlier_roles=earlier_roles(upload.study))
    with pending_uploads.open_upload(upload) as sources:
        reading = read_corrected(sources, corrections)
    is_importing = "import" in request.POST and shows_what_is_sent(request.POST)
    name = request.POST.get("name") or _free_name(member.team, " and ".join(map(file_stem, upload.names[:2])))
    form = NameForm(request.POST if is_importing else None, initial={"name": name})
    if upload.study:
        del form.fields["name"]
    if reading.batch and form.is_valid():
        with errors_on(form):
            summary = _import(upload, reading.batch, member, form.cleaned_data.get("name", ""), request.POST)
            messages.success(request, summary.sentence())
            return redirect(_next_step(summary, reading.batch), summary.study_id)
    is_replacing = "replace" in request.POST
    context = {
        "preview": _preview(upload, reading, is_replacing),
        "is_replacing": is_replacing,
        "replacing_key": replacing_key(request.POST),
        "upload": upload,
        "form": form,
        "reading": reading,
        "corrections": corrections,
        "contents": reading.batch and _contents(reading.batch),
        "file_candidate": file_stem(upload.name),
        "kinds": KINDS,
        "encodings": ENCODINGS,
        "hours": limits.UPLOAD_HOURS,
    }
    return render(request, "workspace/uploading/check.html", context)


@require_POST
@member_view("member")
def discard(request: HttpRequest, member: Member, upload_id: str) -> HttpResponse:
    upload = pending_uploads.find_upload(member=member, upload_id=upload_id)
    pending_uploads.discard_upload(upload)
    messages.info(request, "The file is discarded. Nothing was imported.")
    return redirect("workspace:data", upload.study_id) if upload.study_id else redirect("workspace:new_study")


def _preview(upload: Upload, reading: Reading, is_replacing: bool) -> ImportPreview | None:
    """A refusal becomes the reading's problem."""
    try:
        if reading.batch:
            return preview_import(study=upload.study, batch=reading.batch, replace=is_replacing)
    except BadInput as error:
        reading.refuse(error)
    return None


def _file_form(request: HttpRequest) -> FileForm:
    return FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()


def _keep(form: FileForm, member: Member, study: Study | None) -> HttpResponse | None:
    if form.is_valid():
        with errors_on(form):
            first, *others = form.cleaned_data["files"]
            upload = pending_uploads.keep_upload(member=member, study=study, file=first, others=others)
            return redirect("workspace:upload", upload.id)
    return None


def _import(upload: Upload, batch: Batch, member: Member, name: str, sent: QueryDict) -> ImportSummary:
    with hold(f"upload:{upload.id}"):
        pending_uploads.find_upload(
            member=member, upload_id=upload.id
        )  # A form that is sent twice imports once.
        actor = Actor.of_member(member)
        if upload.study:
            summary = import_into(
                study=upload.study,
                batch=batch,
                actor=actor,
                replace="replace" in sent,
                seen_version=seen_version(sent),
            )
        else:
            summary = import_into_new(team=member.team, name=name, batch=batch, actor=actor)
        pending_uploads.discard_upload(upload)
    return summary


def _next_step(summary: ImportSummary, batch: Batch) -> str:
    """The page that does the most with what came in."""
    if batch.votes or batch.ratings:
        return "reports:study"
    can_score = default_judges() or has_references(summary.study_id, summary.dataset_version)
    return "workspace:evaluate" if can_score or len(summary.candidates) < 2 else "workspace:new_round"


def _free_name(team: Team, stem: str) -> str:
    stem = stem[: limits.NAME_CHARACTERS - 10]
    taken = set(team.studies.filter(name__startswith=stem).values_list("name", flat=True))
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _contents(batch: Batch) -> dict[str, int]:
    n_verdicts = sum(vote.judge is not None for vote in batch.votes)
    candidates = {output.candidate for output in batch.outputs} | {one.candidate for one in batch.ratings}
    counts = {
        "Cases": len(batch.cases)
        or len({one.case for one in batch.votes} | {one.case for one in batch.ratings}),
        "Candidates": len(candidates.union(name for vote in batch.votes for name in (vote.a, vote.b))),
        "Outputs": len(batch.outputs),
        "Errors": sum(output.error is not None for output in batch.outputs),
        "References": sum(case.reference is not None for case in batch.cases),
        "Votes": len(batch.votes) - n_verdicts,
        "Ratings": len(batch.ratings),
        "Judge verdicts": n_verdicts,
    }
    return {label: number for label, number in counts.items() if number}
