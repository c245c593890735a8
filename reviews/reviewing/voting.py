"""What a reviewer does with a link. Only blind types leave this module.

Looking writes nothing. A pair is dealt by the request that starts, joins or votes, in that request's one
transaction.
"""

from dataclasses import replace
from typing import cast

from django.conf import settings
from django.utils.translation import get_language

from core import limits
from core.db import write
from core.errors import BadInput, Conflict
from core.schema import Input, Name, parse
from core.tokens import keyed_digest
from core.values import Choice
from reviews.models import Link, Vote
from reviews.reviewing.access import Access, check_token, link_token, load_access
from reviews.reviewing.answering import (
    checked_answer,
    further_answers,
    store_answer,
)
from reviews.reviewing.blind import Answer, BlindPair, Outcome, OwnVote, Progress, Status, Visit
from reviews.reviewing.next_pair import deal, move_on
from reviews.reviewing.round_contents import load_contents
from reviews.reviewing.round_state import RoundState, read_state
from reviews.reviewing.shown_pairs import (
    answered_pair,
    as_answer,
    blind_pair,
    pair_text,
    read_ticket,
    sides_to_rate,
)
from reviews.reviewing.wording import brief_in
from reviews.stats.identity import name_key
from teams.models import Team
from teams.throttle import spend

VOTES_LISTED = 25
# In place of a choice, for an output that was shown alone. It is never a vote.
RATED = cast(Choice, "rated")


class NameTaken(Conflict):
    pass


class _Newcomer(Input):
    name: Name


def visit_link(*, token: str, address: str) -> Visit:
    access = load_access(check_token(token, address))
    with read_state(access.round_id, access.quota_version) as state:
        visit, turn = _visit(access, state), state.open_turn(access.link_id)
        if visit.status != "pair" or turn is None:
            return visit
        sides = sides_to_rate(state, turn)
    return replace(visit, pair=blind_pair(access, turn, sides, revision=0))


def revisit(*, token: str, address: str, position: int | None = None) -> Visit:
    """An answered pair, by default the last, with a ticket that changes its vote.

    Failing that, what the link shows.
    """
    access = load_access(check_token(token, address))
    with read_state(access.round_id, access.quota_version) as state:
        visit = _visit(access, state)
        position = max(visit.changeable[-1:], default=0) if position is None else position
        turn = state.turns[access.link_id][position - 1] if position in visit.changeable else None
        sides = sides_to_rate(state, turn) if turn else ""
    if turn is None:
        return visit_link(token=token, address=address)
    return replace(visit, status="pair", pair=answered_pair(access, turn, sides))


def dealt_pair(link_id: str, position: int) -> BlindPair | None:
    """Any pair that the link was dealt, with its vote if it has one. For the team's side of a workbook."""
    access = load_access(link_id)
    with read_state(access.round_id, access.quota_version) as state:
        if position > len(state.turns[link_id]):
            return None
        turn = state.turns[link_id][position - 1]
        sides, is_answered = sides_to_rate(state, turn), turn.n_answers
    return answered_pair(access, turn, sides) if is_answered else blind_pair(access, turn, sides, revision=0)


def is_standing_answer(link_id: str, pair: BlindPair, answer: Answer) -> bool:
    """Whether storing this answer to the pair would change nothing."""
    access = load_access(link_id)
    with read_state(access.round_id, access.quota_version) as state:
        turn = state.turns[link_id][pair.position - 1]
        new, old = (
            one and (replace(one, further={}), further_answers(state, turn, one))
            for one in (answer, pair.answer)
        )
    return new == old


def revisit_form(*, token: str, address: str, ticket: str) -> Visit | None:
    """The pair that a form was for, while that form can still be sent."""
    try:
        position, _ = read_ticket(check_token(token, address), ticket)
    except BadInput:
        return None
    visit = revisit(token=token, address=address, position=position)
    return visit if visit.pair and visit.pair.ticket == ticket else None


def list_votes(*, token: str, address: str, page: int) -> Visit:
    """A page of the reviewer's own votes, newest first. Failing that, what the link shows."""
    access = load_access(check_token(token, address))
    with read_state(access.round_id, access.quota_version) as state:
        visit = _visit(access, state)
        positions = state.answered_positions(access.link_id)[::-1][(page - 1) * VOTES_LISTED :][:VOTES_LISTED]
        turns = {position: state.turns[access.link_id][position - 1] for position in positions}
    if not turns or not visit.changeable:
        return visit_link(token=token, address=address)
    votes = Vote.objects.filter(assignment_id__in=[turn.assignment_id for turn in turns.values()])
    standing = {vote.assignment_id: as_answer(vote, {}) for vote in votes.order_by("revision")}
    listed = (
        OwnVote(position, pair_text(access.round_id, turn).input, standing[turn.assignment_id])
        for position, turn in turns.items()
    )
    earlier_page = page + 1 if page * VOTES_LISTED < visit.progress.done else None
    return replace(visit, votes=tuple(listed), earlier_page=earlier_page)


