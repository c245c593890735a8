"""Asking whether a recipe could still be run, before it becomes a standard."""

import asyncio

from core.errors import BadInput
from core.values import Value
from evaluations.providers.calls import Call
from evaluations.providers.gateway import Gateway
from evaluations.readers.rows import CaseRow
from evaluations.runs.recipes import recipe_call
from evaluations.runs.spec import CandidateSpec

ANSWER_SECONDS = 25


def preflight_recipe(candidate: str, recipe: dict[str, Value]) -> None:
    """No real case is used: a standard outlives its study."""
    launch = CandidateSpec.model_validate({"name": candidate, **recipe})
    gateway, call = Gateway(), recipe_call(launch, CaseRow("preflight", "?"), 1)
    # A speech-to-text call cannot be written without audio, so only its key and model are asked after.
    problems = [] if launch.transcribe else gateway.problems(call)
    if problems := problems or asyncio.run(_probe(gateway, call)):
        raise BadInput(f"Preflight failed, so the standard was not changed. {' '.join(problems)}")


async def _probe(gateway: Gateway, call: Call) -> list[str]:
    try:
        async with gateway, asyncio.timeout(ANSWER_SECONDS):
            return await gateway.probe([call], must_answer=True)
    except TimeoutError:
        return [f"{call.label}: no answer came in {ANSWER_SECONDS} seconds."]
