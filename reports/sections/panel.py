"""Each judge's scores, what was dropped, and where the judges disagree."""

from collections import Counter
from collections.abc import Iterator

from core.figures import count, listed, score
from evaluations.scoring.results import EvaluationResult, JudgeSummary
from reports.sections.blocks import MISSING, Bullets, Cell, Column, Fold, Table, counts, figure, names


def panel_fold(evaluation: EvaluationResult) -> Fold | None:
    results = evaluation.candidates
    judges = list(dict.fromkeys(judge.judge for one in results for judge in one.judges))
    if not judges:
        return None
    by_judge = [{judge.judge: judge for judge in one.judges} for one in results]
    columns = [
        names("Candidate", [one.candidate for one in results]),
        *(Column(name, [_judge_cell(own.get(name)) for own in by_judge], "mean") for name in judges),
    ]
    if len(judges) > 1:
        columns.append(counts("Judges disagree", [one.n_disagreements for one in results], "cases"))
    columns.append(counts("Review required", [len(one.review_required) for one in results], "cases"))
    note = (
        "A case needs review when its judges are more than a point apart on the scale of 1 to 5, or when no "
        "more than half of them gave a usable verdict. A dropped verdict is never counted as zero."
    )
    fold = Fold("Each judge", _gist(evaluation, len(judges)), [Table("Each judge", columns, (note,))])
    if findings := list(_findings(evaluation)):
        fold.blocks.append(Bullets(findings))
    return fold


def cause_in_words(cause: str) -> str:
    return cause.replace("_", " ")


def _judge_cell(judge: JudgeSummary | None) -> Cell:
    if judge is None:
        return MISSING
    dropped = sum(judge.dropped.values())
    notes = (
        count(judge.n, "verdict"),
        dropped and f"{dropped:,} dropped",
        judge.order_flips and count(judge.order_flips, "order flip"),
        judge.shared_lab and f"same lab: {judge.shared_lab}",
    )
    return figure(judge.mean, score)._replace(notes=tuple(note for note in notes if isinstance(note, str)))


def _gist(evaluation: EvaluationResult, n_judges: int) -> str:
    dropped = sum(sum(judge.dropped.values()) for one in evaluation.candidates for judge in one.judges)
    to_review = len(evaluation.review_required)
    return (
        f"{count(n_judges, 'judge')}, {count(dropped, 'verdict') if dropped else 'no verdict'} dropped, "
        f"and review required on {count(to_review, 'case') if to_review else 'no case'}."
    )


def _findings(evaluation: EvaluationResult) -> Iterator[str]:
    dropped: dict[str, Counter[str]] = {}
    for one in evaluation.candidates:
        for judge in one.judges:
            dropped.setdefault(judge.judge, Counter()).update(judge.dropped)
    for name, causes in dropped.items():
        if causes.total():
            why = ", ".join(f"{cause_in_words(cause)} ({n:,})" for cause, n in causes.most_common())
            yield f"Dropped from {name}: {why}."
    for flip in evaluation.judge_flips:
        yield f"{flip.judge} alone would pick {flip.pick or 'no winner'}."
    if cases := evaluation.review_required:
        yield f"Review is required on {'case' if len(cases) == 1 else 'cases'} {listed(cases)}."
