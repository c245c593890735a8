"""A worker: runs queued evaluations, and outlives the database's restarts."""

import asyncio
import logging
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.contrib.django import connector_params

from core.logs import log_everything
from evaluations.runs import queue
from evaluations.runs.unattended import run_unattended
from evenhand.cli.asides import say
from evenhand.startup import check_settings
from workspace.chores import start_chores

logger = logging.getLogger(__name__)

RECONNECT_SECONDS = 2


def work(evaluations: int) -> None:
    """Until SIGINT or SIGTERM, which store the replies on their way and leave the rest to another worker."""
    check_settings()
    say("Waiting for evaluations. Ctrl-C stops.")
    log_everything()
    start_chores(is_server=False)
    with suppress(asyncio.CancelledError):
        asyncio.run(_keep_working(evaluations))


async def _keep_working(evaluations: int) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    loop.set_default_executor(ThreadPoolExecutor(evaluations + 2))
    for stop in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(stop, task.cancel)
    while not task.cancelling():
        try:
            await _work(evaluations)
        except Exception:
            logger.warning("The worker lost its queue, and will connect again", exc_info=True)
            if not task.cancelling():
                await asyncio.sleep(RECONNECT_SECONDS)


async def _work(evaluations: int) -> None:
    connector = PsycopgConnector(kwargs=connector_params(), min_size=1, max_size=2, timeout=RECONNECT_SECONDS)
    app = App(connector=connector)

    @app.task(name=queue.TASK, pass_context=True)
    def evaluate(context: JobContext, evaluation_id: str) -> None:
        run_unattended(evaluation_id, should_hand_over=context.should_abort)

    # procrastinate stops a worker whose heartbeat fails, but watches only until any of its loops ends.
    # With nothing scheduled one ends at once, and after an outage the worker would stay silent for good.
    @app.periodic(cron="0 0 1 1 *")
    @app.task(name="keep_watch")
    async def keep_watch(timestamp: int) -> None:
        """Being scheduled is all that it is for."""

    async with app.open_async():
        await app.run_worker_async(
            concurrency=evaluations,
            delete_jobs="always",
            install_signal_handlers=False,
            shutdown_graceful_timeout=0,
            update_heartbeat_interval=queue.HEARTBEAT_SECONDS,
        )
