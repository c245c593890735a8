"""The URLs of every endpoint that a module in `api/endpoints/` declares."""

import importlib
import pkgutil
from collections import defaultdict

from django.urls import URLPattern, path

from api import endpoints
from api.endpoint import DECLARED, PATH_PARAMETER, Endpoint
from api.view import EndpointView

PREFIX = "api/v1/"


def all_endpoints() -> list[Endpoint]:
    for module in pkgutil.iter_modules(endpoints.__path__):
        importlib.import_module(f"{endpoints.__name__}.{module.name}")
    return DECLARED


def _patterns() -> list[URLPattern]:
    by_path: dict[str, dict[str, Endpoint]] = defaultdict(dict)
    for endpoint in all_endpoints():
        by_path[endpoint.path][endpoint.method] = endpoint
    return [
        path(PREFIX + PATH_PARAMETER.sub(r"<\1>", route), EndpointView.as_view(endpoints=methods))
        for route, methods in by_path.items()
    ]


urlpatterns = _patterns()
