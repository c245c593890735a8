"""What is fixed when a round opens, and so can be cached: its brief, its layout and its masked text."""

from functools import lru_cache
from typing import NamedTuple

from core.db import fetch, load_json
from core.values import Value
from evaluations.masking import Masked, Masker
from evaluations.models import Candidate
from reviews.blind import Brief
from reviews.check_pairs import check_number
from reviews.dealing.layout import Layout
from reviews.models import Round, Seal

_IN_FORCE = "{0}.added_in <= %s AND ({0}.replaced_in IS NULL OR {0}.replaced_in > %s)"
_PAIR = f"""
    SELECT o.candidate, o.value, c.input, c.reference
    FROM evaluations_output o JOIN evaluations_case c ON c.study_id = o.study_id AND c.case_id = o.case_id
    WHERE o.study_id = %s AND o.case_id = %s AND o.candidate IN (%s, %s)
        AND {_IN_FORCE.format("o")} AND {_IN_FORCE.format("c")}
    ORDER BY o.pass_number DESC
"""


class Sealed(NamedTuple):
    round: Round
    """As it was when first read: its state may be out of date."""
    brief: Brief
    layout: Layout
    masker: Masker
    checks: list[dict[str, Value]]


class PairText(NamedTuple):
    input: Value
    reference: Value
    a: Masked
    b: Masked


@lru_cache(maxsize=64)
def load_sealed(round_id: str) -> Sealed:
    round = Round.objects.select_related("study").get(id=round_id)
    seal = Seal.objects.get(round_id=round_id)
    assert round.deadline is not None
    return Sealed(
        round,
        Brief(
            round.question,
            round.instructions,
            round.deadline,
            tuple(round.more_questions),
            round.adaptive,
        ),
        Layout(round.candidates, list(map(tuple, seal.cases)), list(map(tuple, seal.matchups))),
        make_masker(round.study_id, round.dataset_version, seal.plan["mask"]),
        seal.plan["checks"],
    )


def make_masker(study_id: str, version: int, words: list[str]) -> Masker:
    # Candidates outside the round too: an output that names one says which it is not.
    makers = Candidate.objects.at(study_id, version).values_list("name", "model")
    return Masker([name for maker in makers for name in maker if name], words)


@lru_cache(maxsize=256)
def load_pair_text(round_id: str, pair_number: int, case_id: str, a: str, b: str) -> PairText:
    """A pair of the round, or a check pair, masked."""
    round, _, _, masker, checks = load_sealed(round_id)
    if pair_number < 0:
        check = checks[check_number(pair_number)]
        return _masked(check["input"], check["reference"], check[a], check[b], masker, round.show_reference)
    return stored_pair_text(
        round.study_id, round.dataset_version, case_id, a, b, masker, round.show_reference
    )


def stored_pair_text(
    study_id: str, version: int, case_id: str, a: str, b: str, masker: Masker, show_reference: bool
) -> PairText:
    """Each candidate's first pass on a case, masked."""
    rows = fetch(_PAIR, [study_id, case_id, a, b, *[version] * 4])
    outputs = {candidate: load_json(value) for candidate, value, _, _ in rows}
    input, reference = map(load_json, rows[0][2:])
    return _masked(input, reference, outputs[a], outputs[b], masker, show_reference)


def _masked(
    input: Value, reference: Value, a: Value, b: Value, masker: Masker, show_reference: bool
) -> PairText:
    return PairText(
        input,
        reference if show_reference else None,
        masker.mask(a, context=[input, reference]),
        masker.mask(b, context=[input, reference]),
    )
