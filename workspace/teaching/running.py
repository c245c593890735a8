"""The batch that teaches a judge and measures it, or measures a version again."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

from django.db.models import Max
from django.utils import timezone

from core import limits
from core.answers import answer_of
from core.db import write
from core.errors import BadInput, Conflict
from core.schema import Result
from core.values import as_text
from evaluations.deletion_marks import lock_study
from evaluations.judging import Judge, Panel
from evaluations.judging.guidelines import WANTED, drafting_calls, merging_call, read_guidelines, tidied
from evaluations.judging.lessons import Lesson, own_key, ready
from evaluations.judging.panel import TAUGHT
from evaluations.models import CallBatch, JudgeVersion, Study, TaughtJudge
from evaluations.providers.calls import Call, Reply
from evaluations.runs.calling.asking import Asker
from evaluations.runs.calling.known_replies import Question
from evaluations.runs.judges import Hearing, Judges
from evaluations.taught_judges import find_version
from reports.figures.scorers import add_verdict
from reviews.loading.current_votes import fairest
from reviews.stats.judges.results import Scorer
from reviews.stats.judges.taught_results import Gain, HeldOut
from workspace.teaching.material import Material, shown_examples
from workspace.teaching.sides import drawn_order, teaching_side

JOB = "teaching"
LEAST_CASES = 4


class Task(Result):
    """A batch's request. With a `version`, nothing is taught."""

    name: str
    base: str
    judge_mode: Literal["pointwise", "pairwise"]
    version: int | None = None


class Outcome(Result):
    name: str
    version: int


class Course:
    """One pass through the steps. Held-out cases are named only once the lesson is settled."""

    def __init__(self, study: Study, task: Task, *, store_sides: bool) -> None:
        self._task, self._base = task, Judge.model_validate(task.base)
        self._drafts: list[Call] = []
        if task.version:
            self.version = find_version(study.team_id, task.name, task.version)
            self._lesson = Lesson.model_validate(self.version.lesson)
            self._material = Material(study, self._lesson.question)
        else:
            _require_name(study, task.name)
            self._material = Material(study)
            self._begin(store_sides)
        keys, taught = self._material.keys, set(self.version.case_keys)
        held = {id for id, key in keys.items() if taught.isdisjoint([key, own_key(study.id, id)])}
        votes = fairest(one for one in self._material.votes if one.ballot.case in held)
        if not votes:
            raise Conflict("No vote stands on a case that it was not taught on. Open a round to get some.")
        drawn = sorted({one.ballot.case for one in votes}, key=lambda id: drawn_order(study, keys[id]))
        measured = set(drawn[: limits.MEASURED_CASES])
        self._votes = [one for one in votes if one.ballot.case in measured]
        self._held = [id for id in keys if id in held]

    def foreseen(self) -> list[Question]:
        """For an estimate, with made-up guidelines of the usual length."""
        if not self._task.version:
            self._lesson.guidelines = ["word " * 30] * WANTED
        merging = [merging_call(self._base, "", self._lesson.guidelines * len(self._drafts))]
        asking = [_question(call) for call in self._drafts + (merging if self._drafts[1:] else [])]
        return asking + [one for _, questions in self._hearings(self._judges()) for one in questions]

    def run(self, batch: CallBatch, asker: Asker) -> Callable[[], Outcome] | None:
        batch.calls_planned = len(self.foreseen())
        if not self._task.version:
            self._learn(asker)
        judges = self._judges()
        scorers = {name: Scorer(name) for name in (self._base.name, f"{TAUGHT}:{self._task.name}")}
        lengths, is_placeholder = Scorer("longer"), False
        for (case_id, hearings), replies in () if asker.capped else asker.answers(self._hearings(judges)):
            for entry in (entry for hearing in hearings for entry in judges.read(hearing, replies)):
                answer = as_text(answer_of(entry.output.value))
                lengths.scores[case_id, entry.output.candidate] = len(answer.strip())
                for verdict in entry.judged.verdicts if entry.judged else ():
                    shown = self._material.blinding.makers
                    add_verdict(scorers[verdict.judge], case_id, entry.output.candidate, verdict, shown)
                    is_placeholder |= verdict.placeholder
        if asker.capped:
            return None
        if is_placeholder:
            self._note("The demo provider is no model, so these figures mean nothing.")
        untaught, taught = scorers.values()
        self._measure(untaught, taught, lengths)
        return partial(store_version, batch.study, self._task.name, self.version)

    def _begin(self, store_sides: bool) -> None:
        material, study = self._material, self._material.study
        voted = {one.ballot.case for one in fairest(material.votes)}
        if len({material.keys[id] for id in voted}) < LEAST_CASES:
            raise BadInput(
                f"Teaching needs votes on at least {LEAST_CASES} different cases whose outputs are in the "
                "study, as half are held out. Open a round, or import votes and outputs."
            )
        with write():
            lock_study(study.id)
            taught = teaching_side(study, material.keys, voted, store=store_sides)
        if not (examples := material.examples(taught)):
            raise BadInput("A judge is taught from text, and these cases' inputs or outputs are media.")
        self._lesson = Lesson(question=material.said.question, examples=shown_examples(examples))
        self._drafts = drafting_calls(self._base, self._lesson.question, examples)
        self.version = JudgeVersion(
            base=self._task.base,
            judge_mode=self._task.judge_mode,
            case_ids=[id for id in material.keys if id in taught],
            case_keys=sorted({key for id in taught for key in (material.keys[id], own_key(study.id, id))}),
        )

    def _learn(self, asker: Asker) -> None:
        def ask(calls: Sequence[Call]) -> list[list[str]]:
            questions = {one.key: one for one in map(_question, calls)}
            [(_, replies)] = asker.answers([(None, list(questions.values()))])
            errors.extend(one.error for one in replies.values() if one.error)
            return [
                found
                for key, one in questions.items()
                if (found := read_guidelines(one.call, replies.get(key)))
            ]

        errors: list[str] = []
        drafts = ask(self._drafts)
        # Each draft's weightiest first, in case they cannot be merged.
        lines = list(tidied(one[place] for place in range(WANTED) for one in drafts if one[place:]))
        if drafts[1:]:
            [lines] = ask([merging_call(self._base, self._lesson.question, lines)]) or [lines[:WANTED]]
        self._lesson.guidelines = list(tidied(map(self._material.blinding.remark, lines)))
        self.version.lesson = self._lesson.model_dump(mode="json")
        self.version.digest = self._lesson.digest(self._task.base)
        if not lines:
            why = f" Its call failed: {errors[0]}" if errors else ""
            self._note(f"The model gave no usable guidelines, so the judge goes by examples alone.{why}")

    def _judges(self) -> Judges:
        seal = {"base": self._task.base, "digest": self._lesson.digest(self._task.base)}
        taught = Judge.model_validate({"provider": TAUGHT, "model": self._task.name, **seal})
        blinding = self._material.blinding
        panel = Panel(judges=[self._base, taught], judge_mode=self._task.judge_mode)
        panel = panel.model_copy(update={"mask": blinding.words})
        return Judges(
            panel, blinding.makers, None, self._material.study.id, {taught.name: ready(self._lesson)}
        )

    def _hearings(self, judges: Judges) -> Iterator[tuple[tuple[str, list[Hearing]], list[Question]]]:
        """Only what people voted on is judged."""
        pairs: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
        for ballot, _ in self._votes:
            pairs[ballot.case].add(tuple(sorted((ballot.a, ballot.b))))
        for case, outputs in self._material.outputs(pairs):
            alone = [tuple({name for pair in pairs[case.id] for name in pair})]
            hearings = [
                hearing
                for names in (sorted(pairs[case.id]) if self._task.judge_mode == "pairwise" else alone)
                for hearing in judges.hearings(
                    case, [(outputs[name][0], outputs[name][1]._replace(pass_number=1)) for name in names]
                )
            ]
            questions = {one.key: one for hearing in hearings for one in hearing.questions()}
            yield (case.id, hearings), list(questions.values())

    def _measure(self, untaught: Scorer, taught: Scorer, lengths: Scorer) -> None:
        # It needs numpy, which an estimate should not wait for.
        from reviews.stats.judges.taught import measure_gain

        gain = measure_gain([one.ballot for one in self._votes], untaught, taught, lengths)
        if not self._votes[0].is_fair:
            self._note(
                "The votes are on cases that were chosen, not sampled, so the figures hold only for them."
            )
        self.version.measured_at, self.version.measurement = timezone.now(), gain.model_dump(mode="json")
        self.version.held_out = HeldOut(
            dataset_version=self._material.version,
            cases=self._held,
            scores=[(*output, score) for output, score in taught.scores.items()],
            choices=[(one.case, one.a, one.b, one.choice) for one in taught.choices],
            first=gain.after,
            seen=self._material.said.seen(),
        ).model_dump(mode="json")

    def _note(self, text: str) -> None:
        self.version.notes = list(dict.fromkeys([*self.version.notes, text]))


