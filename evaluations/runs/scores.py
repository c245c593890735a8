"""Scoring outputs a batch at a time, and keeping of each only what the figures need."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from core.answers import reasoning_of
from core.db import dump_json, insert_rows
from core.schema import Result
from core.values import Value
from evaluations.judging import EvidenceNote, Verdict, combine
from evaluations.metrics.building import plain_texts
from evaluations.metrics.given import SCORER
from evaluations.models import Candidate, Evaluation, Score
from evaluations.readers.rows import OutputRow
from evaluations.runs.given_scores import GivenScores, carried_score
from evaluations.runs.spec import DETAILS
from evaluations.scoring.evidence import CandidateEvidence, Scored
from evaluations.scoring.method import JUDGE, Method, build_metrics, metric_order
from evaluations.scoring.results import CallDetails, CandidateInfo

SCORE_FIELDS = ["evaluation", "output_id", "pass_number", "quality", "metrics", "judged"]
Existing = Mapping[tuple[str, str, int], tuple[float | None, bool]]
"""Earlier scores by case, candidate and pass, each with whether a judge behind it was taught on the case."""


class Judged(Result):
    verdicts: list[Verdict]
    evidence_notes: list[EvidenceNote] | None = None
    n_masks: int = 0


class Entry(NamedTuple):
    """An output in one pass of an evaluation. One that is judged several times is in several."""

    output_id: int
    output: OutputRow
    pass_number: int
    reference: Value
    judged: Judged | None = None


class Scoresheet:
    def __init__(
        self,
        evaluation: Evaluation,
        method: Method,
        stand_ins: Mapping[str, Value] | None,
        given: GivenScores,
    ) -> None:
        self._given = given
        self.metrics = build_metrics(method)
        self._evaluation_id, self._stand_ins = evaluation.id, stand_ins
        self._judges_rank = metric_order(method)[0] == JUDGE
        self._scored: defaultdict[str, list[Scored]] = defaultdict(list)
        self._totals: defaultdict[tuple[str, str], list[list[Any]]] = defaultdict(list)

    def add(self, entries: Sequence[Entry]) -> None:
        # Only a corpus figure needs the candidates apart. Together, they share the work on a reference.
        apart = any(metric.definition.pool for metric in self.metrics)
        answered: defaultdict[str, list[Entry]] = defaultdict(list)
        rows: list[tuple[Any, ...]] = []
        for entry in entries:
            if entry.output.error is None:
                answered[entry.output.candidate if apart else ""].append(entry)
            else:
                rows.append(self._keep(entry, None, {}))
        for candidate, own in answered.items():
            rows += self._score(candidate, own)
        insert_rows(Score, SCORE_FIELDS, rows)

    def evidence(self, candidate: Candidate) -> CandidateEvidence:
        name, recipe = candidate.name, candidate.recipe
        info = CandidateInfo(
            candidate=name,
            kind="launched" if recipe else "observed",
            provider=recipe and recipe.get("provider"),
            recipe=recipe,
            **{field: getattr(candidate, field) for field in DETAILS},
        )
        pooled = [metric for metric in self.metrics if metric.definition.pool]
        corpus = {metric.name: metric.pool(self._totals[name, metric.name]) for metric in pooled}
        return CandidateEvidence(info, self._scored.pop(name, []), corpus)

    def _score(self, candidate: str, entries: list[Entry]) -> Iterator[tuple[Any, ...]]:
        values = [entry.output.value for entry in entries]
        references = [entry.reference for entry in entries]
        if self._stand_ins is not None:
            references = [self._stand_ins.get(entry.output.case_id) for entry in entries]
        columns, texts = {}, plain_texts(values, references)
        for metric in self.metrics:
            if metric.given == SCORER:
                columns[metric.name] = [self._given[metric.name].get(one.output[:3]) for one in entries]
            elif metric.given:
                columns[metric.name] = [carried_score(metric.given, one.output) for one in entries]
            else:
                columns[metric.name], _, totals = metric.score(values, references, texts)
                self._totals[candidate, metric.name].append(totals)
        if entries[0].judged:
            columns[JUDGE] = [combine(one.judged.verdicts).median if one.judged else None for one in entries]
        if self._judges_rank:
            qualities = columns[JUDGE]
        else:
            first = self.metrics[0]
            qualities = [None if score is None else first.quality(score) for score in columns[first.name]]
        by_name = map(dict, map(zip, repeat(columns), zip(*columns.values(), strict=True)))
        return map(self._keep, entries, qualities, by_name)

    def _keep(self, entry: Entry, quality: float | None, metrics: dict[str, float | None]) -> tuple[Any, ...]:
        """Returns the entry's row in the table of scores."""
        output_id, output, pass_number, _, judged = entry
        case_id, candidate, made_in, value, error, cost, latency, n_in, n_out, details = output
        failed = error is not None
        if pass_number != made_in:
            scored = Scored(case_id, pass_number, failed, quality, metrics, None, None, judged_again=True)
        else:
            scored = Scored(case_id, pass_number, failed, quality, metrics, cost, latency, n_in, n_out)
            if details:
                scored = _with_details(scored, details)
            if reasoning_of(value, details):
                scored = scored._replace(reasoned=True)
        stored = None
        if judged:
            stored = judged.model_dump_json(exclude_defaults=True)
            for verdict in judged.verdicts:
                _drop_text(verdict)
            scored = scored._replace(**dict(judged))
        self._scored[candidate].append(scored)
        return self._evaluation_id, output_id, pass_number, quality, dump_json(metrics), stored


def _with_details(scored: Scored, details: dict[str, Any]) -> Scored:
    return scored._replace(
        call=CallDetails(**details["call"]) if "call" in details else None,
        facts=details.get("facts"),
        evidence=tuple(details.get("evidence", ())) or None,
    )


def _drop_text(verdict: Verdict) -> None:
    """Every verdict stays in memory until the end, and no figure needs its words."""
    verdict.reason = verdict.error = None
    verdict.criteria.clear()
    verdict.calls.clear()
    for comparison in verdict.comparisons:
        comparison.reason = None
