"""What is fixed when a round opens, and so can be cached: its brief, its layout and its masked text."""

from functools import lru_cache
from typing import NamedTuple

from core.answers import answer_of, plain_input
from core.values import Value
from evaluations.dataset import load_pair
from evaluations.masking import Masked, Masker
from evaluations.models import Candidate
from reviews.blind import Brief
from reviews.check_pairs import check_number
from reviews.dealing.layout import Layout
from reviews.dealing.singles import Singles
from reviews.models import Round, Seal
from reviews.questions.output_text import OutputText, trimmed


class RoundContents(NamedTuple):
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
    answers: tuple[Value, Value]
    """Before trimming and masking."""

    def output_on(self, side: str) -> OutputText:
        return OutputText(self.answers[0], self.a) if side == "a" else OutputText(self.answers[1], self.b)


@lru_cache(maxsize=64)
def load_contents(round_id: str) -> RoundContents:
    round = Round.objects.select_related("study").get(id=round_id)
    seal = Seal.objects.get(round_id=round_id)
    assert round.deadline is not None
    return RoundContents(
        round,
        Brief(round.question, round.instructions, round.deadline, round.questions(), round.adaptive),
        (Layout if round.question else Singles).from_seal(round.candidates, seal.cases, seal.matchups),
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
    round, _, _, masker, checks = load_contents(round_id)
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
    input, reference, one, other = load_pair(study_id, version, case_id, a, b or a)
    return _masked(input, reference, one, other if b else None, masker, show_reference)


def _masked(
    input: Value, reference: Value, a: Value, b: Value, masker: Masker, show_reference: bool
) -> PairText:
    shown = plain_input(input), plain_input(reference) if show_reference else None
    answers = answer_of(a), answer_of(b)
    return PairText(*shown, *(masker.mask(trimmed(one), context=shown) for one in answers), answers)
