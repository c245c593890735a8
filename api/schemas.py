"""JSON Schemas of the endpoints' pydantic models."""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema
from pydantic_core import core_schema

from api.endpoint import Endpoint, Nothing
from api.problems import ProblemDocument

Schema = dict[str, Any]
Refs = dict[tuple[Any, JsonSchemaMode], Schema]

REF = "#/components/schemas/{model}"


class Documented(GenerateJsonSchema):
    """Describes a field by the docstring under it.

    pydantic can do so too, but as each class is defined, which would slow the start of every command.
    """

    def normalize_name(self, name: str) -> str:
        # Generated clients take their class names from these.
        return super().normalize_name(re.sub(r"^Page\[(\w+)\]$", r"\1Page", name))

    def model_schema(self, schema: core_schema.ModelSchema) -> Schema:
        written = super().model_schema(schema)
        properties = written.get("properties", {})
        for model in schema["cls"].__mro__:
            for name, text in _docstrings(model).items():
                properties.get(name, {}).setdefault("description", text)
        return written


def endpoint_schemas(endpoints: list[Endpoint]) -> tuple[Refs, Schema]:
    """All at once, and each in its own direction: what a model accepts is not always what it gives back."""
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(ProblemDocument, "serialization")]
    for endpoint in endpoints:
        models += [(body, "validation") for body in endpoint.bodies if body is not Nothing]
        models.append((endpoint.answer, "serialization"))
    refs, schemas = models_json_schema(models, ref_template=REF, schema_generator=Documented)
    components = schemas["$defs"]
    # Generators fail on an object that is written out inside a union, as one that may also be text is.
    for key, schema in list(components.items()):
        if "properties" in schema.get("anyOf", [{}])[-1]:
            components[f"{key}-Fields"] = schema["anyOf"].pop()
            schema["anyOf"].append({"$ref": REF.format(model=f"{key}-Fields")})
    return refs, components


def query_parameters(model: type[BaseModel]) -> Iterator[Schema]:
    query = model.model_json_schema(schema_generator=Documented)
    for name, schema in query["properties"].items():
        notes = {"description": schema.pop("description", ""), "required": name in query.get("required", ())}
        # A query cannot say null: it leaves the parameter out.
        kinds = [kind for kind in schema.get("anyOf", []) if kind != {"type": "null"}]
        parameter = {"in": "query", "name": name, "schema": kinds[0] if len(kinds) == 1 else schema}
        yield parameter | {key: note for key, note in notes.items() if note}


def give_distinct_titles(components: Schema, operations: list[Schema]) -> None:
    """Title every object and enum so that no two become one class in a generated client.

    Generators name a class by its title, after that of the object or operation that it is written in, and
    ignore case and punctuation.
    """
    taken: set[str] = set()

    def name_classes(owner: str, label: str, schema: Schema) -> Iterator[tuple[str, str, Schema]]:
        title = schema.get("title", label)
        if "enum" in schema or schema.get("type") == "object":
            while (name := re.sub(r"[\W_]", "", owner + title).lower()) in taken:
                title += " Other"
            taken.add(name)
            schema["title"], owner = title, name
        inner = [*schema.get("properties", {}).items(), ("Value", schema.get("additionalProperties"))]
        inner += [(title, one) for key in ("anyOf", "oneOf", "prefixItems") for one in schema.get(key, ())]
        inner.append((title, schema.get("items")))
        return ((owner, label, one) for label, one in inner if isinstance(one, dict))

    for key, schema in components.items():
        # Where two models share a name, pydantic's key is the whole path, of which the package says enough.
        schema["title"] = re.sub(r"__(\w+__)?|-", " ", key)
    waiting = [("", key, schema) for key, schema in components.items()]
    waiting += [
        (operation["operationId"], parameter["name"], parameter["schema"])
        for operation in operations
        for parameter in operation.get("parameters", ())
    ]
    # Outermost first, so that a model keeps its own name.
    while waiting:
        waiting = [inner for outer in waiting for inner in name_classes(*outer)]


@cache
def _docstrings(model: type) -> dict[str, str]:
    if not (issubclass(model, BaseModel) and inspect.get_annotations(model)) or model is BaseModel:
        return {}
    found = {}
    for statements in pairwise(ast.parse(inspect.getsource(model)).body[0].body):  # type: ignore[attr-defined]
        match statements:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found
