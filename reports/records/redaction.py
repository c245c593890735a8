"""Leaving the receipts out.

Nothing is deleted from a report. Named pieces of its evidence are copied into a new one, whose figures and
sentences are then worked out afresh. So neither a field added later nor a caveat that quotes a name can leak.
"""

from collections.abc import Callable

from reports.decisions import (
    CitedReview,
    Decision,
    DecisionEvidence,
    RecordedDecision,
    ShownCandidate,
)
from reports.records.evidence import Evidence, Votes
from reports.records.format import Comparison
from reports.records.hashes import Hashes, only
from reports.records.redacted_scores import redact_cases, redact_evaluation
from reports.schema import StudyInfo, Usage
from reviews.stats.facts import Alike, Ballot, Checks, Deal, Exclusion, LeftOut, LeftOutPair, RoundFacts
from reviews.stats.identity import spellings
from reviews.stats.judges.results import ImportedJudge
from reviews.stats.rating_results import RatedQuestion, Rating
from reviews.stats.sequential.results import Stop

_DECISION = "id number by at outcome winner"


def redact(evidence: Evidence, salt: bytes) -> Evidence:
    hashes = Hashes(salt, spellings(evidence.rounds))
    return Evidence(
        generated_at=evidence.generated_at,
        study=only(StudyInfo, evidence.study, "id name dataset_version n_cases candidates"),
        evaluation=evidence.evaluation and redact_evaluation(evidence.evaluation, hashes),
        capped=evidence.capped,
        cases=redact_cases(evidence.cases, evidence.evaluation, hashes),
        rounds=[
            Votes(_facts(facts, hashes), [_ballot(one, hashes) for one in ballots])
            for facts, ballots in evidence.rounds
        ],
        imported_judges=[_judge(one, hashes) for one in evidence.imported_judges],
        comparison=evidence.comparison and _comparison(evidence.comparison, hashes),
        question_comparisons=[_comparison(one, hashes) for one in evidence.question_comparisons],
        usage=[
            only(Usage, one, "candidate n_outputs n_errors cost_usd n_priced latency_ms n_timed")
            for one in evidence.usage
        ],
        imported_scores=[],
        decision=evidence.decision and _decision(evidence.decision),
        receipts=False,
        pushed=evidence.pushed,
    )


def _facts(facts: RoundFacts, hashes: Hashes) -> RoundFacts:
    left_out = [
        only(LeftOutPair, one, "a b why errored", case=hashes.case(one.case)) for one in facts.left_out.pairs
    ]
    return only(
        RoundFacts,
        facts,
        # The questions stay: without them nobody could tell what a vote means.
        "id source state ending adaptive margin question more_questions dataset_version candidates opened_at "
        "closed_at deadline votes_per_pair n_planned_votes sampled shared_link stale n_masks "
        "n_masked_outputs removed numbered_reviewers",
        failed_outputs=sorted((hashes.case(case), name) for case, name in facts.failed_outputs),
        replaced=facts.replaced and sorted((hashes.case(case), name) for case, name in facts.replaced),
        stop=facts.stop and only(Stop, facts.stop, "reason leaders sentence"),
        left_out=only(
            LeftOut,
            facts.left_out,
            "n_identical n_failed only_errored",
            pairs=left_out,
            alike=[only(Alike, one, "a b n_identical n_differing") for one in facts.left_out.alike],
        ),
        pending=[_deal(one, hashes) for one in facts.pending],
        rated_questions=[_rated(one, facts, hashes) for one in facts.rated_questions],
        given_ratings=_ratings(facts, hashes),
        more_votes=[[_ballot(one, hashes) for one in votes] for votes in facts.more_votes],
        checks={
            hashes.reviewer(name): only(Checks, one, "n_answered n_passed")
            for name, one in facts.checks.items()
        },
        excluded=[
            only(Exclusion, one, "at", reviewer=hashes.reviewer(one.reviewer), reason="reason withheld")
            for one in facts.excluded
        ],
    )


def _label_as(facts: RoundFacts, hashes: Hashes) -> Callable[[str], str]:
    """A round's labels are part of its question. A file's are whatever its reviewers wrote."""
    return hashes.name if facts.source == "imported" else str


def _rated(asked: RatedQuestion, facts: RoundFacts, hashes: Hashes) -> RatedQuestion:
    options = list(map(_label_as(facts, hashes), asked.options))
    return only(RatedQuestion, asked, "question type text scale", options=options)


def _ratings(facts: RoundFacts, hashes: Hashes) -> list[Rating]:
    kinds, label_as = {one.question: one.kind for one in facts.rated_questions}, _label_as(facts, hashes)
    return [
        Rating(
            question=one.question,
            case=hashes.case(one.case),
            candidate=one.candidate,
            value=kinds[one.question].withheld(one.value, label_as),
            reviewer=None if one.reviewer is None else hashes.reviewer(one.reviewer),
            same_as=one.same_as and hashes.case(one.same_as),
        )
        for one in facts.given_ratings
    ]


def _deal(one: Deal, hashes: Hashes) -> Deal:
    return only(
        Deal,
        one,
        "deal a b",
        case=hashes.case(one.case),
        tags=one.tags and hashes.tags(one.tags),
        same_as=one.same_as and hashes.case(one.same_as),
    )


def _ballot(one: Ballot, hashes: Hashes) -> Ballot:
    return Ballot(
        case=hashes.case(one.case),
        a=one.a,
        b=one.b,
        choice=one.choice,
        reviewer=None if one.reviewer is None else hashes.reviewer(one.reviewer),
        reason=hashes.text(one.reason or None),
        flag_a=one.flag_a,
        flag_b=one.flag_b,
        seconds=one.seconds,
        deal=one.deal,
        more_choices=one.more_choices,
        length_a=one.length_a,
        length_b=one.length_b,
        tags=hashes.tags(one.tags),
        same_as=one.same_as and hashes.case(one.same_as),
    )


def _comparison(given: Comparison, hashes: Hashes) -> Comparison:
    return only(
        Comparison,
        given,
        "review_id own_labs",
        changed=sorted((hashes.case(case), candidate) for case, candidate in given.changed),
        imported=given.imported and [_judge(one, hashes) for one in given.imported],
    )


def _judge(judge: ImportedJudge, hashes: Hashes) -> ImportedJudge:
    return only(ImportedJudge, judge, "judge", verdicts=[_ballot(one, hashes) for one in judge.verdicts])


def _decision(decision: Decision) -> Decision:
    history = [
        only(RecordedDecision, one, _DECISION, reason=None, evidence=_cited(one.evidence))
        for one in decision.history
    ]
    return only(
        Decision,
        decision,
        f"{_DECISION} newer_evidence against_votes against_winner notes",
        reason=None,
        evidence=_cited(decision.evidence),
        history=history,
    )


def _cited(evidence: DecisionEvidence) -> DecisionEvidence:
    """Its sentences were frozen with the decision, names and all, and cannot be made again."""
    return only(
        DecisionEvidence,
        evidence,
        "dataset_version evaluation_id n_imported_verdicts preferred computed_winner",
        reviews=[only(CitedReview, one, "id state n_votes digest") for one in evidence.reviews],
        finding="Withheld from this record.",
        candidates=[
            only(ShownCandidate, one, "candidate reviewed lost_to", figures=[]) for one in evidence.candidates
        ],
        caveats=[],
    )
