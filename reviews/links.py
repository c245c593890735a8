"""A round's links, as its team sees and manages them."""

from typing import Literal

from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from core.db import write
from core.errors import Conflict, NotFound
from core.schema import Result
from core.site import absolute_url
from reviews.loading.counting import Tallies, Tally, reviewer_tallies
from reviews.models import Link, Round
from reviews.reviewing.access import link_token
from reviews.reviewing.round_state import new_state
from reviews.rounds import end_round, lock_round, log_round_event, stop_round
from teams.audit import Actor


class LinkInfo(Result):
    id: str
    kind: Literal["personal", "shared", "joined"]
    """A `joined` link is the address of someone who came through the shared one."""
    name: str
    tags: list[str] = []
    """Its reviewer gets only the cases with one of these."""
    language: str | None = None
    url: str
    quota: int | None
    n_votes: int
    n_skipped: int
    """Check pairs are in none of these counts."""
    revoked: bool
    released: int | None
    """How much of its quota went to the other links, once it has been released."""

    @property
    def out_of(self) -> int | None:
        """Its quota, until it has gone past that by taking pairs that others released."""
        return self.quota if (self.quota or 0) >= self.n_votes + self.n_skipped else None

    @property
    def has_quota_to_release(self) -> bool:
        return self.released is None and (self.quota or 0) > self.n_votes + self.n_skipped


def round_links(round: Round, *, joined: bool = False) -> list[LinkInfo]:
    """The links to hand out. With `joined`, also the reviewers who came through a shared link."""
    if round.source != "links":
        return []
    links = round.links.order_by("position")
    tallies = reviewer_tallies(round)
    return [_describe(link, tallies) for link in (links if joined else links.exclude(kind="joined"))]


def link_url(link_id: str) -> str:
    # Asking the root would have a command import every page of the product.
    return absolute_url(reverse("link", "reviews.urls", args=[link_token(link_id)]))


def revoke_link(*, round: Round, link_id: str, actor: Actor) -> LinkInfo:
    """Stop a link for good. Its votes stay. Revoking a shared link stops all who joined through it."""
    with write():
        link, info = _lock_link(round, link_id)
        if link.revoked_at is None:
            links = round.links.filter(revoked_at=None)
            (links if link.kind == "shared" else links.filter(id=link.id)).update(revoked_at=timezone.now())
            _outdate_states(round)
            log_round_event(round, actor, "link.revoked", link_id=link.id)
    round.refresh_from_db()
    return info.model_copy(update={"revoked": True})


def release_quota(*, round: Round, link_id: str, actor: Actor) -> LinkInfo:
    """Finish a personal link where it stands, and let the other links take what it did not use."""
    with write():
        link, info = _lock_link(round, link_id)
        if link.quota is None:
            raise Conflict("Only a personal link has a quota to release.")
        if link.released is None:
            if round.state != "open":
                raise Conflict("The round is closed, so there is no quota to release.")
            link.released = max(0, link.quota - info.n_votes - info.n_skipped)
            link.save(update_fields=["released"])
            log_round_event(round, actor, "link.released", link_id=link.id, n_pairs=link.released)
            note_link_change(round, actor)
    round.refresh_from_db()
    return info.model_copy(update={"released": link.released})


def _lock_link(round: Round, link_id: str) -> tuple[Link, LinkInfo]:
    lock_round(round)
    link = round.links.filter(id=link_id).first() if link_id.isprintable() else None
    if link is None:
        raise NotFound(f"The round has no link {link_id!r}.")
    return link, _describe(link, reviewer_tallies(round))


def _outdate_states(round: Round) -> None:
    Round.objects.filter(id=round.id).update(quota_version=F("quota_version") + 1)


def note_link_change(round: Round, actor: Actor) -> None:
    """For a caller that holds an open round, and has changed a quota or an exclusion."""
    _outdate_states(round)
    # A state of its own, as the kept ones must not learn of a change that may yet roll back.
    state = new_state(round.id)
    state.catch_up()
    if stop := state.tournament and state.tournament.stop():
        stop_round(round, stop)
    elif state.pool.is_exhausted():
        # The team chose this moment, perhaps after a look at the votes, so it is no planned end.
        end_round(round, ending="early", actor=actor)


def _describe(link: Link, tallies: Tallies) -> LinkInfo:
    tally = tallies.get(link.id, Tally())
    return LinkInfo(
        id=link.id,
        kind=link.kind,
        name=link.name,
        tags=link.tags,
        language=link.language,
        url=link_url(link.id),
        quota=link.quota,
        n_votes=tally.n_votes,
        n_skipped=tally.n_skipped,
        revoked=link.revoked_at is not None,
        released=link.released,
    )
