"""Per-case evidence: each case's outputs and scores, with the votes on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from core.answers import chat_words, preview
from core.figures import NOT_MEASURED, count, duration, money, percent, score
from core.media import as_media
from core.values import Value
from evaluations.judging import Comparison, Consensus, Verdict
from evaluations.scoring.facts import describe_fact
from evaluations.scoring.results import CaseResult, OutputResult
from reports.figures.remarks import REMARKS_SHOWN, Remark, pick_remarks
from reports.schema import Report
from reports.sections.agent_profile import amount
from reports.sections.panel import cause_in_words
from reports.sections.rated_output import RatedOutput, Said, rated_output, ratings_by_output
from reviews.stats.facts import Ballot
from reviews.stats.results import Review

PREVIEW_CHARACTERS = 140
_TURNED = {"a": "b", "b": "a"}
_OTHERS = {"tie": "equally good", "both_bad": "both bad", "skip": "skipped"}


class CaseVotes(NamedTuple):
    """One review's votes on one case."""

    title: str
    tallies: list[str]
    remarks: list[Remark]


class VerdictView(NamedTuple):
    judge: str
    score: str
    dropped: bool
    reason: str | None
    parts: list[tuple[str, str | None]]
    """Each criterion or opponent with its result, and the reason given."""


@dataclass(slots=True)  # A template reads its fields faster than a tuple's.
class OutputView:
    result: OutputResult
    candidate: str
    warning: str
    figures: str
    verdicts: list[VerdictView]
    consensus: str
    imported: str
    facts: str
    evidence: list[tuple[str, str]]
    rated: RatedOutput | None

    @property
    def is_plain(self) -> bool:
        """Whether it has nothing to show but its figures and its text."""
        one = self.result
        beside = self.imported or self.rated or self.verdicts or self.facts or self.evidence or one.reasoning
        return not (beside or one.judged_again) and one.error is None and one.sources is None


class CaseView(NamedTuple):
    case: CaseResult
    preview: str
    n_errors: int
    n_flags: int
    review_required: bool
    votes_cast: str
    outputs: list[OutputView]
    reviews: list[CaseVotes]


def case_views(report: Report, cases: Iterable[CaseResult] | None = None) -> Iterator[CaseView]:
    reviews = [(review, _title(report, review), _by_case(review.votes)) for review in report.reviews]
    ratings = ratings_by_output(report)
    for case in report.cases if cases is None else cases:
        counted: list[Ballot] = []
        shown = []
        for review, title, by_case in reviews:
            if votes := by_case.get(case.id):
                excluded = review.excluded_reviewers()
                kept = [vote for vote in votes if vote.reviewer not in excluded]
                counted += kept
                shown.append(
                    CaseVotes(title, _tallies(kept), pick_remarks(review, votes, REMARKS_SHOWN).shown)
                )
        n_votes = sum(vote.choice != "skip" for vote in counted)
        n_ratings = sum(
            len(ratings.get((case.id, name), ())) for name in {one.candidate for one in case.outputs}
        )
        repeated = any(output.pass_number > 1 for output in case.outputs)
        by_pass = sorted(case.outputs, key=lambda output: output.pass_number)
        yield CaseView(
            case=case,
            preview=_preview(case.input),
            n_errors=sum(output.error is not None for output in case.outputs),
            n_flags=sum(vote.flag_a + vote.flag_b for vote in counted),
            review_required=any(one.consensus.review_required for one in case.outputs if one.consensus),
            votes_cast=", ".join(
                count(n, noun) for n, noun in ((n_votes, "vote"), (n_ratings, "rating")) if n
            ),
            # Reviewers are shown each candidate's first pass.
            outputs=[
                _output_view(one, ratings.pop((case.id, one.candidate), []), repeated=repeated)
                for one in by_pass
            ],
            reviews=shown,
        )


def _title(report: Report, review: Review) -> str:
    title = report.title_of(review)
    if report.shows_text_of(review):
        return title
    return f"{title}, on dataset version {review.dataset_version}: its text may differ from that above"


def _by_case(votes: list[Ballot]) -> dict[str, list[Ballot]]:
    found = defaultdict(list)
    for vote in votes:
        found[vote.case].append(vote)
    return found


