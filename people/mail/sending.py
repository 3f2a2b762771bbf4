"""The job that hands mail to the server. What the server may have taken is never sent again unasked."""

import smtplib
import ssl
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from people.mail.texts import Letter, letter_for
from people.models import Mail
from worker.attempts import Attempt

# After a failure that may pass, in minutes.
PAUSES = (1, 5, 30, 120, 480)
UNKNOWN = "The mail server did not say whether it took the message, so it may have arrived."


def send_job(attempt: Attempt) -> None:
    mails = attempt.job.project.mails
    with attempt.writing():
        mails.filter(state=Mail.State.SENDING).update(state=Mail.State.FAILED, error=UNKNOWN)
    while (due := mails.filter(state=Mail.State.WAITING, due_at__lte=timezone.now())).exists():
        connection = get_connection()
        try:
            connection.open()
        except (OSError, ValueError) as error:
            # All due mails are put off, since each would wait as long for the same failure.
            with attempt.writing():
                for mail in due:
                    _put_off(mail, _why_no_connection(error))
            return
        try:
            for mail in due[:1]:
                _send(attempt, mail, connection)
        finally:
            with suppress(OSError):
                connection.close()


def _send(attempt: Attempt, mail: Mail, connection: BaseEmailBackend) -> None:
    # Counted first, so that a message that makes the job fail is not tried for ever.
    _put_off(mail, "The message could not be written. The job's page has the reason.")
    with attempt.writing():
        letter = letter_for(mail)
        _row(mail).update(state=Mail.State.SENDING if letter else Mail.State.NEEDLESS, error="")
    if not letter:
        return
    try:
        _message(mail, letter, connection).send()
    except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused) as refusal:
        code, text = _reply_in(refusal)
        why = f"The mail server refused it: {code} {text}"
        if 400 <= code < 500:
            _put_off(mail, why)
        else:
            _row(mail).update(state=Mail.State.FAILED, error=why)
    except OSError:
        _row(mail).update(state=Mail.State.FAILED, error=UNKNOWN)
    except ValueError:
        _row(mail).update(state=Mail.State.FAILED, error="Mail cannot be sent to this address. Correct it.")
    else:
        _row(mail).update(state=Mail.State.SENT, error="")


def _message(mail: Mail, letter: Letter, connection: BaseEmailBackend) -> EmailMessage:
    name = salted_hmac("mail", mail.key).hexdigest()
    headers = {
        "Message-ID": f"<{name}@{urlsplit(settings.PUBLIC_URL).hostname}>",
        "Auto-Submitted": "auto-generated",
    }
    # A name stays text: it can neither end the header nor begin an encoded word.
    subject = " ".join(letter.subject.split()).replace("=?", "= ?")
    body = "\n\n".join(letter.paragraphs) + "\n"
    return EmailMessage(subject, body, to=[mail.address], headers=headers, connection=connection)


def _row(mail: Mail) -> QuerySet[Mail]:
    return Mail.objects.filter(pk=mail.pk)


def _put_off(mail: Mail, why: str) -> None:
    if mail.tries >= len(PAUSES):
        _row(mail).update(state=Mail.State.FAILED, error=why)
    else:
        due_at = timezone.now() + timedelta(minutes=PAUSES[mail.tries])
        _row(mail).update(state=Mail.State.WAITING, error=why, tries=mail.tries + 1, due_at=due_at)


def _reply_in(refusal: smtplib.SMTPResponseException | smtplib.SMTPRecipientsRefused) -> tuple[int, str]:
    if isinstance(refusal, smtplib.SMTPRecipientsRefused):
        code, reply = next(iter(refusal.recipients.values()))
    else:
        code, reply = refusal.smtp_code, refusal.smtp_error  # type: ignore[assignment]
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else str(reply)
    return code, " ".join(text.replace("\0", "").split())[:200]


def _why_no_connection(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "The mail server does not accept the name and password in EMAIL_URL."
    if isinstance(error, smtplib.SMTPResponseException):
        return "The mail server refused the connection: {} {}".format(*_reply_in(error))
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return (
            "The mail server does not offer the encryption, certificate or sign-in that EMAIL_URL asks for."
        )
    return "The mail server does not answer."
