"""Opening and closing rounds."""

from django.utils import timezone

from core.db import lock_row, write
from core.errors import NotFound
from core.media import media_in
from evaluations.deletion_marks import lock_study
from evaluations.models import Study
from evaluations.readers.rows import Batch
from reviews.models import Link, Round, Seal
from reviews.planning.pair_selection import select_pairs
from reviews.planning.plan import DEFAULT_SPAN, Reviewer, RoundPlan
from reviews.stats.facts import Ending
from reviews.stats.sequential.results import Stop
from teams.audit import SYSTEM, Actor, log_event
from teams.models import Team


def open_round(*, study: Study, plan: RoundPlan, actor: Actor) -> Round:
    """Seal a round at the study's dataset version, and make its links."""
    _require_media(study, plan)
    selection = select_pairs(study=study, plan=plan)
    layout, names, (question, further) = selection.layout, plan.reviewer_names(), plan.all_questions()
    round = Round(
        study=study,
        source="links",
        dataset_version=selection.dataset_version,
        deadline=plan.deadline or timezone.now() + DEFAULT_SPAN,
        votes_per_pair=selection.votes_per_pair,
        budget=selection.budget,
        adaptive=plan.adaptive,
        margin=plan.margin,
        n_pairs=layout.n_pairs,
        shared_link=not names,
        chosen_because=selection.chosen_because,
        show_reference=plan.show_reference,
        stays=layout.stays,
        seconds_per_pair=selection.seconds_per_pair,
        candidates=layout.candidates,
        question=question,
        further_questions=further,
        instructions=plan.instructions.strip(),
    )
    seal = Seal(
        round=round,
        plan=plan.without_addresses(),
        cases=layout.sealed_cases(),
        matchups=layout.matchups,
        untaken=selection.untaken,
        earlier=selection.earlier._asdict(),
    )
    links = _make_links(round, plan.all_reviewers(), selection.quotas)
    with write():
        lock_study(study.id)
        round.save(force_insert=True)
        seal.save()
        Link.objects.bulk_create(links)
        log_round_event(round, actor, "round.opened")
        log_round_event(round, actor, "link.created", link_ids=[link.id for link in links])
    return round


def find_round(*, team: Team, round_id: str) -> Round:
    rounds = Round.objects.select_related("study").filter(study__team=team, staging=False)
    round = rounds.filter(id=round_id).first() if round_id.isprintable() else None
    if round is None:
        raise NotFound(f"There is no round {round_id!r}.")
    return round


def early_close_warning(round: Round) -> str | None:
    """What to tell someone before they close this round. An adaptive round may be closed at any time."""
    if round.state != "open" or round.adaptive or not round.question:
        return None
    return (
        "This round has not reached its planned end. Closed now, it gets wider intervals (99%, and safe to "
        "stop on at any time), so it needs a clearer lead to name a preference. A round cannot be reopened."
    )


def close_round(*, round: Round, actor: Actor) -> Round:
    """End a round before its planned end. One that has ended stays as it is."""
    with write():
        lock_round(round)
        if round.state == "open":
            end_round(round, ending="early", actor=actor)
        else:
            _record_deadline(round)
        round.refresh_from_db()
    return round


def close_overdue_rounds() -> list[Round]:
    """Log the end of each round whose deadline has passed. Any number of processes may call this at once.

    A round takes no votes after its deadline whether or not this has run.
    """
    overdue = Round.objects.select_related("study").filter(closed_as=None, deadline__lte=timezone.now())
    closed = []
    for round in list(overdue):
        with write():
            lock_round(round)
            if _record_deadline(round):
                closed.append(round)
    return closed


def _record_deadline(round: Round) -> bool:
    is_news = round.closed_as is None and round.ending == "deadline"
    if is_news:
        end_round(round, ending="deadline", actor=SYSTEM)
    return is_news


def lock_round(round: Round) -> None:
    """Keep votes out until the transaction ends, and bring `round` up to date."""
    lock_row(Round, round.id)
    round.refresh_from_db()


def end_round(round: Round, *, ending: Ending, actor: Actor) -> None:
    """For a caller that holds the round and has found it open."""
    closed_at = round.deadline if ending == "deadline" else timezone.now()
    Round.objects.filter(id=round.id).update(closed_as=ending, closed_at=closed_at)
    log_round_event(round, actor, "round.closed", ending=ending)


def stop_round(round: Round, stop: Stop) -> None:
    """End an adaptive round by its own rule. It takes no answer after this, so its result stands."""
    Round.objects.filter(id=round.id).update(stop=stop.model_dump())
    end_round(round, ending=stop.reason, actor=SYSTEM)


def log_round_event(round: Round, actor: Actor, action: str, **data: object) -> None:
    ids = {"study_id": round.study_id, "round_id": round.id, **data}
    log_event(team_id=round.study.team_id, actor=actor, action=action, **ids)  # type: ignore[arg-type]


def _require_media(study: Study, plan: RoundPlan) -> None:
    """A check pair with a broken image would give itself away."""
    cited = {
        media: (number, field)
        for number, check in enumerate(plan.checks, 1)
        for field, value in check
        for media in media_in(value)
    }
    if cited:
        from evaluations.media.store import store_batch_media

        store_batch_media(study_id=study.id, batch=Batch("checks", cited_media=cited))


def _make_links(round: Round, reviewers: list[Reviewer], quotas: list[int]) -> list[Link]:
    if not reviewers:
        return [Link(round=round, kind="shared", position=0)]
    return [
        Link(round=round, kind="personal", position=position, quota=quota, **one.model_dump())
        for position, (one, quota) in enumerate(zip(reviewers, quotas, strict=True))
    ]
