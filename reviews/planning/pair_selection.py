"""What a plan would put in a round: its candidates, cases and pairs. Nothing here is stored."""

import heapq
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from core.db import batches
from core.errors import BadInput, Problem
from core.figures import count
from evaluations.dataset import IDS_PER_QUERY, candidate_names, evidence_names, first_outputs
from evaluations.models import Case, Study
from evaluations.selectors import evaluation_result, latest_evaluation
from reviews.dealing.allowances import equal_quotas
from reviews.dealing.earlier import Earlier
from reviews.dealing.layout import ABSENT, Layout, pattern_of
from reviews.dealing.singles import Singles
from reviews.planning.asked_pairs import AskedOutputs, AskedPairs, Wanted
from reviews.planning.plan import DEFAULT_VOTES_PER_PAIR, RoundPlan
from reviews.planning.reading_time import SECONDS_PER_ANSWER, Reading, ReadingTime
from reviews.planning.routing import Routing, shares

_CASES_TIMED = 50
# Read beyond a sample's size, in case some have nothing to review.
_SPARE_CASES = 50


class PairSelection(NamedTuple):
    dataset_version: int
    layout: Layout
    votes_per_pair: int
    budget: int
    """The most votes that the round asks for."""
    chosen_because: str | None
    """`None` when the cases stand for the study."""
    quotas: list[int]
    """One for each personal link."""
    seconds_per_pair: float
    untaken: list[str]
    """The cases that no reviewer has the tags for."""
    routing: Routing | None
    earlier: Earlier


def select_pairs(*, study: Study, plan: RoundPlan) -> PairSelection:
    version = Study.objects.values_list("dataset_version", flat=True).get(id=study.id)
    votes_per_pair = votes_per_pair_of(plan)
    candidates = _choose_candidates(study, version, plan)
    case_ids, chosen_because = _choose_cases(study, version, plan)
    _require_evidence(study, version, plan)
    routing = None
    if any(one.tags for one in plan.all_reviewers()):
        routing = Routing(study.id, version, plan, case_ids)
        case_ids = list(routing.takers)
        if routing.untaken and not chosen_because:
            chosen_because = f"no reviewer has the tags for {count(len(routing.untaken), 'other case')}"
    asked = (AskedPairs if plan.has_pairs else AskedOutputs)(study, plan, candidates, routing)

    def load(ids: list[str]) -> dict[str, str]:
        return asked.without_settled_cases(_load_patterns(study, version, ids, candidates, plan))

    # An adaptive round's favourite would become familiar.
    stays = not plan.adaptive and len(candidates) > (2 if plan.has_pairs else 1)
    time = ReadingTime(study.id, version, plan, asked.pages, stays)
    if plan.minutes and not plan.adaptive:
        most = min(plan.sample or len(case_ids), len(case_ids))
        drawn = islice(_timed(_shuffled(case_ids, plan), plan.minutes, load, time), most)
        patterns, readings = _fitting(drawn, plan, routing, asked.still_wanted)
    else:
        patterns = _draw(case_ids, plan, load)
        with_pages = (case for case in _shuffled(list(patterns), plan) if asked.pages(case, patterns[case]))
        readings = list(time.of({case: patterns[case] for case in islice(with_pages, _CASES_TIMED)}).values())
    layout = asked.layout(patterns)
    layout.stays = stays
    _require_pairs(layout)
    pace = sum(one.seconds for one in readings) / sum(one.n_pages for one in readings)
    earlier = asked.earlier(layout)
    n_links, n_votes = len(plan.reviewer_names()), layout.n_pairs * votes_per_pair - sum(earlier.n_votes)
    if (routing and routing.divides) or (n_links and earlier.n_votes):
        quotas, votes_per_pair = shares(layout, plan, votes_per_pair, routing, earlier)
        budget = sum(quotas)
    else:
        budget = min(plan.budget or n_votes, n_votes)
        if plan.minutes and plan.adaptive:
            budget = min(budget, max(1, int(60 * plan.minutes / pace)) * (n_links or DEFAULT_VOTES_PER_PAIR))
        quotas = equal_quotas(budget, n_links) if n_links else []
    untaken = routing.untaken if routing else []
    return PairSelection(
        version, layout, votes_per_pair, budget, chosen_because, quotas, pace, untaken, routing, earlier
    )


