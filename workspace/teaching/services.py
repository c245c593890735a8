"""What the command line, the API and the pages do with taught judges."""

import secrets
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from core import limits
from core.db import write
from core.errors import BadInput, Conflict
from core.schema import Input, Text
from evaluations.dataset import candidate_names
from evaluations.deletion_marks import lock_study
from evaluations.judging import Judge
from evaluations.judging.guidelines import tidied
from evaluations.judging.lessons import Example, Lesson
from evaluations.judging.panel import PINNED, UntaughtJudge
from evaluations.models import CallBatch, JudgeVersion, Study, TaughtJudge
from evaluations.runs import batches
from evaluations.runs.estimating import DryRun
from evaluations.runs.preflight_calls import who_sees
from evaluations.taught_judges import find_version, untaught_cases
from reviews.loading.current_votes import CHECKING_A_JUDGE
from reviews.models import Round
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from reviews.stats.judges.taught_results import CHECK_CASES, Gain
from teams.audit import Actor, log_event
from workspace.teaching.material import Blinding
from workspace.teaching.running import JOB, Course, Task, store_version

JudgeName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.NAME_CHARACTERS)
]


class Spending(batches.Spending):
    fresh: bool = False
    """Ask again, though the team has verdicts on the same prompts."""


class Teaching(Spending):
    name: JudgeName
    """It is then the judge `taught:NAME`. A name that the study has used gets a new version."""
    judge: UntaughtJudge
    """The model to teach, which also draws up the guidelines."""
    judge_mode: Literal["pointwise", "pairwise"] = "pointwise"
    """How it is measured. Choose the mode in which you will use it."""

    @field_validator("name")
    @classmethod
    def _fits_an_address(cls, name: str) -> str:
        if not (name[0].isalnum() and all(letter.isalnum() or letter in " ._-" for letter in name)):
            raise ValueError("must begin with a letter or a digit, and may also have spaces, . _ and -")
        return name

    def task(self) -> Task:
        return Task(name=self.name, base=self.judge.name, judge_mode=self.judge_mode)


class Edit(Input):
    guidelines: list[Text] | None = Field(None, max_length=limits.GUIDELINES)
    """In place of the present ones."""
    drop_examples: list[int] = Field(default_factory=list)
    """By number, from 1."""


class Taught(Gain):
    """One version of a taught judge. Its figures are null until it is measured."""

    name: str
    version: int
    study_id: str
    base: str
    judge_mode: str
    edited: bool
    created_at: datetime
    measured_at: datetime | None
    summary: str
    notes: list[str]
    taught_cases: list[str]
    held_out_cases: list[str]
    question: str
    guidelines: list[str]
    examples: list[Example]


def describe(version: JudgeVersion) -> Taught:
    gain, notes = Gain.model_validate(version.measurement or {}), list(version.notes)
    others = version.judge.versions.exclude(id=version.id).exclude(measured_at=None)
    if version.measured_at and others.exists():
        notes.append(
            "Other versions were measured on the same held-out cases. The best of several looks better "
            "than it is, so test the one that you keep on new votes."
        )
    return Taught(
        **dict(gain),
        **version.lesson,
        **{
            name: getattr(version, name)
            for name in ("base", "judge_mode", "edited", "created_at", "measured_at")
        },
        name=version.judge.name,
        version=version.number,
        study_id=version.judge.study_id,
        summary=gain.finding() if version.measured_at else "This version has not been measured.",
        notes=notes,
        taught_cases=version.case_ids,
        held_out_cases=version.held_out["cases"] if version.held_out else [],
    )


def measuring(version: JudgeVersion) -> Task:
    given = {"name": version.judge.name, "base": version.base, "judge_mode": version.judge_mode}
    return Task.model_validate(given | {"version": version.number})


def disclosure(task: Task) -> str:
    where = who_sees([Judge.model_validate(task.base)])
    return f"The cases, their outputs and the experts' votes and words will be sent to {where}."


