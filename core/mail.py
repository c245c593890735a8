"""Handing mail to the operator's SMTP server. No error from here holds an address or the server's words."""

import os
import smtplib
import ssl
from collections.abc import Mapping
from contextlib import suppress
from email.utils import make_msgid, parseaddr
from typing import Any, NamedTuple, Self

from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, get_connection
from django.core.validators import validate_email
from django.template.loader import render_to_string

from core import limits
from core.errors import BadInput, Conflict, EvenhandError
from core.loopback import is_loopback

LOCAL_LINKS = (
    "The links work on this computer only, so nobody can open them on another. "
    "To give the server an address that others can reach, set EVENHAND_URL."
)
_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 587, "smtp+ssl": 465}


class NotSent(EvenhandError):
    status = 502

    def __init__(self, cause: str, *, stops_all: bool = False, may_have_gone: bool = False) -> None:
        super().__init__(cause)
        self.stops_all, self.may_have_gone = stops_all, may_have_gone


class Letter(NamedTuple):
    subject: str
    body: str


def write_letter(template: str, context: Mapping[str, Any]) -> Letter:
    """The template's first line is the subject, and one blank line parts its paragraphs."""
    subject, *lines = (line.strip() for line in render_to_string(template, context).strip().split("\n"))
    # A mail program would decode `=?…?=` in a name, which can hold anything at all.
    subject = " ".join(subject.split()).replace("=?", "= ?")
    return Letter(subject, "\n\n".join(filter(None, lines)) + "\n")


def mail_is_set_up() -> bool:
    """`EMAIL_URL` alone may be another program's."""
    return all(os.environ.get(name, "").strip() for name in ("EMAIL_URL", "EVENHAND_MAIL_FROM"))


class Mailer:
    """One connection, opened by the first letter. Use it outside any transaction."""

    def __init__(self) -> None:
        if not mail_is_set_up():
            raise Conflict(
                "Mail is not set up. Set EMAIL_URL, such as smtp+tls://USER:PASSWORD@smtp.example.org, "
                "and EVENHAND_MAIL_FROM, the address that it comes from."
            )
        self._sender, server = _read_sender(), _read_server()
        self.is_local = is_loopback(server["host"])
        self._connection = get_connection("django.core.mail.backends.smtp.EmailBackend", **server)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def send(self, letter: Letter, *, to: str, headers: Mapping[str, str] | None = None) -> None:
        """Only the address goes in `To`: a name has no need to be in a header."""
        domain = parseaddr(self._sender)[1].rpartition("@")[2].encode("idna").decode()
        own = {"Message-ID": make_msgid(domain=domain), "Auto-Submitted": "auto-generated"}
        message = EmailMessage(*letter, self._sender, [to], headers={**own, **(headers or {})})
        try:
            self._connection.open()
        except (OSError, UnicodeError) as error:
            self._close()
            raise NotSent(_why_no_connection(error), stops_all=True) from None
        try:
            self._connection.send_messages([message])
        except ValueError:
            raise NotSent("The address cannot be written in a mail.") from None
        except OSError as error:
            self._close()
            raise _refusal(error) from None

    def _close(self) -> None:
        with suppress(OSError):
            self._connection.close()


def _read_sender() -> str:
    sender = os.environ["EVENHAND_MAIL_FROM"].strip()
    try:
        validate_email(parseaddr(sender)[1] if sender.isprintable() else "")
    except ValidationError:
        cause = "must be an address, such as reviews@example.org or Reviews <reviews@example.org>"
        raise BadInput(cause, field="EVENHAND_MAIL_FROM") from None
    return sender


def _read_server() -> dict[str, Any]:
    from environ import Env

    url = os.environ["EMAIL_URL"].strip()
    scheme = url.partition("://")[0]
    config: dict[str, Any] = {}
    with suppress(ValueError):
        config = Env.email_url_config(url) if scheme in _PORTS else {}
    if not config.get("EMAIL_HOST") or config["EMAIL_FILE_PATH"]:
        cause = (
            "must be smtp://, smtp+tls:// or smtp+ssl://, then USER:PASSWORD@ if needed, then HOST:PORT. "
            "In a password, write / as %2F, ? as %3F and # as %23"
        )
        raise BadInput(cause, field="EMAIL_URL")
    server = {
        "host": config["EMAIL_HOST"],
        "port": config["EMAIL_PORT"] or _PORTS[scheme],
        "username": config["EMAIL_HOST_USER"] or "",
        "password": config["EMAIL_HOST_PASSWORD"] or "",
        "use_tls": bool(config.get("EMAIL_USE_TLS")),
        "use_ssl": bool(config.get("EMAIL_USE_SSL")),
        "timeout": limits.MAIL_SECONDS,
    }
    if server["password"] and not (server["use_tls"] or server["use_ssl"] or is_loopback(server["host"])):
        raise BadInput(
            "would send its password unencrypted. Use smtp+tls:// or smtp+ssl://", field="EMAIL_URL"
        )
    return server


def _why_no_connection(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "The mail server refused the user or the password in EMAIL_URL."
    if isinstance(error, ssl.SSLCertVerificationError):
        return "The mail server's certificate is not trusted."
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return "The mail server does not offer the encryption or the sign-in that EMAIL_URL asks for."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server refused the connection (SMTP {error.smtp_code})."
    return "The mail server is down, or did not answer."


def _refusal(error: OSError) -> NotSent:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        [(code, _)] = error.recipients.values()
        return NotSent(f"The mail server refused the address{' for now' * (code < 500)} (SMTP {code}).")
    if isinstance(error, smtplib.SMTPSenderRefused):
        cause = f"The mail server takes no mail from EVENHAND_MAIL_FROM (SMTP {error.smtp_code})."
        return NotSent(cause, stops_all=True)
    if isinstance(error, smtplib.SMTPResponseException):
        return NotSent(f"The mail server refused the message (SMTP {error.smtp_code}).")
    return NotSent("The mail server stopped answering.", stops_all=True, may_have_gone=True)
