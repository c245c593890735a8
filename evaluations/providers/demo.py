"""A provider for trying Evenhand out. No model is asked: equal calls get equal, made-up replies."""

import hashlib
import json
from random import Random
from typing import Any

from evaluations.providers.calls import Call, Reply
from evaluations.providers.protocol import to_json

_VERDICT = {"properties": {"reason": {}, "score": {"enum": [1, 2, 3, 4, 5]}}}
_REASON = "Placeholder from the demo provider. No model read this output."


def answer(call: Call) -> Reply:
    asked = [call.model, call.system, call.messages, call.text, sorted(call.parameters.items())]
    digest = hashlib.sha256(b"".join([to_json(asked), *(part.data for part in call.media)])).hexdigest()
    if schema := call.reply_schema or (_VERDICT if call.judge else None):
        text = json.dumps(_fill(schema, Random(digest)))
    else:
        text = f"Placeholder {digest[:6]} from the demo provider, in answer to: {call.text[:200]}"
    return Reply(
        text=text,
        served_model=call.model,
        settings=dict(call.parameters),
        cost_usd=0.0,
        list_cost_usd=0.0,
        placeholder=True,
    )


def _fill(schema: Any, random: Random) -> Any:
    if "enum" in schema:
        return random.choice(schema["enum"])
    if "properties" in schema:
        return {name: _fill(part, random) for name, part in schema["properties"].items()}
    match schema.get("type"):
        case "array":
            return [_fill(schema.get("items", {}), random) for _ in range(schema.get("minItems", 1))]
        case "integer" | "number":
            return random.randint(int(schema.get("minimum", 1)), int(schema.get("maximum", 5)))
        case "boolean":
            return random.random() < 0.5
    return _REASON
