"""The report as CSV: a row for each output, with its scores and the votes on it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean

from core.cells import csv_lines
from core.media import without_media
from core.values import Value
from evaluations.scoring.results import CaseResult, OutputResult
from reports.figures.tallies import TALLY_COLUMNS, vote_cells
from reports.schema import Report
from reports.sections.rated_output import Said, ratings_by_output
from reviews.stats.facts import Ballot

CASE_COLUMNS = ("id", "input", "reference", "tags", "candidate", "pass", "output", "error", "quality")
USAGE_COLUMNS = ("cost_usd", "latency_ms", "input_tokens", "output_tokens")
VERDICT_COLUMNS = ("score", "reason", "dropped")
CONSENSUS_COLUMNS = ("mean", "weighted", "variance", "divergence", "disagreement", "review_required")


def render_csv(report: Report, cases: Iterable[CaseResult] | None = None) -> Iterator[str]:
    """`cases` stands in for the report's own, so that they need never all be in memory."""
    return csv_lines(_rows(report, report.cases if cases is None else cases))


def _rows(report: Report, cases: Iterable[CaseResult]) -> Iterator[list[Value]]:
    results = report.evaluation.candidates if report.evaluation else []
    metrics = [info.name for info in report.evaluation.metrics] if report.evaluation else []
    judges = list(dict.fromkeys(judge.judge for one in results for judge in one.judges))
    facts = list(dict.fromkeys(fact.name for one in results for fact in one.facts))
    imported = list(dict.fromkeys(one.name for one in report.imported_scores))
    votes, ratings = _votes(report), ratings_by_output(report)
    questions = list(dict.fromkeys(one.question for review in report.reviews for one in review.ratings))

    def row(case: CaseResult, output: OutputResult) -> list[Value]:
        return [
            *(case.id, without_media(case.input), without_media(case.reference), ", ".join(case.tags)),
            *(
                output.candidate,
                output.pass_number,
                without_media(output.output),
                output.error,
                output.quality,
            ),
            *(output.metrics.get(name) for name in metrics),
            *((output.imported_scores or {}).get(name) for name in imported),
            *_judged(output, judges),
            *((output.facts or {}).get(name) for name in facts),
            *(getattr(output, name) for name in USAGE_COLUMNS),
            case.context,
            output.sources,
            *vote_cells(output.candidate, votes.pop((case.id, output.candidate), ())),
            *_rated(ratings.pop((case.id, output.candidate), []), questions),
        ]

    yield [
        *CASE_COLUMNS,
        *metrics,
        *(f"imported {name}" for name in imported),
        *(f"{judge} {part}" for judge in judges for part in VERDICT_COLUMNS),
        *(f"panel_{name}" for name in CONSENSUS_COLUMNS if judges),
        *(f"fact {name}" for name in facts),
        *USAGE_COLUMNS,
        "context",
        "sources",
        *TALLY_COLUMNS,
        "reasons",
        *(f"rated {name}" for name in questions),
    ]
    for case in cases:
        yield from (row(case, output) for output in case.outputs)
    # Imported votes may be about outputs that were never handed in.
    for case_id, candidate in dict.fromkeys([*votes, *ratings]):
        yield row(CaseResult(id=case_id), OutputResult(candidate=candidate))


def _rated(said: list[Said], questions: list[str]) -> Iterator[Value]:
    """The mean of yes or no and of a scale, and any other answers in words."""
    for name in questions:
        own = [one for one in said if one.asked.question == name]
        if own and all(one.asked.type in ("yes_no", "scale") for one in own):
            yield fmean(one.asked.kind.measure(one.value) or 0 for one in own)
        else:
            yield "\n".join(f"{one.who}: {one.words}" for one in own) or None


def _judged(output: OutputResult, judges: list[str]) -> Iterator[Value]:
    verdicts = {verdict.judge: verdict for verdict in output.verdicts}
    for judge in judges:
        verdict = verdicts.get(judge)
        yield from (verdict.score, verdict.reason, verdict.cause) if verdict else (None, None, None)
    if judges:
        yield from (getattr(output.consensus, name, None) for name in CONSENSUS_COLUMNS)


def _votes(report: Report) -> dict[tuple[str, str], list[Ballot]]:
    """The votes behind the headline, if they are about this text."""
    review = report.lead_review
    found: dict[tuple[str, str], list[Ballot]] = defaultdict(list)
    for vote in report.lead_votes() if review and report.shows_text_of(review) else ():
        found[vote.case, vote.a].append(vote)
        found[vote.case, vote.b].append(vote)
    return found
