"""The one view behind every endpoint: check the caller, find, validate, call, answer."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, cast

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from pydantic_core import to_json
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle
from rest_framework.views import APIView

from api import idempotency
from api.bodies import JSON, read_body, read_query
from api.endpoint import Call, Endpoint
from api.problems import Refused, problem_response
from core import limits
from core.errors import Forbidden
from teams.audit import Actor
from teams.keys import find_key
from teams.models import ApiKey
from teams.throttle import spend


def key_of(request: Request) -> ApiKey:
    return cast(ApiKey, request.auth)


class BearerKey(BaseAuthentication):
    """A member's session is never enough, which is why the API needs no CSRF check."""

    def authenticate(self, request: Request) -> tuple[None, ApiKey]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != "bearer" or not secret:
            detail = "Send the header 'Authorization: Bearer KEY'. 'evenhand key create' makes a key."
            raise Refused(401, detail, {"WWW-Authenticate": "Bearer"})
        key = find_key(secret.strip())
        if key is None:
            challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
            raise Refused(401, "This key is not known, or was revoked.", challenge)
        return None, key


class KeyRate(BaseThrottle):
    def allow_request(self, request: Request, view: APIView) -> bool:
        spend(f"key:{key_of(request).pk}", limit=limits.KEY_REQUESTS_PER_MINUTE, window_seconds=60)
        return True


class IgnoreAccept(BaseContentNegotiation):
    """The answer's type follows from the call alone, whatever `Accept` a client library adds."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], JSON


class EndpointView(APIView):
    authentication_classes = [BearerKey]
    throttle_classes = [KeyRate]
    parser_classes = []
    renderer_classes = [JSONRenderer]
    content_negotiation_class = IgnoreAccept

    endpoints: Mapping[str, Endpoint] = {}
    """Those of this view's path, by method."""

    @property
    def allowed_methods(self) -> list[str]:
        return [*self.endpoints, *(["HEAD"] if "GET" in self.endpoints else [])]

    @property
    def endpoint(self) -> Endpoint:
        return self.endpoints["GET" if self.request.method == "HEAD" else str(self.request.method)]

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        # DRF's wrapper would parse the body, so endpoints get Django's own request.
        self.plain = request
        with ExitStack() as self.cleanup:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if request.method not in self.allowed_methods:
            raise Refused(405, f"This path takes {', '.join(self.endpoints)}, not {request.method}.")
        super().initial(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        if (scope := self.endpoint.scope) not in key_of(request).scopes:
            hint = " 'evenhand key create --allow-delete' makes one." if scope == "delete" else ""
            raise Forbidden(f"This call needs a key with the scope {scope!r}.{hint}")

    def handle_exception(self, exc: Exception) -> Any:
        return problem_response(exc)

    def get(self, request: Request, **ids: str) -> HttpResponseBase:
        answer = self._run(self._arguments(request, ids))
        return answer if isinstance(answer, HttpResponseBase) else self._respond(to_json(answer))

    def delete(self, request: Request, **ids: str) -> HttpResponse:
        return self._respond(to_json(self._run(self._arguments(request, ids))))

    def post(self, request: Request, **ids: str) -> HttpResponse:
        arguments = self._arguments(request, ids)
        body = read_body(self.plain, self.endpoint.bodies, self.cleanup)

        def work(call: Call) -> object:
            # Checked only now: a replay must get its answer even if, say, its deadline has passed since.
            return self._run({**arguments, "call": call, "body": body.check()})

        key = request.META.get("HTTP_IDEMPOTENCY_KEY")
        if key is None:
            return self._respond(to_json(work(arguments["call"])))
        answer, replayed = idempotency.answer_once(
            team=key_of(request).team,
            key=key,
            request_digest=f"{request.get_full_path()} {body.digest()}",
            work=lambda keep: work(arguments["call"]._replace(keep_answer=keep)),
            named=arguments.values(),
            repeatable=self.endpoint.repeatable,
        )
        return self._respond(answer, {"Idempotent-Replayed": "true"} if replayed else None)

    def _arguments(self, request: Request, ids: Mapping[str, str]) -> dict[str, Any]:
        key = key_of(request)
        arguments: dict[str, Any] = {"call": Call(key.team, Actor.of_key(key), key.scopes, self.plain), **ids}
        for name, found_by in self.endpoint.path_parameters.items():
            if found_by:
                arguments[name.removesuffix("_id")] = found_by.find(key.team, ids[name])
        return {**arguments, "query": read_query(self.plain, self.endpoint.query)}

    def _run(self, arguments: Mapping[str, Any]) -> Any:
        wants = self.endpoint.wants
        return self.endpoint.function(**{name: value for name, value in arguments.items() if name in wants})

    def _respond(self, content: bytes, headers: dict[str, str] | None = None) -> HttpResponse:
        return HttpResponse(content, JSON, self.endpoint.status, headers=headers)
