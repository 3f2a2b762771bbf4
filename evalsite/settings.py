"""One settings file for one machine and for many. docs/deployment.md lists the environment variables."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from csp.constants import NONE, SELF
from django.conf.locale import LANG_INFO
from django.http.request import split_domain_port

from core.errors import Refusal
from evalsite import logs, variables
from evalsite.environment import data_folder, stored_secret_key

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
DATA_DIR = data_folder()

SECRET_KEY = os.environ.get("EVALSITE_SECRET_KEY") or stored_secret_key(DATA_DIR)
DEBUG = variables.switch("EVALSITE_DEBUG")

PUBLIC_URL = variables.public_url("EVALSITE_PUBLIC_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *variables.hosts("EVALSITE_ALLOWED_HOSTS")]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # That check asks for HSTS's `preload`, which lets anyone put the domain on browsers' lists, for months.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
# The site speaks no TLS itself, so an https address means at least one proxy.
PROXIES = variables.count("EVALSITE_PROXIES", int(PUBLIC_URL.startswith("https://")), least=0)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "accounts",
    "worker",
    "listings",
    "translation",
    "scoring",
    "services",
    "training",
    "checking",
    "campaigns",
    "exchange",
    "analytics",
    "people",
    "releases",
    "evalsite",
    "studies",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "evalsite.compression.StaticGZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "accounts.throttling.SecretLinkMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "evalsite.bodies.BodyLimitMiddleware",
    "django.middleware.common.CommonMiddleware",
    "accounts.submissions.ReplyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "web.outages.OutageMiddleware",
    "accounts.sign_in.SignInMiddleware",
    # After the sign-in check, so that someone whose cookies are gone is asked to sign in, and not refused.
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "accounts.submissions.SubmissionMiddleware",
    "accounts.refusals.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "evalsite.urls"
FORM_RENDERER = "web.pages.FormRenderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["accounts.templatetags.pages", "django.contrib.humanize.templatetags.humanize"],
            "libraries": {"navigation": "evalsite.navigation"},
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

REDIS_URL = variables.service_url("REDIS_URL", "redis", "rediss")
if REDIS_URL:
    variables.require_production("REDIS_URL", "celery")
GPU_WORKER = variables.switch("EVALSITE_GPU_WORKER")
JOB_HEARTBEAT_SECONDS = variables.duration("EVALSITE_JOB_HEARTBEAT_SECONDS", 5)
JOB_SILENCE_SECONDS = variables.duration("EVALSITE_JOB_SILENCE_SECONDS", 60)
if JOB_SILENCE_SECONDS < 2 * JOB_HEARTBEAT_SECONDS:
    raise Refusal("EVALSITE_JOB_SILENCE_SECONDS must be at least twice EVALSITE_JOB_HEARTBEAT_SECONDS.")
LEASE_MINUTES = variables.duration("EVALSITE_LEASE_MINUTES", 30)
FETCH_PRIVATE_ADDRESSES = variables.switch("EVALSITE_FETCH_PRIVATE_ADDRESSES")

database = variables.database(
    "DATABASE_URL", {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "evalsite.sqlite3"}
)
if "sqlite" in database["ENGINE"]:
    database["OPTIONS"] = {
        # A deferred transaction that starts to write fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    variables.require_production("DATABASE_URL", "psycopg")
    database["OPTIONS"] = {
        "connect_timeout": 5,
        # Only campaigns.prepared sends queries whose plans can be kept.
        "prepare_threshold": 1,
        **database.get("OPTIONS", {}),
    }
    # A worker that freezes in a transaction must let go of its job's row, or nobody could retake the job.
    database["SESSION"] = {"idle_in_transaction_session_timeout": f"{JOB_SILENCE_SECONDS * 1000:.0f}"}
    # Until evalsite.postgresql has seen that no pooler is in between.
    database["DISABLE_SERVER_SIDE_CURSORS"] = True
DATABASES = {"default": {**database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if variables.text("EVALSITE_S3_BUCKET"):
    variables.require_production("EVALSITE_S3_BUCKET", "storages")
    if variables.text("EVALSITE_S3_ENDPOINT"):
        # Several services other than Amazon's refuse the checksums that botocore sends by default.
        for name in ("AWS_REQUEST_CHECKSUM_CALCULATION", "AWS_RESPONSE_CHECKSUM_VALIDATION"):
            os.environ[name] = variables.text(name) or "when_required"
    STORAGES["default"] = {
        "BACKEND": "evalsite.bucket.Bucket",
        "OPTIONS": {
            "bucket_name": variables.text("EVALSITE_S3_BUCKET"),
            "location": variables.text("EVALSITE_S3_PREFIX").strip("/"),
            "endpoint_url": variables.service_url("EVALSITE_S3_ENDPOINT", "https", "http") or None,
            "region_name": variables.text("EVALSITE_S3_REGION") or None,
            # As on disk: a name that is taken gets a suffix, and a large file is not held in memory.
            "file_overwrite": False,
            "max_memory_size": 8 * 2**20,
        },
    }
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"
# Locking out an address alone would lock out a whole classroom.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "accounts.throttling.client_address"
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"

OIDC_ISSUER = variables.issuer("EVALSITE_OIDC_ISSUER")
OIDC_CLIENT_ID = variables.text("EVALSITE_OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = variables.text("EVALSITE_OIDC_CLIENT_SECRET")
OIDC_NAME = variables.text("EVALSITE_OIDC_NAME") or "single sign-on"
PASSWORDS = variables.switch("EVALSITE_PASSWORDS", default=True)
if bool(OIDC_ISSUER) != bool(OIDC_CLIENT_ID):
    raise Refusal("Single sign-on needs both EVALSITE_OIDC_ISSUER and EVALSITE_OIDC_CLIENT_ID.")
if not (PASSWORDS or OIDC_ISSUER):
    raise Refusal("Without EVALSITE_PASSWORDS, nobody could sign in. Set EVALSITE_OIDC_ISSUER too.")

if SENDS_MAIL := bool(variables.text("EMAIL_URL")):
    globals().update(variables.mail("EMAIL_URL"))
    if not PUBLIC_URL:
        raise Refusal("EMAIL_URL needs EVALSITE_PUBLIC_URL, for the links in its messages.")

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
        "form-action": [SELF],
    }
}

LANGUAGE_CODE = "en"
# Of the annotator's pages, each with its catalogue in campaigns/locale.
ANNOTATORS_LANGUAGES = ("en", "de", "es", "fr", "it", "ja", "nl", "pl", "pt", "zh-hans")
LANGUAGES = [(code, LANG_INFO[code]["name"]) for code in ANNOTATORS_LANGUAGES]
TIME_ZONE = variables.time_zone("EVALSITE_TIME_ZONE")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["accounts.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "web.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "accounts.authentication.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "ENUM_NAME_OVERRIDES": {
        "CampaignStateEnum": "campaigns.models.Campaign.State",
        "MailStateEnum": "people.models.Mail.State",
        "ReleaseStateEnum": "releases.models.Release.State",
        "MailKindEnum": "people.models.Mail.Kind",
    },
    "TITLE": "Evalsite API",
    "DESCRIPTION": "Make a token on your account page and send it as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    # Its deep links lie inside buttons, where screen readers miss them.
    "SWAGGER_UI_SETTINGS": {"deepLinking": False},
}

LOGGING = logs.LOGGING
