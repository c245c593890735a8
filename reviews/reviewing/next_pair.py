"""Dealing a reviewer's next pair, or closing the round, inside the caller's transaction."""

from django.utils import timezone

from core.db import execute
from reviews.check_pairs import BETTER, WORSE
from reviews.dealing.adaptive import AdaptivePool
from reviews.reviewing.blind import Answer
from reviews.reviewing.round_contents import load_contents, load_pair_text
from reviews.reviewing.round_state import RoundState, Turn
from reviews.rounds import end_round, stop_round
from teams.audit import SYSTEM

_DEAL = """
    INSERT INTO reviews_assignment
        (round_id, link_id, pair_number, case_id, a, b, masks_a, masks_b, names_left, dealt_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


def move_on(state: RoundState, turn: Turn, answer: Answer) -> None:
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
    return is_last_in_hand and deal(state, link_id)


def deal(state: RoundState, link_id: str) -> bool:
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
