"""The bases of every pydantic schema, and the one place where validation errors become messages."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    GetJsonSchemaHandler,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema, ErrorDetails

from core import limits
from core.errors import BadInput, Problem


class Input(BaseModel):
    """What a user sends. A misspelt field is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class Options(Input):
    """Settings, of which `null` asks for the default: many clients write every field that they know."""

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, data: Any) -> Any:
        if not isinstance(data, dict) or None not in data.values():
            return data
        fields = cls.model_fields.items()
        filled = {name for name, field in fields if not field.is_required() and field.default is not None}
        return {name: value for name, value in data.items() if value is not None or name not in filled}


class AlsoText(Input):
    """An object that may be written as text, which its JSON schema then admits."""

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        written = handler(schema)
        return {"anyOf": [{"type": "string"}, written]} if handler.mode == "validation" else written


class Result(BaseModel):
    """What Evenhand gives back."""

    model_config = ConfigDict(
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
    )


def _storable(text: str) -> str:
    if "\x00" in text:
        raise ValueError("holds a NUL character")
    return text


def _one_line(text: str) -> str:
    if any(character < " " or "\x7f" <= character <= "\x9f" for character in text):
        raise ValueError("holds a line break or a control character")
    return text


Text = Annotated[str, AfterValidator(_storable)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.NAME_CHARACTERS),
    AfterValidator(_one_line),
]

_CAUSES = {
    "missing": "is missing",
    "extra_forbidden": "is not a known field",
    "string_too_short": "needs at least {min_length} characters",
    "string_too_long": "can have at most {max_length} characters",
    "string_pattern_mismatch": "is not in the form {pattern}",
    "string_unicode": "is not valid text",
    "too_short": "needs at least {min_length} entries",
    "too_long": "can have at most {max_length} entries",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be {ge} or more",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be {le} or less",
    "finite_number": "must be a number",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    "timezone_aware": "needs a time zone, as in 2027-03-31T17:00Z",
    "json_invalid": "is not valid JSON: {error}",
}
# By the first word of the fault's type, which for all the rest means "not one of these".
_KINDS = {
    "string": "must be text",
    "int": "must be a whole number",
    "float": "must be a number",
    "bool": "must be true or false",
    **dict.fromkeys(("list", "tuple", "set"), "must be a list"),
    **dict.fromkeys(("dict", "model"), "must be an object with named fields"),
    "datetime": "must be a date and time, such as 2027-03-31T17:00Z",
}

M = TypeVar("M", bound=BaseModel)


def parse(model: type[M], data: object, *, file: str | None = None) -> M:
    """Validate `data`, or raise `BadInput` naming each field at fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = [
            Problem(cause_of(fault), file=file, column=".".join(str(part) for part in fault["loc"]) or None)
            for fault in error.errors(include_url=False, include_input=False)
        ]
        raise BadInput(problems) from None


def cause_of(fault: ErrorDetails) -> str:
    """What a validator found, as words that follow the field's name."""
    kind, given = fault["type"], fault.get("ctx", {})
    if kind.endswith("too_short") and given.get("min_length") == 1:
        return "is empty"
    if words := _CAUSES.get(kind) or _KINDS.get(kind.partition("_")[0]):
        numbers = {
            name: f"{one:,}".removesuffix(".0") for name, one in given.items() if type(one) in (int, float)
        }
        return words.format_map(given | numbers)
    return fault["msg"].removeprefix("Value error, ").replace("Input should ", "must ")


def typed_reason(text: str) -> str:
    """A reason from a form. A browser counts a line break as one character, and sends two."""
    reason = text.replace("\r\n", "\n").replace("\x00", "").strip()
    if len(reason) > limits.REASON_CHARACTERS:
        raise BadInput(f"use at most {limits.REASON_CHARACTERS:,} characters", field="reason")
    return reason


def check_value(kind: Any, value: object, *, field: str) -> Any:
    """`value` as the type `kind`, for one that arrives outside any schema."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise BadInput(cause_of(error.errors()[0]), field=field) from None


def check_name(name: str, *, field: str) -> str:
    return str(check_value(Name, name, field=field))
