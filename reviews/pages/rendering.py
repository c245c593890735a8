"""Turns a `Visit` into its page. Nothing here can reach a candidate: it is handed blind types only."""

import math
import secrets
from typing import get_args

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import Truncator
from django.utils.translation import get_language

from core import limits
from core.answers import chat_words
from core.media import as_media, without_media
from core.text import Addresses, render_raw, render_sides, render_value
from core.values import Value, as_text
from evaluations.names.masking import MASK, WORDLESS_MASK
from reviews.pages.controls import render_controls
from reviews.pages.frame import Frame, fill_frame
from reviews.pages.media import PARTS, PartAddresses
from reviews.pages.support import has_mask, support_slots
from reviews.questions.pairwise import OPTIONS
from reviews.reviewing.blind import Answer, BlindPair, Outcome, Visit
from reviews.stats.sequential.planner import DEFAULT_SECONDS_PER_VOTE
from teams.members import FIRST_TEAM_NAME

NOTES = ("joined", *get_args(Outcome))
# Past one sitting, a total only puts people off, so the page gives the time for one pair.
SITTING_MINUTES = 45
_OPENING_CHARACTERS = 140


def chosen_view(request: HttpRequest) -> str:
    """`raw`, `diff`, or nothing for formatted text."""
    view = request.GET.get("view", "")
    return view if view in ("raw", "diff") else ""


def render_visit(request: HttpRequest, visit: Visit) -> HttpResponse:
    if visit.votes:
        return _render_votes(request, visit)
    if visit.pair:
        return render_pair(request, visit, visit.pair)
    if visit.status in ("join", "start"):
        return render_start(request, visit)
    status = 410 if visit.status in ("expired", "revoked") else 200
    return render(request, "reviews/end.html", _context(request, visit), status=status)


def _render_votes(request: HttpRequest, visit: Visit) -> HttpResponse:
    labels = {option.choice: option.label for option in OPTIONS}
    context = _context(request, visit) | {
        "rows": [(vote, _opening_words(vote.input), labels.get(vote.answer.choice)) for vote in visit.votes],
        "earlier_page": visit.earlier_page,
    }
    return render(request, "reviews/votes.html", context)


def _opening_words(value: Value) -> str:
    """Of a chat, those of its last message. A file has none."""
    words = "" if as_media(value) else (chat_words(value) or [as_text(without_media(value))])[-1]
    return Truncator(words[: 2 * _OPENING_CHARACTERS]).chars(_OPENING_CHARACTERS)


def render_start(
    request: HttpRequest, visit: Visit, *, refused_name: str | None = None, is_taken: bool = False
) -> HttpResponse:
    pairs_left = visit.progress.total - visit.progress.done
    seconds_per_pair = visit.brief.seconds_per_pair or DEFAULT_SECONDS_PER_VOTE
    minutes = math.ceil(pairs_left * seconds_per_pair / 60)
    context = _context(request, visit) | {
        "pairs_left": pairs_left,
        "minutes": minutes if minutes <= SITTING_MINUTES else None,
        "seconds_per_pair": round(seconds_per_pair),
        "minutes_per_pair": round(seconds_per_pair / 60),
        # A name that nobody chose tells a reviewer nothing.
        "team": "" if visit.team == FIRST_TEAM_NAME else visit.team,
        "n_questions": bool(visit.brief.question) + len(visit.brief.more_questions),
        # The same form sent twice makes one reviewer.
        "nonce": secrets.token_hex(16),
        "name": refused_name or "",
        "name_limit": limits.NAME_CHARACTERS,
        "error": refused_name is not None,
        "is_taken": is_taken,
    }
    return render(request, "reviews/start.html", context, status=200 if refused_name is None else 400)


def render_pair(
    request: HttpRequest,
    visit: Visit,
    pair: BlindPair,
    *,
    typed: Answer | None = None,
    error: str = "",
    addresses: Addresses | None = None,
) -> HttpResponse:
    """`addresses` is for a preview, which has no link to fetch its media through."""
    view = chosen_view(request)
    if view == "diff" and not visit.brief.question:
        view = ""
    show = render_raw if view == "raw" else render_value
    token = request.path.rpartition("/")[2]
    in_input, in_reference, in_a, in_b = (addresses or PartAddresses(token, pair, part) for part in PARTS)
    a, b, shared = render_sides(pair.a, pair.b, in_a, in_b, view)
    answer = typed or pair.answer or Answer("skip")
    controls = render_controls(visit.brief, pair, answer.further)
    frame = Frame(
        brief=visit.brief,
        view=view,
        **_notes(request, visit),
        error=error,
        total_is_exact=visit.progress.exact,
        can_change=bool(visit.changeable),
        has_reference=pair.reference is not None,
        mask=MASK if MASK in as_text(pair.a) or MASK in as_text(pair.b) or has_mask(pair) else "",
        standing_choice=pair.answer.choice if pair.answer else "",
        flags=(answer.flag_a, answer.flag_b),
        has_context=bool(pair.context),
        sides_read=pair.sides_read,
        has_controls=bool(controls),
        has_text=not (as_media(pair.a) and (as_media(pair.b) or not visit.brief.question)),
    )
    page = fill_frame(
        frame,
        text={
            "path": request.path,
            "ticket": pair.ticket,
            "position": pair.position,
            "done": visit.progress.done,
            "total": visit.progress.total,
            "reason": answer.reason,
        },
        html={
            "input": show(pair.input, in_input),
            "reference": show(pair.reference, in_reference) if frame.has_reference else "",
            "shared": shared,
            "controls": controls,
            **support_slots(visit.brief, pair, a, b, raw=view == "raw"),
        },
    )
    if frame.mask and get_language() != "en":
        page = page.replace(MASK, WORDLESS_MASK)
    return HttpResponse(page, status=400 if error else 200)


def _context(request: HttpRequest, visit: Visit) -> dict[str, object]:
    return {"visit": visit, "brief": visit.brief, "progress": visit.progress, **_notes(request, visit)}


def _notes(request: HttpRequest, visit: Visit) -> dict[str, str]:
    """What the redirect that led here asks the page to say."""
    note = request.GET.get("note", "")
    # The shared link that was opened, so that the next person at this device can go back to it.
    via = request.GET.get("via", "")
    via = via if via.isalnum() else ""
    return {
        "note": note if note in NOTES else "",
        "via": via,
        "returning_reviewer": visit.reviewer if via else "",
    }
