"""Choosing among a study's cases. Each filter is one query that gives a set of case ids."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, Literal, cast

from django.db.models import Q, QuerySet
from pydantic import Field

from core import limits
from core.db import fetch, load_json
from core.schema import Input
from evaluations.dataset import IDS_PER_QUERY
from evaluations.models import Case, Output
from evaluations.stored_scores import QUALITIES, first_pass_quality
from evaluations.versioning.comparing import changed_cases
from workspace.explorer import said
from workspace.explorer.comparison import Comparison, Comparisons
from workspace.explorer.scope import Scope
from workspace.explorer.votes import VOTES_ON_SHOWN_TEXT, among_cases, select
from workspace.searching import Words, json_holds, text_holds

Kind = Literal["errors", "regressions", "disagreement", "flags"]


class CaseFilters(Input):
    evaluation: Words = Field(
        "", description="Whose scores to show. Default: the latest. `none`: today's outputs, unscored."
    )
    q: Words = Field("", description="Part of a case's id, input, context, reference, tags, output or error.")
    tag: list[Words] = Field([], max_length=limits.TAGS, description="Has each of these tags, in any case.")
    only: list[Kind] = Field([], description="Has each of these.")
    candidate: Words = Field("", description="For regressions: whose. Default: any candidate's.")
    against: Words = Field(
        "", description="For regressions: a candidate's name, another evaluation's id, or `ID:NAME`."
    )
    lost: Words = Field("", description="A vote went against this candidate.")
    lost_to: Words = Field("", description="That vote was for this candidate.")
    reason: Words = Field("", description="Part of that vote's reason, as it was written.")
    rating: Words = Field(
        "", description="Someone answered so: `safe=no`, `clear<3`, `faults=tone`. A name alone: in any way."
    )
    theme: Words = Field("", description="A model put a reason under this theme.")
    about: Words = Field("", description="For `rating` and `theme`: whose output.")

    @property
    def by_people(self) -> bool:
        return bool(self.lost or self.lost_to or self.reason or self.rating or self.theme)

    @property
    def in_use(self) -> bool:
        return bool(self.q or self.tag or self.only or self.by_people)


_BELOW_ITSELF = f"""
    SELECT case_id FROM ({QUALITIES}) q WHERE %(only)s IN ('', candidate) AND shown < reference - 1e-9
"""
_BELOW_CANDIDATE = f"""
    SELECT case_id FROM ({QUALITIES}) q GROUP BY case_id
    HAVING min(CASE WHEN %(only)s IN ('', candidate) THEN shown END)
        < max(CASE WHEN candidate = %(candidate)s THEN reference END) - 1e-9
"""

# People chose both ways on a pair, or one of them chose the output with the lower score.
_DISPUTED = f"""
    WITH pair AS (
        SELECT DISTINCT case_id, CASE choice WHEN 'a' THEN a ELSE b END AS winner,
            CASE choice WHEN 'a' THEN b ELSE a END AS loser
        FROM {VOTES_ON_SHOWN_TEXT} vote WHERE choice IN ('a', 'b') AND {{among}})
    SELECT case_id FROM pair
    WHERE (case_id, loser, winner) IN (SELECT case_id, winner, loser FROM pair)
        OR {first_pass_quality("pair.case_id", "pair.winner")}
            < {first_pass_quality("pair.case_id", "pair.loser")} - 1e-9
