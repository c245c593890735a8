"""A study's rounds, each as the facts and ballots that the statistics take."""

from collections.abc import Iterable
from itertools import chain

from evaluations.dataset import candidate_names
from evaluations.models import Study
from evaluations.versioning.comparing import replaced_since
from reviews.loading.counting import reviewer_labels, standing_exclusions
from reviews.loading.evidence import bare_ballots, imported_answers, imported_ballots, link_answers
from reviews.loading.unvoted_pairs import failed_outputs, unvoted_pairs
from reviews.models import Round, Seal, review_rounds
from reviews.stats.facts import Ballot, Deal, Exclusion, RoundFacts


def study_rounds(study: Study) -> list[Round]:
    """The rounds that are reviews, oldest first."""
    return list(study.rounds.filter(review_rounds()).order_by("opened_at", "id"))


def bare_facts(round: Round) -> RoundFacts:
    """Enough to tell which of a round's answers stand, without reading any."""
    round.refresh_from_db(fields=["closed_at", "closed_as", "stop"])
    exclusions, labels = standing_exclusions(round.id), reviewer_labels(round)
    return RoundFacts(
        id=round.id,
        source=round.source,
        state=round.state,
        ending=round.ending,
        stop=round.stop,
        name=round.name,
        dataset_version=round.dataset_version,
        candidates=round.candidates,
        opened_at=round.opened_at,
        closed_at=round.ended_at,
        question=round.question or None,
        sampled=round.sampled,
        chosen_because=round.chosen_because,
        numbered_reviewers=has_numbered_reviewers(round),
        replaced=list(replaced_since(round.study_id, round.dataset_version)),
        rated_questions=round.rated_questions(),
        excluded=[
            Exclusion(reviewer=labels.get(who, who), reason=change.reason, by=change.by, at=change.at)
            for who, change in exclusions.items()
        ],
    )


def has_numbered_reviewers(round: Round) -> bool:
    if round.source != "links" or round.shared_link:
        return False
    return isinstance(Seal.objects.values_list("plan", flat=True).get(round=round)["reviewers"], int)


def round_evidence(round: Round, *, bare: bool = False) -> tuple[RoundFacts, list[Ballot]]:
    """A round's facts, and the votes and skips that stand, in the order of dealing or of the file.

    `bare` is enough to tell who said what: a file then has `bare_ballots`, and no pairs left out.
    """
    facts = bare_facts(round)
    replaced = set(facts.replaced or ())
    if round.source == "imported":
        ballots = bare_ballots(round) if bare else imported_ballots(round)
        facts.given_ratings, facts.more_votes = imported_answers(round)
        facts.more_questions = round.more_questions
        facts.failed_outputs = failed_outputs(round) if facts.rated_questions else []
        _note_changes(facts, round, replaced, chain(ballots, *facts.more_votes))
        facts.stale = bool(facts.replaced)
        if not bare:
            facts.left_out = unvoted_pairs(round, ballots)
        return facts, ballots
    ballots, facts.pending, facts.checks, facts.given_ratings, masks, facts.names_left = link_answers(round)
    facts.n_masks, facts.n_masked_outputs = sum(masks), len(masks)
    facts = facts.model_copy(update=_link_facts(round, replaced))
    _note_changes(facts, round, replaced, chain(ballots, facts.pending))
    return facts, ballots


def _note_changes(
    facts: RoundFacts, round: Round, replaced: set[tuple[str, str]], dealt: Iterable[Ballot | Deal]
) -> None:
    facts.replaced = []
    if replaced:
        seen = {(one.case, name) for one in dealt for name in (one.a, one.b)}
        seen.update((one.case, one.candidate) for one in facts.given_ratings)
        facts.replaced = sorted(replaced & seen.union(facts.failed_outputs))
        now = Study.objects.values_list("dataset_version", flat=True).get(id=round.study_id)
        facts.removed = sorted(set(round.candidates).difference(candidate_names(round.study_id, now)))


def _link_facts(round: Round, replaced: Iterable[tuple[str, str]]) -> dict[str, object]:
    # They bring in numpy and the masking code, which commands that only list rounds should not wait for.
    from reviews.reviewing.round_contents import load_contents
    from reviews.stats.alike import count_alike

    layout = load_contents(round.id).layout
    left_out = layout.left_out()
    if left_out.n_identical:
        left_out.alike = count_alike(layout.candidates, (pattern for _, pattern in layout.cases))
    return {
        "question": round.question,
        "deadline": round.deadline,
        "votes_per_pair": round.votes_per_pair,
        "n_planned_votes": round.budget,
        "adaptive": round.adaptive,
        "margin": round.margin,
        "more_questions": round.more_questions,
        "shared_link": round.shared_link,
        "stale": any(layout.holds(case_id, candidate) for case_id, candidate in replaced),
        "left_out": left_out,
        "failed_outputs": layout.failed_outputs() if round.rated_questions() else [],
    }