def work(batch: CallBatch, asker: Asker) -> Callable[[], Outcome] | None:
    return Course(batch.study, Task.model_validate(batch.request), store_sides=True).run(batch, asker)


def store_version(study: Study, name: str, version: JudgeVersion) -> Outcome:
    """Inside `write()`, with the study locked. The latest lesson over again is no new version."""
    _require_name(study, name)
    judge, _ = TaughtJudge.objects.get_or_create(team_id=study.team_id, study=study, name=name)
    last: int = judge.versions.aggregate(last=Max("number"))["last"] or 0
    alike = judge.versions.filter(number=version.number or last, digest=version.digest)
    if same := alike.filter(case_keys=version.case_keys, judge_mode=version.judge_mode).first():
        if version.held_out:
            _measured_again(same, version)
        return Outcome(name=name, version=same.number)
    if version.number:
        raise Conflict(f"The taught judge {name!r} was deleted while it was being measured.")
    version.judge, version.number = judge, last + 1
    version.save()
    return Outcome(name=name, version=version.number)


def _measured_again(stored: JudgeVersion, new: JudgeVersion) -> None:
    """Later votes are still held against the first measurement, so that a decline cannot be absorbed."""
    old: dict[str, Any] = stored.held_out or {}
    held_out: dict[str, Any] = new.held_out or {}
    if old and old["seen"] != held_out["seen"] and Gain.model_validate(stored.measurement).gain_interval:
        held_out |= {"first": old["first"], "seen": old["seen"]}
    stored.held_out, stored.measurement, stored.measured_at = held_out, new.measurement, new.measured_at
    stored.notes = new.notes
    stored.save()


def _require_name(study: Study, name: str) -> None:
    if other := TaughtJudge.objects.filter(team=study.team_id, name=name).exclude(study=study).first():
        raise BadInput(f"is taken by a judge that the study {other.study.name!r} taught", field="name")


def _question(call: Call) -> Question:
    key = hashlib.sha256(f"{call.system}\n{call.text}".encode(errors="surrogatepass")).hexdigest()[:24]
    return Question(f"guidelines/{key}", call, _error_of)


def _error_of(reply: Reply) -> str | None:
    return reply.error
