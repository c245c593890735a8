"""How a user asks for a metric."""

import re
from typing import Any

from pydantic import Field, model_validator

from core.schema import AlsoText, Name
from core.values import Value

# Patterns and schemas hold commas too, so only one that is followed by `name=` starts another option.
NEXT_OPTION = re.compile(r",\s*(?=[A-Za-z_]+=)")


class MetricSpec(AlsoText):
    """A metric and its options. Also written as text: `wer`, `wer:normalize=true,label=plain_wer`."""

    name: Name
    options: dict[str, Value] = Field(default_factory=dict)
    label: Name | None = None
    """The metric's key in reports, for using one metric twice. The default is its name."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        if not isinstance(data, str):
            return data
        name, _, written = data.partition(":")
        if name.endswith(".py"):
            raise ValueError(f"{data} is code, which runs only from the command line or from Python")
        options: dict[str, str] = {}
        for part in NEXT_OPTION.split(written) if written else ():
            option, equals, value = part.lstrip().partition("=")
            if not equals:
                raise ValueError(f"write a metric's options as {name}:option=value, not {data!r}")
            if option in options:
                raise ValueError(f"the option {option!r} of {name} is given twice")
            options[option] = value
        label = options.pop("label", None)
        return {"name": name, "options": options, "label": label}
