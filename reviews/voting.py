"""What a reviewer does with a link. Only blind types leave this module.

Looking writes nothing. A pair is dealt by the request that starts, joins or votes, in that request's one
transaction.
"""

from dataclasses import replace
from typing import cast, get_args

from django.utils import timezone

from core import limits
from core.db import execute, write
from core.errors import BadInput, Conflict
from core.schema import Input, Name, parse, typed_reason
from core.tokens import keyed_digest, make_token, read_token
from evaluations.readers.rows import Choice
from reviews.access import Access, check_token, link_token, load_access
from reviews.blind import Answer, BlindPair, Brief, Outcome, Progress, Status, Visit
from reviews.check_pairs import BETTER, WORSE
from reviews.dealing.adaptive import AdaptivePool
from reviews.models import Link, Vote
from reviews.round_contents import load_pair_text, load_sealed
from reviews.round_state import Ledger, Turn, read_ledger
from reviews.rounds import end_round, stop_round
from teams.audit import SYSTEM
from teams.models import Team
from teams.throttle import spend

# A longer wait than this measures a break, not a judgement.
_LONGEST_ANSWER_SECONDS = 3600

_DEAL = """
    INSERT INTO reviews_assignment (round_id, link_id, pair_number, case_id, a, b, masks_a, masks_b, dealt_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
"""
_VOTE = """
    INSERT INTO reviews_vote
        (round_id, assignment_id, revision, choice, more_choices, flag_a, flag_b, seconds, cast_at, reason)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


class _Newcomer(Input):
    name: Name


def visit_link(*, token: str, address: str) -> Visit:
    access = load_access(check_token(token, address))
    with read_ledger(access.round_id, access.quota_version) as ledger:
        visit, turn = _visit(access, ledger), ledger.open_turn(access.link_id)
    if visit.status != "pair" or turn is None:
        return visit
    return replace(visit, pair=_blind_pair(access, turn, position=visit.progress.done + 1, revision=0))


def revisit_last(*, token: str, address: str) -> Visit:
    """The pair last answered, with a ticket that changes its vote. Failing that, what the link shows."""
    access = load_access(check_token(token, address))
    with read_ledger(access.round_id, access.quota_version) as ledger:
        visit = _visit(access, ledger)
        turn = ledger.turns[access.link_id][visit.progress.done - 1] if visit.can_change else None
    if turn is None:
        return visit_link(token=token, address=address)
    vote = Vote.objects.filter(assignment_id=turn.assignment_id).latest("revision")
    choice, *more_choices = cast("list[Choice]", [vote.choice, *vote.more_choices.split()])
    answer = Answer(choice, vote.reason or "", vote.flag_a, vote.flag_b, tuple(more_choices))
    pair = _blind_pair(access, turn, position=visit.progress.done, revision=vote.revision + 1)
    return replace(visit, status="pair", pair=replace(pair, answer=answer))


def join_round(*, token: str, address: str, name: str, nonce: str = "") -> str | None:
    """Make a reviewer through a shared link, and give their own token. `None` if it takes no one now.

    The same `nonce` and name give the same reviewer, so that a double tap does not make two.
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
            link.position = Link.objects.filter(round_id=shared.round_id).count()
            if link.position > limits.REVIEWERS:
                raise Conflict(f"This review already has {limits.REVIEWERS:,} reviewers, and takes no more.")
            link.save(force_insert=True)
            with read_ledger(shared.round_id, shared.quota_version) as ledger:
                _deal(ledger, link.id)
    return link_token(link.id)


def start_reviewing(*, token: str, address: str) -> None:
    """Deal the reviewer a pair, unless they have one."""
    link_id = check_token(token, address)
    with write():
        access = load_access(link_id, lock=True)
        if access.kind != "shared" and access.standing() == "open":
            with read_ledger(access.round_id, access.quota_version) as ledger:
                if ledger.open_turn(link_id) is None:
                    _deal(ledger, link_id)


def cast_vote(*, token: str, address: str, ticket: str, answer: Answer) -> Outcome:
    """Store an answer to the pair that the ticket names, and deal the next."""
    link_id = check_token(token, address)
    position, revision = _read_ticket(link_id, ticket)
    with write():
        access = load_access(link_id, lock=True)
        answer = _checked(answer, load_sealed(access.round_id).brief)
        with read_ledger(access.round_id, access.quota_version) as ledger:
            turns = ledger.turns[link_id]
            if position > len(turns) or revision > turns[position - 1].n_answers:
                raise BadInput("This form is out of date. Open your link again.", field="ticket")
            turn = turns[position - 1]
            if revision < turn.n_answers:
                return "repeated"
            if not access.takes_answers():
                return "refused"
            _store(access, turn, answer)
            if access.standing() == "open":
                _move_on(ledger, turn, answer)
    return "changed" if revision else "counted"