def estimate(*, study: Study, task: Task, spending: Spending) -> DryRun:
    """Preflight talks to the provider, so call this outside `write()`."""
    questions = Course(study, task, store_sides=False).foreseen()
    return batches.estimate_batch(study, JOB, task, spending, questions, fresh=spending.fresh)


def start(*, study: Study, task: Task, spending: Spending, in_server: bool) -> CallBatch:
    return batches.start_batch(study, JOB, task, spending, in_server=in_server, fresh=spending.fresh)


def taught_by(batch: CallBatch) -> JudgeVersion | None:
    """`None` until it is complete, and once the judge is deleted."""
    if not batch.result:
        return None
    made = {"judge__name": batch.result["name"], "number": batch.result["version"]}
    return JudgeVersion.objects.filter(judge__study=batch.study_id, **made).select_related("judge").first()


def edit(*, version: JudgeVersion, changes: Edit) -> JudgeVersion:
    """A new version, which is not yet measured. Names in the guidelines are masked."""
    study, lesson = version.judge.study, Lesson.model_validate(version.lesson)
    if unknown := [one for one in changes.drop_examples if not 1 <= one <= len(lesson.examples)]:
        raise BadInput(f"there is no example {unknown[0]}", field="drop_examples")
    lesson.examples = [one for at, one in enumerate(lesson.examples, 1) if at not in changes.drop_examples]
    if changes.guidelines is not None:
        if any(len(line) > limits.GUIDELINE_CHARACTERS for line in changes.guidelines):
            cause = f"each can have at most {limits.GUIDELINE_CHARACTERS} characters"
            raise BadInput(cause, field="guidelines")
        lesson.guidelines = list(tidied(map(Blinding(study).remark, changes.guidelines)))
    if not (lesson.guidelines or lesson.examples):
        raise BadInput("keep at least one guideline or example", field="guidelines")
    kept = {name: getattr(version, name) for name in ("base", "judge_mode", "case_ids", "case_keys")}
    edited = JudgeVersion(
        **kept, edited=True, lesson=lesson.model_dump(mode="json"), digest=lesson.digest(version.base)
    )
    with write():
        lock_study(study.id)
        stored = store_version(study, version.judge.name, edited)
    return find_version(study.team_id, stored.name, stored.version)


def open_check_round(*, study: Study, version: JudgeVersion, actor: Actor) -> Round:
    """One vote on each of a few cases that it was not taught on, between the two newest candidates."""
    if not (cases := untaught_cases(study, version)):
        raise Conflict("It was taught on every case of this study. Import new cases to test it on.")
    plan = RoundPlan(
        cases=cases,
        candidates=candidate_names(study.id, study.dataset_version)[-2:],
        sample=CHECK_CASES,
        seed=secrets.randbits(31),
        votes_per_pair=1,
        question=version.lesson["question"],
        mask=Blinding(study).words,
    )
    round = open_round(study=study, plan=plan, actor=actor)
    if not round.sampled:
        round.chosen_because = CHECKING_A_JUDGE
        with write():
            round.save(update_fields=["chosen_because"])
    return round


def whole_judge(team_id: str, name: str) -> TaughtJudge:
    judge = find_version(team_id, name).judge
    if PINNED.fullmatch(name):
        raise BadInput("A judge is deleted with all its versions, so name it without one.")
    return judge


def delete_judge(*, judge: TaughtJudge, actor: Actor) -> None:
    """Every version, and the replies that were stored in teaching it. Evaluations keep their scores."""
    with write():
        lock_study(judge.study_id)
        own = [one for one in judge.study.batches.filter(job=JOB) if one.request["name"] == judge.name]
        if any(map(batches.is_batch_running, own)):
            raise Conflict("It is being taught or measured. Wait for that, or cancel it.")
        CallBatch.objects.filter(id__in=[one.id for one in own]).delete()
        log_event(team_id=judge.team_id, actor=actor, action="judge.deleted", study_id=judge.study_id)
        judge.delete()
