import asyncio
import re
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.core.cache import cache

from evalsite import variables
from people.mail.notices import queue_due_notices
from people.mail.outbox import queue_due_mail
from tests.jobs import run_queued
from tests.servers import free_port


class Mailbox:
    """A real SMTP server's handler. `refusal` answers a recipient, and `delay` follows DATA."""

    def __init__(self):
        self.messages, self.refusal, self.delay = [], "", 0

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message := message_from_bytes(envelope.content, policy=policy.default))
        message.recipients = envelope.rcpt_tos
        await asyncio.sleep(self.delay)
        return "250 OK"

    def sweep(self):
        """What the sweeper and a worker do. Returns the messages that this brought."""
        before = len(self.messages)
        cache.delete("notices")
        queue_due_notices()
        queue_due_mail()
        run_queued()
        return self.messages[before:]


def link_in(message):
    return re.search(r"http\S+", message.get_content())[0]


@pytest.fixture
def mailbox(settings, monkeypatch):
    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), server_hostname="mail.test")
    server.start()
    monkeypatch.setenv("EMAIL_URL", f"smtp://127.0.0.1:{server.port}?from=evalsite@shop.example")
    for name, value in variables.mail("EMAIL_URL").items():
        setattr(settings, name, value)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "http://testserver"
    yield server.handler
    server.stop()
