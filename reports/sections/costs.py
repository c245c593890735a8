"""The three costs, each in columns of its own, with savings and the judges' spend beside them."""

from collections.abc import Iterator, Sequence

from core.figures import count, money, percent
from evaluations.scoring.results import CandidateResult, EvaluationResult
from reports.sections.blocks import MISSING, Cell, Column, Fold, Table, figure, names


def costs_fold(evaluation: EvaluationResult) -> Fold | None:
    results = evaluation.candidates
    gist = " ".join(filter(None, [_cheapest(evaluation), _judge_spend(evaluation)]))
    if not any(one.cost_usd is not None or one.self_hosted for one in results):
        return Fold("Cost", gist, ["No candidate has a known cost."]) if gist else None
    columns = [
        names("Candidate", [one.candidate for one in results]),
        Column("Actual cost", [_total(one) for one in results], "total"),
        Column("Per case", [figure(one.cost_per_case_usd, money) for one in results], "actual"),
    ]
    if any(one.savings for one in results):
        cells = [_savings(one, evaluation.incumbent) for one in results]
        columns.append(Column("Savings", cells, f"against {evaluation.incumbent}"))
    if evaluation.method.volume_per_month is not None:
        columns.append(
            Column("Projected API cost", [_projected(one) for one in results], "a month, at list price")
        )
    fold = Fold(
        "Cost",
        gist or "No candidate has a cost for every output.",
        [Table("Cost", columns, (_volume(evaluation),))],
    )
    if clouds := list(_self_hosted(results)):
        fold.blocks.append(Table("Self-hosted cost", [columns[0], *clouds], tuple(_assumptions(evaluation))))
    return fold


def _total(one: CandidateResult) -> Cell:
    partial = f"only {one.n_priced:,} of {count(one.n_outputs, 'output')}"
    return figure(one.cost_usd, money, "" if one.cost_complete else partial)


def _savings(one: CandidateResult, incumbent: str | None) -> Cell:
    if one.candidate == incumbent:
        return Cell("incumbent", tone="missing")
    if one.savings is None:
        return MISSING
    per_case, share = _less_or_more(one.savings.usd_per_case), one.savings.share
    if share is None:
        return Cell(per_case, ("a case",))
    return Cell(f"{percent(abs(share))} {'more' if share < 0 else 'less'}", (f"{per_case} a case",))


def _projected(one: CandidateResult) -> Cell:
    saved = one.savings.projected_usd_per_month if one.savings else None
    return figure(one.projected_api_usd_per_month, money, "" if saved is None else _less_or_more(saved))


def _less_or_more(saved_usd: float) -> str:
    return f"{money(abs(saved_usd))} {'more' if saved_usd < 0 else 'less'}"


def _self_hosted(results: Sequence[CandidateResult]) -> Iterator[Column]:
    offers = next((one.self_hosted for one in results if one.self_hosted), [])
    for index, offer in enumerate(offers):
        costs = [one.self_hosted[index] if one.self_hosted else None for one in results]
        cells = [
            figure(cost.usd_per_month, money, f"{cost.gpu_hours:,.1f} GPU hours") if cost else MISSING
            for cost in costs
        ]
        yield Column(offer.cloud, cells, "self-hosted, a month")


def _volume(evaluation: EvaluationResult) -> str:
    volume = evaluation.method.volume_per_month
    if volume is None:
        return "For projected and self-hosted costs, evaluate with a volume per month."
    return f"A month is {count(volume, 'case')}."


def _assumptions(evaluation: EvaluationResult) -> Iterator[str]:
    offers = next(one.self_hosted for one in evaluation.candidates if one.self_hosted)
    rates: dict[tuple[float, float], list[str]] = {}
    for one in offers:
        price = f"{one.cloud} {one.gpu} at {money(one.usd_per_hour)} an hour"
        rates.setdefault((one.input_tokens_per_second, one.output_tokens_per_second), []).append(price)
    yield f"GPU prices are as of {offers[0].prices_as_of.isoformat()}."
    for (read, written), prices in rates.items():
        yield f"At {read:,.0f} tokens read and {written:,.0f} written a second: {'; '.join(prices)}."
    if evaluation.gpu_prices and evaluation.gpu_prices.note:
        yield evaluation.gpu_prices.note


def _cheapest(evaluation: EvaluationResult) -> str:
    priced = [one for one in evaluation.candidates if one.cost_per_case_usd is not None]
    if not priced:
        return ""
    winner = next((one for one in priced if one.candidate == evaluation.winner), None)
    shown = winner or min(priced, key=lambda one: one.cost_per_case_usd or 0)
    text = f"{shown.candidate} costs {money(shown.cost_per_case_usd or 0)} a case"
    if shown.savings and shown.savings.share is not None:
        return f"{text}, {_savings(shown, evaluation.incumbent).text} than {evaluation.incumbent}."
    return f"{text}." if winner or len(priced) == 1 else f"{text}, the least known."


def _judge_spend(evaluation: EvaluationResult) -> str:
    if evaluation.judge_cost_usd is None:
        return "The judges' spend is not known." if evaluation.method.judges else ""
    at_least = "" if evaluation.judge_cost_complete else "at least "
    spend = f"Judging cost {at_least}{money(evaluation.judge_cost_usd)}, counted apart."
    if reused := evaluation.n_reused_verdicts:
        return f"{spend} That leaves out {count(reused, 'verdict')} reused from earlier evaluations."
    return spend
