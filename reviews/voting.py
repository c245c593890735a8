"""What a reviewer does with a link. Only blind types leave this module.

Looking writes nothing. A pair is dealt by the request that starts, joins or votes, in that request's one
transaction.
"""

from dataclasses import replace
from functools import cache
from typing import cast

from django.utils import timezone
from django.utils.translation import get_language

from core import limits
from core.db import dump_json, execute, fetch, write
from core.errors import BadInput, Conflict
from core.schema import Input, Name, parse, typed_reason
from core.tokens import keyed_digest, make_token, read_token
from core.values import Choice, Value
from reviews.access import Access, check_token, link_token, load_access
from reviews.blind import Answer, BlindPair, Brief, Outcome, OwnVote, Progress, Status, Visit
from reviews.check_pairs import BETTER, WORSE
from reviews.counting import name_key
from reviews.dealing.adaptive import AdaptivePool
from reviews.models import FurtherAnswer, Link, Vote
from reviews.questions import Entries, controls
from reviews.questions.pairwise import CONTROLS, check_choice
from reviews.round_contents import PairText, load_contents, load_pair_text
from reviews.round_state import RoundState, Turn, read_state
from reviews.rounds import end_round, stop_round
from reviews.wording import brief_in
from teams.audit import SYSTEM
from teams.models import Team
from teams.throttle import spend

VOTES_LISTED = 25
# In place of a choice, for an output that was shown alone. It is never a vote.
RATED = cast(Choice, "rated")
# A longer wait than this measures a break, not a judgement.
_LONGEST_ANSWER_SECONDS = 3600

_DEAL = """
    INSERT INTO reviews_assignment
        (round_id, link_id, pair_number, case_id, a, b, masks_a, masks_b, names_left, dealt_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""
_VOTE = """
    INSERT INTO reviews_vote
        (round_id, assignment_id, revision, choice, flag_a, flag_b, seconds, cast_at, reason)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
"""
_FURTHER = """
    INSERT INTO reviews_furtheranswer (round_id, vote_id, case_id, question, candidate, value) VALUES
"""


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
        sides = _sides_to_rate(state, turn)
    return replace(visit, pair=_blind_pair(access, turn, sides, revision=0))


def revisit(*, token: str, address: str, position: int | None = None) -> Visit:
    """An answered pair, by default the last, with a ticket that changes its vote.

    Failing that, what the link shows.
    """
    access = load_access(check_token(token, address))
    with read_state(access.round_id, access.quota_version) as state:
        visit = _visit(access, state)
        position = max(visit.changeable[-1:], default=0) if position is None else position
        turn = state.turns[access.link_id][position - 1] if position in visit.changeable else None
        sides = _sides_to_rate(state, turn) if turn else ""
    if turn is None:
        return visit_link(token=token, address=address)
    return replace(visit, status="pair", pair=_answered_pair(access, turn, sides))


def dealt_pair(link_id: str, position: int) -> BlindPair | None:
    """Any pair that the link was dealt, with its vote if it has one. For the team's side of a workbook."""
    access = load_access(link_id)
    with read_state(access.round_id, access.quota_version) as state:
        if position > len(state.turns[link_id]):
            return None
        turn = state.turns[link_id][position - 1]
        sides, is_answered = _sides_to_rate(state, turn), turn.n_answers
    return (
        _answered_pair(access, turn, sides) if is_answered else _blind_pair(access, turn, sides, revision=0)
    )


def is_standing_answer(link_id: str, pair: BlindPair, answer: Answer) -> bool:
    """Whether storing this answer to the pair would change nothing."""
    access = load_access(link_id)
    with read_state(access.round_id, access.quota_version) as state:
        turn = state.turns[link_id][pair.position - 1]
        new, old = (
            one and (replace(one, further={}), _further_answers(state, turn, one))
            for one in (answer, pair.answer)
        )
    return new == old


