"""Running an evaluation in the terminal, with its progress on standard error."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.errors import Conflict
from core.figures import count
from core.files import whole_file
from core.locks import Busy
from evaluations.models import CallBatch, Evaluation, Study
from evaluations.providers.operator import Operator
from evaluations.runs.calling.journal import commonest_failures
from evaluations.runs.preflight import Plan
from evaluations.runs.running import run_evaluation
from evaluations.runs.starting import was_capped
from evaluations.runs.states import FINISHED, Progress, progress_of
from evaluations.runs.study_after_import import StudyAfterImport
from evenhand.cli.asides import say
from reports.build import build_report, chosen_evaluation
from reports.rendering.terminal import render_terminal

if TYPE_CHECKING:
    from evaluations.runs.estimating import DryRun

LINE_SECONDS = 10


class _Terminated(KeyboardInterrupt):
    """SIGTERM ends a run as Ctrl-C does, but with more patience for the replies on their way."""


def say_estimate(plan: Plan | None, upcoming: StudyAfterImport, operator: Operator | None = None) -> None:
    from evaluations.runs.estimating import DryRun, estimate  # Slow, and only a dry run needs it.

    show_estimate(estimate(plan, upcoming, operator) if plan else DryRun(estimated_cost_usd=0))


def show_estimate(found: "DryRun", *, dry_run: bool = True, as_json: bool = False) -> None:
    """It is a dry run's result, and otherwise an aside."""
    if dry_run:
        click.echo(found.model_dump_json() if as_json else found.sentence())
    else:
        say(found.sentence())
    for note in found.notes:
        say(note)
    if dry_run:
        say("This was a dry run: nothing was stored or spent.")


def run_in_terminal(evaluation: Evaluation, **options: Any) -> Evaluation:
    return run_and_explain(evaluation, say, _progress(), **options)


def run_and_explain(
    evaluation: Evaluation,
    say: Callable[[str], None],
    progress: AbstractContextManager[Callable[[Progress], None]],
    **options: Any,
) -> Evaluation:
    if evaluation.calls_done:
        say(f"Resuming {evaluation.id}: {progress_of(evaluation).sentence()}.")
    elif evaluation.keeps:
        say(f"Keeping the usable replies of {evaluation.keeps[0]}.")
    with _interruptible(say), progress as show:
        try:
            evaluation = run_evaluation(evaluation.id, wait=False, on_progress=show, **options)
        except Busy:
            say(f"Another process is running {evaluation.id}. Waiting for it.")
            evaluation = run_evaluation(evaluation.id, on_progress=show, **options)
    if evaluation.calls_done:
        say(f"{progress_of(evaluation).sentence()}.")
    if evaluation.state not in FINISHED:
        raise Conflict(f"Evaluation {evaluation.id} is {evaluation.state}. {evaluation.message}")
    if reused := (evaluation.result or {}).get("n_reused_verdicts"):
        say(f"Reused {count(reused, 'verdict')} at no cost. --fresh asks the judges again.")
    if evaluation.message:
        say(f"The evaluation is {evaluation.state}. {evaluation.message}")
        if was_capped(evaluation):
            say("To carry on, run it again with --retry-failed and a higher --max-spend.")
        elif evaluation.calls_failed:
            for failure, n_calls in commonest_failures(evaluation):
                say(f"{count(n_calls, 'call')}: {failure}")
            say("With --retry-failed, another run asks only for what failed.")
    return evaluation


def run_batch_in_terminal(batch: CallBatch) -> CallBatch:
    from evaluations.runs.batch_running import run_batch

    with _interruptible(say), _progress() as show:
        batch = run_batch(batch.id, on_progress=show)
    say(f"{progress_of(batch).sentence()}.")
    for failure, n_calls in commonest_failures(batch):
        say(f"{count(n_calls, 'call')}: {failure}")
    if batch.state != "complete":
        advice = "with a higher --max-spend " if batch.state == "partial" else ""
        raise Conflict(f"{batch.message} Run it again {advice}to carry on: what was paid for is kept.")
    return batch


def show_report(study: Study, evaluation_id: str | None, *, save_to: Path | None) -> None:
    if save_to:
        from reports.downloads import JSON, report_file

        with whole_file(save_to) as file:
            file.writelines(report_file(study, chosen_evaluation(study, evaluation_id), JSON))
    click.echo(render_terminal(build_report(study, evidence=False, evaluation_id=evaluation_id)))


@contextmanager
def _interruptible(say: Callable[[str], None]) -> Iterator[None]:
    try:
        with _interrupted_by_sigterm():
            yield
    except KeyboardInterrupt:
        say("Interrupted. What was paid for is stored, and the same command carries on from there.")
        raise


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise _Terminated

    before = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _progress() -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal. In a log, a line now and then."""
    shown_at, bar = time.monotonic(), None

    def show(progress: Progress) -> None:
        nonlocal shown_at, bar
        if sys.stderr.isatty():
            bar = bar or _start_bar()
            done, planned = progress.calls_done, progress.calls_planned
            bar.update(bar.task_ids[0], completed=done, total=planned, description=progress.sentence())
        elif time.monotonic() - shown_at >= LINE_SECONDS:
            shown_at = time.monotonic()
            say(progress.sentence())

    try:
        yield show
    finally:
        if bar:
            bar.stop()


def _start_bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), "{task.description}", TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    bar.add_task("")
    bar.start()
    return bar
