"""The OpenAPI document, written from the endpoints' declarations."""

import importlib
from collections import defaultdict
from functools import cache
from importlib.metadata import version
from pathlib import Path

from api import idempotency, problems
from api.bodies import JSON, media_type_of
from api.endpoint import Endpoint, Nothing
from api.routes import PREFIX, all_endpoints
from api.schemas import Refs, Schema, endpoint_schemas, give_distinct_titles, query_parameters
from core import limits
from core.site import absolute_url

ERRORS = {
    400: "Bad input. `errors` names each field or row.",
    401: "No key, or one that is not known.",
    403: "The key lacks the scope.",
    404: "There is no such thing in the key's team.",
    409: "The call clashes with what is stored.",
    413: "Over a limit of size.",
    415: "The body is of another media type.",
    422: "The `Idempotency-Key` was used for another request.",
    429: "Over the key's rate. `Retry-After` gives the seconds to wait.",
}
IDEMPOTENCY_KEY = {
    "in": "header",
    "name": idempotency.HEADER,
    "schema": {"type": "string", "minLength": 1, "maxLength": limits.IDEMPOTENCY_KEY_CHARACTERS},
    "description": "Sent again with the same request, it brings back the first answer and does nothing.",
}


def openapi_document() -> Schema:
    return {**_build(), "servers": [{"url": absolute_url("/").removesuffix("/")}]}


@cache
def _build() -> Schema:
    endpoints = sorted(all_endpoints(), key=_rank)
    refs, schemas = endpoint_schemas(endpoints)
    paths: dict[str, Schema] = defaultdict(dict)
    for endpoint in endpoints:
        paths[f"/{PREFIX}{endpoint.path}"][endpoint.method.lower()] = _operation(endpoint, refs)
    give_distinct_titles(schemas, [operation for methods in paths.values() for operation in methods.values()])
    introduction = Path(__file__).with_name("introduction.md").read_text("utf-8").format(**vars(limits))
    return {
        "openapi": "3.1.0",
        "info": {"title": "Evenhand API", "version": version("evenhand"), "description": introduction},
        "paths": dict(paths),
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        "tags": list({tag["name"]: tag for tag in map(_tag, endpoints)}.values()),
    }


def _operation(endpoint: Endpoint, refs: Refs) -> Schema:
    in_path = [
        {"in": "path", "name": name, "schema": {"type": "string"}, "required": True}
        | ({"description": found_by.description} if found_by else {})
        for name, found_by in endpoint.path_parameters.items()
    ]
    in_header = [IDEMPOTENCY_KEY] if endpoint.method == "POST" else []
    operation = {
        "operationId": endpoint.function.__name__,
        "summary": endpoint.summary,
        "description": endpoint.description,
        "tags": [_tag(endpoint)["name"]],
        "security": [{"key": [endpoint.scope]}],
        "parameters": [*in_path, *query_parameters(endpoint.query), *in_header],
        "requestBody": None if endpoint.bodies == [Nothing] else _request_body(endpoint, refs),
        "responses": _responses(endpoint, refs),
    }
    return {name: part for name, part in operation.items() if part}


def _request_body(endpoint: Endpoint, refs: Refs) -> Schema:
    content = {media_type_of(body): {"schema": refs[body, "validation"]} for body in endpoint.bodies}
    if endpoint.example:
        content[JSON]["example"] = endpoint.example
    required = any(field.is_required() for field in endpoint.bodies[0].model_fields.values())
    return {"required": required, "content": content}


def _responses(endpoint: Endpoint, refs: Refs) -> Schema:
    answers = {JSON: {"schema": refs[endpoint.answer, "serialization"]}}
    answers |= {media_type: {"schema": {"type": "string"}} for media_type in endpoint.media_types}
    statuses = {400, 401, 403, 429}
    statuses |= {404, 409} if endpoint.path_parameters else set()
    statuses |= {409, 413, 415, 422} if endpoint.method == "POST" else set()
    problem = {problems.MEDIA_TYPE: {"schema": refs[problems.ProblemDocument, "serialization"]}}
    return {
        str(endpoint.status): {"description": "Done.", "content": answers},
        **{str(code): {"description": ERRORS[code], "content": problem} for code in sorted(statuses)},
    }


def _tag(endpoint: Endpoint) -> dict[str, str]:
    module = importlib.import_module(endpoint.function.__module__)
    return {"name": module.__name__.rpartition(".")[2].capitalize(), "description": module.__doc__ or ""}


def _rank(endpoint: Endpoint) -> int:
    """A module's `ORDER` puts it in the order of the work. One without comes last."""
    return getattr(importlib.import_module(endpoint.function.__module__), "ORDER", 1000)
