"""Gathering what the votes, ratings and scores hold against a candidate."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import cast

from core import limits
from core.errors import BadInput, Conflict
from core.figures import listed
from core.schema import Input, Name
from evaluations.copies import load_originals
from evaluations.deletion_marks import snapshot
from evaluations.models import Case, Evaluation, Study
from evaluations.selectors import latest_evaluation
from evaluations.stored_scores import scores_of_candidate
from reports.build import build_figures
from reports.decisions import digest_of
from reports.loading.cache import stored
from reports.loading.rounds import ReportedRound
from reports.schema import Report
from reports.why.named_sides import Piece, named_pieces, reads_as_side
from reports.why.results import LabelCount, Passage, Reason, Why
from reports.why.tags import Measure, Standing, compare_tags
from reviews.loading.rounds import bare_facts, round_evidence, study_rounds
from reviews.questions.marks import Mark
from reviews.stats.current_ratings import Rated, current_ratings
from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.standing_votes import gather, question_of, reviews_asking
from reviews.stats.watching import ADAPTIVE, FIXED, rule_for

_Point = tuple[str, str | None, str, float]
"""A case, the case that it is a copy of, a candidate, and a figure from 0 to 1."""


class Subject(Input):
    candidate: Name | None = None
    """Default: the latest to be reviewed or, of several, the best placed. Not the incumbent."""
    against: Name | None = None
    """One rival. Default: all the others together."""


def gather_why(study: Study, subject: Subject) -> Why:
    """Without themes."""
    evaluation = latest_evaluation(study)
    with snapshot([study.id], [evaluation.id] if evaluation else []):
        rounds = [ReportedRound(study, one) for one in study_rounds(study)]
        report = build_figures(study, evaluation)
        why = _about(report, subject)
        return stored(
            Why,
            _Gathering(study, evaluation, report, why).work_out,
            study=study,
            evaluation=evaluation,
            name=f"why {digest_of(why.candidate, why.against, evaluation and evaluation.id)}",
            made_from=[_made_from(study, rounds), evaluation and evaluation.finished_at],
        )


def gather_reasons(study: Study, report: Report, subject: Subject) -> Why:
    """Only the question and the reasons, for a reader who has the study's latest report in hand."""
    with snapshot([study.id], []):
        rounds, why = [ReportedRound(study, one) for one in study_rounds(study)], _about(report, subject)
        gathering = _Gathering(study, None, report, why)
        return stored(
            Why,
            gathering.reasons_alone,
            study=study,
            name=f"reasons {digest_of(why.candidate, why.against)}",
            made_from=[_made_from(study, rounds), why.question],
        )


def _made_from(study: Study, rounds: Iterable[ReportedRound]) -> object:
    return study.dataset_version, [(one.round.id, one.made_from) for one in rounds]


def _about(report: Report, subject: Subject) -> Why:
    lead, evaluation = report.lead_review, report.evaluation
    names = report.study.candidates or sorted({name for one in report.reviews for name in one.candidates})
    if not names:
        raise Conflict("This study has no candidates yet. Add outputs or votes.")
    for field, name in subject:
        if name and name not in names:
            raise BadInput(f"there is no {name!r}. The candidates are {listed(names)}", field=field)
    ranked = [one.candidate for one in lead.ranking] if lead else []
    ranked += [one.candidate for one in evaluation.candidates] if evaluation else []
    passed_over = evaluation and evaluation.incumbent
    arrivals: dict[str, int] = {}
    for place, review in enumerate(one for one in report.reviews if one.n_votes or one.n_ratings):
        arrivals = dict.fromkeys(review.candidates, place) | arrivals
    candidate = subject.candidate or min(
        (one for one in (*ranked, *names) if one in names),
        key=lambda one: (one == subject.against, one == passed_over, -arrivals.get(one, -1)),
    )
    if candidate == subject.against:
        raise BadInput("must be another candidate", field="against")
    rivals = [one for one in names if one != candidate]
    against = rivals[0] if len(rivals) == 1 else subject.against
    why = Why(candidate=candidate, against=against, candidates=names, has_cases=bool(report.usage))
    if main := lead or next((one for one in reversed(report.reviews) if one.n_votes), None):
        why.question = question_of(main)
    return why


