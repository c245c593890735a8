"""A recipe's `tools` and `tool_choice`, in whichever vendor's spelling they were written."""

from typing import Any, NamedTuple

from core.values import Value, dig, list_at
from evaluations.providers.calls import Unfit

MODES = ("auto", "none", "required")
_SCHEMA_KEYS = ("parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema")


class Tool(NamedTuple):
    name: str
    description: str | None
    schema: Value
    strict: bool | None

    def declared(self, schema_key: str, *, strict: bool = True) -> dict[str, Value]:
        fields = {"name": self.name, "description": self.description, schema_key: self.schema}
        fields["strict"] = self.strict if strict else None
        return {name: value for name, value in fields.items() if value is not None}


class Toolbox(NamedTuple):
    tools: list[Tool]
    mode: str | None
    """One of `MODES`."""
    forced: str | None
    """The one tool that must be called."""


def read_toolbox(tools: Value, choice: Value) -> Toolbox:
    if tools is not None and not isinstance(tools, list):
        raise Unfit("the parameter 'tools' must be a list")
    listed = [
        _tool(one)
        for item in tools or ()
        for one in list_at(item, "functionDeclarations") or list_at(item, "function_declarations") or [item]
    ]
    if choice is None:
        return Toolbox(listed, None, None)
    word = dig(choice, "function", "name") or dig(choice, "name") or dig(choice, "type") or choice
    if listed and word in (*MODES, "any"):
        return Toolbox(listed, "required" if word == "any" else str(word), None)
    if word not in [tool.name for tool in listed]:
        raise Unfit(
            f"the parameter 'tool_choice' needs 'tools', and is {', '.join(MODES)} or one of their names"
        )
    return Toolbox(listed, "required", str(word))


def _tool(item: Any) -> Tool:
    tool = dig(item, "function") or item
    if not isinstance(dig(tool, "name"), str) or dig(item, "type") not in (None, "function", "custom"):
        raise Unfit("each of its 'tools' must be a function with a name. A provider's own tools are not run")
    schema: Any = next(filter(None, map(tool.get, _SCHEMA_KEYS)), {"type": "object", "properties": {}})
    return Tool(tool["name"], tool.get("description"), schema, tool.get("strict"))
