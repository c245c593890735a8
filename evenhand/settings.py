"""Django's settings, all from the environment. `docs/serving.md` lists the variables."""

import ipaddress
import logging.config
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from core import limits
from core.address import public_url
from core.home import DATABASE_FILE, database_url, home_folder, server_secret, storage_settings

HOME = home_folder()
SECRET_KEY = server_secret()
DEBUG = False

PUBLIC_URL = public_url()
_public = urlsplit(PUBLIC_URL)
_host = _public.hostname or ""
ALLOWED_HOSTS = [f"[{_host}]" if ":" in _host else _host, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
TRUSTED_PROXIES = [
    ipaddress.ip_network(network.strip())
    for network in os.environ.get("EVENHAND_TRUSTED_PROXIES", "127.0.0.0/8,::1").split(",")
]

# `no-referrer` would make browsers send `Origin: null`, which the CSRF check refuses.
SECURE_REFERRER_POLICY = "same-origin"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "teams.views.sessions.stale_form"
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# These ask for HSTS on subdomains and in browsers' preload lists, which would bind hosts that are not ours.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "core",
    "teams",
    "evaluations",
    "reviews",
    "approvals",
    "reports",
    "workspace",
    "api",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "core.middleware.private_by_default",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.common.CommonMiddleware",
    "reviews.middleware.links_without_sessions",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "core.middleware.bounded_forms",
    "django.contrib.messages.middleware.MessageMiddleware",
    "teams.refusals.explain_wrong_methods",
]
ROOT_URLCONF = "evenhand.urls"
APPEND_SLASH = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(limits.__file__).parents[1] / "templates"],  # Beside the apps.
        "OPTIONS": {
            "builtins": ["teams.templatetags.team_forms"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600

DATABASES: dict[str, Any]
if database_url():
    from core.postgres import database_settings

    DATABASES = {"default": database_settings(database_url())}
    INSTALLED_APPS.append("procrastinate.contrib.django")
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / DATABASE_FILE,
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA synchronous=FULL; PRAGMA cache_size=-32000; PRAGMA secure_delete=ON",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

MEDIA_ROOT = os.environ.get("EVENHAND_MEDIA_ROOT") or HOME / "media"
STORAGES = {
    "default": storage_settings(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

AUTH_USER_MODEL = "teams.Person"
LOGIN_URL = "teams:sign_in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}", "OPTIONS": options}
    for name, options in (("MinimumLengthValidator", {"min_length": 12}), ("CommonPasswordValidator", {}))
]
# Keyed by Django's levels for info, success, warning and error; the values are the notices' classes.
MESSAGE_TAGS = {20: "info", 25: "good", 30: "warn", 40: "bad"}

# What `evaluations.runs.batch_running` may run. The jobs are in layers above it.
BATCH_JOBS = {"teaching": "workspace.teaching.running:work", "sorting": "reports.why.themes:work"}

DATA_UPLOAD_MAX_MEMORY_SIZE = limits.FORM_BYTES
# Without scripts, a reviewer's form has a field for each sentence that can be marked.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 3_000
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
# Those of reviewers. Each but English has a catalogue in `reviews/locale`.
LANGUAGES = [
    ("en", "English"),
    ("de", "German"),
    ("es", "Spanish"),
    ("fr", "French"),
    ("pt", "Portuguese"),
    ("ja", "Japanese"),
    ("zh-hans", "Chinese"),
    ("ar", "Arabic"),
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {
            "()": "core.logs.JsonFormatter",
            "secrets": [SECRET_KEY, DATABASES["default"].get("PASSWORD", "")],
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "procrastinate": {"level": "ERROR"}},
}
# Django would first set up its own handlers, which these replace, and import its debug pages for them.
LOGGING_CONFIG = None
logging.config.dictConfig(LOGGING)
