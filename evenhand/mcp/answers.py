"""What the tools answer. Each is bounded, so that a large study cannot fill a model's context."""

from datetime import datetime

from core.figures import count
from core.schema import Result
from core.values import Value, as_text
from evaluations.runs.estimating import DryRun
from evaluations.runs.states import Progress
from evaluations.scoring.results import CaseResult, OutputResult
from reports.figures.ratings_finding import ratings_finding
from reports.figures.votes_finding import votes_finding
from reports.schema import Report
from reports.sections.blocks import Block, Bullets, Heading, Table
from reports.sections.ratings import rating_blocks
from reports.sections.review import pairs_table, ranking_table, standings_facts

ANSWER_CHARACTERS = 16_000
ITEMS = 50


def clipped(value: Value, characters: int) -> str | None:
    text = None if value is None else as_text(value)
    if text is None or len(text) <= characters:
        return text
    return f"{text[:characters]}… [{len(text) - characters:,} more characters]"


class StudyLine(Result):
    id: str
    name: str
    created_at: datetime


class Studies(Result):
    n_matching: int
    studies: list[StudyLine]


class Experiment(Result):
    study: str
    name: str
    n_cases: int
    estimate: DryRun


class Running(Result):
    evaluation: str
    study: str
    state: str
    message: str | None
    progress: Progress
    next_step: str


class OpenedRound(Result):
    round: str
    n_links: int
    links: list[tuple[str, str]]
    """Each reviewer's name and link."""
    plan: str
    note: str


def standings_blocks(report: Report) -> list[Block]:
    """The caveats come before the tables, so that no cut takes them."""
    standings, n_open = report.standings, sum(one.state == "open" for one in report.reviews)
    waiting = f"Not counted until closed: {count(n_open, 'open round')}." if n_open else ""
    rated = report.rated_review
    ratings = (
        [one for one in rating_blocks(rated) if isinstance(one, Heading | Table)]
        if rated and not rated.interim
        else []
    )
    if standings is None and rated and ratings:
        caveats = [Bullets([one.text for one in report.caveats])] if report.caveats else []
        return [f"{ratings_finding(rated)} {waiting}".strip(), *caveats, *ratings]
    if standings is None:
        return [f"No closed round has votes on sampled cases, so there are no standings. {waiting}".strip()]
    blocks: list[Block | None] = [
        str(votes_finding(standings)),
        " · ".join(standings_facts(standings)),
        waiting,
        Bullets([one.text for one in report.caveats]) if report.caveats else None,
        ranking_table(standings),
        pairs_table(standings, ITEMS),
        *ratings,
    ]
    return list(filter(None, blocks))


def case_text(case: CaseResult, characters: int) -> str:
    lines = [f"## Case {case.id}", f"Input: {clipped(case.input, characters)}"]
    if case.context is not None:
        lines.append(f"Context: {clipped(case.context, characters)}")
    if case.reference is not None:
        lines.append(f"Reference: {clipped(case.reference, characters)}")
    return "\n".join([*lines, *(_output_text(output, characters) for output in case.outputs)])


def _output_text(output: OutputResult, characters: int) -> str:
    quality = "not scored" if output.quality is None else f"quality {output.quality:.3f}"
    label, value = ("Output", output.output) if output.error is None else ("Error", output.error)
    lines = [
        f"### {output.candidate}, pass {output.pass_number}: {quality}",
        f"{label}: {clipped(value, characters)}",
        *([] if output.sources is None else [f"Sources: {clipped(output.sources, characters)}"]),
        *(f"Judge {one.judge}: {clipped(one.reason, characters)}" for one in output.verdicts if one.reason),
    ]
    return "\n".join(lines)