def _answered_pair(access: Access, turn: Turn, sides: str) -> BlindPair:
    questions = load_contents(access.round_id).brief.more_questions
    vote = Vote.objects.filter(assignment_id=turn.assignment_id).latest("revision")
    stored = {(one.question, one.candidate): one.value for one in FurtherAnswer.objects.filter(vote=vote)}
    outputs = cache(_pair_text(access.round_id, turn).output_on)
    further = {
        name: question.as_entered(value, outputs(side))
        for question, name, side, _ in controls(questions, sides, {})
        if (value := stored.get((question.name, turn.candidate_on(side)))) is not None
    }
    pair = _blind_pair(access, turn, sides, revision=vote.revision + 1)
    return replace(pair, answer=_as_answer(vote, further))


def revisit_form(*, token: str, address: str, ticket: str) -> Visit | None:
    """The pair that a form was for, while that form can still be sent."""
    try:
        position, _ = _read_ticket(check_token(token, address), ticket)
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
    standing = {vote.assignment_id: _as_answer(vote, {}) for vote in votes.order_by("revision")}
    listed = (
        OwnVote(position, _pair_text(access.round_id, turn).input, standing[turn.assignment_id])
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
                _deal(state, link.id)
    return link_token(link.id)


def start_reviewing(*, token: str, address: str) -> None:
    """Deal the reviewer a pair, unless they have one."""
    link_id = check_token(token, address)
    with write():
        access = load_access(link_id, lock=True)
        if access.kind != "shared" and access.standing() == "open":
            with read_state(access.round_id, access.quota_version) as state:
                if state.open_turn(link_id) is None:
                    _deal(state, link_id)


def deal_ahead(link_id: str, most: int) -> None:
    """Deal until the link has this many pairs in hand. Each is a transaction, so that no vote waits."""
    while True:
        with write():
            access = load_access(link_id, lock=True)
            if access.standing() != "open":
                return
            with read_state(access.round_id, access.quota_version) as state:
                in_hand = len(state.turns[link_id]) - state.n_answered(link_id)
                if in_hand >= most or not _deal(state, link_id):
                    return


def cast_vote(*, token: str, address: str, ticket: str, answer: Answer, timed: bool = True) -> Outcome:
    """Store an answer to the pair that the ticket names, and deal the next."""
    link_id = check_token(token, address)
    position, revision = _read_ticket(link_id, ticket)
    with write():
        access = load_access(link_id, lock=True)
        answer = _checked(answer, load_contents(access.round_id).brief)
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
            further = _further_answers(state, turn, answer)
            if not turn.b:
                answer = Answer(RATED if further else "skip")
            _store(access, turn, answer, further, timed)
            if access.standing() == "open":
                _move_on(state, turn, answer)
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
        brief_in(access.round_id, get_language()),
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


def _sides_to_rate(state: RoundState, turn: Turn) -> str:
    questions = load_contents(state.round_id).brief.more_questions
    return state.new_outputs(turn) if any(one.about_output for one in questions) else ""


def _as_answer(vote: Vote, further: Entries) -> Answer:
    return Answer(cast(Choice, vote.choice), vote.reason or "", vote.flag_a, vote.flag_b, further)


def _pair_text(round_id: str, turn: Turn) -> PairText:
    return load_pair_text(round_id, turn.pair_number, turn.case_id, turn.a, turn.b)


def _blind_pair(access: Access, turn: Turn, sides: str, *, revision: int) -> BlindPair:
    text, position = _pair_text(access.round_id, turn), turn.position
    ticket = make_token(f"ticket {access.link_id}", f"{position}-{revision}-")
    return BlindPair(
        ticket,
        position,
        text.input,
        text.reference,
        text.a.value,
        text.b.value,
        sides,
        context=text.context,
        support=text.support,
        sides_read=turn.sides_read,
    )


def _read_ticket(link_id: str, ticket: str) -> tuple[int, int]:
    """Which of the reviewer's pairs a form was for, and how many answers that pair had by then."""
    text = read_token(f"ticket {link_id}", ticket)
    if text is None:
        raise BadInput("This form does not belong to this link. Open your link again.", field="ticket")
    position, revision, _ = text.split("-")
    return int(position), int(revision)


def _checked(answer: Answer, brief: Brief) -> Answer:
    if not brief.question:
        return answer
    try:
        check_choice(answer.choice)
    except ValueError as error:
        raise BadInput(str(error), field="choice") from None
    asked = {question.name for question in brief.more_questions}
    if any(any(answer.further.get(name, ())) for name in CONTROLS if name not in asked):
        raise BadInput("there are more choices than questions", field="choice")
    return replace(answer, reason=typed_reason(answer.reason))


def _further_answers(state: RoundState, turn: Turn, answer: Answer) -> list[tuple[str, str | None, Value]]:
    """Each question's name, the candidate that it is about, and what its kind makes of the answer."""
    questions = load_contents(state.round_id).brief.more_questions
    if not questions:
        return []
    outputs = cache(_pair_text(state.round_id, turn).output_on)
    given: list[tuple[str, str | None, Value]] = []
    for question, name, side, entered in controls(questions, _sides_to_rate(state, turn), answer.further):
        try:
            value = question.check(entered, outputs(side))
        except ValueError as error:
            raise BadInput(str(error), field=name if side else "choice") from None
        if value is not None:
            given.append((question.name, turn.candidate_on(side), value))
    return given


def _store(
    access: Access, turn: Turn, answer: Answer, further: list[tuple[str, str | None, Value]], timed: bool
) -> None:
    now = timezone.now().timestamp()
    seconds = now - turn.dealt_at
    timed = timed and not turn.n_answers and 0 <= seconds <= _LONGEST_ANSWER_SECONDS
    place = [access.round_id, turn.assignment_id, turn.n_answers]
    said = [
        answer.choice,
        answer.flag_a,
        answer.flag_b,
        seconds if timed else None,
        now,
        answer.reason or None,
    ]
    if not further:
        execute(_VOTE, [*place, *said])
        return
    [(vote_id,)] = fetch(f"{_VOTE} RETURNING id", [*place, *said])
    rows = [
        (access.round_id, vote_id, turn.case_id, name, about, dump_json(one)) for name, about, one in further
    ]
    execute(
        _FURTHER + ", ".join(["(%s, %s, %s, %s, %s, %s)"] * len(rows)), [one for row in rows for one in row]
    )


def _move_on(state: RoundState, turn: Turn, answer: Answer) -> None:
    """Deal the next pair after a first answer, or close the round after its last."""
    pool = state.pool
    if turn.is_check:
        _deal_next(state, turn)
    elif isinstance(pool, AdaptivePool):
        # The state reads this answer only once it is committed.
        with pool.tournament.supposing(turn.hold, state.as_counted(turn, answer.choice)):
            stop = pool.tournament.stop()
            if not stop and not _deal_next(state, turn):
                stop = pool.stop_if_exhausted(apart_from=turn.hold)
        if stop:
            stop_round(load_contents(state.round_id).round, stop)
    elif not _deal_next(state, turn) and pool.is_complete_after(*turn.hold, state.gain(turn, answer.choice)):
        end_round(load_contents(state.round_id).round, ending="complete", actor=SYSTEM)


def _deal_next(state: RoundState, answered: Turn) -> bool:
    link_id = answered.link_id
    is_last_in_hand = not answered.n_answers and len(state.turns[link_id]) - state.n_answered(link_id) == 1
    return is_last_in_hand and _deal(state, link_id)


def _deal(state: RoundState, link_id: str) -> bool:
    number = state.choose(link_id)
    if number is None:
        return False
    if number < 0:
        case_id, (a, b) = "", state.check_sides.draw(BETTER, WORSE)
    else:
        case_id, one, other = state.pair(number)
        a, b = state.sides.draw(one, other) if other else (one, other)
    text = load_pair_text(state.round_id, number, case_id, a, b)
    now = timezone.now().timestamp()
    masks = text.a.n_masks, text.b.n_masks, "\n".join(sorted(text.a.left | text.b.left)) or None
    execute(_DEAL, [state.round_id, link_id, number, case_id, a, b, *masks, now])
    return True
