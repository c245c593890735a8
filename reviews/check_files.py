"""Check pairs from a file: a wide table whose two candidates are `better` and `worse`."""

from core.errors import BadInput, Problem
from core.schema import parse
from evaluations.media.store import store_batch_media
from evaluations.models import Study
from evaluations.readers import ReadOptions, Source, read_outputs
from reviews.check_pairs import BETTER, WORSE
from reviews.round_plan import CheckPair


def read_checks(*, study: Study, source: Source, encoding: str | None = None) -> list[CheckPair]:
    """The study keeps any images and recordings that the file holds."""
    batch = read_outputs(source, ReadOptions(encoding=encoding))
    if {output.candidate.casefold() for output in batch.outputs} != {BETTER, WORSE}:
        raise BadInput(Problem(f"check pairs need the columns input, {BETTER} and {WORSE}", file=source.name))
    fields = {case.id: {"input": case.input, "reference": case.reference} for case in batch.cases}
    for output in batch.outputs:
        fields[output.case_id][output.candidate.casefold()] = output.value
    checks = [
        parse(CheckPair, check, file=f"{source.name}, check pair {number}")
        for number, check in enumerate(fields.values(), 1)
    ]
    store_batch_media(study_id=study.id, batch=batch)
    return checks
