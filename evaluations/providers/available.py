"""The providers and apps that a team can name. Addresses, commands and keys are the operator's alone."""

import os
from collections.abc import Mapping

from core.schema import Result
from evaluations.providers.calls import Unfit
from evaluations.providers.operator import Operator, read_operator
from evaluations.providers.servers import PROVIDERS, find_server


class Choices(Result):
    providers: list[str]
    """Those that the operator has given a key or an address, and `demo`."""
    apps: list[str]
    """Each is a `model` of the provider `app`."""


def operator_choices(environ: Mapping[str, str] = os.environ) -> Choices:
    operator = read_operator(environ=environ)
    named = [name for name, one in PROVIDERS.items() if one.needs_key or environ.get(one.url_variable)]
    usable = [name for name in [*named, *operator.hosts] if _is_set_up(name, operator, environ)]
    return Choices(providers=[*dict.fromkeys(usable), "demo"], apps=sorted(operator.apps))


def _is_set_up(provider: str, operator: Operator, environ: Mapping[str, str]) -> bool:
    try:
        find_server(provider, "", operator, environ)
    except Unfit:
        return False
    return True
