"""How this report's figures were made. It describes only the methods that the study used."""

import json
from collections.abc import Iterator

from core.figures import count, listed, moment
from core.values import Value
from evaluations.metrics import MetricInfo
from evaluations.metrics.given import SCORER, is_carried
from evaluations.scoring.method import JUDGE
from evaluations.scoring.results import CandidateResult, EvaluationResult
from reports.schema import Report

TEXT_SHOWN = 400


def method_entries(report: Report) -> Iterator[tuple[str, str]]:
    if evaluation := report.evaluation:
        ungraded = (
            f" No output has a score on these cases: {listed(evaluation.ungraded)}."
            if evaluation.ungraded
            else ""
        )
        yield (
            "Evaluation",
            f"Run {moment(evaluation.created_at)} on the {count(evaluation.n_cases, 'case')} of dataset "
            f"version {evaluation.dataset_version} ({evaluation.state}). Quality is the mean over "
            f"scored outputs. An error or an unscored output is never counted as zero.{ungraded}",
        )
        yield from _scoring(evaluation)
    if by_link := [review for review in report.reviews if review.source == "links"]:
        masks = sum(review.n_masks for review in by_link)
        masked = f"Names were masked {count(masks, 'time')}." if masks else "No name was masked."
        left = sorted({name for review in by_link for name in review.names_left})
        stayed = f" Left as a case’s subject or in an everyday use: {listed(left)}." if left else ""
        by_pairs = any(review.question or not review.ratings for review in by_link)
        shown = "two outputs at a time, with sides shuffled" if by_pairs else "one output at a time, unnamed"
        yield (
            "Blinding",
            f"Reviewers who came by link saw {shown}. {masked}{stayed}",
        )
    if any(review.n_votes for review in report.reviews):
        yield (
            "Win rate",
            "A win counts 1, and “equally good” and “both bad” count ½. A skip is no vote. Each case counts "
            "once, however many votes or copies it has. The interval says what these reviewers would choose "
            "on new cases, not what experts at large would.",
        )
        yield (
            "Preference",
            "A candidate is preferred when its interval against every other is above 50%, and stays there "
            "with its errors counted as losses. An open round names none, unless it is adaptive.",
        )
    if any(review.n_ratings for review in report.reviews):
        yield (
            "Ratings",
            "A mean is over cases, each counted once, and has a win rate's interval. Candidates are compared "
            "on the cases where both were rated. A rating is never turned into a vote.",
        )
    if report.judges:
        yield (
            "Judges against people",
            "The people's choice on a pair is the sign of their mean vote. Agreement is how often a judge "
            "made that choice, and Cohen's kappa takes out what chance would give.",
        )
    if any(review.n_votes and len(review.ranking) > 2 for review in report.reviews):
        yield "Ranking", "Bradley–Terry strengths on a natural-log scale, with a mean of 0 in each group."
    made_under = (report.evaluation or report).methodology_version
    same = made_under == report.methodology_version
    earlier = "" if same else f"The scores were made under methodology {made_under}. "
    yield (
        "Versions",
        f"Methodology {report.methodology_version}, dataset {report.study.dataset_version}. "
        f"{earlier}Generated {moment(report.generated_at)}.",
    )


def _scoring(evaluation: EvaluationResult) -> Iterator[tuple[str, str]]:
    if metrics := [info for info in evaluation.metrics if info.name != JUDGE]:
        yield "Metrics", "; ".join(map(_metric, metrics)) + "."
    if evaluation.method.judges:
        yield "Judges", " ".join(_panel(evaluation))
    if evaluation.bar is not None:
        yield "Winner", "The cheapest candidate that passes the bar and every gate. It is no decision."
    for one in evaluation.candidates:
        if facts := list(_candidate(one)):
            yield one.candidate, " ".join(facts)


def _panel(evaluation: EvaluationResult) -> Iterator[str]:
    method = evaluation.method
    titles = ", ".join(judge.title for judge in method.judges)
    yield f"{titles}: blind, {method.judge_mode.replace('_', ' ')}."
    if any(one.is_taught for one in method.judges):
        yield "A taught judge scores every case, but is held against people only where it was not taught."
    yield "Usable verdicts combine by their median, from 0 to 1. Any other average decides nothing."
    rubrics = {method.rubric_for(one.candidate) for one in evaluation.candidates}
    for rubric in sorted(filter(None, rubrics), key=lambda rubric: rubric.name):
        yield f"Rubric {rubric.name}: {', '.join(one.name for one in rubric.criteria)}."
    if method.judge_evidence:
        cut = f"{method.judge_evidence_characters:,} characters"
        yield f"They also saw {listed(method.judge_evidence)}, cut to {cut}."
    served = {
        (own.judge, model) for one in evaluation.candidates for own in one.judges for model in own.substitutes
    }
    yield from (f"{model} was served in place of {judge}." for judge, model in sorted(served))
    if masks := sum(one.n_masks for one in evaluation.candidates):
        yield f"Names were masked {count(masks, 'time')}."
    if method.judge_instructions:
        yield f"Instructions: {_shortened(method.judge_instructions)}"


def _candidate(one: CandidateResult) -> Iterator[str]:
    facts = {
        "Launched on" if one.kind == "launched" else "Model": ":".join(
            filter(None, [one.provider, one.model])
        ),
        "Served": ", ".join(one.served_models),
        "Not the model named": ", ".join(one.substitutes),
        "Outputs with reasoning": one.n_with_reasoning and f"{one.n_with_reasoning:,} of {one.n_outputs:,}",
        "Role": one.role,
        "Strategy": one.strategy,
        "Source": one.source_url,
    }
    yield from (f"{name}: {text}." for name, text in facts.items() if text)
    recipe = {name: value for name, value in (one.recipe or {}).items() if value not in (None, "", [], {})}
    if recipe:
        yield f"Recipe: {', '.join(f'{name}={_shortened(_json(value))}' for name, value in recipe.items())}."


def _json(value: Value) -> str:
    return json.dumps(value, ensure_ascii=False)


def _shortened(text: str) -> str:
    return text if len(text) <= TEXT_SHOWN else f"{text[:TEXT_SHOWN]}… (whole in the JSON)"


def _metric(info: MetricInfo) -> str:
    if info.metric == SCORER:
        source, code = (info.options.get(name) or "not stated" for name in ("source", "code"))
        return f"{info.name} (the team’s own scorer, {source}; digest of its code: {code})"
    if is_carried(info.metric):
        return (
            f"{info.name} (came with each output{'' if info.name == info.metric else f' as {info.metric}'})"
        )
    options = (f"{name}={_json(value)}" for name, value in info.options.items())
    return f"{info.name} ({', '.join([f'{info.library} {info.version}', *options])})"