def votes_per_pair_of(plan: RoundPlan) -> int:
    n_links = len(plan.reviewer_names())
    if plan.votes_per_pair is None:
        return 1 if plan.adaptive else min(DEFAULT_VOTES_PER_PAIR, n_links or DEFAULT_VOTES_PER_PAIR)
    if 0 < n_links < plan.votes_per_pair:
        raise BadInput(
            f"{plan.votes_per_pair} votes on a pair need {plan.votes_per_pair} reviewers, as nobody sees a "
            f"pair twice, and the round has {n_links}",
            field="votes_per_pair",
        )
    return plan.votes_per_pair


def _require_known(asked: Sequence[str] | None, known: Collection[str], *, field: str, what: str) -> None:
    if unknown := [name for name in dict.fromkeys(asked or ()) if name not in known]:
        raise BadInput([Problem(f"the study has no {what} {name!r}", column=field) for name in unknown])


def _choose_candidates(study: Study, version: int, plan: RoundPlan) -> list[str]:
    known = candidate_names(study.id, version)
    if not known or (len(known) < 2 and plan.has_pairs):
        has = f"only those of {known[0]!r}" if known else "none"
        hint = " One is enough for questions about each output." if known else ""
        raise BadInput(
            f"A round compares the outputs of two or more candidates, and this study has {has}.{hint}"
        )
    _require_known(plan.candidates, known, field="candidates", what="candidate")
    _require_known([plan.against] if plan.against else None, known, field="against", what="candidate")
    chosen = [name for name in known if plan.candidates is None or name in (*plan.candidates, plan.against)]
    if not chosen and not plan.has_pairs:
        raise BadInput("is empty", field="candidates")
    if len(chosen) < 2 and plan.has_pairs:
        raise BadInput("a round needs two or more different candidates", field="candidates")
    return chosen


def _choose_cases(study: Study, version: int, plan: RoundPlan) -> tuple[list[str], str | None]:
    """The ids of the cases asked for and, if they do not stand for the study, why they were chosen."""
    cases = Case.objects.at(study.id, version).order_by("position")
    chosen = list(cases.values_list("case_id", flat=True))
    n_cases = len(chosen)
    if plan.cases is not None:
        _require_known(plan.cases, set(chosen), field="cases", what="case")
        asked = set(plan.cases)
        chosen = [case_id for case_id in chosen if case_id in asked]
    if plan.tags is not None:
        tags = dict(cases.values_list("case_id", "tags"))
        known = {tag for case_tags in tags.values() for tag in case_tags}
        _require_known(plan.tags, known, field="tags", what="case with the tag")
        asked = set(plan.tags)
        chosen = [case_id for case_id in chosen if not asked.isdisjoint(tags[case_id])]
    if not chosen:
        raise BadInput("none of the cases asked for has one of these tags", field="tags")
    if plan.review_required:
        return _hard_cases(study, chosen), "the judges disagreed on them, or too few gave a verdict"
    return chosen, None if len(chosen) == n_cases else "the team picked them by id or by tag"


def _hard_cases(study: Study, among: list[str]) -> list[str]:
    evaluation = latest_evaluation(study)
    if evaluation is None:
        raise BadInput("the study has no evaluation yet; run one with judges", field="review_required")
    marked = set(evaluation_result(evaluation).review_required)
    if chosen := [case_id for case_id in among if case_id in marked]:
        return chosen
    which = "none of the cases asked for" if marked else "no case"
    raise BadInput(f"the latest evaluation marked {which} review required", field="review_required")


def _load_patterns(
    study: Study, version: int, case_ids: list[str], candidates: list[str], plan: RoundPlan
) -> dict[str, str]:
    """The pattern of each case on which enough of the candidates were tried, from their first passes."""
    columns = {name: column for column, name in enumerate(candidates)}
    outputs = first_outputs(study.id, version).filter(candidate__in=candidates)
    if len(case_ids) <= IDS_PER_QUERY:
        outputs = outputs.filter(case_id__in=case_ids)
    digests: dict[str, list[str | None]] = {case_id: [None] * len(columns) for case_id in case_ids}
    fields = ["case_id", "candidate", "digest", *(["details"] if plan.show_evidence else [])]
    for case_id, candidate, digest, *details in outputs.values_list(*fields).iterator():
        if case_id in digests:
            if digest and details:
                # The same words are another answer when their evidence differs. A digest covers sources.
                stored = details[0] or {}
                evidence = [stored.get("evidence", {}).get(name) for name in plan.show_evidence]
                digest += str(hash(repr(evidence)))
            digests[case_id][columns[candidate]] = digest
    patterns = {
        case_id: pattern_of(row)
        for case_id, row in digests.items()
        if plan.against is None or row[columns[plan.against]] is not None
    }
    fewest = 2 if plan.has_pairs else 1
    return {id: pattern for id, pattern in patterns.items() if len(pattern) - pattern.count(ABSENT) >= fewest}


