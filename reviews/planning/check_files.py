"""Reading a round's check pairs from a file, and saying if they would stand out."""

from collections.abc import Mapping, Sequence

from core.errors import BadInput, Problem
from core.schema import parse
from core.values import Value
from evaluations.dataset import first_passes, load_cases
from evaluations.models import Study
from evaluations.readers import ReadOptions, Source, read_outputs
from reviews.check_pairs import BETTER, WORSE
from reviews.dealing.layout import Layout
from reviews.planning.plan import CheckPair

_CASES_COMPARED = 20
_PASSAGES = {
    "context": (["context"], "Give them a context column."),
    "sources": (
        ["better_sources", "worse_sources"],
        f"Give each a row for {BETTER} and one for {WORSE}, with input, candidate, output and sources.",
    ),
}


def read_checks(*, study: Study, source: Source, encoding: str | None = None) -> list[CheckPair]:
    """From a file whose two candidates are `better` and `worse`. The study keeps any media in it."""
    from evaluations.media.store import store_batch_media

    batch = read_outputs(source, ReadOptions(encoding=encoding))
    if {output.candidate.casefold() for output in batch.outputs} != {BETTER, WORSE}:
        raise BadInput(Problem(f"check pairs need the columns input, {BETTER} and {WORSE}", file=source.name))
    fields = {
        case.id: {"input": case.input, "reference": case.reference, "context": case.context}
        for case in batch.cases
    }
    for output in batch.outputs:
        side, sources = output.candidate.casefold(), (output.details or {}).get("sources")
        fields[output.case_id] |= {side: output.value, f"{side}_sources": sources}
    checks = [
        parse(CheckPair, check, file=f"{source.name}, check pair {number}")
        for number, check in enumerate(fields.values(), 1)
    ]
    store_batch_media(study_id=study.id, batch=batch)
    return checks


def standing_out(study: Study, layout: Layout, checks: Sequence[Mapping[str, Value]]) -> str | None:
    """Says so if most of a round's pairs have passages of a kind that a check pair lacks."""
    if not checks:
        return None
    at = study.id, study.dataset_version, [id for id, _ in layout.cases[:_CASES_COMPARED]]
    shown = {
        "context": [one.context for one in load_cases(*at)],
        "sources": [(one.details or {}).get("sources") for one in first_passes(*at).values()],
    }
    for name, (fields, remedy) in _PASSAGES.items():
        is_usual = 2 * sum(map(bool, shown[name])) > len(shown[name])
        if is_usual and not all(one.get(field) for one in checks for field in fields):
            return f"The other pairs have {name}, so check pairs without will stand out. {remedy}"
    return None
