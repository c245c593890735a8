"""Finding a team's taught judges, and sealing the version that a panel will use."""

from typing import TYPE_CHECKING, TypeVar

from django.db.models import QuerySet

from core.errors import BadInput, NotFound
from core.figures import listed
from core.values import storable
from evaluations.dataset import walk_cases
from evaluations.judging.panel import PINNED, TAUGHT, Judge, Panel
from evaluations.models import JudgeVersion, Study, TaughtJudge

if TYPE_CHECKING:  # It brings prompts and masking, which an evaluation without judges does not need.
    from evaluations.judging.lessons import Taught

P = TypeVar("P", bound=Panel)


def team_judges(team_id: str | None) -> QuerySet[TaughtJudge]:
    return TaughtJudge.objects.filter(team=team_id).select_related("study").order_by("name")


def team_versions(team_id: str) -> QuerySet[JudgeVersion]:
    versions = JudgeVersion.objects.filter(judge__team=team_id).select_related("judge__study")
    return versions.order_by("judge__name", "number")


def find_version(team_id: str | None, name: str, number: int | None = None) -> JudgeVersion:
    """The latest, unless a number is given, or `name` ends in `@NUMBER`."""
    if pinned := PINNED.fullmatch(name):
        name, number = pinned[1], int(pinned[2])
    name = storable(name.removeprefix(f"{TAUGHT}:"))
    versions = JudgeVersion.objects.filter(judge__team=team_id, judge__name=name).order_by("-number")
    if (
        found := (versions.filter(number=number) if number is not None else versions)
        .select_related("judge__study")
        .first()
    ):
        return found
    if versions.exists():
        raise NotFound(f"The taught judge {name!r} has no version {number}.")
    names = [one.name for one in team_judges(team_id)]
    there = f"The team has {listed(names)}" if names else "`evenhand teach` makes one"
    raise NotFound(f"There is no taught judge {name!r}: one goes with the study that taught it. {there}.")


def as_judge(version: JudgeVersion) -> Judge:
    seal = {"version": version.number, "base": version.base, "digest": version.digest}
    return Judge.model_validate({"provider": TAUGHT, "model": version.judge.name, **seal})


def sealed(panel: P, team_id: str | None) -> P:
    """With each taught judge's version filled in."""
    if not any(one.is_taught for one in panel.judges):
        return panel
    judges = [
        as_judge(_version(team_id, one)).model_copy(update={"lab": one.lab}) if one.is_taught else one
        for one in panel.judges
    ]
    return panel.model_copy(update={"judges": judges})


def lessons_of(panel: Panel, team_id: str | None) -> dict[str, "Taught"]:
    """By judge."""
    from evaluations.judging.lessons import Lesson, ready

    versions = {one.name: _version(team_id, one) for one in panel.judges if one.is_taught}
    return {name: ready(Lesson.model_validate(one.lesson), one.case_keys) for name, one in versions.items()}


def untaught_cases(study: Study, version: JudgeVersion) -> list[str]:
    from evaluations.judging.lessons import Taught

    taught, cases = Taught("", frozenset(version.case_keys)), walk_cases(study.id, study.dataset_version)
    return [case.id for case in cases if not taught.was_on(study.id, case.id, case.input)]


def _version(team_id: str | None, judge: Judge) -> JudgeVersion:
    try:
        found = find_version(team_id, judge.model, judge.version)
    except NotFound as error:
        raise BadInput(str(error), field="judges") from None
    if judge.digest not in (None, found.digest):
        cause = f"{judge.name} was deleted and taught anew since this method was sealed. Name it again"
        raise BadInput(cause, field="judges")
    return found
