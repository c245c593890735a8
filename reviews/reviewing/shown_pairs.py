"""A dealt pair as its reviewer gets it: blind, with any answer so far, and with its form's ticket."""

from dataclasses import replace
from functools import cache
from typing import cast

from core.errors import BadInput
from core.tokens import make_token, read_token
from core.values import Choice
from reviews.models import FurtherAnswer, Vote
from reviews.questions import Entries, controls
from reviews.reviewing.access import Access
from reviews.reviewing.blind import Answer, BlindPair
from reviews.reviewing.round_contents import PairText, load_contents, load_pair_text
from reviews.reviewing.round_state import RoundState, Turn


def answered_pair(access: Access, turn: Turn, sides: str) -> BlindPair:
    questions = load_contents(access.round_id).brief.more_questions
    vote = Vote.objects.filter(assignment_id=turn.assignment_id).latest("revision")
    stored = {(one.question, one.candidate): one.value for one in FurtherAnswer.objects.filter(vote=vote)}
    outputs = cache(pair_text(access.round_id, turn).output_on)
    further = {
        name: question.as_entered(value, outputs(side))
        for question, name, side, _ in controls(questions, sides, {})
        if (value := stored.get((question.name, turn.candidate_on(side)))) is not None
    }
    pair = blind_pair(access, turn, sides, revision=vote.revision + 1)
    return replace(pair, answer=as_answer(vote, further))


def sides_to_rate(state: RoundState, turn: Turn) -> str:
    questions = load_contents(state.round_id).brief.more_questions
    return state.new_outputs(turn) if any(one.about_output for one in questions) else ""


def as_answer(vote: Vote, further: Entries) -> Answer:
    return Answer(cast(Choice, vote.choice), vote.reason or "", vote.flag_a, vote.flag_b, further)


def pair_text(round_id: str, turn: Turn) -> PairText:
    return load_pair_text(round_id, turn.pair_number, turn.case_id, turn.a, turn.b)


def blind_pair(access: Access, turn: Turn, sides: str, *, revision: int) -> BlindPair:
    text, position = pair_text(access.round_id, turn), turn.position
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


def read_ticket(link_id: str, ticket: str) -> tuple[int, int]:
    """Which of the reviewer's pairs a form was for, and how many answers that pair had by then."""
    text = read_token(f"ticket {link_id}", ticket)
    if text is None:
        raise BadInput("This form does not belong to this link. Open your link again.", field="ticket")
    position, revision, _ = text.split("-")
    return int(position), int(revision)
