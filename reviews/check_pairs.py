"""Check pairs: pairs with a known answer, mixed in among a reviewer's real ones.

A check's pair number is negative, which keeps it out of the pool and out of the ballots.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from core.errors import BadInput, Problem
from core.schema import parse
from core.tokens import keyed_digest
from core.values import Value
from evaluations.dataset import first_passes, load_cases
from evaluations.models import Study
from evaluations.readers import ReadOptions, Source, read_outputs

if TYPE_CHECKING:  # Every report reads this module, and plans are slow to import.
    from reviews.planning.plan import CheckPair

BETTER, WORSE = "better", "worse"

# Checks come at least this often, so that someone who stops after one sitting has met a few.
WIDEST_SPACING = 10
_CASES_COMPARED = 20
_PASSAGES = {
    "context": (["context"], "Give them a context column."),
    "sources": (
        ["better_sources", "worse_sources"],
        f"Give each a row for {BETTER} and one for {WORSE}, with input, candidate, output and sources.",
    ),
}


def check_number(index: int) -> int:
    """The pair number of the plan's check pair at `index`. It is its own inverse."""
    return -1 - index


def passes_check(shown_as_a: str, choice: str) -> bool:
    return choice == ("a" if shown_as_a == BETTER else "b")


def check_schedule(link_id: str, n_checks: int, n_pairs: int) -> list[tuple[int, int]]:
    """Each check that a reviewer of about `n_pairs` gets: after how many real pairs, and its pair number.

    Each falls somewhere in its own stretch of pairs. Places and order come from the server's secret, so they
    differ between reviewers and every process finds the same.
    """
    spacing = max(1, min(WIDEST_SPACING, n_pairs // max(1, n_checks)))
    draws = sorted((keyed_digest("check", f"{link_id} {index}"), index) for index in range(n_checks))
    return [
        (stretch * spacing + int.from_bytes(draw[-4:]) % spacing, check_number(index))
        for stretch, (draw, index) in enumerate(draws)
    ]


def read_checks(*, study: Study, source: Source, encoding: str | None = None) -> list["CheckPair"]:
    """From a file whose two candidates are `better` and `worse`. The study keeps any media in it."""
    from evaluations.media.store import store_batch_media
    from reviews.planning.plan import CheckPair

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


def standing_out(study: Study, case_ids: Sequence[str], checks: Sequence[Mapping[str, Value]]) -> str | None:
    """Says so if most of a round's pairs have passages of a kind that a check pair lacks."""
    if not checks:
        return None
    at = study.id, study.dataset_version, case_ids[:_CASES_COMPARED]
    shown = {
        "context": [one.context for one in load_cases(*at)],
        "sources": [(one.details or {}).get("sources") for one in first_passes(*at).values()],
    }
    for name, (fields, remedy) in _PASSAGES.items():
        is_usual = 2 * sum(map(bool, shown[name])) > len(shown[name])
        if is_usual and not all(one.get(field) for one in checks for field in fields):
            return f"The other pairs have {name}, so check pairs without will stand out. {remedy}"
    return None
