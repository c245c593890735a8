"""What the library sends to a server, and what it makes of the cases that it reads there."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from core.media import Media, replace_media
from core.values import Value
from evaluations.metrics.given import on_scale
from evaluations.readers.rows import Batch
from evaluations.runs import scorer_inputs


def with_bytes(value: Value, batch: Batch) -> Value:
    """Each image and recording that came with the batch as a `data:` URI."""

    def uri(media: Media) -> Value:
        if media not in batch.media:
            return media.value()
        return f"data:{media.type};base64,{base64.b64encode(batch.media[media]()).decode()}"

    return replace_media(value, uri) if batch.media else value


def long_rows(batch: Batch) -> Iterator[Value]:
    """Rows that read as this batch again."""
    outputs = defaultdict(list)
    for output in batch.outputs:
        fields = scorer_inputs.output_fields(output)
        outputs[output.case_id].append({name: one for name, one in fields.items() if one is not None})
    for case in batch.cases:
        said = {
            name: one
            for name, one in case._asdict().items()
            if one is not None or (case.id, name) in batch.emptied
        }
        first, *rest = outputs[case.id] or ([{"candidate": None, "output": None}] if batch.outputs else [{}])
        yield from (with_bytes(row, batch) for row in (said | first, *rest))


def vote_rows(batch: Batch) -> list[Value]:
    return [
        {name: one for name, one in vote._asdict().items() if one is not None and name != "row"}
        for vote in batch.votes
    ]


def scorer_arguments(cases: list[dict[str, Any]]) -> list[dict[str, Value]]:
    return [
        scorer_inputs.scorer_arguments(case, output)
        for case in cases
        for output in case["outputs"]
        if output["error"] is None and not output["judged_again"]
    ]


def handed_scores(name: str, outputs: list[dict[str, Any]], values: list[object]) -> list[Value]:
    """Checked here too, since JSON cannot carry every wrong value."""
    return [
        {
            "scorer": name,
            **{key: one[key] for key in ("id", "candidate", "pass")},
            "score": on_scale(value, metric=name, case_id=one["id"], candidate=one["candidate"]),
        }
        for one, value in zip(outputs, values, strict=True)
    ]
