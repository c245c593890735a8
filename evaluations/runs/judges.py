"""Putting a case's outputs to the panel."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from core.answers import answer_of, plain_input
from core.media import without_media
from evaluations.judging import Panel
from evaluations.judging.blind import BlindCase, Blinded, blind_output, with_context
from evaluations.judging.lessons import Taught
from evaluations.judging.planning import JudgeCall, plan_calls
from evaluations.judging.replies import failure_of, read_verdicts
from evaluations.names.masking import Masker, names_of
from evaluations.providers.calls import Reply
from evaluations.readers.rows import CaseRow, OutputRow
from evaluations.runs.attachments import attachments
from evaluations.runs.calling.known_replies import Question
from evaluations.runs.scores import Entry, Judged


class Hearing(NamedTuple):
    """One case in one pass: the outputs that are judged together, and those that failed."""

    answered: list[Entry]
    failed: list[Entry]
    blinded: list[Blinded]
    planned: list[JudgeCall]
    salt: str
    taught_on: Collection[str] = ()
    """The judges that were taught on this case."""

    def questions(self) -> list[Question]:
        number = self.salt.partition("/")[0]
        return [
            Question(f"{one.key}/{self.salt}", one.call, partial(failure_of, one), f"{one.key}/{number}")
            for one in self.planned
        ]


class Judges:
    """`makers` holds each candidate's model, if known. `repeats` are the passes of those judged again."""

    def __init__(
        self,
        panel: Panel,
        makers: Mapping[str, str | None],
        repeats: Mapping[str, int] | None = None,
        study_id: str | None = None,
        lessons: Mapping[str, Taught] | None = None,
    ) -> None:
        self._lessons = lessons or {}
        self._panel, self._repeats, self._study_id = panel, repeats or {}, study_id
        self._order = {name: place for place, name in enumerate(makers)}
        self._masker = Masker(names_of(makers.items()), panel.mask)

    def hearings(self, case: CaseRow, outputs: Iterable[tuple[int, OutputRow]]) -> Iterator[Hearing]:
        passes: defaultdict[int, list[Entry]] = defaultdict(list)
        for id, output in sorted(outputs, key=lambda found: self._order[found[1].candidate]):
            for again in range(self._repeats.get(output.candidate, 1)):
                number = output.pass_number + again
                passes[number].append(Entry(id, output, number, case.reference))
        media = attachments(self._study_id, [case.input, case.reference], blind=True)
        blind = BlindCase(
            without_media(plain_input(case.input)), without_media(plain_input(case.reference)), media
        )
        blind = with_context(blind, case.context, self._masker)
        taught_on = [
            name for name, one in self._lessons.items() if one.was_on(self._study_id, case.id, case.input)
        ]
        for number, entries in sorted(passes.items()):
            answered = [one for one in entries if one.output.error is None]
            blinded = [self._blind(blind, one.output) for one in answered]
            salt = f"{number}/{case.id}"
            names = [one.output.candidate for one in answered]
            planned = plan_calls(
                self._panel,
                blind,
                [one.output for one in blinded],
                salt=salt,
                candidates=names,
                lessons=self._lessons,
            )
            failed = [one for one in entries if one.output.error is not None]
            yield Hearing(answered, failed, blinded, planned if answered else [], salt, taught_on)

    def read(self, hearing: Hearing, replies: Mapping[str, Reply]) -> Sequence[Entry]:
        """The hearing's entries, each with what the judges said."""
        by_call = {key.partition("/")[0]: reply for key, reply in replies.items()}
        names = [one.output.candidate for one in hearing.answered]
        verdicts = read_verdicts(hearing.planned, by_call, candidates=names, panel=self._panel)
        for verdict in (one for said in verdicts for one in said if one.judge in hearing.taught_on):
            verdict.taught_on = True
        judged = [
            entry._replace(
                judged=Judged(verdicts=said, evidence_notes=shown.notes or None, n_masks=shown.n_masks)
            )
            for entry, said, shown in zip(hearing.answered, verdicts, hearing.blinded, strict=True)
        ]
        return [*judged, *hearing.failed]

    def _blind(self, case: BlindCase, output: OutputRow) -> Blinded:
        details, answer = output.details or {}, answer_of(output.value)
        return blind_output(
            self._panel,
            case,
            without_media(answer),
            candidate=output.candidate,
            masker=self._masker,
            evidence=details.get("evidence"),
            sources=details.get("sources"),
            revision=details.get("call", {}).get("revision"),
            media=attachments(self._study_id, answer, blind=True),
        )
