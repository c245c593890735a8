"""A team's studies, with how much each holds."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import NullIf

from approvals.models import Decision
from evaluations.models import Candidate, Case, Evaluation, Study
from reviews.models import Round, open_rounds, review_rounds
from teams.models import Team
from workspace.dashboard.filters import EvaluationFilters
from workspace.searching import text_holds


def matching_studies(team: Team, words: str) -> QuerySet[Study]:
    """Newest first."""
    found = team.studies.order_by("-created_at", "-id")
    return found.filter(text_holds("name", words) | text_holds("id", words)) if words else found


def unevaluated_studies(team: Team, words: str) -> QuerySet[Study]:
    """Those that no line of the dashboard leads to, such as a study of votes alone."""
    return matching_studies(team, words).filter(~Exists(Evaluation.objects.filter(study_id=OuterRef("id"))))


def studies_beside(team: Team, filters: EvaluationFilters) -> QuerySet[Study]:
    """The unevaluated ones that the dashboard's filters let through."""
    found = unevaluated_studies(team, filters.q)
    return found.none() if filters.tag or filters.strategy else found


def described_studies(ids: Sequence[str]) -> list[Any]:
    """The studies with their counts, newest first, in one query."""
    own = {"study_id": OuterRef("id")}
    now = OuterRef("id"), OuterRef("dataset_version")
    decisions = Decision.objects.filter(**own).order_by("-number")
    studies = Study.objects.filter(id__in=ids).annotate(
        n_cases=NullIf(_count(Case.objects.at(*now)), 0),
        n_candidates=_count(Candidate.objects.at(*now)),
        n_evaluations=_count(Evaluation.objects.filter(**own)),
        n_reviews=_count(Round.objects.filter(review_rounds(), **own)),
        review_open=Exists(Round.objects.filter(open_rounds(), **own)),
        outcome=Subquery(decisions.values("outcome")[:1]),
        winner=Subquery(decisions.values("winner")[:1]),
    )
    return list(studies.order_by("-created_at", "-id"))


def _count(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.annotate(n=Func("pk", function="COUNT", output_field=IntegerField())).values("n"))