def join_round(*, token: str, address: str, name: str, nonce: str = "") -> str | None:
    """Make a reviewer through a shared link, and give their own token. `None` if it takes no one now.

    The same `nonce` and name give the same reviewer, so that a double tap does not make two. Otherwise
    a name is taken once: typing it again must neither count a person twice nor open their votes.
    """
    shared = load_access(check_token(token, address))
    if shared.kind != "shared" or shared.standing() != "open":
        return None
    link = Link(round_id=shared.round_id, kind="joined", name=parse(_Newcomer, {"name": name}).name)
    if nonce:
        link.id = "ln_" + keyed_digest("join", f"{shared.link_id} {link.name}\n{nonce}").hex()[:16]
    spend(f"join {shared.link_id} {address}", limit=limits.NEW_REVIEWERS_PER_MINUTE)
    with write():
        if load_access(shared.link_id, lock=True).standing() != "open":
            return None
        if not Link.objects.filter(id=link.id).exists():
            names = Link.objects.filter(round_id=shared.round_id).values_list("name", flat=True)
            if name_key(link.name) in map(name_key, names):
                raise NameTaken("Someone has already joined this review under that name.")
            link.position = len(names)
            if link.position > limits.REVIEWERS:
                raise Conflict(f"This review already has {limits.REVIEWERS:,} reviewers, and takes no more.")
            link.save(force_insert=True)
            with read_state(shared.round_id, shared.quota_version) as state:
                deal(state, link.id)
    return link_token(link.id)


def start_reviewing(*, token: str, address: str) -> None:
    """Deal the reviewer a pair, unless they have one."""
    link_id = check_token(token, address)
    with write():
        access = load_access(link_id, lock=True)
        if access.kind != "shared" and access.standing() == "open":
            with read_state(access.round_id, access.quota_version) as state:
                if state.open_turn(link_id) is None:
                    deal(state, link_id)


def deal_ahead(link_id: str, most: int) -> None:
    """Deal until the link has this many pairs in hand. Each is a transaction, so that no vote waits."""
    while True:
        with write():
            access = load_access(link_id, lock=True)
            if access.standing() != "open":
                return
            with read_state(access.round_id, access.quota_version) as state:
                in_hand = len(state.turns[link_id]) - state.n_answered(link_id)
                if in_hand >= most or not deal(state, link_id):
                    return


def cast_vote(*, token: str, address: str, ticket: str, answer: Answer, timed: bool = True) -> Outcome:
    """Store an answer to the pair that the ticket names, and deal the next."""
    link_id = check_token(token, address)
    position, revision = read_ticket(link_id, ticket)
    with write():
        access = load_access(link_id, lock=True)
        answer = checked_answer(answer, load_contents(access.round_id).brief)
        with read_state(access.round_id, access.quota_version) as state:
            turns = state.turns[link_id]
            if position > len(turns) or revision > turns[position - 1].n_answers:
                raise BadInput("This form is out of date. Open your link again.", field="ticket")
            turn = turns[position - 1]
            if revision < turn.n_answers:
                return "repeated"
            if not access.takes_answers():
                return "refused"
            timed = timed and not state.was_dealt_ahead(turn)
            further = further_answers(state, turn, answer)
            if not turn.b:
                answer = Answer(RATED if further else "skip")
            store_answer(access, turn, answer, further, timed)
            if access.standing() == "open":
                move_on(state, turn, answer)
    return "changed" if revision else "counted"


def _visit(access: Access, state: RoundState) -> Visit:
    status = link_status(access, state)
    done = state.n_answered(access.link_id)
    if status == "finished":
        progress = Progress(done, done, exact=True)
    else:
        total = len(state.turns[access.link_id]) + state.n_left(access.link_id)
        progress = Progress(done, total, exact=state.pool.total_is_exact())
    contents = load_contents(access.round_id)
    standing = access.standing()
    # An adaptive round has chosen later pairs by the earlier votes.
    changeable = state.answered_positions(access.link_id)[-1 if contents.brief.adaptive else 0 :]
    return Visit(
        status,
        brief_in(access.round_id, get_language() or settings.LANGUAGE_CODE),
        access.name,
        progress,
        changeable=changeable if access.takes_answers() else range(0),
        closed_because=standing if standing == "answered" or standing == "budget" else None,
        has_all_votes=standing == "complete",
        # It is not cached, as a team may be renamed while its round is open.
        team=Team.objects.get(id=contents.round.study.team_id).name if status in ("join", "start") else "",
    )


def link_status(access: Access, state: RoundState) -> Status:
    standing = access.standing()
    if standing == "complete":
        return "closed" if access.kind == "shared" else "finished"
    if standing == "answered" or standing == "budget":
        return "closed"
    if standing != "open":
        return standing
    if access.kind == "shared":
        return "join"
    if access.released is not None:
        return "finished"
    if state.open_turn(access.link_id):
        return "pair"
    if state.pool.choose(access.link_id) is not None:
        return "start"
    may_wait = access.kind == "joined" or state.tournament is not None
    return "waiting" if may_wait and state.pool.n_left(access.link_id) else "finished"