"""
_FLAGGED = f"SELECT case_id FROM {VOTES_ON_SHOWN_TEXT} vote WHERE (flag_a OR flag_b) AND {{among}}"


def comparison_of(scope: Scope, filters: CaseFilters) -> Comparison | None:
    if "regressions" not in filters.only or scope.evaluation is None:
        return None
    return Comparisons(scope).choose(filters.candidate, filters.against)


def matching_cases(scope: Scope, filters: CaseFilters, comparison: Comparison | None = None) -> Sequence[str]:
    """Their ids, in the study's order. With no filter it is a query, so a page reads only its own.

    A caller that has the filters' `comparison` gives it, to spare working it out again.
    """
    ordered = Case.objects.at(scope.study.id, scope.version).order_by("position")
    if not filters.in_use:
        return cast("Sequence[str]", ordered.values_list("case_id", flat=True))
    wanted: set[str] = set()
    for number, matches in enumerate(_filters(scope, filters, comparison or comparison_of(scope, filters))):
        wanted = wanted & matches(wanted) if number else matches(wanted)
        if not wanted:
            return []
    return [id for id in _case_ids(_among(ordered, wanted)) if id in wanted]


def _filters(
    scope: Scope, filters: CaseFilters, comparison: Comparison | None
) -> Iterator[Callable[[set[str]], set[str]]]:
    """Cheapest first. Each is given the cases that are still wanted, and need look at no others."""
    cases = Case.objects.at(scope.study.id, scope.version)
    outputs = Output.objects.at(scope.study.id, scope.version)
    if "flags" in filters.only:
        yield lambda ids: _found(_FLAGGED, scope, ids)
    if "errors" in filters.only:
        yield lambda ids: set(_case_ids(_among(outputs, ids).filter(digest="")))
    if filters.tag:
        yield lambda ids: _tagged(_among(cases, ids), {tag.casefold() for tag in filters.tag})
    if filters.lost or filters.lost_to or filters.reason:
        yield partial(said.voted_on, scope, lost=filters.lost, winner=filters.lost_to, words=filters.reason)
    if filters.rating:
        yield lambda _: said.rated_as(scope, filters.rating, filters.about)
    if filters.theme:
        yield lambda _: said.under_theme(scope, filters.theme, filters.about)
    if filters.q:
        yield lambda ids: _holding(filters.q, _among(cases, ids), _among(outputs, ids))
    if "disagreement" in filters.only:
        judged = [one.review_required for one in scope.result.candidates] if scope.result else []
        yield lambda ids: _found(_DISPUTED, scope, ids).union(*judged)
    if "regressions" in filters.only:
        yield lambda ids: _regressed(scope, comparison, filters.candidate, ids) if comparison else set()


def _among(rows: QuerySet[Any, Any], ids: set[str]) -> QuerySet[Any, Any]:
    return rows.filter(case_id__in=ids) if 0 < len(ids) <= IDS_PER_QUERY else rows


def _holding(words: str, cases: QuerySet[Case], outputs: QuerySet[Output]) -> set[str]:
    own = text_holds("case_id", words) | json_holds("input", words) | json_holds("reference", words)
    own |= json_holds("context", words) | (json_holds("tags", words) & ~Q(tags=[]))
    answered = json_holds("value", words) | text_holds("error", words)
    return {*_case_ids(cases.filter(own)), *_case_ids(outputs.filter(answered))}


def _tagged(cases: QuerySet[Case], tags: set[str]) -> set[str]:
    # Many cases share a few lists of tags, so each list is parsed once.
    rows = _rows(cases.exclude(tags=[]).values_list("case_id", "tags"))
    lists = {stored for _, stored in rows}
    fitting = {stored for stored in lists if tags <= {tag.casefold() for tag in load_json(stored)}}
    return {id for id, stored in rows if stored in fitting}


def _regressed(scope: Scope, comparison: Comparison, only: str, ids: set[str]) -> set[str]:
    other, candidate = comparison.reference
    sql = _BELOW_CANDIDATE if candidate else _BELOW_ITSELF
    finished = scope.evaluation and scope.evaluation.finished_at, other.finished_at
    asked = _query(sql, scope, ids, reference=other.id, candidate=candidate, only=only)
    found = set(_kept(*asked, finished))
    # Scores on two different questions say nothing of a fall.
    versions = sorted((other.dataset_version, scope.version))
    return found.difference(changed_cases(scope.study.id, *versions))


@lru_cache(maxsize=4)
def _kept(sql: str, params: tuple[tuple[str, object], ...], _finished: object) -> list[str]:
    """Scores stay as they were when their evaluation finished, so further pages need not compare them all."""
    return [row[0] for row in select(sql, dict(params))]


def _found(sql: str, scope: Scope, ids: set[str]) -> set[str]:
    sql, params = _query(sql, scope, ids)
    return {row[0] for row in select(sql, dict(params))}


def _query(
    sql: str, scope: Scope, ids: set[str], **params: object
) -> tuple[str, tuple[tuple[str, object], ...]]:
    shown = scope.evaluation.id if scope.evaluation else ""
    among, named = among_cases(ids)
    params.update(named, study=scope.study.id, version=scope.version, shown=shown)
    return sql.format(among=among), tuple(params.items())


def _case_ids(rows: QuerySet[Any]) -> list[str]:
    return [row[0] for row in _rows(rows.values_list("case_id"))]


def _rows(query: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """As the database gives them, without the ORM's work on each."""
    return fetch(*query.query.sql_with_params())
