from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.http import require_safe

from core.db import fetch


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    fetch("SELECT 1")
    return JsonResponse({"status": "ok"})


handler400 = "api.handlers.bad_request"
handler500 = "api.handlers.server_error"

urlpatterns = [
    path("", include("reviews.urls")),
    path("", include("api.urls")),
    path("healthz", healthz, name="healthz"),
    path("", include("teams.urls")),
    path("", include("evaluations.media.urls")),
    path("", include("reports.urls")),
    path("", include("workspace.pages.urls")),
]
