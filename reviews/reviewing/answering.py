"""Checking and storing a reviewer's answer, inside the caller's transaction."""

from dataclasses import replace
from functools import cache, partial

from django.utils import timezone

from core.db import dump_json, execute, fetch
from core.errors import BadInput
from core.schema import typed_reason
from core.values import Value
from reviews.dealing.singles import NOBODY
from reviews.questions import controls
from reviews.questions.output_text import OutputText
from reviews.questions.pairwise import CONTROLS, check_choice
from reviews.reviewing.access import Access
from reviews.reviewing.blind import Answer, Brief
from reviews.reviewing.round_contents import load_contents, load_pair_text
from reviews.reviewing.round_state import RoundState, Turn
from reviews.reviewing.shown_pairs import pair_text, sides_to_rate

# A longer wait than this measures a break, not a judgement.
_LONGEST_ANSWER_SECONDS = 3600
_VOTE = """
    INSERT INTO reviews_vote
        (round_id, assignment_id, revision, choice, flag_a, flag_b, seconds, cast_at, reason)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
"""
_FURTHER = """
    INSERT INTO reviews_furtheranswer (round_id, vote_id, case_id, question, candidate, value) VALUES
"""


def checked_answer(answer: Answer, brief: Brief) -> Answer:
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


def further_answers(state: RoundState, turn: Turn, answer: Answer) -> list[tuple[str, str | None, Value]]:
    """Each question's name, the candidate that it is about, and what its kind makes of the answer."""
    questions = load_contents(state.round_id).brief.more_questions
    if not questions:
        return []
    outputs = cache(partial(_outputs_on, state.round_id, turn))
    given: list[tuple[str, str | None, Value]] = []
    for question, name, side, entered in controls(questions, sides_to_rate(state, turn), answer.further):
        for candidate, output in outputs(side):
            try:
                value = question.check(entered, output)
            except ValueError as error:
                raise BadInput(str(error), field=name if side else "choice") from None
            if value is not None:
                given.append((question.name, candidate, value))
    return given


def _outputs_on(round_id: str, turn: Turn, side: str) -> list[tuple[str | None, OutputText]]:
    """The output on a side, and its twins, whose white space may put a mark at another place."""
    candidate = turn.candidate_on(side)
    twins = load_contents(round_id).layout.twins(turn.case_id, candidate) if candidate else []
    texts = ((name, load_pair_text(round_id, turn.pair_number, turn.case_id, name, NOBODY)) for name in twins)
    own = candidate, pair_text(round_id, turn).output_on(side)
    return [own, *((name, text.output_on("a")) for name, text in texts)]


def store_answer(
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
