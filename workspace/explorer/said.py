"""Finding cases by what people said of them: who lost, the words of a reason, a rating, a theme."""

import operator
from collections.abc import Callable, Iterator

from core.errors import BadInput
from core.values import Value
from reports.loading.judges import changed_outputs
from reports.why.loading import Subject
from reports.why.themes import explain
from reviews.loading.evidence import ratings_on
from reviews.loading.rounds import bare_facts
from reviews.stats.current_ratings import current_ratings
from reviews.stats.rating_results import RatedQuestion
from workspace.explorer.ratings import rating_rounds
from workspace.explorer.scope import Scope
from workspace.explorer.votes import VOTES_ON_SHOWN_TEXT, among_cases, select

_VOTES = f"""
    SELECT case_id, reason FROM {VOTES_ON_SHOWN_TEXT} vote
    WHERE {{among}} AND (%(words)s = '' OR reason <> '') AND (%(lost)s = '' AND %(winner)s = ''
        OR choice = 'a' AND %(lost)s IN ('', b) AND %(winner)s IN ('', a)
        OR choice = 'b' AND %(lost)s IN ('', a) AND %(winner)s IN ('', b))
"""
_COMPARE = {"=": operator.eq, "<": operator.lt, ">": operator.gt}


def voted_on(scope: Scope, ids: set[str], *, lost: str, winner: str, words: str) -> set[str]:
    """One vote must meet them all."""
    among, named = among_cases(ids)
    params = {
        "study": scope.study.id,
        "version": scope.version,
        "lost": lost,
        "winner": winner,
        "words": words,
    }
    rows, folded = select(_VOTES.format(among=among), params | named), words.casefold()
    return {case for case, reason in rows if not words or folded in reason.casefold()}


def rated_as(scope: Scope, wanted: str, candidate: str) -> set[str]:
    rounds = rating_rounds(scope.study)
    names = {asked.question for round in rounds for asked in round.rated_questions()}
    fitting = [one for one in names if wanted == one or wanted.startswith(tuple(one + s for s in _COMPARE))]
    if not fitting:
        raise BadInput("must begin with the name of a question about one output", field="rating")
    name, reviews = max(fitting, key=len), []
    for round in rounds:
        facts = bare_facts(round)
        facts.rated_questions = [one for one in facts.rated_questions if one.question == name]
        facts.given_ratings = ratings_on(round, name) if facts.rated_questions else []
        facts.replaced = list(changed_outputs(scope.study, round.dataset_version, scope.version))
        reviews.append(facts)
    found: set[str] = set()
    for asked, ratings, _ in current_ratings(reviews):
        holds = _test(asked, wanted[len(name) :])
        found.update(one.case for one in ratings if candidate in ("", one.candidate) and holds(one.value))
    return found


def under_theme(scope: Scope, theme: str, candidate: str) -> set[str]:
    why = explain(scope.study, Subject(candidate=candidate or None))
    return {one.case for one in why.reasons if one.theme == theme}


def offered_ratings(scope: Scope) -> dict[str, str]:
    """Each filter for a menu, with its words."""
    asked = (one for round in rating_rounds(scope.study) for one in round.rated_questions())
    return {one.question + test: f"{one.question}: {words}" for one in asked for test, words in _offered(one)}


def _offered(asked: RatedQuestion) -> Iterator[tuple[str, str]]:
    yield "", "any answer"
    answers = ["no", "yes"] if asked.type == "yes_no" else asked.options
    yield from ((f"={one}", one) for one in answers)
    if asked.type == "scale":
        low, high = asked.scale
        steps = min(10, max(1, round(high - low)))
        points = (f"{low + (high - low) * step / steps:g}" for step in range(1, steps + 1))
        yield from ((f"<{one}", f"under {one}") for one in points)
        yield f"={high:g}", f"{high:g}"


def _test(asked: RatedQuestion, test: str) -> Callable[[Value], bool]:
    sign, wanted, kind = test[:1], test[1:], asked.kind
    if not test:
        return lambda _: True
    if sign == "=" and asked.options:
        return lambda value: wanted in kind.labels_in(value)
    try:
        point = float({"no": "0", "yes": "1"}.get(wanted.casefold(), wanted))
    except ValueError:
        raise BadInput(f"{wanted!r} is not yes, no, a number or a label", field="rating") from None
    return lambda value: (given := kind.measure(value)) is not None and _COMPARE[sign](given, point)
