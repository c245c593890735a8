"""What a user's scorer is shown, whether the outputs are here or on a server."""

from typing import Any

from core.answers import answer_of
from core.values import Value
from evaluations.readers.rows import OutputRow


def scorer_arguments(case: dict[str, Any], output: dict[str, Any]) -> dict[str, Value]:
    """All that a scorer may ask for. Both come as a report has them."""
    return {
        **{name: case.get(name) for name in ("id", "input", "reference", "context")},
        **{name: output.get(name) for name in ("candidate", "pass", "sources", "facts")},
        "output": answer_of(output["output"]),
    }


def output_fields(output: OutputRow) -> dict[str, Any]:
    """Under the names that a file gives them."""
    fields = output._asdict()
    named = {"id": fields.pop("case_id"), "pass": fields.pop("pass_number"), "output": fields.pop("value")}
    return {**(fields.pop("details") or {}), **fields, **named}