def _visit(access: Access, ledger: Ledger) -> Visit:
    status = _status(access, ledger)
    done = ledger.n_answered(access.link_id)
    if status == "finished":
        progress = Progress(done, done, exact=True)
    else:
        total = len(ledger.turns[access.link_id]) + ledger.n_left(access.link_id)
        progress = Progress(done, total, exact=ledger.pool.total_is_exact())
    sealed = load_sealed(access.round_id)
    standing = access.standing()
    return Visit(
        status,
        sealed.brief,
        access.name,
        progress,
        can_change=done > 0 and access.takes_answers(),
        closed_because=standing if standing == "answered" or standing == "budget" else None,
        # It is not sealed, as a team may be renamed while its round is open.
        team=Team.objects.get(id=sealed.round.study.team_id).name if status in ("join", "start") else "",
    )


def _status(access: Access, ledger: Ledger) -> Status:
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
    if ledger.open_turn(access.link_id):
        return "pair"
    if ledger.pool.choose(access.link_id) is not None:
        return "start"
    may_wait = access.kind == "joined" or ledger.tournament is not None
    return "waiting" if may_wait and ledger.pool.n_left(access.link_id) else "finished"


def _blind_pair(access: Access, turn: Turn, *, position: int, revision: int) -> BlindPair:
    text = load_pair_text(access.round_id, turn.pair_number, turn.case_id, turn.a, turn.b)
    ticket = make_token(f"ticket {access.link_id}", f"{position}-{revision}-")
    return BlindPair(ticket, position, text.input, text.reference, text.a.value, text.b.value)


def _read_ticket(link_id: str, ticket: str) -> tuple[int, int]:
    """Which of the reviewer's pairs a form was for, and how many answers that pair had by then."""
    text = read_token(f"ticket {link_id}", ticket)
    if text is None:
        raise BadInput("This form does not belong to this link. Open your link again.", field="ticket")
    position, revision, _ = text.split("-")
    return int(position), int(revision)


def _checked(answer: Answer, brief: Brief) -> Answer:
    if not {answer.choice, *answer.more_choices} <= set(get_args(Choice)):
        raise BadInput(f"must be one of {', '.join(get_args(Choice))}", field="choice")
    n_unanswered = len(brief.more_questions) - len(answer.more_choices)
    if n_unanswered < 0:
        raise BadInput("there are more choices than questions", field="choice")
    skip: tuple[Choice] = ("skip",)
    reason = typed_reason(answer.reason)
    return replace(answer, reason=reason, more_choices=answer.more_choices + skip * n_unanswered)


def _store(access: Access, turn: Turn, answer: Answer) -> None:
    now = timezone.now().timestamp()
    seconds = now - turn.dealt_at
    timed = not turn.n_answers and 0 <= seconds <= _LONGEST_ANSWER_SECONDS
    place = [access.round_id, turn.assignment_id, turn.n_answers]
    said = [answer.choice, " ".join(answer.more_choices), answer.flag_a, answer.flag_b]
    execute(_VOTE, [*place, *said, seconds if timed else None, now, answer.reason or None])


def _move_on(ledger: Ledger, turn: Turn, answer: Answer) -> None:
    """Deal the next pair after a first answer, or close the round after its last."""
    pool = ledger.pool
    if turn.is_check:
        _deal_next(ledger, turn)
    elif isinstance(pool, AdaptivePool):
        # The ledger reads this answer only once it is committed.
        with pool.tournament.supposing(turn.hold, ledger.as_counted(turn, answer.choice)):
            stop = pool.tournament.stop()
            if not stop and not _deal_next(ledger, turn):
                stop = pool.stop_if_exhausted(apart_from=turn.hold)
        if stop:
            stop_round(load_sealed(ledger.round_id).round, stop)
    elif not _deal_next(ledger, turn) and pool.is_complete_after(
        *turn.hold, ledger.gain(turn, answer.choice)
    ):
        end_round(load_sealed(ledger.round_id).round, ending="complete", actor=SYSTEM)


def _deal_next(ledger: Ledger, answered: Turn) -> bool:
    return not answered.n_answers and _deal(ledger, answered.link_id)


def _deal(ledger: Ledger, link_id: str) -> bool:
    number = ledger.choose(link_id)
    if number is None:
        return False
    if number < 0:
        case_id, (a, b) = "", ledger.check_sides.draw(BETTER, WORSE)
    else:
        case_id, one, other = ledger.pair(number)
        a, b = ledger.sides.draw(one, other)
    text = load_pair_text(ledger.round_id, number, case_id, a, b)
    now = timezone.now().timestamp()
    execute(_DEAL, [ledger.round_id, link_id, number, case_id, a, b, text.a.n_masks, text.b.n_masks, now])
    return True
