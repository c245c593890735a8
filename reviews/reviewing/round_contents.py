"""What is fixed when a round opens, and so can be cached: its brief, its layout and its masked text."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from core.answers import answer_of, plain_input
from core.keeping import KeptWhileUsed
from core.passages import Passage, passages_of, plain_passages
from core.values import Value, as_text
from evaluations.dataset import StoredPair, load_pair
from evaluations.judging.blind import evidence_problem
from evaluations.models import Candidate
from evaluations.names.masking import Masked, Masker, names_of
from reviews.check_pairs import check_number
from reviews.dealing.earlier import Earlier
from reviews.dealing.layout import Layout
from reviews.dealing.singles import Singles
from reviews.models import Round, Seal
from reviews.questions.output_text import OutputText, trimmed
from reviews.reviewing.blind import Brief, Support


class RoundContents(NamedTuple):
    round: Round
    """As it was when first read: its state may be out of date."""
    brief: Brief
    layout: Layout
    masker: Masker
    checks: list[dict[str, Value]]
    show_evidence: list[str]
    untaken: list[str]
    earlier: Earlier


class PairText(NamedTuple):
    input: Value
    reference: Value
    a: Masked
    b: Masked
    answers: tuple[Value, Value]
    """Before trimming and masking."""
    context: tuple[Passage, ...]
    support: tuple[Support, Support]

    def output_on(self, side: str) -> OutputText:
        return OutputText(self.answers[0], self.a) if side == "a" else OutputText(self.answers[1], self.b)


@KeptWhileUsed
def load_contents(round_id: str) -> RoundContents:
    round = Round.objects.select_related("study").get(id=round_id)
    seal = Seal.objects.get(round_id=round_id)
    assert round.deadline is not None
    layout = (Layout if round.question else Singles).from_seal(round.candidates, seal.cases, seal.matchups)
    layout.stays = round.stays
    return RoundContents(
        round,
        Brief(
            round.question,
            round.instructions,
            round.deadline,
            round.questions(),
            round.adaptive,
            round.seconds_per_pair,
        ),
        layout,
        make_masker(round.study_id, round.dataset_version, seal.plan["mask"]),
        seal.plan["checks"],
        seal.plan.get("show_evidence", []),
        seal.untaken,
        Earlier(**seal.earlier),
    )


def make_masker(study_id: str, version: int, words: list[str]) -> Masker:
    # Candidates outside the round too: an output that names one says which it is not.
    makers = Candidate.objects.at(study_id, version).values_list("name", "model")
    return Masker(names_of(makers), words)


@lru_cache(maxsize=256)
def load_pair_text(round_id: str, pair_number: int, case_id: str, a: str, b: str) -> PairText:
    """A pair of the round, or a check pair, masked."""
    contents = load_contents(round_id)
    round, masker = contents.round, contents.masker
    if pair_number < 0:
        check = contents.checks[check_number(pair_number)]
        under = [{"sources": check.get(f"{side}_sources")} for side in (a, b)]
        pair = StoredPair(check["input"], check["reference"], check[a], check[b], check.get("context"), under)
        return _masked(pair, masker, round.show_reference, ())
    at = round.study_id, round.dataset_version
    return stored_pair_text(*at, case_id, a, b, masker, round.show_reference, contents.show_evidence)


def stored_pair_text(
    study_id: str,
    version: int,
    case_id: str,
    a: str,
    b: str,
    masker: Masker,
    show_reference: bool,
    show_evidence: Sequence[str] = (),
) -> PairText:
    """Each candidate's first pass on a case, masked."""
    pair = load_pair(study_id, version, case_id, a, b or a)
    if not b:
        pair = pair._replace(b=None, details=[pair.details[0], {}])
    return _masked(pair, masker, show_reference, show_evidence)


def _masked(pair: StoredPair, masker: Masker, show_reference: bool, show_evidence: Sequence[str]) -> PairText:
    shown = plain_input(pair.input), plain_input(pair.reference) if show_reference else None
    answers = answer_of(pair.a), answer_of(pair.b)
    a, b = (masker.mask(trimmed(one), context=shown) for one in answers)

    def passages(stored: Value) -> tuple[Passage, ...]:
        return () if stored is None else passages_of(masker.mask(plain_passages(stored), context=shown).value)

    def support(details: dict[str, Any]) -> Support:
        has = details.get("evidence", {})
        names = (
            name
            for name in show_evidence
            if not evidence_problem(name, has, details.get("call", {}).get("revision"))
        )
        evidence = ((name, as_text(masker.mask(trimmed(has[name]), context=shown).value)) for name in names)
        return Support(passages(details.get("sources")), tuple(evidence))

    under = support(pair.details[0]), support(pair.details[1])
    return PairText(*shown, a, b, answers, passages(pair.context), under)