def _draw(
    case_ids: list[str], plan: RoundPlan, load: Callable[[list[str]], dict[str, str]]
) -> dict[str, str]:
    """The patterns of the sample, read in a random order and only until there are enough."""
    # Cases with errors or identical outputs are drawn too: leaving them out would flatter whoever failed.
    if plan.sample is None or plan.sample >= len(case_ids):
        return load(case_ids)
    drawn: dict[str, str] = {}
    for ids in batches(_shuffled(case_ids, plan), min(IDS_PER_QUERY, plan.sample + _SPARE_CASES)):
        drawn |= load(ids)
        if len(drawn) >= plan.sample:
            break
    return dict(islice(drawn.items(), plan.sample))


def _shuffled(case_ids: list[str], plan: RoundPlan) -> list[str]:
    order = sorted(case_ids)
    random.Random(plan.seed).shuffle(order)
    return order


def _timed(
    order: list[str], minutes: float, load: Callable[[list[str]], dict[str, str]], time: ReadingTime
) -> Iterator[tuple[str, str, Reading]]:
    # As a rule, one batch has more cases than fit.
    for ids in batches(order, min(IDS_PER_QUERY, 1 + int(60 * minutes / SECONDS_PER_ANSWER))):
        patterns = load(ids)
        readings = time.of(patterns)
        yield from ((case, pattern, readings[case]) for case, pattern in patterns.items())


def _fitting(
    drawn: Iterator[tuple[str, str, Reading]],
    plan: RoundPlan,
    routing: Routing | None,
    still_wanted: Callable[[str, str], list[Wanted]],
) -> tuple[dict[str, str], list[Reading]]:
    """Cases until the next would take someone past the plan's minutes, and at least one to review.

    A shared link is taken to have as many reviewers as a pair has votes.
    """
    votes_per_pair = votes_per_pair_of(plan)
    n_reviewers = len(plan.reviewer_names()) or votes_per_pair
    patterns, readings = {}, []
    # Seconds: each reviewer's own, the most of those, and what all share equally.
    loads, busiest, shared = [0.0] * n_reviewers, 0.0, 0.0
    for case, pattern, reading in drawn:
        was_empty = not busiest + shared
        parts = still_wanted(case, pattern)
        if not parts and routing and routing.divides:
            parts = [Wanted(votes_per_pair, routing.takers[case])]
        for n_wanted, takers in parts:
            for place in heapq.nsmallest(n_wanted, takers, key=loads.__getitem__):
                loads[place] += reading.seconds / len(parts)
                busiest = max(busiest, loads[place])
        if not parts:
            shared += reading.seconds * votes_per_pair / n_reviewers
        if busiest + shared > 60 * (plan.minutes or 0) and not was_empty:
            break
        patterns[case] = pattern
        readings.append(reading)
    return patterns, readings


def _require_evidence(study: Study, version: int, plan: RoundPlan) -> None:
    wanted = set(plan.show_evidence)
    for names in evidence_names(study.id, version) if wanted else ():
        if not (wanted := wanted.difference(names)):
            return
    _require_known(sorted(wanted), (), field="show_evidence", what="output with the evidence")


def _require_pairs(layout: Layout) -> None:
    if layout.n_pairs:
        return
    if isinstance(layout, Singles):
        raise BadInput("There is nothing to review: these candidates have no outputs but errors.")
    if not layout.cases:
        raise BadInput("There is nothing to review: no case has outputs from two of these candidates.")
    left_out = layout.left_out()
    raise BadInput(
        "There is nothing to review: every pair has identical outputs "
        f"({left_out.n_identical:,}) or an error on one side ({left_out.n_failed:,})."
    )