def _output_view(output: OutputResult, said: list[Said], *, repeated: bool) -> OutputView:
    facts = (f"{describe_fact(name).label}: {amount(value)}" for name, value in (output.facts or {}).items())
    return OutputView(
        result=output,
        candidate=output.candidate,
        warning=_warning(output.consensus),
        figures=" · ".join(_figures(output, repeated=repeated)),
        verdicts=[_verdict_view(verdict) for verdict in output.verdicts],
        consensus=" · ".join(_consensus_figures(output.consensus)),
        imported=" · ".join(
            f"{name} {amount(value)}" for name, value in (output.imported_scores or {}).items()
        ),
        facts=" · ".join(facts),
        evidence=list((output.evidence or {}).items()),
        rated=rated_output(output.output, said),
    )


def _warning(consensus: Consensus | None) -> str:
    if consensus and consensus.disagreement:
        return "Judges disagree"
    return "Too few verdicts" if consensus and consensus.review_required else ""


def _verdict_view(verdict: Verdict) -> VerdictView:
    parts = [(f"{one.name}: {one.score * 10:.3g} of 10", one.reason) for one in verdict.criteria]
    parts += [(_comparison(one), one.reason or one.error) for one in verdict.comparisons]
    judge = f"{verdict.judge} (placeholder)" if verdict.placeholder else verdict.judge
    if verdict.score is None:
        return VerdictView(judge, _dropped(verdict.cause), True, verdict.error, parts)
    return VerdictView(judge, score(verdict.score), False, verdict.reason, parts)


def _consensus_figures(consensus: Consensus | None) -> Iterator[str]:
    """Only the median decides anything. One usable verdict has nothing to be set beside."""
    if consensus is None or consensus.n_usable < 2:
        return
    for name in ("median", "mean", "weighted"):
        if (value := getattr(consensus, name)) is not None:
            yield f"{name} {score(value)}"
    if consensus.variance is not None:
        yield f"variance {consensus.variance:.2f} ({consensus.variance_band})"
    if consensus.divergence is not None:
        yield f"divergence {percent(consensus.divergence)}"


def _comparison(one: Comparison) -> str:
    if one.score is None:
        return f"Against {one.opponent}: {_dropped(one.cause)}"
    result = "won" if one.score > 0.5 else "lost" if one.score < 0.5 else "tied"
    sides = " (this output was A)" if one.reason else ""
    return (
        f"Against {one.opponent}: {result}{', and changed with the order' if one.order_flip else ''}{sides}"
    )


def _dropped(cause: str | None) -> str:
    return f"dropped: {cause_in_words(cause)}" if cause else "dropped"


def _preview(value: Value) -> str:
    """Of named fields, their values."""
    parts = (
        value.values() if isinstance(value, dict) and not (chat_words(value) or as_media(value)) else [value]
    )
    return preview(
        " ".join(preview(part, PREVIEW_CHARACTERS, last_turn=True) for part in parts), PREVIEW_CHARACTERS
    )


def _figures(output: OutputResult, *, repeated: bool) -> Iterator[str]:
    if repeated:
        yield f"pass {output.pass_number}"
    for name, value in output.metrics.items():
        yield f"{name} {NOT_MEASURED if value is None else score(value)}"
    if output.cost_usd is not None:
        yield money(output.cost_usd)
    if output.latency_ms is not None:
        yield duration(output.latency_ms)
    if call := output.call:
        notes = (
            call.served_model,
            call.truncated and "cut off at its token cap",
            call.placeholder and "placeholder",
        )
        yield from (note for note in notes if isinstance(note, str))


def _tallies(votes: list[Ballot]) -> list[str]:
    """A line for each pair, such as "new 2, old 1, both bad 1"."""
    pairs: dict[tuple[str, str], list[str]] = defaultdict(list)
    for vote in votes:
        if vote.a < vote.b:
            pairs[vote.a, vote.b].append(vote.choice)
        else:
            pairs[vote.b, vote.a].append(_TURNED.get(vote.choice, vote.choice))
    return [
        f"{a}: {choices.count('a')}, {b}: {choices.count('b')}"
        + "".join([f", {words}: {choices.count(one)}" for one, words in _OTHERS.items() if one in choices])
        for (a, b), choices in sorted(pairs.items())
    ]
