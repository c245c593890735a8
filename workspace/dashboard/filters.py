"""Choosing among a team's evaluations."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from pydantic import Field

from core import limits
from core.schema import Input
from evaluations.models import Candidate, Case, Evaluation, Tag
from teams.models import Team
from workspace.searching import Words, json_holds, text_holds

TAGS_OFFERED = 200
_EVALUATED = OuterRef("study_id"), OuterRef("dataset_version")


class EvaluationFilters(Input):
    q: Words = Field("", description="Part of an id, the prompt, or a name or tag that its row shows.")
    tag: list[Words] = Field([], max_length=limits.TAGS, description="Has each of these tags, in any case.")
    strategy: Words = Field("", description="One of its candidates has this strategy.")

    @property
    def in_use(self) -> bool:
        return bool(self.q or self.tag or self.strategy)


def matching_evaluations(team: Team, filters: EvaluationFilters) -> QuerySet[Evaluation, str]:
    """Their ids, newest first."""
    found = Evaluation.objects.filter(study__team=team)
    for tag in filters.tag:
        found = found.filter(id__in=Tag.objects.filter(folded=tag.casefold()).values("evaluation_id"))
    if filters.strategy:
        # Not `Exists`, which PostgreSQL turns into a slow join while its statistics lag behind an import.
        using = Candidate.objects.at(*_EVALUATED).filter(strategy=filters.strategy).values("id")[:1]
        found = found.alias(using=Subquery(using)).filter(using__isnull=False)
    if words := filters.q:
        candidate = text_holds("name", words) | text_holds("strategy", words) | json_holds("recipe", words)
        found = found.filter(
            text_holds("id", words)
            | text_holds("study__id", words)
            | text_holds("study__name", words)
            | Exists(Tag.objects.filter(text_holds("name", words), evaluation_id=OuterRef("id")))
            | Q(method__in=_methods_naming(team, words))
            | Exists(first_case().filter(json_holds("input", words)))
            | Exists(Candidate.objects.at(*_EVALUATED).filter(candidate))
        )
    return found.order_by("-created_at", "-id").values_list("id", flat=True)


def judge_names(method: dict[str, Any]) -> list[str]:
    return [f"{judge['provider']}:{judge['model']}" for judge in method["judges"]]


def _methods_naming(team: Team, words: str) -> list[dict[str, Any]]:
    """Many evaluations share a few methods, whose stored form also holds words that no row shows."""
    used = Evaluation.objects.filter(study__team=team).values_list("method", flat=True).distinct()
    return [
        method
        for method in used
        if any(
            words.casefold() in name.casefold()
            for name in [*judge_names(method), method["quality_metric"] or ""]
        )
    ]


def first_case() -> QuerySet[Case]:
    """In a subquery: the case whose input stands for the outer evaluation as its prompt."""
    ordered = Case.objects.at(*map(OuterRef, _EVALUATED)).order_by("position")
    return Case.objects.at(*_EVALUATED).filter(position=Subquery(ordered.values("position")[:1]))


def team_strategies(team: Team) -> list[str]:
    named = Candidate.objects.filter(study__team=team, strategy__isnull=False)
    return sorted(map(str, named.values_list("strategy", flat=True).distinct()), key=str.casefold)


def team_tags(team: Team) -> list[str]:
    names = Tag.objects.filter(evaluation__study__team=team).values_list("name", flat=True)
    return list(names.distinct().order_by("name")[:TAGS_OFFERED])
