"""Several files' batches as one, so that they are stored together or not at all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from core import limits
from core.values import as_text
from evaluations.readers.candidates import look_alike_note
from evaluations.readers.cells import check_candidate_count, composed, distinct_tags
from evaluations.readers.grid import too_many_rows
from evaluations.readers.problems import Fault, Problems, quote, quote_all
from evaluations.readers.rows import Batch, CaseRow, OutputRow, QuestionRow
from evaluations.readers.tools.openai_batch_errors import run_name

R = TypeVar("R", CaseRow, OutputRow)


def merged(batches: Sequence[Batch], wanted: Sequence[str]) -> Batch:
    """With `wanted`, only those candidates are kept."""
    with_votes = [batch.name for batch in batches if batch.votes or batch.ratings]
    whole = Batch(", ".join(with_votes or [batch.name for batch in batches])[: limits.NAME_CHARACTERS])
    cases: dict[str, CaseRow] = {}
    outputs: dict[tuple[str, str, int], OutputRow] = {}
    questions: dict[str, QuestionRow] = {}
    for batch in batches:
        batch = _with_its_run(batch, batches)
        with Problems(batch.name).at():
            for case in batch.cases:
                cases[case.id] = _joined_case(cases[case.id], case) if case.id in cases else case
            for output in batch.outputs:
                earlier = outputs.get(output[:3])
                outputs[output[:3]] = _joined_output(earlier, output) if earlier else output
            whole.votes += batch.votes
            whole.ratings += batch.ratings
            for one in batch.questions:
                questions[one.name] = _joined_question(questions.get(one.name, one), one)
            if len(questions) > limits.IMPORTED_QUESTIONS:
                raise Fault(f"brings more than the limit of {limits.IMPORTED_QUESTIONS} questions")
            if max(len(outputs), len(whole.votes) + len(whole.ratings)) > limits.ROWS:
                raise too_many_rows()
        whole.notes += [f"{batch.name}: {note}" for note in batch.notes]
        whole.unclaimed += batch.unclaimed
        whole.emptied |= batch.emptied
        whole.roles |= batch.roles
        whole.media |= batch.media
        whole.cited_media |= batch.cited_media
        whole.exported_from |= batch.exported_from
    whole.cases, whole.outputs = list(cases.values()), list(outputs.values())
    whole.questions = list(questions.values())
    with Problems(whole.name).at():
        if wanted:
            _keep_only(whole, [composed(name) for name in wanted])
        check_candidate_count(len({output.candidate for output in whole.outputs}))
    alike = look_alike_note(dict.fromkeys(output.candidate for output in whole.outputs))
    whole.notes += [note for note in alike if not any(said.endswith(note) for said in whole.notes)]
    return whole


def _with_its_run(batch: Batch, batches: Sequence[Batch]) -> Batch:
    """An OpenAI Batch file, under the name that the other files of its batch give the candidate."""
    run = [other for other in batches if run_name(other.name) == run_name(batch.name)]
    requested = {other.requested_model for other in run if other.requested_model}
    replied = {output.candidate for other in run for output in other.outputs}
    if len(requested) == 1 and len(replied) == 1 and min(requested).startswith(min(replied)):
        replied = requested
        batch = replace(batch, outputs=[row._replace(candidate=min(requested)) for row in batch.outputs])
    if batch.unclaimed and len(names := replied or requested) == 1:
        failures = [row._replace(candidate=min(names)) for one in batch.unclaimed for row in one.outputs]
        return replace(batch, outputs=batch.outputs + failures, unclaimed=[])
    return batch


def _joined_case(earlier: CaseRow, case: CaseRow) -> CaseRow:
    for field in ("input", "reference", "context"):
        said = [getattr(one, field) for one in (earlier, case)]
        if None not in said and said[0] != said[1] and as_text(said[0]) != as_text(said[1]):
            raise Fault(f"gives the case {quote(case.id)} another {field} than an earlier file does")
    tags = distinct_tags(earlier.tags + case.tags, "tags") if earlier.tags and case.tags else None
    return _filled(earlier._replace(tags=tags or earlier.tags), case)


def _joined_output(earlier: OutputRow, output: OutputRow) -> OutputRow:
    if (as_text(earlier.value), earlier.error) != (as_text(output.value), output.error):
        raise Fault(
            f"gives {quote(output.candidate)} another output for the case {quote(output.case_id)} than an "
            "earlier file does. If it is another candidate's, import it alone, with --candidates NEW_NAME"
        )
    return _filled(earlier, output)


def _joined_question(earlier: QuestionRow, question: QuestionRow) -> QuestionRow:
    options = tuple(dict.fromkeys(earlier.options + question.options))
    if (earlier.type, earlier.scale) != (question.type, question.scale):
        raise Fault(f"answers {quote(question.name)} with another kind of value than an earlier file does")
    if len(options) > limits.LABELS:
        raise Fault(f"gives {quote(question.name)} more than the limit of {limits.LABELS} different labels")
    return earlier._replace(text=earlier.text or question.text, options=options)


def _filled(earlier: R, later: R) -> R:
    fields: list[Any] = [new if old is None else old for old, new in zip(earlier, later, strict=True)]
    return type(earlier)(*fields)


def _keep_only(batch: Batch, wanted: Sequence[str]) -> None:
    found = {row.candidate for row in batch.outputs} | {name for vote in batch.votes for name in vote[1:3]}
    found.update(rating.candidate for rating in batch.ratings)
    if missing := [name for name in wanted if name not in found]:
        raise Fault(f"have no candidate {quote_all(missing)}; they have {quote_all(sorted(found)) or 'none'}")
    batch.outputs = [output for output in batch.outputs if output.candidate in wanted]
    batch.ratings = [rating for rating in batch.ratings if rating.candidate in wanted]
    batch.votes = [vote for vote in batch.votes if vote.a in wanted and vote.b in wanted]
