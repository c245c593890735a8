"""A taught judge: what it gained, and whether it still agrees."""

from shlex import quote

from core.figures import coefficient, count, percent
from reports.sections.blocks import Column, Table, figure, names
from reviews.stats.judges.taught_results import Gain, TaughtJudgeResult


def title(one: TaughtJudgeResult) -> str:
    return f"taught:{one.name}, version {one.version}, on {one.base}"


def gain_table(gain: Gain) -> Table | None:
    if not gain.n_items:
        return None
    rows = {"Taught": gain.after, "Untaught": gain.before, "The longer answer wins": gain.longer}
    agreement = [figure(one.agreement, percent, interval=one.agreement_interval) for one in rows.values()]
    return Table(
        f"On {count(gain.n_items, 'pair')} from {count(gain.n_cases, 'held-out case')}",
        [
            names("Judge", list(rows)),
            Column("Agreement", agreement),
            Column("Kappa", [figure(one.kappa, coefficient) for one in rows.values()]),
        ],
    )


def findings(one: TaughtJudgeResult) -> list[str | Table | None]:
    if one.gain is None:
        return ["This version has not been measured."]
    where = "" if one.taught_here else "It was taught and measured in another study. "
    return [
        where + one.gain.finding(),
        gain_table(one.gain),
        one.since.finding() if one.gain.n_items else None,
    ]


def needs_measuring(one: TaughtJudgeResult) -> bool:
    return one.gain is None or one.since.n_unjudged > 0


def offers(one: TaughtJudgeResult, study_name: str) -> list[str]:
    """For where there are no buttons."""
    judge, steps = quote(one.address), []
    if needs_measuring(one):
        how = f"`evenhand judge measure {judge}`" if one.taught_here else "An evaluation with it"
        steps.append(f"{how} puts the voted pairs to it.")
    if one.n_cases_to_check:
        where = "" if one.taught_here else f" --study {quote(study_name)}"
        steps.append(
            f"To find out whether it still agrees, `evenhand judge round {judge}{where}` opens a small "
            f"round on {count(one.n_cases_to_check, 'case')} that it was not taught on."
        )
    return steps
