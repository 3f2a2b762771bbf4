"""The web server in containers: `gunicorn --config python:evalsite.gunicorn`."""

from evalsite import variables
from evalsite.logs import LOGGING

wsgi_app = "evalsite.wsgi"
bind = variables.text("EVALSITE_BIND") or "0.0.0.0:8000"
workers = variables.count("EVALSITE_WEB_PROCESSES", 2, least=1)
threads = 4
preload_app = True
# Longer than a proxy keeps an idle connection, so that the proxy never writes to one that is being closed.
keepalive = 130
# Docker kills after ten seconds.
graceful_timeout = 8
control_socket_disable = True
# There is no access log, since paths hold secret links.
logconfig_dict = LOGGING | {
    "loggers": {
        "gunicorn.error": {"level": "INFO", "propagate": True},
        "gunicorn.access": {"level": "ERROR", "propagate": False},
    }
}