class _Gathering:
    def __init__(self, study: Study, evaluation: Evaluation | None, report: Report, why: Why) -> None:
        self._study, self._evaluation, self._report, self._why = study, evaluation, report, why
        self._own = why.candidate
        self._rivals = {why.against} if why.against else set(why.candidates) - {why.candidate}

    def reasons_alone(self) -> Why:
        asking = [
            one for one in study_rounds(self._study) if question_of(bare_facts(one)) == self._why.question
        ]
        self._add_reasons(self._said([round_evidence(one, bare=True) for one in asking]))
        return self._why

    def work_out(self) -> Why:
        why, report = self._why, self._report
        rounds = [round_evidence(one) for one in study_rounds(self._study)]
        asking = {one[0].id: one for one in rounds if question_of(one[0]) == why.question}
        said = self._said(list(asking.values()))
        closed = reviews_asking(why.question or "", [facts for facts, _ in asking.values()])
        standing = gather([asking[one.id] for one in closed])
        counted = [one for one in self._met(standing.ballots) if one.choice != "skip"]
        lost = [one.case for one in said if self._verdict(one) == "lost"]
        why.n_votes = sum(one.choice != "skip" for one in said)
        why.n_lost, why.n_cases_lost = len(lost), len(set(lost))
        why.n_open_votes = max(0, why.n_votes - len(counted))

        reviews = [facts for facts, _ in rounds]
        fair = current_ratings(one for one in reviews if one.state == "closed" and one.sampled)
        behind = {one.id: one for pair, own in standing.asked_in.items() if self._own in pair for one in own}
        if self._tags:
            by_votes = self._by_votes(counted, list(behind.values()))
            why.tags = compare_tags([by_votes, *self._by_ratings(fair), *self._by_scores()])
        why.evaluation = report.evaluation.id if report.evaluation else None
        why.scores_are_stale = report.evaluation_is_stale

        rated = current_ratings(reviews)
        why.labels = sorted((one for some in rated for one in self._labels(some)), key=lambda one: -one.share)
        passages = sorted(
            (one for some in rated for one in self._passages(some)), key=lambda one: -one.n_marks
        )
        why.n_passages, why.passages = len(passages), passages[: limits.QUOTES]
        self._add_reasons(said)
        return why

    def _said(self, asking: Sequence[tuple[RoundFacts, list[Ballot]]]) -> list[Ballot]:
        return self._met(gather(asking).ballots)

    def _add_reasons(self, said: Iterable[Ballot]) -> None:
        why = self._why
        against = _by_turns(one for one in said if (one.reason or "").strip() and self._verdict(one))
        why.n_reasons, why.reasons = len(against), list(map(self._reason, against[: limits.QUOTES]))
        why.reasons.sort(key=lambda one: all(name != self._own for _, name in one.pieces))

    def _met(self, ballots: Iterable[Ballot]) -> list[Ballot]:
        own, rivals = self._own, self._rivals
        return [
            one for one in ballots if (one.a == own and one.b in rivals) or (one.b == own and one.a in rivals)
        ]

    def _verdict(self, vote: Ballot) -> str | None:
        other, flagged = ("b", vote.flag_a) if vote.a == self._own else ("a", vote.flag_b)
        return {other: "lost", "both_bad": "both_bad"}.get(vote.choice, "flagged" if flagged else None)

    def _reason(self, vote: Ballot) -> Reason:
        original = vote.reason or ""
        # In a file whose candidates are called A and B, those are already names. A link's vote has a deal.
        is_named = vote.deal is None and (reads_as_side(vote.a) or reads_as_side(vote.b))
        pieces = [Piece(original)] if is_named else named_pieces(original, vote.a, vote.b)
        return Reason(
            key=digest_of(original, vote.a == self._own)[:20],
            case=vote.case,
            reviewer=vote.reviewer,
            rival=vote.b if vote.a == self._own else vote.a,
            verdict=self._verdict(vote),
            original=original,
            a=vote.a,
            b=vote.b,
            text="".join(name or words for words, name in pieces),
            pieces=pieces,
        )

    @cached_property
    def _tags(self) -> dict[str, set[str]]:
        """By case. Tags that differ only in letter case are one, as in the explorer."""
        cases = Case.objects.at(self._study.id, self._study.dataset_version).exclude(tags=[])
        spelt: dict[str, str] = {}
        return {
            case: {spelt.setdefault(tag.casefold(), tag) for tag in tags}
            for case, tags in cases.order_by("position").values_list("case_id", "tags")
        }

    def _standings(self, points: Iterable[_Point]) -> list[Standing]:
        """Each case counts once, and so does each rival on it."""
        given: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        originals = {}
        for case, same_as, name, point in points:
            given[case][name].append(point)
            if same_as and name == self._own:
                originals[case] = same_as
        copies = defaultdict(list)
        for case, by_name in given.items():
            if self._own in by_name:
                copies[originals.get(case, case)].append(case)
        found = []
        for cases in copies.values():
            own = fmean(point for case in cases for point in given[case][self._own])
            rivals = [
                fmean(some) for case in cases for name, some in given[case].items() if name in self._rivals
            ]
            tags = {tag for case in cases for tag in self._tags.get(case, ())}
            found.append(Standing(own, fmean(rivals) if rivals else None, tags))
        return found

    def _by_votes(self, votes: Iterable[Ballot], reviews: Sequence[RoundFacts]) -> Measure:
        def point(vote: Ballot) -> float:
            return {"a": vote.a == self._own, "b": vote.b == self._own}.get(vote.choice, 0.5)

        cases = self._standings((one.case, one.same_as, self._own, point(one)) for one in votes)
        cases = [one._replace(rivals=1 - one.own) for one in cases]
        return Measure("votes", "votes", "Win rate", cases, watched=_is_watched(reviews))

    def _by_ratings(self, rated: Iterable[Rated]) -> Iterator[Measure]:
        for asked, ratings, reviews in rated:
            low, high = asked.scale
            points = ((one, asked.kind.measure(one.value)) for one in ratings)
            cases = self._standings(
                (one.case, one.same_as, one.candidate, (point - low) / (high - low))
                for one, point in points
                if point is not None
            )
            scale, is_fault = (
                asked.scale if asked.type == "scale" else None,
                asked.type not in ("scale", "yes_no"),
            )
            yield Measure("rating", asked.question, asked.title, cases, scale, is_fault, _is_watched(reviews))

    def _by_scores(self) -> Iterator[Measure]:
        if self._evaluation and (result := self._report.evaluation):
            originals = load_originals(self._study.id, self._evaluation.dataset_version)
            cases = self._standings(
                (case, originals.get(case), name, quality)
                for name in (self._own, *sorted(self._rivals))
                for case, _, _, _, quality, *_ in scores_of_candidate(self._evaluation, name)
                if quality is not None
            )
            yield Measure("score", result.quality_metric, f"Score ({result.quality_metric})", cases, (0, 1))

    def _labels(self, rated: Rated) -> Iterator[LabelCount]:
        if not rated.asked.options:
            return
        # They need numpy, which stored figures should not wait for.
        import numpy as np

        from reviews.stats.ratings import RatedOutputs

        asked = rated.asked
        ratings = [
            one for one in rated.ratings if one.candidate == self._own or one.candidate in self._rivals
        ]
        ticked = [asked.kind.labels_in(one.value) for one in ratings]
        cases = defaultdict(set)
        for one, labels in zip(ratings, ticked, strict=True):
            for label in labels if one.candidate == self._own else ():
                cases[label].add(one.same_as or one.case)
        if not cases:
            return
        outputs = RatedOutputs(ratings, ADAPTIVE if _is_watched(rated.reviews) else FIXED)
        for label in filter(cases.__contains__, asked.options):
            has = np.array([label in labels for labels in ticked], np.float64)
            means = {one.candidate: one for one in outputs.means(has).candidates}
            own = means.pop(self._own)
            yield LabelCount(
                question=asked.question,
                title=asked.title,
                label=label,
                n_cases=len(cases[label]),
                n_rated=own.n_cases,
                share=own.mean,
                interval=own.interval,
                rivals=fmean(one.mean or 0 for one in means.values()) if means else None,
            )

    def _passages(self, rated: Rated) -> Iterator[Passage]:
        notes: defaultdict[tuple[str, str, str | None], list[str | None]] = defaultdict(list)
        for one in rated.ratings if rated.asked.type == "marks" else ():
            for mark in cast("list[Mark]", one.value) if one.candidate == self._own else ():
                notes[one.case, mark["text"], mark["label"]].append(mark["note"])
        for (case, text, label), own in notes.items():
            yield Passage(
                question=rated.asked.question,
                case=case,
                text=text,
                label=label,
                notes=list(dict.fromkeys(filter(None, own))),
                n_marks=len(own),
            )


def _is_watched(reviews: Sequence[RoundFacts]) -> bool:
    return len(reviews) > 1 or any(rule_for(one).kind == "anytime" for one in reviews)


def _by_turns(votes: Iterable[Ballot]) -> list[Ballot]:
    """Each case's first before any second. The cases with most against them lead."""
    met: Counter[str] = Counter()
    turns = []
    for one in votes:
        turns.append((met[one.case], one))
        met[one.case] += 1
    return [one for _, one in sorted(turns, key=lambda turn: (turn[0], -met[turn[1].case]))]
