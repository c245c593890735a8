"""From a request's bytes to an endpoint's checked query and body."""

import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import IO, Annotated, Any, NamedTuple, get_origin

from django.http import HttpRequest
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from django.utils.datastructures import MultiValueDict
from pydantic import BaseModel, WithJsonSchema

from api.problems import CUT_SHORT, Refused
from api.uploads import Upload
from core import limits
from core.errors import BadInput, TooLarge
from core.middleware import body_of, is_chunked, stated_length
from core.schema import parse
from core.values import Value
from evaluations.readers.cells import checked_text, checked_value
from evaluations.readers.json_text import JsonStream, check_containers
from evaluations.readers.problems import Fault, Problems

JSON = "application/json"
MULTIPART = "multipart/form-data"

_ROWS = WithJsonSchema({"type": "array", "items": {"type": "object"}})
Rows = Annotated[list[Value], _ROWS]
"""A list that is left for a reader to check, since the reader can name the row and the column."""


class Body(NamedTuple):
    model: type[BaseModel]
    sent: Mapping[str, Any]

    def check(self) -> BaseModel:
        return parse(self.model, self.sent)

    def digest(self) -> str:
        """The same for the same content, whatever its spacing, order of keys or multipart boundary."""
        text = json.dumps(self.sent, sort_keys=True, default=_file_digest)
        return hashlib.sha256(text.encode()).hexdigest()


def media_type_of(model: type[BaseModel]) -> str:
    return MULTIPART if issubclass(model, Upload) else JSON


def read_query(request: HttpRequest, model: type[BaseModel]) -> BaseModel:
    return parse(model, _fields(request.GET, model))


def read_body(request: HttpRequest, models: Sequence[type[BaseModel]], cleanup: ExitStack) -> Body:
    """Read it for whichever of `models` fits its media type. None is `{}`. `cleanup` deletes its files."""
    accepted = {media_type_of(model): model for model in models}
    model = accepted.get(request.content_type or "")
    is_form = model is not None and issubclass(model, Upload)
    with tempfile.SpooledTemporaryFile(limits.MIB) as stream:
        length = _receive(request, stream, limits.FILE_BYTES if is_form else limits.JSON_REQUEST_BYTES)
        if not length:
            return Body(model or models[0], {})
        if model is None:
            raise Refused(415, f"Content-Type must be {' or '.join(accepted)}.")
        if is_form:
            return Body(model, _fields(_form(request, stream, length, cleanup), model))
        return Body(model, _json_object(stream, model))


def _receive(request: HttpRequest, received: IO[bytes], limit: int) -> int:
    too_large = TooLarge(f"The body is over the limit of {limit // limits.MIB} MiB.")
    stated = stated_length(request)
    if stated > limit:
        raise too_large
    source = body_of(request)
    while chunk := source.read(limits.MIB):
        received.write(chunk)
        if received.tell() > limit:
            raise too_large
    length = received.tell()
    if length < stated:
        raise BadInput(CUT_SHORT)
    if is_chunked(request) and not length:
        # The server reports a dropped connection as the body's end, so this may be all that got through.
        raise BadInput("The chunked body is empty. Send {} or no body.")
    received.seek(0)
    return length


def _json_object(stream: IO[bytes], model: type[BaseModel]) -> dict[str, Any]:
    """Read as strictly as a file is, so that rows mean the same whichever way they come."""
    try:
        text = stream.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"The body is not UTF-8, at byte {error.start + 1}.") from None
    with Problems("body").at():
        check_containers(text, limits.REQUEST_CONTAINERS)
        reader = JsonStream(iter([text]), limits.JSON_REQUEST_BYTES)
        data = reader.value()
        reader.expect_end()
        if not isinstance(data, dict):
            raise Fault("must be a JSON object")
        rows = [name for name, field in model.model_fields.items() if _ROWS in field.metadata]
        return {
            checked_text(name): value if name in rows else checked_value(value, name)
            for name, value in data.items()
        }


def _form(
    request: HttpRequest, stream: IO[bytes], length: int, cleanup: ExitStack
) -> MultiValueDict[str, Any]:
    # Django would keep the parts of a form that broke off, such as a file without the options after it.
    stream.seek(max(0, length - limits.FORM_BYTES))
    if f"--{(request.content_params or {}).get('boundary', '')}--".encode() not in stream.read():
        raise BadInput("The multipart form lacks its closing boundary. It may have been cut short.")
    stream.seek(0)
    meta = {**request.META, "CONTENT_LENGTH": length}
    try:
        fields, files = MultiPartParser(meta, stream, request.upload_handlers).parse()  # type: ignore[arg-type]
    except MultiPartParserError as error:
        raise BadInput(f"The body is not a valid multipart form: {error}") from None
    for name in files:
        for file in files.getlist(name):
            cleanup.callback(file.close)
    form: MultiValueDict[str, Any] = MultiValueDict(dict(fields.lists()))
    form.update(files)
    return form


def _fields(given: MultiValueDict[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    """A query or form as plain data. Only a list's name may be repeated."""
    fields = {}
    for name, values in given.lists():
        if any("\x00" in value for value in values if isinstance(value, str)):
            raise BadInput("holds a NUL character", field=name)
        if name in model.model_fields and get_origin(model.model_fields[name].annotation) is list:
            fields[name] = values
        elif len(values) > 1:
            raise BadInput("is given more than once", field=name)
        else:
            fields[name] = values[0]
    return fields


def _file_digest(file: Any) -> list[str]:
    digest = hashlib.file_digest(file.file, "sha256").hexdigest()
    file.seek(0)
    return [file.name, digest]
